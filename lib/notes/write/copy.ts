import { z } from 'zod';
import type { LocatedPage, Section } from '../../mirror/session.ts';
import { tidyName } from '../../page/model/names.ts';
import { MINUTE, SECOND } from '../../platform/clock.ts';
import { Failure, ignoring, isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { type Attempt, attemptRecord } from './attempts.ts';
import { withGraphAt } from './graph.ts';
import { newMarker } from './marker.ts';
import { lookPatiently } from './once.ts';

/** Each poll costs a request. */
const POLL_PAUSES_MS = [0, 1, 1, 2, 3, 5, 8].map((seconds) => seconds * SECOND);
/** An operation that has run this long is taken to be dead. */
const ABANDONED_MS = 10 * MINUTE;

const evidence = z.object({
  destinationId: z.string(),
  /** The destination's pages of the same title, which are therefore not the copy. */
  others: z.array(z.string()),
  operation: z.string().optional(),
  copyId: z.string().optional(),
});

const recordOf = (call: Call, pageId: string) => attemptRecord(call.runtime, ['copy', pageId], evidence);

/** The copy that an unfinished move of this page made, if any. */
export const earlierCopy = async (call: Call, pageId: string): Promise<string | undefined> =>
  (await recordOf(call, pageId).read())?.evidence.copyId;

/** Copies a page at most once. Until it is `finish`ed, the same request takes up the same copy. */
export class Copying {
  readonly #call: Call;
  readonly #original: LocatedPage;
  readonly #destination: Section;
  readonly #record: ReturnType<typeof recordOf>;
  #attempt: Attempt<z.infer<typeof evidence>> | undefined;

  constructor(call: Call, original: LocatedPage, destination: Section) {
    this.#call = call;
    this.#original = original;
    this.#destination = destination;
    this.#record = recordOf(call, original.page.id);
  }

  /** The id of the copy. */
  async copy(title: string): Promise<string> {
    const stored = await this.#record.read();
    this.#attempt = stored?.evidence.destinationId === this.#destination.id ? stored : undefined;
    const earlier = this.#attempt && (await this.#await(title, this.#attempt));
    const copyId = earlier ?? (await this.#await(title, await this.#start(title)));
    if (!copyId)
      throw new Failure(
        'unavailable',
        'OneNote did not confirm the copy, and none has appeared. The same call is safe to repeat.',
      );
    await this.#note({ copyId });
    return copyId;
  }

  async finish(): Promise<void> {
    if (this.#attempt) await this.#record.clear(this.#attempt);
  }

  async #note(learnt: Partial<z.infer<typeof evidence>>) {
    const attempt = this.#attempt ?? {
      marker: newMarker(),
      sentAt: this.#call.runtime.clock.now(),
      evidence: { destinationId: this.#destination.id, others: [] },
    };
    this.#attempt = { ...attempt, evidence: { ...attempt.evidence, ...learnt } };
    await this.#record.save(this.#attempt);
    return this.#attempt;
  }

  async #start(title: string) {
    const { section, page } = this.#original;
    const { pages } = await this.#call.mirror.pages(this.#destination);
    this.#attempt = undefined;
    const attempt = await this.#note({
      others: pages.filter((other) => tidyName(other.title) === tidyName(title)).map(({ id }) => id),
    });
    try {
      const operation = await withGraphAt(this.#call, section, (endpoints) =>
        endpoints.startCopy(page.id, this.#destination.id, this.#destination.location),
      );
      return await this.#note({ operation });
    } catch (error) {
      if (isFailure(error, 'outcome-unknown')) return attempt;
      await this.finish();
      throw error;
    }
  }

  /** Undefined when the attempt has come to nothing. */
  async #await(title: string, { sentAt, evidence: { others, operation, copyId } }: Attempt<z.infer<typeof evidence>>) {
    const call = this.#call;
    const polled = copyId ?? (operation && (await this.#poll(operation, sentAt).catch(ignoring('not-found'))));
    if (polled) return polled;
    return lookPatiently(call, sentAt, async () => {
      const pages = await withGraphAt(call, this.#destination, (endpoints) => endpoints.pages(this.#destination.id));
      return pages.find((page) => tidyName(page.title) === tidyName(title) && !others.includes(page.id))?.id;
    });
  }

  async #poll(url: string, sentAt: number): Promise<string | undefined> {
    const { clock } = this.#call.runtime;
    for (const pause of POLL_PAUSES_MS) {
      await clock.sleep(pause);
      const operation = await withGraphAt(this.#call, this.#original.section, (endpoints) => endpoints.operation(url));
      if (operation.status === 'completed') return operation.pageId;
      if (operation.status === 'failed') {
        await this.finish();
        throw new Failure(
          'unavailable',
          `OneNote's copy failed (code ${operation.code ?? 'unknown'}). Try again later.`,
          { code: operation.code },
        );
      }
      if (clock.now() > sentAt + ABANDONED_MS) return undefined;
    }
    throw new Failure(
      'unavailable',
      'OneNote is still copying the page. Repeat the same call in a minute to finish; it will not copy again.',
    );
  }
}
