import type { Element } from 'domhandler';
import { styleOf } from '../model/style.ts';

/** The formatting that Markdown shows, as bits. Outer marks come first. */
export const Mark = {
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
  [Mark.bold, 'b strong'],
  [Mark.italic, 'i em'],
  [Mark.strike, 's strike del'],
  [Mark.highlight, 'mark'],
  [Mark.underline, 'u ins'],
  [Mark.sub, 'sub'],
  [Mark.sup, 'sup'],
  [Mark.code, 'code pre tt kbd samp'],
];
export const MARK_OF_ELEMENT = new Map(NAMES.flatMap(([mark, names]) => names.split(' ').map((name) => [name, mark])));

/** A background on one of these is shading, not highlighted text. */
const SHADED = new Set(['body', 'div', 'table', 'tr', 'td', 'th']);
const NO_COLOUR = /^(transparent|none|inherit|initial|white|#fff|#ffffff|rgb\(255, ?255, ?255\))$/i;

/** The marks in force inside `element`, given those around it. */
export function marksInside(element: Element, around: number): number {
  let marks = around | (MARK_OF_ELEMENT.get(element.name) ?? 0);
  if (!/font|text-dec|background|vertical/i.test(element.attribs.style ?? '')) return marks;
  const set = (mark: number, on: boolean): void => {
    marks = on ? marks | mark : marks & ~mark;
  };
  for (const [property, value] of styleOf(element)) {
    // OneNote's fourth and sixth headings are italic by themselves.
    if (property === 'font-style' && /^h[46]$/.test(element.name)) continue;
    if (property === 'font-weight') set(Mark.bold, /^(bold|[6-9]00)/i.test(value));
    else if (property === 'font-style') set(Mark.italic, /^(italic|oblique)/i.test(value));
    else if (property === 'font-family') set(Mark.code, /consolas|monospace/i.test(value));
    else if (property === 'text-decoration') {
      if (/none/i.test(value)) set(Mark.strike | Mark.underline, false);
      if (/line-through/i.test(value)) set(Mark.strike, true);
      if (/underline/i.test(value)) set(Mark.underline, true);
    } else if (SHADED.has(element.name)) continue;
    else if (property === 'background-color' || property === 'background') set(Mark.highlight, !NO_COLOUR.test(value));
    else if (property === 'vertical-align') {
      set(Mark.sub, /^sub/i.test(value));
      set(Mark.sup, /^super/i.test(value));
    }
  }
  return marks;
}

/** The declaration that OneNote uses for each mark, and the value that turns it off. Sub and sup are elements. */
export const MARK_STYLES = [
  { mark: Mark.bold, property: 'font-weight', on: 'bold', off: 'normal' },
  { mark: Mark.italic, property: 'font-style', on: 'italic', off: 'normal' },
  { mark: Mark.strike, property: 'text-decoration', on: 'line-through', off: 'none' },
  { mark: Mark.underline, property: 'text-decoration', on: 'underline', off: 'none' },
  { mark: Mark.highlight, property: 'background-color', on: 'yellow', off: 'transparent' },
  { mark: Mark.code, property: 'font-family', on: 'Consolas', off: 'Calibri' },
] as const;
