import { diffArrays } from 'diff';
import { letterPairs, similarity } from '../../platform/similarity.ts';

/** Past this many differences two sequences count as wholly different, which keeps the comparison linear. */
const MAX_DIFFERENCES = 300;
const MAX_COMPARISONS = 20_000;

/** A stretch that is the same in both sequences, or differs: `[from, to)` in the old one and in the new one. */
interface Stretch {
  same: boolean;
  old: [number, number];
  next: [number, number];
}

/** How many items two sequences share at their start, and how many more at their end. */
export function commonEnds<T>(a: T[], b: T[], isSame: (x: T | undefined, y: T | undefined) => boolean = Object.is) {
  const shorter = Math.min(a.length, b.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && isSame(a[head], b[head])) head++;
  while (head + tail < shorter && isSame(a.at(-1 - tail), b.at(-1 - tail))) tail++;
  return { head, tail };
}

export function stretches(old: string[], next: string[], maxDifferences = MAX_DIFFERENCES): Stretch[] {
  const result: Stretch[] = [];
  function extend(same: boolean, oldCount: number, nextCount: number): void {
    const last = result.at(-1);
    if (last?.same === same) {
      last.old[1] += oldCount;
      last.next[1] += nextCount;
    } else if (oldCount + nextCount > 0) {
      const oldStart = last?.old[1] ?? 0;
      const nextStart = last?.next[1] ?? 0;
      result.push({ same, old: [oldStart, oldStart + oldCount], next: [nextStart, nextStart + nextCount] });
    }
  }

  const { head, tail } = commonEnds(old, next);
  const oldMiddle = old.slice(head, old.length - tail);
  const nextMiddle = next.slice(head, next.length - tail);
  const changes = diffArrays(oldMiddle, nextMiddle, { maxEditLength: maxDifferences });
  extend(true, head, head);
  if (!changes) extend(false, oldMiddle.length, nextMiddle.length);
  for (const { added, removed, count } of changes ?? []) {
    extend(!added && !removed, added ? 0 : count, removed ? 0 : count);
  }
  extend(true, tail, tail);
  return result;
}

/** For each of the fewer texts in turn, the index of the most similar of the more numerous that keeps their order. */
function closest(few: string[], many: string[]): number[] {
  const spare = many.length - few.length;
  if (spare === 0 || few.length * spare > MAX_COMPARISONS) return few.map((_, index) => index);
  const candidates = many.map(letterPairs);
  let chosen = -1;
  return few.map((text, index) => {
    const words = letterPairs(text);
    const scores = candidates.slice(chosen + 1, index + spare + 1).map((other) => similarity(words, other));
    chosen += 1 + scores.indexOf(Math.max(...scores));
    return chosen;
  });
}

/** Which old line, by index, each new line is a version of. New lines that are not in the map are additions. */
export function pairLines(old: string[], next: string[], maxDifferences = MAX_DIFFERENCES): Map<number, number> {
  const pairs = new Map<number, number>();
  for (const stretch of stretches(old, next, maxDifferences)) {
    const oldLines = old.slice(...stretch.old);
    const newLines = next.slice(...stretch.next);
    const pair = (oldIndex: number, newIndex: number): void => {
      pairs.set(stretch.next[0] + newIndex, stretch.old[0] + oldIndex);
    };
    if (oldLines.length > newLines.length) closest(newLines, oldLines).forEach(pair);
    else for (const [oldIndex, newIndex] of closest(oldLines, newLines).entries()) pair(oldIndex, newIndex);
  }
  return pairs;
}
