// A paragraph: its text is cut into runs, and each run has a style on top of the paragraph's own.
import { escapeXml } from '../../page/model/xhtml.ts';
import { Property } from '../schema.ts';
import type { Properties } from '../store/properties.ts';
import { attributes, colorOf, css, type Entries, lengthOf } from './markup.ts';
import { mathHtml } from './math.ts';

const BODY_FONT = 'Calibri';
const BODY_POINTS = 11;
/** A link's address is hidden text in front of its words. */
const LINK_FIELD = /\ufddfHYPERLINK\s+"([^"]*)"(?:\s+\\\w\s+"[^"]*")*/;
/** The places of inline objects, and OneNote's own field and equation characters. */
const PLACEHOLDERS = /[\0\ufffc\ufdd0-\ufdef]/g;
const LINE_BREAK = /\r\n|[\v\r\n]/;

interface Run {
  text: string;
  style: Properties | undefined;
  data: Properties | undefined;
}

export interface Paragraph {
  element: string;
  /** The declarations that the element carries, apart from its margins. */
  style: Entries;
  /** In px. */
  spaceBefore: number;
  spaceAfter: number;
  points: number;
  html: string;
  /** What a reader sees. */
  text: string;
}

function runsOf(paragraph: Properties): Run[] {
  const text = paragraph.text(Property.text) ?? paragraph.bytes(Property.narrowText)?.toString('latin1') ?? '';
  const endBytes = paragraph.bytes(Property.runEnds) ?? Buffer.alloc(0);
  const ends = Array.from({ length: endBytes.length >> 2 }, (_, index) => endBytes.readUInt32LE(4 * index));
  ends.push(text.length);
  const styles = paragraph.slots(Property.runStyles);
  const runData = paragraph.sets(Property.runData);
  const mathData = runData.filter((data) => data.has(Property.mathKind)).values();
  let start = 0;
  return ends.map((end, index) => {
    const style = styles[index]?.properties;
    const run: Run = { text: text.slice(start, end), style, data: undefined };
    start = Math.max(start, end);
    if (style?.flag(Property.isMath))
      run.data = runData.length === ends.length ? runData[index] : mathData.next().value;
    return run;
  });
}

const fontOf = (style: Properties | undefined) => style?.text(Property.font)?.replace(/[;:]/g, '');

function pointsOf(style: Properties | undefined): number | undefined {
  const halfPoints = style?.integer(Property.fontSize);
  return halfPoints ? halfPoints / 2 : undefined;
}

/** The font, size and colour in which a style differs from the one around it. */
function typeface(style: Properties | undefined, around?: Properties): Entries {
  const font = fontOf(style);
  const points = pointsOf(style);
  const color = colorOf(style?.integer(Property.color));
  return {
    'font-family': font !== (fontOf(around) ?? BODY_FONT) && font,
    'font-size': points !== undefined && points !== (pointsOf(around) ?? BODY_POINTS) && `${points}pt`,
    color: color !== colorOf(around?.integer(Property.color)) && color,
  };
}

function runHtml(text: string, style: Properties | undefined, base: Properties | undefined, isHeading: boolean) {
  // A heading's own weight and slant are not emphasis.
  const is = (property: number) => style?.flag(property) ?? (!isHeading && base?.flag(property));
  const lines = [is(Property.underline) && !is(Property.isLink) && 'underline', is(Property.strike) && 'line-through'];
  const declarations = css({
    ...typeface(style, base),
    'background-color': colorOf(style?.integer(Property.highlight) ?? base?.integer(Property.highlight)),
    'font-weight': is(Property.bold) && 'bold',
    'font-style': is(Property.italic) && 'italic',
    'text-decoration': lines.filter(Boolean).join(' '),
  });
  let html = text.split(LINE_BREAK).map(escapeXml).join('<br />');
  if (declarations) html = `<span${attributes({ style: declarations })}>${html}</span>`;
  if (is(Property.superscript)) return `<sup>${html}</sup>`;
  return is(Property.subscript) ? `<sub>${html}</sub>` : html;
}

/** A link with no field is its own address, as typed. */
function typedAddress(text: string): string | undefined {
  const address = text.trim();
  if (/^www\./i.test(address)) return `http://${address}`;
  if (/^[a-z][a-z\d+.-]*:/i.test(address)) return address;
  return /^[^\s@]+@[^\s@]+$/.test(address) ? `mailto:${address}` : undefined;
}

/** Runs that are written together: an equation, a link, or plain text. */
interface Stretch {
  kind: 'math' | 'link' | 'text';
  runs: Run[];
  address?: string;
}

function stretchesOf(runs: Run[]): Stretch[] {
  const stretches: Stretch[] = [];
  let hidden = '';
  for (const run of runs) {
    if (run.style?.flag(Property.isHidden)) {
      hidden += run.text;
      continue;
    }
    const text = run.text.replace(LINK_FIELD, '');
    if (!text) {
      hidden += run.text;
      continue;
    }
    const address = (hidden + run.text).match(LINK_FIELD)?.[1];
    hidden = '';
    const isLink = address !== undefined || run.style?.flag(Property.isLink);
    const kind = run.style?.flag(Property.isMath) ? 'math' : isLink ? 'link' : 'text';
    const last = stretches.at(-1);
    const shown = { ...run, text: kind === 'math' ? text : text.replace(PLACEHOLDERS, '') };
    if (last?.kind === kind && address === undefined) last.runs.push(shown);
    else stretches.push({ kind, runs: [shown], address: address ?? run.style?.text(Property.url) });
  }
  return stretches;
}

export function readParagraph(paragraph: Properties): Paragraph {
  const base = paragraph.object(Property.paragraphStyle)?.properties;
  const name = base?.text(Property.styleName) ?? '';
  const isHeading = /^h[1-6]$/.test(name);
  let html = '';
  let text = '';
  for (const { kind, runs, address } of stretchesOf(runsOf(paragraph))) {
    const words = runs.map((run) => run.text).join('');
    text += words;
    if (kind === 'math') {
      html += mathHtml(runs);
      continue;
    }
    const inner = runs.map((run) => run.text && runHtml(run.text, run.style, base, isHeading)).join('');
    const href = kind === 'link' && (address || typedAddress(words));
    html += href ? `<a${attributes({ href })}>${inner}</a>` : inner;
  }
  const alignment = paragraph.integer(Property.alignment) ?? base?.integer(Property.alignment) ?? 0;
  const spacing = (property: number) => lengthOf(paragraph, property) ?? (base && lengthOf(base, property)) ?? 0;
  return {
    element: isHeading ? name : 'p',
    style: {
      ...typeface(base),
      'text-align': [undefined, 'center', 'right'][alignment],
      direction: paragraph.flag(Property.rightToLeft) && 'rtl',
    },
    spaceBefore: spacing(Property.spaceBefore),
    spaceAfter: spacing(Property.spaceAfter),
    points: pointsOf(base) ?? BODY_POINTS,
    html,
    text: text.replace(PLACEHOLDERS, ''),
  };
}
