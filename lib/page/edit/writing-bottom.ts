const MAX_STRAYS = 2;
const STRAY_DISTANCE = 5000;

/** The bottom of the handwriting, less a last stroke or two that lie far below all the rest. */
export function writingBottom(strokeBottoms: number[]): number | undefined {
  const lowest = strokeBottoms.toSorted((a, b) => b - a);
  const gapAbove = (bottom: number, index: number): number => bottom - (lowest[index + 1] ?? 0);
  const lastStray = lowest
    .slice(0, MAX_STRAYS)
    .findLastIndex((bottom, index) => gapAbove(bottom, index) > STRAY_DISTANCE);
  return lowest[lastStray + 1];
}
