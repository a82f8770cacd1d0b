import type { Element } from 'domhandler';
import { clamp } from '../../platform/numbers.ts';
import { backgroundOf, firstFamily, isMonospace, pixels, type Style } from '../model/style.ts';
import { Format, formatsInside } from '../read/formats.ts';
import { SCRIPT_SCALE } from './clusters.ts';
import type { Face } from './fonts.ts';

/** How another typeface differs from Calibri. Its text is drawn in Carlito, fitted to end where it really does. */
interface Typeface {
  /** The distance between lines, in ems. */
  pitch: number;
  /** Its average letter width over Calibri's. */
  stretch: number;
  /** Every character's width in ems, where all are equal. */
  fixed?: number;
}

export interface TextStyle {
  /** In px. */
  size: number;
  formats: number;
  typeface: Typeface;
  color: string | undefined;
  highlight: string | undefined;
  /** The share of a line's spare room that goes to its left, where the page says. */
  align: number | undefined;
  direction: 'ltr' | 'rtl' | undefined;
  preformatted: boolean;
}

const POINT = 96 / 72;
const [SMALLEST_SIZE, LARGEST_SIZE] = [6, 400];
const CALIBRI: Typeface = { pitch: 1.2207, stretch: 1 };
const CONSOLAS: Typeface = { pitch: 1.171, stretch: 1, fixed: 0.55 };
const COURIER: Typeface = { pitch: 1.133, stretch: 1, fixed: 0.6 };
const TYPEFACES: [RegExp, Typeface][] = [
  [/^consolas/, CONSOLAS],
  [/^(arial|helvetica)/, { pitch: 1.15, stretch: 1.09 }],
  [/^times/, { pitch: 1.15, stretch: 1 }],
  [/^segoe/, { pitch: 1.33, stretch: 1.09 }],
  [/^verdana/, { pitch: 1.215, stretch: 1.25 }],
];

const ALIGNMENTS = new Map([
  ['left', 0],
  ['center', 0.5],
  ['right', 1],
]);

export const BODY_TEXT: TextStyle = {
  size: 11 * POINT,
  formats: 0,
  typeface: CALIBRI,
  color: undefined,
  highlight: undefined,
  align: undefined,
  direction: undefined,
  preformatted: false,
};

/** What OneNote shows where the element's own style is silent. */
const PRESETS = new Map<string, Partial<TextStyle>>([
  ['h1', { size: 16 * POINT, color: '#1e4e79' }],
  ['h2', { size: 14 * POINT, color: '#2e75b5' }],
  ['h3', { size: 12 * POINT, color: '#377bac' }],
  ['h4', { size: 12 * POINT, color: '#377bac' }],
  ['h5', { size: 11 * POINT, color: '#2e75b5' }],
  ['h6', { size: 11 * POINT, color: '#2e75b5' }],
  ['cite', { size: 9 * POINT, color: '#595959' }],
  ['a', { color: '#0563c1' }],
  ['mark', { highlight: 'yellow' }],
  ['pre', { typeface: CONSOLAS, preformatted: true }],
  ['code', { typeface: CONSOLAS }],
]);

function typefaceOf(families: string): Typeface {
  const family = firstFamily(families);
  const [, known] = TYPEFACES.find(([name]) => name.test(family)) ?? [];
  return known ?? (isMonospace(families) ? COURIER : CALIBRI);
}

export function styleInside(element: Element, style: Style, around: TextStyle): TextStyle {
  const preset = PRESETS.get(element.name);
  const base = preset ? { ...around, ...preset } : around;
  const size = pixels(style.get('font-size'));
  const family = style.get('font-family');
  const align = style.get('text-align')?.toLowerCase();
  const direction = (style.get('direction') ?? element.attribs.dir)?.toLowerCase();
  return {
    preformatted: base.preformatted,
    size: size ? clamp(size, SMALLEST_SIZE, LARGEST_SIZE) : base.size,
    formats: formatsInside(element, around.formats) | (element.name === 'a' ? Format.underline : 0),
    typeface: family ? typefaceOf(family) : base.typeface,
    color: style.get('color') ?? base.color,
    highlight: backgroundOf(style) ?? base.highlight,
    align: ALIGNMENTS.get(align ?? '') ?? base.align,
    direction: direction === 'ltr' || direction === 'rtl' ? direction : base.direction,
  };
}

export const faceOf = ({ formats }: TextStyle): Face => ({
  bold: (formats & Format.bold) > 0,
  italic: (formats & Format.italic) > 0,
});

export function looksSame(a: TextStyle, b: TextStyle): boolean {
  const sameFont = a.size === b.size && a.formats === b.formats && a.typeface === b.typeface;
  return sameFont && a.color === b.color && a.highlight === b.highlight;
}

/** Subscripts and superscripts are smaller than their line. */
export const letterSize = ({ size, formats }: TextStyle): number =>
  formats & (Format.sub | Format.sup) ? size * SCRIPT_SCALE : size;

export const pitchOf = ({ size, typeface }: TextStyle): number => size * typeface.pitch;
