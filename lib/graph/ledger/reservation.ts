import { randomUUID } from 'node:crypto';
import type { Priority } from '../../page/model/source.ts';
import { SECOND } from '../../platform/clock.ts';
import { thisProcess } from '../../platform/processes.ts';
import type { LedgerDocument } from './document.ts';
import { type Demand, type Denial, decide, HOLD_MS, type Spending, withSpending } from './state.ts';
import type { GraphClock } from './time.ts';

/** One short of Graph's five, so that another process finds a slot. */
const MOST_SLOTS = 4;
const TICK_MS = SECOND;
const NOTHING = { count: 0, slots: 0 };

type BlockSize = Pick<Demand, 'count' | 'minCount'>;

/** This process's reservation for one priority. Sessions share it, so that a block costs one write among them. */
export class Reservation {
  /** Reserved and not yet sent. */
  unsent = 0;
  readonly #document: LedgerDocument;
  readonly #clock: GraphClock;
  readonly #priority: Priority;
  readonly #id = randomUUID();
  readonly #waiters = new Set<() => void>();
  readonly #finished: Spending[] = [];
  #sessions = 0;
  #inFlight = 0;
  #slots = 0;
  #until = 0;
  /** Requests have had to wait for one another, so more than one slot is worth asking for. */
  #concurrent = false;
  /** Real time before which it is better to wait for a request of our own than to spend a write on asking again. */
  #askAgainAt = 0;
  /** When the latest request that was not throttled was sent. */
  #gotThroughAt = -Infinity;
  /** A request has begun or ended since the last tick. */
  #active = false;
  #ticker: NodeJS.Timeout | undefined;
  #renewal: Promise<Denial | undefined> | undefined;

  constructor(document: LedgerDocument, clock: GraphClock, priority: Priority) {
    this.#document = document;
    this.#clock = clock;
    this.#priority = priority;
  }

  enter(): void {
    this.#sessions++;
  }

  async leave(): Promise<void> {
    this.#sessions--;
    while (this.#sessions === 0 && this.#renewal) await this.#renewal;
    if (this.#sessions > 0) return;
    this.#concurrent = false;
    if (this.#slots > 0 || this.#finished.length > 0) await this.#renew();
  }

  /** Takes one request and its slot, renewing the reservation where that helps. `finish` must follow. */
  async take(size: BlockSize): Promise<Denial | undefined> {
    while (!this.#hasRoom()) {
      this.#concurrent ||= this.#inFlight > 0 || this.#renewal !== undefined;
      if (!this.#renewal && this.#inFlight > 0 && performance.now() < this.#askAgainAt) return { reason: 'busy' };
      const denial = await this.#renew(size);
      if (denial) return denial;
    }
    this.unsent--;
    this.#inFlight++;
    if (this.unsent === 0 && this.#inFlight < this.#slots) this.#askAgainAt = 0;
    this.#active = true;
    return undefined;
  }

  /** `gotThroughAt` is when the request was sent, by this machine's clock, given that Graph answered it with anything but a throttle. */
  finish(gotThroughAt: number | undefined): void {
    this.#inFlight--;
    if (this.unsent === 0 || !this.#isFresh()) this.#askAgainAt = 0;
    this.#active = true;
    this.#finished.push({ at: this.#clock.now(), count: 1 });
    this.#gotThroughAt = Math.max(this.#gotThroughAt, this.#clock.fromLocal(gotThroughAt ?? -Infinity));
    for (const wake of this.#waiters) wake();
  }

  /** Until one of this reservation's requests ends, or `ms` of real time pass: the contention is real. */
  untilFreed(ms: number): Promise<void> {
    if (this.#hasRoom()) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#waiters.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, ms);
      this.#waiters.add(wake);
    });
  }

  #hasRoom(): boolean {
    return this.unsent > 0 && this.#inFlight < this.#slots && this.#isFresh();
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

  #renew(size?: BlockSize): Promise<Denial | undefined> {
    this.#renewal ??= this.#settleAndReserve(size).finally(() => {
      this.#renewal = undefined;
    });
    return this.#renewal;
  }

  async #settleAndReserve(size: BlockSize | undefined): Promise<Denial | undefined> {
    this.unsent = 0;
    let outcome = {
      count: 0,
      slots: 0,
      until: 0,
      settled: 0,
      concurrent: false,
      denial: undefined as Denial | undefined,
    };
    await this.#document.update((stored, limits, now) => {
      const inFlight = this.#inFlight;
      const concurrent = this.#concurrent;
      const lifted = stored.throttle !== undefined && this.#gotThroughAt >= stored.throttle.until;
      const state = withSpending(lifted ? { ...stored, throttle: undefined } : stored, this.#finished, now);
      const demand = size && { ...size, priority: this.#priority, slots: concurrent ? MOST_SLOTS : 1, inFlight };
      const answer = demand ? decide(state, limits, demand, now) : NOTHING;
      const denial = 'reason' in answer ? answer : undefined;
      const grant = 'reason' in answer ? NOTHING : answer;
      outcome = { ...grant, until: now + HOLD_MS, settled: this.#finished.length, concurrent, denial };

      const count = grant.count + inFlight;
      if (count === 0) return outcome.settled > 0 ? state : undefined;
      const slots = Math.max(grant.slots, inFlight);
      const hold = { id: this.#id, count, slots, until: outcome.until, process: thisProcess() };
      return { ...state, holds: [...state.holds, hold] };
    }, this.#id);

    this.#finished.splice(0, outcome.settled);
    this.unsent = outcome.count;
    this.#slots = outcome.slots;
    this.#until = outcome.until;
    // Only a tool call is in enough of a hurry to look for slots that have come free.
    const rest = this.#priority === 'background' ? HOLD_MS : TICK_MS;
    const lacksOnlySlots = outcome.concurrent && (outcome.count > 0 || outcome.denial?.reason === 'busy');
    this.#askAgainAt = lacksOnlySlots ? performance.now() + rest : 0;
    this.#active = outcome.count > 0;
    clearInterval(this.#ticker);
    if (this.unsent + this.#inFlight + this.#finished.length > 0) {
      this.#ticker = setInterval(() => this.#tick(), TICK_MS).unref();
    }
    return outcome.denial;
  }
}
