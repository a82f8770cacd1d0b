// A history follows a move once the copy is verified. If the original then stays after all, the history is divided.
import type { Runtime } from '../../platform/runtime.ts';
import { blobsOfHistory, type OwnChange, type PageHistory } from './records.ts';
import { newBlobName } from './storage.ts';

type Entries = Pick<PageHistory, 'versions' | 'changes'>;

/** What came before the move is the original's, and what came after it the copy's. The move itself is neither's. */
export function dividedAt({ versions, changes }: Entries, move: OwnChange): { original: Entries; copy: Entries } {
  const index = changes.findIndex(({ id }) => id === move.id);
  const notOnOriginal = new Set<string | undefined>(changes.slice(index).map(({ id }) => id));
  const asOnOriginal = (change: OwnChange) =>
    notOnOriginal.has(change.undoneBy) ? { ...change, undoneBy: undefined } : change;
  const earlier = versions.filter(({ firstSeenAt }) => firstSeenAt <= move.at);
  const original = {
    versions: earlier.map((version) => ({ ...version, lastSeenAt: Math.min(version.lastSeenAt, move.at) })),
    changes: changes.slice(0, index).map(asOnOriginal),
  };
  // The version that was copied belongs to both.
  const copy = { versions: versions.slice(Math.max(0, earlier.length - 1)), changes: changes.slice(index + 1) };
  return { original, copy };
}

/** The same entries with blobs of their own, since no two pages may share one. */
export async function withOwnBlobs({ blobs }: Runtime, entries: Entries): Promise<Entries> {
  const names = new Map(blobsOfHistory(entries).map((name) => [name, newBlobName()]));
  for (const [name, newName] of names) {
    const bytes = await blobs.get(name);
    if (bytes) await blobs.put(newName, bytes);
  }
  const renamed = <T extends { blob: string }>(item: T): T => ({ ...item, blob: names.get(item.blob) ?? item.blob });
  const changes = entries.changes.map((change) => ({
    ...change,
    patch: names.get(change.patch ?? ''),
    files: change.files.map(renamed),
  }));
  return { versions: entries.versions.map(renamed), changes };
}
