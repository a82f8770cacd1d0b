import type { Endpoints } from '../../../lib/graph/types.ts';
import { type Clock, SECOND } from '../../../lib/platform/clock.ts';
import { isFailure } from '../../../lib/platform/errors.ts';

/** When to look for a write, counted from its reply. Others have measured lags of up to 90 s. */
const LOOK_AT_SECONDS = [0, 2, 4, 8, 15, 30, 60, 90, 120];
const LONGEST_WAIT_MS = 65 * SECOND;
const MAX_SENDS = 3;
/** Stamps have whole seconds, so a write sooner than this after the last might not move one. */
const STAMP_STEP_MS = 1100;

/** An error whose message is our own text, and so may go into the report. */
export class Unexpected extends Error {}

/** Sends writes to one section and measures what OneNote does with them. */
export class Probe {
  readonly endpoints: Endpoints;
  readonly sectionId: string;
  readonly #clock: Clock;
  #refusals = new Set<string>();

  constructor(endpoints: Endpoints, sectionId: string, clock: Clock) {
    this.endpoints = endpoints;
    this.sectionId = sectionId;
    this.#clock = clock;
  }

  /** Graph's error codes that were waited out or looked past, since this was last asked. */
  takeRefusals(): string[] {
    const codes = [...this.#refusals];
    this.#refusals = new Set();
    return codes;
  }

  /** Waits out a short throttle. A write of unknown outcome is not sent again, and resolves to `undefined`. */
  async send<T>(write: () => Promise<T>): Promise<T | undefined> {
    for (let sends = 1; ; sends++) {
      try {
        return await write();
      } catch (error) {
        if (!isFailure(error, 'throttled', 'outcome-unknown')) throw error;
        this.#refusals.add(error.code ?? error.kind);
        if (error.kind === 'outcome-unknown') return undefined;
        const waitMs = (error.retryAt ?? Infinity) - this.#clock.now();
        if (sends === MAX_SENDS || waitMs > LONGEST_WAIT_MS) throw error;
        await this.#clock.sleep(Math.max(0, waitMs));
      }
    }
  }

  /** Looks until `shows` is true, and says how long that took, as "at once" or "after 4 to 8 s". */
  async lag(what: string, shows: () => Promise<boolean>): Promise<string> {
    const start = this.#clock.now();
    let missedAt: number | undefined;
    for (const seconds of LOOK_AT_SECONDS) {
      await this.#clock.sleep(Math.max(0, start + seconds * SECOND - this.#clock.now()));
      const elapsed = Math.round((this.#clock.now() - start) / SECOND);
      const shown = await shows().catch((error: unknown) => this.#notYet(error));
      if (shown) return missedAt === undefined ? `${what} at once` : `${what} after ${missedAt} to ${elapsed} s`;
      missedAt = elapsed;
    }
    throw new Unexpected(`Not ${what} after ${missedAt} s`);
  }

  /** Runs a write, and adds to what it says which stamps had moved by the time that it showed. */
  async withStamps(pageId: string | undefined, write: () => Promise<string>): Promise<string> {
    const before = await this.#stamps(pageId);
    await this.#clock.sleep(STAMP_STEP_MS);
    const finding = await write();
    const after = await this.#stamps(pageId);
    const change = (of: 'section' | 'page') => `${of} stamp ${before[of] === after[of] ? 'stayed' : 'moved'}`;
    const changes = pageId ? [change('section'), change('page')] : [change('section')];
    return `${finding}; ${changes.join(', ')}`;
  }

  async #stamps(pageId: string | undefined) {
    const section = await this.endpoints.section(this.sectionId);
    const page = pageId ? await this.endpoints.page(pageId) : undefined;
    return { section: section.stamp, page: page?.stamp };
  }

  /** A new page answers 404 for a while, and a new picture has no bytes. */
  #notYet(error: unknown): false {
    const isFullMinute = isFailure(error, 'throttled') && error.code === 'minute';
    if (!isFailure(error) || !(isFullMinute || isFailure(error, 'not-found', 'unavailable'))) throw error;
    this.#refusals.add(error.code ?? error.kind);
    return false;
  }
}
