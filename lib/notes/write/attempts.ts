import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { HOUR } from '../../platform/clock.ts';
import { FORMAT, readDocument } from '../../platform/documents.ts';
import { ignoring } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import { documentPath } from '../../platform/paths.ts';
import { type Holder, holderSchema } from '../../platform/processes.ts';
import type { Runtime } from '../../platform/runtime.ts';

/** Longer than a throttle lasts, and short enough that tomorrow's identical note is a new one. */
const REMEMBERED_MS = 6 * HOUR;

/** A write that was sent, and that may or may not have landed. */
export interface Attempt<Evidence> {
  marker: string;
  sentAt: number;
  /** When the request ended. Absent if it is still in flight, or its process died. */
  endedAt?: number | undefined;
  sender?: Holder | undefined;
  /** What the write's effect can be recognised by. */
  evidence: Evidence;
}

/** What the store could not be told, by process. An attempt that is `over` cancels the stored one. */
const untold = new WeakMap<Runtime, LRUCache<string, { attempt: unknown; over: boolean }>>();

/** The record of one call's attempt. The same call made again finds it, on any instance. */
export function attemptRecord<Evidence>(runtime: Runtime, call: unknown[], evidence: z.ZodType<Evidence>) {
  const { documents, settings, clock } = runtime;
  const path = documentPath(settings, 'attempts', digest(JSON.stringify(call)));
  const schema = z.object({
    marker: z.string(),
    sentAt: z.number(),
    endedAt: z.number().optional(),
    sender: holderSchema.optional(),
    evidence,
  });
  const memory = untold.get(runtime) ?? new LRUCache({ max: 200 });
  untold.set(runtime, memory);
  const tell = async (telling: Promise<unknown>, attempt: Attempt<Evidence>, over: boolean) => {
    const told = await telling.then(() => true, ignoring('store-unavailable'));
    memory.set(path, told ? undefined : { attempt, over });
  };
  return {
    async read(): Promise<Attempt<Evidence> | undefined> {
      const kept = memory.get(path);
      const own = schema.safeParse(kept?.attempt).data;
      const attempt =
        own && !kept?.over ? own : await readDocument(documents, path, schema).catch(ignoring('store-unavailable'));
      const isOver = kept?.over && attempt?.marker === own?.marker;
      return attempt && !isOver && attempt.sentAt + REMEMBERED_MS > clock.now() ? attempt : undefined;
    },
    save: (attempt: Attempt<Evidence>) =>
      tell(
        documents.put(path, { ...attempt, format: FORMAT }, { expiresAt: attempt.sentAt + REMEMBERED_MS }),
        attempt,
        false,
      ),
    clear: (attempt: Attempt<Evidence>) => tell(documents.delete(path), attempt, true),
  };
}
