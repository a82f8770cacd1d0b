// Puts versions in order, and keeps a page's history within its limits.
import type { OwnChange, PageHistory, Version } from './records.ts';

const MAX_VERSIONS = 100;
const MAX_CHANGES = 200;
/** For each of the two, before compression. */
const MAX_BYTES = 20_000_000;
/** The latest versions are thinned last, since "what changed just now" is asked most. */
const RECENT_VERSIONS = 10;

const sizeOf = (items: { size: number }[]): number => items.reduce((sum, { size }) => sum + size, 0);

/**
 * Oldest first, with neighbours that are the same joined. A version that was seen both before and after another one
 * comes out twice, since the page changed and changed back.
 */
export function inOrder(versions: Version[]): Version[] {
  const moments = versions.flatMap((version) => [
    { at: version.firstSeenAt, version: { ...version, thinnedFrom: undefined } },
    { at: version.lastSeenAt, version },
  ]);
  const ordered: Version[] = [];
  for (const { at, version } of moments.sort((a, b) => a.at - b.at)) {
    const last = ordered.at(-1);
    if (last?.fingerprint !== version.fingerprint) {
      ordered.push({ ...version, firstSeenAt: at, lastSeenAt: at });
      continue;
    }
    last.lastSeenAt = at;
    last.thinnedFrom ??= version.thinnedFrom;
  }
  return ordered;
}

/** The index of the version whose loss leaves the shortest time unknown. Those that stood overnight are the last to go. */
function leastMissed(versions: Version[]): number {
  const spared = versions.length > 2 * RECENT_VERSIONS ? RECENT_VERSIONS : 1;
  const unknownSpans = versions.slice(1, -spared).map(({ firstSeenAt }, previous) => {
    const start = versions[previous]?.thinnedFrom ?? firstSeenAt;
    const end = versions[previous + 2]?.firstSeenAt ?? Infinity;
    return end - start;
  });
  return 1 + unknownSpans.indexOf(Math.min(...unknownSpans));
}

function thinned(versions: Version[]): Version[] {
  const kept = [...versions];
  while (kept.length > 2 && (kept.length > MAX_VERSIONS || sizeOf(kept) > MAX_BYTES)) {
    const index = leastMissed(kept);
    const [dropped] = kept.splice(index, 1);
    const previous = kept[index - 1];
    if (previous) kept[index - 1] = { ...previous, thinnedFrom: previous.thinnedFrom ?? dropped?.firstSeenAt };
  }
  return kept;
}

function latestChanges(changes: OwnChange[]): OwnChange[] {
  const kept = changes.slice(-MAX_CHANGES);
  while (kept.length > 1 && sizeOf(kept) > MAX_BYTES) kept.shift();
  return kept;
}

/** What is kept of a history, where nothing is wanted that had ended before `cutoff`. */
export function withinLimits(history: PageHistory, cutoff: number): PageHistory {
  const { versions, changes, savedAt } = history;
  const endOf = (index: number) => versions[index + 1]?.firstSeenAt ?? savedAt;
  const lasting = versions.filter((_, index) => endOf(index) > cutoff);
  return { ...history, versions: thinned(lasting), changes: latestChanges(changes.filter(({ at }) => at > cutoff)) };
}
