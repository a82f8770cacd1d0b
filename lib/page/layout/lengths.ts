import { clamp } from '../../platform/numbers.ts';
import { pixels } from '../model/style.ts';

// Both are far past any real page. They keep one absurd number from costing endless tiles.
const LONGEST = 20_000;
const FARTHEST = 10_000_000;

/** A size or a margin in px, which is never negative; undefined where none is stated. */
export function lengthOf(css: string | undefined): number | undefined {
  const length = pixels(css);
  return length && clamp(length, 0, LONGEST);
}

export const withinReach = (position: number): number => clamp(position, -FARTHEST, FARTHEST);
