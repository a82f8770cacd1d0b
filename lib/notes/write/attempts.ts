// An attempt is the stored intent of one write, from just before it is sent until its caller has been told the
// outcome. The same call made again finds it, on any instance, and looks before it sends.
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { DAY } from '../../platform/clock.ts';
import { FORMAT, readDocument } from '../../platform/documents.ts';
import { ignoring } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import { documentPath } from '../../platform/paths.ts';
import { holderSchema } from '../../platform/processes.ts';
import type { Runtime } from '../../platform/runtime.ts';

export const REMEMBERED_DAYS = 30;
const REMEMBERED_MS = REMEMBERED_DAYS * DAY;

const attemptSchema = z.object({
  /** Names the write, and is the `data-id` of what it adds. */
  marker: z.string(),
  sentAt: z.number(),
  /** When the request ended. Absent if its process died first. */
  endedAt: z.number().optional(),
  /** How far OneNote's clock was ahead of ours. */
  skewMs: z.number().optional(),
  sender: holderSchema.optional(),
  /** The answer to a write that landed after its caller had gone. */
  result: z.unknown().optional(),
  /** What the write's effect can be recognised by. */
  evidence: z.unknown(),
});

export type Attempt<Evidence> = z.infer<typeof attemptSchema> & { evidence: Evidence };

interface UnsavedAttempt {
  attempt: Attempt<unknown>;
  /** It is over, although the store may still have it. */
  isCleared: boolean;
}

/** Attempts kept in memory because saving or clearing them failed. */
const unsavedAttempts = new WeakMap<Runtime, LRUCache<string, UnsavedAttempt>>();

/** The place where one call's attempt is kept. */
export class AttemptRecord<Evidence> {
  readonly #runtime: Runtime;
  readonly #path: string;
  readonly #evidenceSchema: z.ZodType<Evidence>;
  readonly #unsaved: LRUCache<string, UnsavedAttempt>;

  constructor(runtime: Runtime, identity: unknown[], evidenceSchema: z.ZodType<Evidence>) {
    this.#runtime = runtime;
    this.#path = documentPath(runtime.settings, 'attempts', digest(JSON.stringify(identity)));
    this.#evidenceSchema = evidenceSchema;
    this.#unsaved = unsavedAttempts.get(runtime) ?? new LRUCache({ max: 200 });
    unsavedAttempts.set(runtime, this.#unsaved);
  }

  async read(): Promise<Attempt<Evidence> | undefined> {
    const attempt = await this.#latest();
    if (!attempt || attempt.sentAt + REMEMBERED_MS <= this.#runtime.clock.now()) return undefined;
    return { ...attempt, evidence: this.#evidenceSchema.parse(attempt.evidence) };
  }

  save(attempt: Attempt<Evidence>): Promise<void> {
    const expiresAt = attempt.sentAt + REMEMBERED_MS;
    const saving = this.#runtime.documents.put(this.#path, { ...attempt, format: FORMAT }, { expiresAt });
    return this.#rememberUnless(saving, { attempt, isCleared: false });
  }

  clear(attempt: Attempt<Evidence>): Promise<void> {
    return this.#rememberUnless(this.#runtime.documents.delete(this.#path), { attempt, isCleared: true });
  }

  async #latest(): Promise<Attempt<unknown> | undefined> {
    const unsaved = this.#unsaved.get(this.#path);
    if (unsaved && !unsaved.isCleared) return unsaved.attempt;
    const reading = readDocument(this.#runtime.documents, this.#path, attemptSchema);
    const stored = await reading.catch(ignoring('store-unavailable'));
    return stored?.marker === unsaved?.attempt.marker ? undefined : stored;
  }

  async #rememberUnless(storing: Promise<unknown>, unsaved: UnsavedAttempt): Promise<void> {
    const wasStored = await storing.then(() => true, ignoring('store-unavailable'));
    this.#unsaved.set(this.#path, wasStored ? undefined : unsaved);
  }
}
