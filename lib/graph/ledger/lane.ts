import { randomUUID } from 'node:crypto';
import type { Priority } from '../../page/model/source.ts';
import { type Clock, SECOND } from '../../platform/clock.ts';
import { thisProcess } from '../../platform/processes.ts';
import type { Book } from './book.ts';
import { type Denial, decide, HOLD_MS, type Spending, withSpending } from './state.ts';

/** One short of Graph's five, so that another process finds a slot. */
const MOST_SLOTS = 4;
const TICK_MS = SECOND;

interface Want {
  count: number;
  least: number;
}

/** This process's reservation for one priority. Sessions share it, so that a block costs one write among them. */
export class Lane {
  /** Reserved and not yet sent. */
  credit = 0;
  readonly #book: Book;
  readonly #clock: Clock;
  readonly #priority: Priority;
  readonly #id = randomUUID();
  readonly #sleepers = new Set<() => void>();
  readonly #finished: Spending[] = [];
  #sessions = 0;
  #inFlight = 0;
  #slots = 0;
  #until = 0;
  #concurrent = false;
  /** Real time before which it is better to wait for a request of our own than to spend a write on asking again. */
  #askAgainAt = 0;
  #gotThroughAt = -Infinity;
  #active = false;
  #ticker: NodeJS.Timeout | undefined;
  #exchange: Promise<Denial | undefined> | undefined;

  constructor(book: Book, clock: Clock, priority: Priority) {
    this.#book = book;
    this.#clock = clock;
    this.#priority = priority;
  }

  enter(): void {
    this.#sessions++;
  }

  async leave(): Promise<void> {
    this.#sessions--;
    while (this.#sessions === 0 && this.#exchange) await this.#exchange;
    if (this.#sessions > 0) return;
    this.#concurrent = false;
    if (this.#slots > 0 || this.#finished.length > 0) await this.#renew();
  }

  /** Takes one request and its slot, renewing the reservation where that helps. `finish` must follow. */
  async take(want: Want): Promise<Denial | undefined> {
    while (!this.#hasRoom()) {
      this.#concurrent ||= this.#inFlight > 0 || this.#exchange !== undefined;
      if (!this.#exchange && this.#inFlight > 0 && performance.now() < this.#askAgainAt) return { reason: 'busy' };
      const denial = await this.#renew(want);
      if (denial) return denial;
    }
    this.credit--;
    this.#inFlight++;
    if (this.credit === 0 && this.#inFlight < this.#slots) this.#askAgainAt = 0;
    this.#active = true;
    return undefined;
  }

  /** `gotThroughAt` is when the request was sent, given that Graph answered it with anything but a throttle. */
  finish(gotThroughAt: number | undefined): void {
    this.#inFlight--;
    if (this.credit === 0 || !this.#isFresh()) this.#askAgainAt = 0;
    this.#active = true;
    this.#finished.push({ at: this.#clock.now(), count: 1 });
    this.#gotThroughAt = Math.max(this.#gotThroughAt, gotThroughAt ?? -Infinity);
    for (const wake of this.#sleepers) wake();
  }

  /** Until one of this lane's requests ends, or `ms` of real time pass: the contention is real. */
  untilFreed(ms: number): Promise<void> {
    if (this.#hasRoom()) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      this.#sleepers.add(wake);
    });
  }

  #hasRoom(): boolean {
    return this.credit > 0 && this.#inFlight < this.#slots && this.#isFresh();
  }

  #isFresh(): boolean {
    return this.#until - this.#clock.now() > HOLD_MS / 2;
  }

  /** Keeps the reservation alive under a slow request, and gives it up when the work has turned to something else. */
  #tick(): void {
    const due = this.#inFlight > 0 ? !this.#isFresh() : !this.#active;
    this.#active = false;
    // Should this fail, the reservation expires by itself.
    if (due) this.#renew().catch(() => {});
  }

  #renew(want?: Want): Promise<Denial | undefined> {
    this.#exchange ??= this.#settleAndReserve(want).finally(() => {
      this.#exchange = undefined;
    });
    return this.#exchange;
  }

  async #settleAndReserve(want: Want | undefined): Promise<Denial | undefined> {
    this.credit = 0;
    let outcome = { count: 0, slots: 0, until: 0, settled: 0, wide: false, denial: undefined as Denial | undefined };
    await this.#book.update((stored, limits, now) => {
      const inFlight = this.#inFlight;
      const wide = this.#concurrent;
      const lifted = stored.throttle !== undefined && this.#gotThroughAt >= stored.throttle.until;
      const state = withSpending(lifted ? { ...stored, throttle: undefined } : stored, this.#finished, now);
      const ask = want && { ...want, priority: this.#priority, slots: wide ? MOST_SLOTS : 1, inFlight };
      const answer = ask ? decide(state, limits, ask, now) : { count: 0, slots: 0 };
      const [grant, denial] = 'reason' in answer ? [{ count: 0, slots: 0 }, answer] : [answer, undefined];
      outcome = { ...grant, until: now + HOLD_MS, settled: this.#finished.length, wide, denial };

      const count = grant.count + inFlight;
      if (count === 0) return outcome.settled > 0 ? state : undefined;
      const slots = Math.max(grant.slots, inFlight);
      const hold = { id: this.#id, count, slots, until: outcome.until, process: thisProcess() };
      return { ...state, holds: [...state.holds, hold] };
    }, this.#id);

    this.#finished.splice(0, outcome.settled);
    this.credit = outcome.count;
    this.#slots = outcome.slots;
    this.#until = outcome.until;
    // Only a tool call is in enough of a hurry to look for slots that have come free.
    const rest = this.#priority === 'tool' ? TICK_MS : HOLD_MS;
    this.#askAgainAt =
      outcome.wide && (outcome.count > 0 || outcome.denial?.reason === 'busy') ? performance.now() + rest : 0;
    this.#active = outcome.count > 0;
    clearInterval(this.#ticker);
    if (this.credit + this.#inFlight + this.#finished.length > 0) {
      this.#ticker = setInterval(() => this.#tick(), TICK_MS).unref();
    }
    return outcome.denial;
  }
}
