import type { Element } from 'domhandler';
import { colorOnWhite } from '../model/color.ts';
import { backgroundOf, isMonospace, styleOf } from '../model/style.ts';

/** The formatting that Markdown shows, as bits. Outer formats come first. */
export const Format = {
  bold: 1,
  italic: 2,
  strike: 4,
  highlight: 8,
  underline: 16,
  sub: 32,
  sup: 64,
  code: 128,
} as const;

const NAMES: [number, string][] = [
  [Format.bold, 'b strong'],
  [Format.italic, 'i em'],
  [Format.strike, 's strike del'],
  [Format.highlight, 'mark'],
  [Format.underline, 'u ins'],
  [Format.sub, 'sub'],
  [Format.sup, 'sup'],
  [Format.code, 'code pre tt kbd samp'],
];
export const FORMAT_OF_ELEMENT = new Map(
  NAMES.flatMap(([format, names]) => names.split(' ').map((name) => [name, format])),
);

/** A background on one of these is shading, not highlighted text. */
const SHADED = new Set(['body', 'div', 'table', 'tr', 'td', 'th']);
/** A background with no channel below this passes for white, as those of pasted web pages do. */
const NEARLY_WHITE = 235;
/** A colour whose channels are this close is a grey. */
const GREY_SPREAD = 24;

function isHighlight(background: string, inCode: boolean): boolean {
  const color = colorOnWhite(background);
  if (!color) return false;
  const darkest = Math.min(...color);
  // Grey or black behind code is the theme of the editor that it was copied from.
  const isTheme = inCode && Math.max(...color) - darkest <= GREY_SPREAD;
  return darkest < NEARLY_WHITE && !isTheme;
}

/** The formats in force inside `element`, given those around it. */
export function formatsInside(element: Element, around: number): number {
  let formats = around | (FORMAT_OF_ELEMENT.get(element.name) ?? 0);
  if (!/font|text-dec|background|vertical/i.test(element.attribs.style ?? '')) return formats;
  const set = (format: number, on: boolean): void => {
    formats = on ? formats | format : formats & ~format;
  };
  const style = styleOf(element);
  const weight = style.get('font-weight');
  if (weight) set(Format.bold, /^(bold|[6-9]00)/i.test(weight));
  const slant = style.get('font-style');
  // OneNote's fourth and sixth headings are italic by themselves.
  if (slant && !/^h[46]$/.test(element.name)) set(Format.italic, /^(italic|oblique)/i.test(slant));
  const families = style.get('font-family');
  if (families) set(Format.code, isMonospace(families));
  const decoration = style.get('text-decoration') ?? '';
  if (/none/i.test(decoration)) set(Format.strike | Format.underline, false);
  if (/line-through/i.test(decoration)) set(Format.strike, true);
  if (/underline/i.test(decoration)) set(Format.underline, true);
  if (SHADED.has(element.name)) return formats;

  const background = backgroundOf(style);
  if (background) set(Format.highlight, isHighlight(background, (formats & Format.code) > 0));
  const alignment = style.get('vertical-align');
  if (alignment) {
    set(Format.sub, /^sub/i.test(alignment));
    set(Format.sup, /^super/i.test(alignment));
  }
  return formats;
}

/** The declaration that OneNote uses for each format, and the value that turns it off. Sub and sup are elements. */
export const FORMAT_STYLES = [
  { format: Format.bold, property: 'font-weight', on: 'bold', off: 'normal' },
  { format: Format.italic, property: 'font-style', on: 'italic', off: 'normal' },
  { format: Format.strike, property: 'text-decoration', on: 'line-through', off: 'none' },
  { format: Format.underline, property: 'text-decoration', on: 'underline', off: 'none' },
  { format: Format.highlight, property: 'background-color', on: 'yellow', off: 'transparent' },
  { format: Format.code, property: 'font-family', on: 'Consolas', off: 'Calibri' },
] as const;
