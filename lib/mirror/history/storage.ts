// Changes a page's history document, and the blobs that it names along with it.
import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { DAY } from '../../platform/clock.ts';
import { FORMAT, parseStored, readDocument, untilUncontended } from '../../platform/documents.ts';
import type { Runtime } from '../../platform/runtime.ts';
import { blobsOfHistory, HISTORY_PREFIX, historyPath, historySchema, keyOf, type PageHistory } from './records.ts';
import { withinLimits } from './timeline.ts';

/** No two pages share a blob, so one page's can be deleted without a look at the others. */
export const newBlobName = (): string => HISTORY_PREFIX + randomUUID();

export const cutoffOf = ({ clock, settings }: Runtime): number => clock.now() - settings.MIRROR_HISTORY_DAYS * DAY;

/** Without what has expired, even if no sweep has removed that yet. */
export async function readHistory(runtime: Runtime, key: string): Promise<PageHistory | undefined> {
  const stored = await readDocument(runtime.documents, historyPath(runtime, key), historySchema);
  return stored && withinLimits(stored, cutoffOf(runtime));
}

export async function deleteBlobs({ blobs }: Runtime, names: Iterable<string>): Promise<void> {
  await pLimit(16).map([...names], (name) => blobs.delete(name));
}

type Revise = (history: PageHistory | undefined) => PageHistory | undefined | Promise<PageHistory | undefined>;

/** `revise` may run more than once, and returns undefined to write nothing. Blobs that are no longer named are deleted. */
export async function reviseHistory(runtime: Runtime, pageId: string, revise: Revise, { keepsBlobs = false } = {}) {
  const path = historyPath(runtime, keyOf(pageId));
  const unnamed = await untilUncontended(async () => {
    const stored = await runtime.documents.get(path);
    const current = stored && parseStored(historySchema, stored.data);
    const revised = await revise(current);
    if (!revised) return { value: [] };
    const next = withinLimits(revised, cutoffOf(runtime));
    const isSaved = await runtime.documents.put(
      path,
      { ...next, format: FORMAT },
      { ifVersion: stored?.version ?? null },
    );
    const named = new Set(blobsOfHistory(next));
    const before = [...blobsOfHistory(current), ...blobsOfHistory(revised)];
    return isSaved ? { value: before.filter((name) => !named.has(name)) } : undefined;
  });
  if (!keepsBlobs) await deleteBlobs(runtime, new Set(unnamed));
}
