import { type Element, findAll } from './xml.ts';

export interface Brush {
  /** `#rrggbb`, as written. */
  color: string;
  /** The nib's size in px at middling pressure; 0 when the ink does not say. */
  width: number;
  height: number;
  opacity: number;
  rectangular: boolean;
  highlighter: boolean;
  ignorePressure: boolean;
}

export interface Channel {
  /** Where it stands among a point's values. */
  index: number;
  /** A value less the origin, times the factor, is in px, or is a share of full pressure. */
  origin: number;
  factor: number;
}

export interface TraceFormat {
  x: Channel;
  y: Channel;
  pressure: Channel | undefined;
  /** The most values that a point may have, if the ink says. */
  size: number | undefined;
}

/** What a trace is read and drawn with. */
export interface Context {
  format: TraceFormat;
  brush: Brush;
}

export interface Trace {
  text: string;
  context: Context;
}

const HIMETRIC = 96 / 2540;
const PX_PER_UNIT = new Map(
  Object.entries({
    m: 96 / 0.0254,
    cm: 96 / 2.54,
    mm: 96 / 25.4,
    in: 96,
    pt: 96 / 72,
    pc: 16,
    px: 1,
    himetric: HIMETRIC,
  }),
);
const MAX_NIB = 400;

export const DEFAULT_CONTEXT: Context = {
  format: {
    x: { index: 0, origin: 0, factor: HIMETRIC },
    y: { index: 1, origin: 0, factor: HIMETRIC },
    pressure: undefined,
    size: undefined,
  },
  brush: readBrush([], undefined),
};

/** A resolution gives its unit as `1/cm`. */
const knownPxPer = (units = '') => PX_PER_UNIT.get(units.toLowerCase().replace('1/', ''));
const pxPer = (units: string | undefined) => knownPxPer(units) ?? HIMETRIC;

/** Whether any position is given in a unit of length. In Graph's ink they all are. */
export function namesUnitOfLength(roots: Element[]): boolean {
  const hasUnit = ({ attributes }: Element) =>
    /^[XY]$/i.test(attributes.channel ?? attributes.name ?? '') && knownPxPer(attributes.units) !== undefined;
  return findAll(roots, 'channel').some(hasUnit) || findAll(roots, 'channelProperty').some(hasUnit);
}

function positive(text: string | undefined): number | undefined {
  const value = Number(text);
  return value > 0 && value < Infinity ? value : undefined;
}

function readFormat(channels: Element[], properties: Element[]): TraceFormat | undefined {
  const find = (name: string) => {
    const index = channels.findIndex(({ attributes }) => attributes.name?.toUpperCase() === name);
    return { index, attributes: channels[index]?.attributes };
  };
  const position = (name: string): Channel | undefined => {
    const { index, attributes } = find(name);
    if (!attributes) return undefined;
    const resolution = properties.find(
      (property) => property.attributes.channel === attributes.name && property.attributes.name === 'resolution',
    )?.attributes;
    const perUnit = positive(resolution?.value);
    const factor = perUnit ? pxPer(resolution?.units ?? attributes.units) / perUnit : pxPer(attributes.units);
    return { index, origin: 0, factor: attributes.orientation === '-ve' ? -factor : factor };
  };
  const x = position('X');
  const y = position('Y');
  const force = find('F');
  const fullForce = positive(force.attributes?.max) ?? 32767;
  const pressure = force.attributes && { index: force.index, origin: 0, factor: 1 / fullForce };
  return x && y && { x, y, pressure, size: channels.length };
}

/** Graph counts transparency up to 1 and Office up to 255. Exactly 1 is Office's: nobody writes in invisible ink. */
function readOpacity(text: string | undefined): number | undefined {
  const transparency = positive(text);
  if (!transparency) return undefined;
  const share = transparency < 1 ? transparency : transparency / 255;
  return Math.max(0, 1 - share);
}

