import { type ChildNode, type Element, isTag } from 'domhandler';

export type Style = ReadonlyMap<string, string>;

/** An element's inline declarations, by lower-case property name. */
export function styleOf(element: Element): Map<string, string> {
  const style = new Map<string, string>();
  for (const declaration of element.attribs.style?.split(';') ?? []) {
    const colon = declaration.indexOf(':');
    if (colon > 0) style.set(declaration.slice(0, colon).trim().toLowerCase(), declaration.slice(colon + 1).trim());
  }
  return style;
}

export const styleText = (style: Iterable<readonly [string, string]>): string =>
  Array.from(style, ([property, value]) => `${property}:${value}`).join(';');

export const backgroundOf = (style: Style): string | undefined =>
  style.get('background-color') ?? style.get('background');

const PIXELS_PER: Record<string, number> = { '': 1, px: 1, pt: 96 / 72, in: 96, cm: 96 / 2.54, mm: 96 / 25.4 };

/** A CSS length or a size attribute in px; undefined for a relative or missing one. */
export function pixels(length: string | undefined): number | undefined {
  const [, amount, unit = ''] = length?.trim().match(/^(-?[\d.]+)([a-z]*)$/i) ?? [];
  const value = Number(amount) * (PIXELS_PER[unit.toLowerCase()] ?? Number.NaN);
  return Number.isFinite(value) ? value : undefined;
}

/** Where an outline, image or file sits on the page; undefined for content that flows. */
export function positionOf(node: ChildNode): { left: number; top: number } | undefined {
  if (!isTag(node)) return undefined;
  const style = styleOf(node);
  if (style.get('position')?.toLowerCase() !== 'absolute') return undefined;
  return { left: pixels(style.get('left')) ?? 0, top: pixels(style.get('top')) ?? 0 };
}

/** The font that a `font-family` asks for first, in lower case. */
export function firstFamily(families: string): string {
  const [first = ''] = families.split(',', 1);
  return first.replace(/["']/g, '').trim().toLowerCase();
}

const MONOSPACE = new RegExp(
  `^(consolas|courier|menlo|monaco|cascadia|inconsolata|iosevka|fixedsys|cousine|monaspace|anonymous pro|letter gothic)
  ^(hack|terminal|lucida console|lucida sans ?typewriter)$
  ^ocr.?[ab]
  mono(space)?\\b
  \\bcode\\b`.replace(/\n */g, '|'),
);

export const isMonospace = (families: string): boolean =>
  MONOSPACE.test(firstFamily(families)) || /monospace/i.test(families);
