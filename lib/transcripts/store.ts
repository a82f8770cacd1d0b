import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import { z } from 'zod';
import { parseStored, readDocument, updateDocument } from '../platform/documents.ts';
import { collectionPath, documentPath } from '../platform/paths.ts';
import type { Runtime } from '../platform/runtime.ts';
import { keyOf, type Lookup, recordSchema, supersedes, type TranscriptRecord } from './records.ts';

/** The latest changes, each under a cursor of its own. A reader whose cursor has dropped out reads every record. */
const logSchema = z.object({ changes: z.array(z.tuple([z.string(), z.string()])) });
const LOG_LENGTH = 200;
const PARALLEL = 16;

export interface Changes {
  cursor: string;
  records: TranscriptRecord[];
  /** `records` is all that there are. */
  everything: boolean;
}

export type TranscriptStore = ReturnType<typeof openTranscriptStore>;

/** The records as documents, with a log that tells an index in one read whether any changed. */
export function openTranscriptStore({ documents, settings }: Runtime) {
  const collection = collectionPath(settings, 'transcripts');
  const logPath = documentPath(settings, 'transcriptLog', 'latest');
  const limit = pLimit(PARALLEL);
  const get = (key: string) => readDocument(documents, `${collection}/${key}`, recordSchema);
  const all = () => Array.fromAsync(documents.list(collection), ({ data }) => parseStored(recordSchema, data));

  async function readLog() {
    const { changes = [] } = (await readDocument(documents, logPath, logSchema)) ?? {};
    return { changes, latest: changes.at(-1)?.[0] ?? '' };
  }

  const update = (key: string, change: (current: TranscriptRecord | undefined) => TranscriptRecord | undefined) =>
    updateDocument(documents, `${collection}/${key}`, recordSchema, change);

  /** Comes after the records are written, so that whoever sees the entry sees them. */
  async function announce(keys: string[]): Promise<void> {
    const added = keys.slice(-LOG_LENGTH).map((key): [string, string] => [randomUUID().slice(0, 13), key]);
    await updateDocument(documents, logPath, logSchema, (log) => ({
      changes: [...(log?.changes ?? []), ...added].slice(-LOG_LENGTH),
    }));
  }

  return {
    get,
    all,
    update,
    announce,
    latestCursor: async () => (await readLog()).latest,

    /** Runs a synchronous reader, fetching the records that it asks for until it has them all. */
    async read<T>(reader: (lookUp: Lookup) => T): Promise<T> {
      const known = new Map<string, TranscriptRecord | undefined>();
      for (;;) {
        const wanted = new Set<string>();
        const result = reader((key) => {
          if (!known.has(key)) wanted.add(key);
          return known.get(key);
        });
        if (wanted.size === 0) return result;
        await Promise.all([...wanted].map(async (key) => known.set(key, await get(key))));
      }
    },

    /** Stores each record unless a newer one is there, and resolves to those that it stored. */
    async merge(records: TranscriptRecord[]): Promise<TranscriptRecord[]> {
      if (records.length === 0) return [];
      const outcomes = await limit.map(records, (record) =>
        update(keyOf(record), (current) => (supersedes(record, current) ? record : undefined)),
      );
      // Unchanged ones too: an earlier attempt may have stored them and failed before it could say so.
      await announce(records.map(keyOf));
      return records.filter((record, index) => outcomes[index] === record);
    },

    async changesSince(cursor: string | null): Promise<Changes | undefined> {
      const { changes, latest } = await readLog();
      if (latest === cursor) return undefined;
      const seen = changes.findIndex(([at]) => at === cursor);
      if (seen < 0) return { cursor: latest, records: await all(), everything: true };
      const records = await limit.map(new Set(changes.slice(seen + 1).map(([, key]) => key)), get);
      return { cursor: latest, records: records.filter((record) => record !== undefined), everything: false };
    },
  };
}
