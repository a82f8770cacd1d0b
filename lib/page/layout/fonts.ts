// The bundled fonts. A family comes in many files, each a subset of Unicode, and a file is read only when a character
// calls for it.
import { readFileSync } from 'node:fs';
import { create, type Font } from 'fontkit';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';

export interface Face {
  bold: boolean;
  italic: boolean;
}

export interface Family {
  /** The package that holds it. */
  source: string;
  /** Which subsets to use. Most packages also have Latin ones, which Carlito makes needless. */
  subsets: RegExp;
  /** How a file's name ends. */
  suffix(face: Face): string;
}

const CHUNKS = /^\[\d+\]$/;
/** A variable font holds every weight. */
const variable = (source: string, subsets: RegExp): Family => ({ source, subsets, suffix: () => 'wght-normal' });
const regularOnly = (source: string, subsets: RegExp): Family => ({ source, subsets, suffix: () => '400-normal' });

/** Carlito has Calibri's widths. */
export const CARLITO: Family = {
  source: '@fontsource/carlito',
  subsets: /./,
  suffix: ({ bold, italic }) => `${bold ? 700 : 400}-${italic ? 'italic' : 'normal'}`,
};
/** Unicode's names for the scripts of South Asia, whose letters combine and change places within a word. */
export const INDIC_SCRIPTS = 'Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala'.split(
  ' ',
);
/** The scripts that have a Noto Sans package of their own. */
export const SCRIPT_NAMES = [
  ...['Arabic', 'Hebrew'],
  ...INDIC_SCRIPTS,
  ...['Thai', 'Lao', 'Khmer', 'Myanmar', 'Armenian', 'Georgian', 'Ethiopic'],
];
export const SCRIPTS = SCRIPT_NAMES.map((name) => name.toLowerCase()).map((name) =>
  variable(`@fontsource-variable/noto-sans-${name}`, new RegExp(`^${name}$`)),
);
/** Simplified and traditional. */
export const CHINESE = variable('@fontsource-variable/noto-sans-sc', CHUNKS);
export const JAPANESE = variable('@fontsource-variable/noto-sans-jp', CHUNKS);
export const KOREAN = variable('@fontsource-variable/noto-sans-kr', CHUNKS);
export const EMOJI = variable('@fontsource-variable/noto-emoji', CHUNKS);
const MATH = regularOnly('@fontsource/noto-sans-math', /^latin$/);
export const SYMBOLS = [
  MATH,
  regularOnly('@fontsource/noto-sans-symbols-2', /^(symbols|math)$/),
  regularOnly('@fontsource/noto-sans-symbols', /^symbols$/),
  // For the newer currency signs.
  variable('@fontsource-variable/noto-sans', /^latin-ext$/),
];

const readInstalled = (file: string): Buffer => readFileSync(new URL(import.meta.resolve(file)));

interface Subset {
  name: string;
  /** Matches text that starts with one of its characters. */
  characters: RegExp;
}

/** Each subset's characters, as in "U+20,U+30-39". */
const UnicodeRanges = z.record(z.string(), z.string());

function readSubsets(family: Family): Subset[] {
  // This font is one whole file, though its package lists only Latin letters for it.
  if (family === MATH) return [{ name: 'latin', characters: /^./u }];
  const ranges = UnicodeRanges.parse(JSON.parse(readInstalled(`${family.source}/unicode.json`).toString()));
  const used = Object.entries(ranges).filter(([name]) => family.subsets.test(name));
  // They are listed from the rarest to the commonest.
  return used.reverse().map(([name, list]) => {
    const escaped = list.replace(/(?:U\+)?([\da-f]+),?/gi, '\\u{$1}');
    return { name: name.replace(/[[\]]/g, ''), characters: new RegExp(`^[${escaped}]`, 'u') };
  });
}

const subsetsByFamily = new Map<Family, Subset[]>();

function subsetsFor(text: string, family: Family): Subset[] {
  const subsets = subsetsByFamily.get(family) ?? readSubsets(family);
  subsetsByFamily.set(family, subsets);
  return subsets.filter(({ characters }) => characters.test(text));
}

/** Whether a family's package lists the first character of `text`. No font is read. */
export const lists = (family: Family, text: string): boolean => subsetsFor(text, family).length > 0;

/** Room for one East Asian family. An open file takes about 1 MB. */
const openFonts = new LRUCache<string, Font>({ max: 140 });

function openFont({ source, suffix }: Family, subset: Subset, face: Face): Font {
  const file = `${source}/files/${source.split('/')[1]}-${subset.name}-${suffix(face)}.woff2`;
  const weight = face.bold ? 700 : 400;
  const key = `${file} ${weight}`;
  let font = openFonts.get(key);
  if (!font) {
    font = create(readInstalled(file)) as Font;
    if (font.variationAxes.wght) font = font.getVariation({ wght: weight });
    openFonts.set(key, font);
  }
  return font;
}

/** The first font among the families that has every character of `text`. */
export function findFont(text: string, families: Family[], face: Face): Font | undefined {
  const codePoints = Array.from(text, (character) => character.codePointAt(0) ?? 0);
  for (const family of families) {
    for (const subset of subsetsFor(text, family)) {
      const font = openFont(family, subset, face);
      if (codePoints.every((codePoint) => font.hasGlyphForCodePoint(codePoint))) return font;
    }
  }
  return undefined;
}
