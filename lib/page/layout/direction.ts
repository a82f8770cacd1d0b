// Text that runs from right to left, by Unicode's bidirectional algorithm (UAX #9).
import bidiFactory from 'bidi-js';

// The package is CommonJS, but its types are those of an ES module.
const bidi = (bidiFactory as unknown as typeof bidiFactory.default)();

/** Hebrew, Arabic and their neighbours, and the controls that turn text round. */
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u200f\u202b\u202e\u2067]/;

export interface Directions {
  /** For each UTF-16 unit, how deeply it is nested in changes of direction. Odd levels run from right to left. */
  levels: Uint8Array;
  /** The offsets from `start` up to `end`, as they stand on a line from left to right. */
  visualOrder(start: number, end: number): number[];
}

/** Undefined for a paragraph that runs from left to right throughout. With no stated direction, its first letter decides. */
export function directionsOf(paragraph: string, direction: 'ltr' | 'rtl' | undefined): Directions | undefined {
  if (direction !== 'rtl' && !RIGHT_TO_LEFT.test(paragraph)) return undefined;
  // The library takes each half of an emoji for a Latin letter.
  const text = paragraph.replace(/[\ud800-\udfff]/g, '\ufffd');
  const embedding = bidi.getEmbeddingLevels(text, direction);
  return {
    levels: embedding.levels,
    visualOrder(start, end) {
      const order = Array.from({ length: end - start }, (_, index) => start + index);
      for (const [first = 0, last = 0] of bidi.getReorderSegments(text, embedding, start, end - 1)) {
        const reversed = order.slice(first - start, last - start + 1).reverse();
        for (const [index, offset] of reversed.entries()) order[first - start + index] = offset;
      }
      return order;
    },
  };
}

/** A character as right-to-left text shows it: brackets face the other way. */
export const mirrored = (character: string): string => bidi.getMirroredCharacter(character) ?? character;
