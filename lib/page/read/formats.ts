import type { Element } from 'domhandler';
import { styleOf } from '../model/style.ts';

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
const NO_COLOUR = /^(transparent|none|inherit|initial|white|#fff|#ffffff|rgb\(255, ?255, ?255\))$/i;

/** The formats in force inside `element`, given those around it. */
export function formatsInside(element: Element, around: number): number {
  let formats = around | (FORMAT_OF_ELEMENT.get(element.name) ?? 0);
  if (!/font|text-dec|background|vertical/i.test(element.attribs.style ?? '')) return formats;
  const set = (format: number, on: boolean): void => {
    formats = on ? formats | format : formats & ~format;
  };
  for (const [property, value] of styleOf(element)) {
    // OneNote's fourth and sixth headings are italic by themselves.
    if (property === 'font-style' && /^h[46]$/.test(element.name)) continue;
    if (property === 'font-weight') set(Format.bold, /^(bold|[6-9]00)/i.test(value));
    else if (property === 'font-style') set(Format.italic, /^(italic|oblique)/i.test(value));
    else if (property === 'font-family') set(Format.code, /consolas|monospace/i.test(value));
    else if (property === 'text-decoration') {
      if (/none/i.test(value)) set(Format.strike | Format.underline, false);
      if (/line-through/i.test(value)) set(Format.strike, true);
      if (/underline/i.test(value)) set(Format.underline, true);
    } else if (SHADED.has(element.name)) continue;
    else if (property === 'background-color' || property === 'background')
      set(Format.highlight, !NO_COLOUR.test(value));
    else if (property === 'vertical-align') {
      set(Format.sub, /^sub/i.test(value));
      set(Format.sup, /^super/i.test(value));
    }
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
