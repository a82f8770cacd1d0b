// How alike two texts are, by the pairs of letters that they share. A misspelt word, and text without spaces, still
// resemble their originals.

export function letterPairs(text: string): Set<string> {
  const letters = text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ');
  return new Set(Array.from({ length: letters.length - 1 }, (_, at) => letters.slice(at, at + 2)));
}

/** From 0 for nothing in common to 1 for the same pairs. */
export const similarity = (a: Set<string>, b: Set<string>): number =>
  (2 * a.intersection(b).size) / (a.size + b.size || 1);

/** The candidates whose similarity to `wanted` is at least `least`, the most similar first. */
export function nearest<T>(wanted: string, candidates: T[], textOf: (candidate: T) => string, least = 0): T[] {
  const pairs = letterPairs(wanted);
  return candidates
    .map((candidate) => ({ candidate, score: similarity(pairs, letterPairs(textOf(candidate))) }))
    .filter(({ score }) => score >= least)
    .sort((a, b) => b.score - a.score)
    .map(({ candidate }) => candidate);
}