/** `#rrggbb`, `#aarrggbb` or `#rgb`. */
function readColor(text = ''): string | undefined {
  if (/^#[\da-f]{3}$/.test(text)) return text.replace(/\w/g, '$&$&');
  return /^#?(?:[\da-f]{2})?[\da-f]{6}$/.test(text) ? `#${text.slice(-6)}` : undefined;
}

function readBrush(properties: Element[], base: Brush | undefined): Brush {
  const property = (name: string) => properties.findLast(({ attributes }) => attributes.name === name)?.attributes;
  const text = (name: string) => property(name)?.value?.toLowerCase();
  const length = (name: string) => {
    const value = positive(text(name));
    return value && Math.min(MAX_NIB, value * pxPer(property(name)?.units));
  };
  const is = (name: string, ...values: string[]) => (property(name) ? values.includes(text(name) ?? '') : undefined);
  const opacity = readOpacity(text('transparency')) ?? base?.opacity ?? 1;
  const rectangular = is('tip', 'rectangle') ?? base?.rectangular ?? false;
  return {
    color: readColor(text('color')) ?? base?.color ?? '#000000',
    width: length('width') ?? base?.width ?? length('height') ?? 0,
    height: length('height') ?? length('width') ?? base?.height ?? 0,
    opacity,
    rectangular,
    highlighter: (is('rasterOp', 'maskpen') ?? base?.highlighter) || (rectangular && opacity < 0.9),
    ignorePressure: is('ignorePressure', 'true', '1') ?? base?.ignorePressure ?? false,
  };
}

/** Resolves references to contexts and brushes. Later roots may reuse an id, or rely on an earlier root's. */
export class Definitions {
  readonly #elements = new Map<string, Element>();
  readonly #contexts = new Map<Element, Context>();
  readonly #report: (damage: string) => void;
  #depth = 0;

  constructor(report: (damage: string) => void) {
    this.#report = report;
  }

  add(element: Element): void {
    if (element.attributes.id) this.#elements.set(`${element.name}#${element.attributes.id}`, element);
    for (const child of element.children) this.add(child);
  }

  /** `outer` as changed by an element's `contextRef` and `brushRef`. */
  referredBy({ attributes }: Element, outer: Context): Context {
    const context = this.#resolve('context', attributes.contextRef);
    const brush = this.#resolve('brush', attributes.brushRef)?.brush;
    const contextBrush = context?.brush === DEFAULT_CONTEXT.brush ? undefined : context?.brush;
    return { format: (context ?? outer).format, brush: brush ?? contextBrush ?? outer.brush };
  }

  /** `outer` as changed by a `context`, `inkSource`, `traceFormat` or `brush` element. */
  definedBy(element: Element, outer: Context): Context {
    const { name, attributes, children } = element;
    const base = this.referredBy(element, outer);
    if (name === 'brush') return { ...base, brush: readBrush(children, attributes.brushRef ? base.brush : undefined) };
    if (name === 'context') {
      const source =
        this.#resolve('traceFormat', attributes.traceFormatRef) ?? this.#resolve('inkSource', attributes.inkSourceRef);
      const referred = { ...base, format: (source ?? base).format };
      const [brush] = findAll(children, 'brush');
      const inner = children.filter((child) => child.name === 'inkSource' || child.name === 'traceFormat');
      return {
        format: this.#formatIn(inner) ?? referred.format,
        brush: brush ? this.definedBy(brush, referred).brush : referred.brush,
      };
    }
    return { ...base, format: this.#formatIn([element]) ?? base.format };
  }

  #formatIn(elements: Element[]): TraceFormat | undefined {
    const declared = findAll(elements, 'traceFormat').at(-1);
    const format = declared && readFormat(findAll([declared], 'channel'), findAll(elements, 'channelProperty'));
    if (declared && !format) this.#report('a trace format lacks its X or Y channel');
    return format;
  }

  #resolve(name: string, reference: string | undefined): Context | undefined {
    if (!reference) return undefined;
    const id = reference.replace('#', '');
    const element = this.#elements.get(`${name}#${id}`);
    if (!element && id.startsWith('Default')) return DEFAULT_CONTEXT;
    if (!element || this.#depth > 100) {
      this.#report(`a ${name} is referred to but not defined`);
      return undefined;
    }
    if (!this.#contexts.has(element)) {
      // Set first, so that a definition that refers to itself comes to an end.
      this.#contexts.set(element, DEFAULT_CONTEXT);
      this.#depth++;
      this.#contexts.set(element, this.definedBy(element, DEFAULT_CONTEXT));
      this.#depth--;
    }
    return this.#contexts.get(element);
  }
}
