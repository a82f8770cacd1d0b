import { clamp } from '../../platform/numbers.ts';
import type { Stroke } from '../parse/stroke.ts';

/** The writing's letter height in page px, and the scales between which it is legible without wasting tokens. */
export interface Legibility {
  letter: number;
  best: number;
  least: number;
  /** For a note so small that it fits one tile at any scale. */
  most: number;
}

/** A page of stippling or hatching looks like tiny writing, and each doubling costs four times the tiles. */
const MAX_PAGE_SCALE = 3;

// In image pixels.
const BEST_LETTER = 14;
const LEAST_LETTER = 11;
const LARGEST_LETTER = 48;

/** Measures the strokes, leaving out dots, dashes and highlighting. Typed text narrows the range to suit itself. */
export function legibilityOf(strokes: Stroke[], withTypedText: boolean): Legibility {
  const letters = strokes.filter(({ box, brush }) => !brush.highlighter && box.height > 2.5 * brush.height + 0.3);
  const sorted = new Float64Array(letters.map(({ box }) => box.height)).sort();
  const letter = sorted[sorted.length >> 1] ?? BEST_LETTER;
  // Huge writing is reduced, but a few small labels are enough to keep a large drawing at its size.
  const finest = sorted.length < 5 || withTypedText ? undefined : sorted[2];
  const floor = finest ? clamp(LEAST_LETTER / finest, 0.05, 0.75) : 0.75;
  const natural = floor < 0.75 ? clamp(LARGEST_LETTER / letter, floor, 1) : 1;
  const best = clamp(BEST_LETTER / letter, natural, withTypedText ? 2 : MAX_PAGE_SCALE);
  return {
    // Where most strokes are drawing, their height says nothing about the space between lines.
    letter: Math.min(letter, LARGEST_LETTER / best),
    best,
    most: clamp(LARGEST_LETTER / letter, MAX_PAGE_SCALE, 30),
    least: clamp(LEAST_LETTER / letter, floor, withTypedText ? 1.5 : MAX_PAGE_SCALE),
  };
}
