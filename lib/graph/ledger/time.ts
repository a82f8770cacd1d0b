// The ledger keeps Graph's time, since Graph does the counting and this machine's clock can be set to anything.
// Each reply's Date header confirms the time. Between replies, this machine's clock is taken to run at Graph's pace.

import { type Clock, HOUR, SECOND } from '../../platform/clock.ts';
import { clamp } from '../../platform/numbers.ts';
import type { LedgerState } from './state.ts';

/** A Date header has whole seconds, so a smaller difference means nothing. */
const SMALLEST_SKEW_MS = 2 * SECOND;
/** Two processes' ideas of the time differ by less than this, unless a clock was set. */
const SET_BACK_MS = 10 * SECOND;

const significant = (ms: number): number => (Math.abs(ms) >= SMALLEST_SKEW_MS ? ms : 0);

export class GraphClock {
  /** Graph's clock minus this machine's, as of the last reply. */
  measuredSkewMs = 0;
  /** The time of the last reply, until the ledger's document has recorded it. */
  unsavedReplyAt: number | undefined;
  readonly #local: Clock;
  /** The skew in use: measured, or else taken from the document, or guessed. */
  #skewMs: number | undefined;

  constructor(local: Clock) {
    this.#local = local;
  }

  now(): number {
    return this.fromLocal(this.#local.now());
  }

  fromLocal(time: number): number {
    return time + (this.#skewMs ?? 0);
  }

  toLocal(time: number): number {
    return time - (this.#skewMs ?? 0);
  }

  /** Takes the time from a reply to a request sent `tookMs` ago. True when the time was not what we thought. */
  confirm(dateHeader: string | undefined, tookMs: number): boolean {
    const before = this.#skewMs ?? 0;
    const now = this.now();
    const dated = Date.parse(dateHeader ?? '') + SECOND / 2;
    // Graph dated its reply at some moment of the exchange, so only a gap outside of it is an error of ours.
    const nearest = clamp(dated, now - tookMs, now);
    this.#skewMs = Number.isNaN(dated) ? 0 : significant(before + significant(dated - nearest));
    this.measuredSkewMs = this.#skewMs;
    this.unsavedReplyAt = Number.isNaN(dated) ? this.now() : dated;
    return this.#skewMs !== before;
  }

  /** Sets this clock by the stored state, and returns that state with what this process knows of the time. */
  align(state: LedgerState): LedgerState {
    this.#skewMs ??= state.skewMs ?? 0;
    const confirmedAt = this.unsavedReplyAt ?? state.confirmedAt ?? state.spent.at(-1)?.at;
    if (confirmedAt !== undefined && this.now() < confirmedAt - SET_BACK_MS) {
      // The clock was set back, and nobody knows how much time has passed. Guessing an hour lets one request find out.
      this.#skewMs += confirmedAt + HOUR - this.now();
    }
    return { ...state, confirmedAt, skewMs: this.#skewMs };
  }
}
