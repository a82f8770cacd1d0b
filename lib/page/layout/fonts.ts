import { readFileSync } from 'node:fs';
import opentype from 'opentype.js';

/** Carlito has Calibri's widths. It comes in subsets, each read when a character first calls for it. */
const SUBSETS = ['latin', 'latin-ext', 'cyrillic', 'greek', 'vietnamese', 'cyrillic-ext', 'greek-ext'];

export const UNITS_PER_EM = 2048;

interface Glyph {
  /** In ems. */
  width: number;
  /** SVG path data in font units, with y going up from the baseline. */
  outline(): string;
}

/** An empty box, for a character that the font lacks. */
export const PLACEHOLDER: Glyph = { width: 0.507, outline: () => 'M120 0h800v1300h-800zM220 100v1100h600v-1100z' };

function toGlyph(source: opentype.Glyph): Glyph {
  let outline: string | undefined;
  return { width: (source.advanceWidth ?? 0) / UNITS_PER_EM, outline: () => (outline ??= source.path.toPathData(0)) };
}

class Variant {
  readonly #name: string;
  readonly #unread = [...SUBSETS];
  readonly #glyphs = new Map<number, Glyph>();

  constructor(name: string) {
    this.#name = name;
  }

  glyph(codePoint: number): Glyph {
    for (;;) {
      const glyph = this.#glyphs.get(codePoint);
      if (glyph) return glyph;
      const subset = this.#unread.shift();
      if (!subset) return PLACEHOLDER;
      this.#read(subset);
    }
  }

  #read(subset: string): void {
    const file = `@fontsource/carlito/files/carlito-${subset}-${this.#name}.woff`;
    const { glyphs } = opentype.parse(new Uint8Array(readFileSync(new URL(import.meta.resolve(file)))).buffer);
    for (let index = 1; index < glyphs.length; index++) {
      const source = glyphs.get(index);
      for (const codePoint of source.unicodes) {
        if (!this.#glyphs.has(codePoint)) this.#glyphs.set(codePoint, toGlyph(source));
      }
    }
  }
}

const upright = { regular: new Variant('400-normal'), bold: new Variant('700-normal') };
const slanted = { regular: new Variant('400-italic'), bold: new Variant('700-italic') };

export const variantOf = (bold: boolean, italic: boolean): Variant =>
  (italic ? slanted : upright)[bold ? 'bold' : 'regular'];
