// The mirror orders its readings by moments. A moment is the time, except that moments never repeat and never go back.
import type { Clock } from '../../platform/clock.ts';

const TICK_MS = 0.001;
/**
 * After the clock has been set back, moments go on at this share of its pace until it catches them up. Waits measured
 * in moments then still end, and are never cut short.
 */
const PACE_WHILE_AHEAD = 0.5;

export class Moments {
  readonly #clock: Clock;
  #last = 0;
  /** What the clock showed at the last moment. */
  #lastClock = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Later than any moment issued or seen before, so that "read after the change" has no ties. */
  next(): number {
    const now = this.#clock.now();
    this.#last = Math.max(now, advanced(this.#last, this.#lastClock, now), this.#last + TICK_MS);
    this.#lastClock = now;
    return this.#last;
  }

  /** Takes in a stored moment, and what the clock showed when it was issued. */
  see(moment: number, clockThen = moment): void {
    this.#last = Math.max(this.next(), advanced(moment, clockThen, this.#lastClock));
  }
}

const advanced = (moment: number, clockThen: number, now: number): number =>
  moment + Math.max(0, now - clockThen) * PACE_WHILE_AHEAD;
