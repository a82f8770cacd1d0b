import pLimit from 'p-limit';
import { HOUR, MINUTE } from '../../platform/clock.ts';
import { updateDocument } from '../../platform/documents.ts';
import { ignoring } from '../../platform/errors.ts';
import { documentPath } from '../../platform/paths.ts';
import { hasDied } from '../../platform/processes.ts';
import type { Runtime } from '../../platform/runtime.ts';
import type { LedgerState, Limits } from './state.ts';
import { ledgerSchema, total, within, withoutAbandonedHolds, withSpending } from './state.ts';
import type { GraphClock } from './time.ts';

/** With the store down, other instances are spending unseen: each keeps to this part of the limits. */
const OFFLINE_SHARE = 0.2;
/** And leaves this many of the five slots to them. */
const OTHERS_SLOTS = 3;

/** Returns the next state, or nothing to leave it as it is. May run more than once. */
type Change = (state: LedgerState, limits: Limits, now: number) => LedgerState | undefined;

function withOfflineSpending(stored: LedgerState, offline: LedgerState, now: number): LedgerState {
  const isThrottled = (offline.throttle?.until ?? 0) > now;
  const throttle = isThrottled ? offline.throttle : stored.throttle;
  return withSpending({ ...stored, throttle }, offline.spent, now);
}

/** The ledger's document, or while the store is down a stand-in for it in memory. */
export class LedgerDocument {
  readonly limits: Limits;
  readonly #runtime: Runtime;
  readonly #clock: GraphClock;
  readonly #oneAtATime = pLimit(1);
  #lastSeen: LedgerState = { spent: [], holds: [] };
  #offline: LedgerState | undefined;
  #nextTry = 0;

  constructor(runtime: Runtime, clock: GraphClock) {
    const { GRAPH_REQUESTS_PER_HOUR: perHour, GRAPH_REQUESTS_PER_MINUTE: perMinute } = runtime.settings;
    this.limits = { perHour, perMinute };
    this.#runtime = runtime;
    this.#clock = clock;
  }

  /** `change` sees the state without the hold named `replacing`. */
  update(change: Change, replacing?: string): Promise<void> {
    const apply: Change = (state, limits, now) => {
      const others = { ...state, holds: state.holds.filter(({ id }) => id !== replacing) };
      const current = withoutAbandonedHolds(others, now, (held) => held.process !== undefined && hasDied(held.process));
      return change(current, limits, now) ?? (others.holds.length < state.holds.length ? current : undefined);
    };
    return this.#oneAtATime(async () => {
      if (!(await this.#updateStored(apply))) this.#updateOffline(apply);
    });
  }

  async #updateStored(change: Change): Promise<boolean> {
    const { documents, settings } = this.#runtime;
    const started = performance.now();
    if (started < this.#nextTry) return false;
    const offline = this.#offline;
    const path = documentPath(settings, 'graph', 'ledger');
    let written: LedgerState | undefined;
    const stored = await updateDocument(documents, path, ledgerSchema, (read) => {
      const state = this.#clock.align(read ?? { spent: [], holds: [] });
      const now = this.#clock.now();
      const caughtUp = offline && withOfflineSpending(state, offline, now);
      written = change(caughtUp ?? state, this.limits, now) ?? caughtUp;
      return written;
    }).then((state) => state ?? this.#lastSeen, ignoring('store-unavailable'));
    if (stored) {
      if (written?.confirmedAt === this.#clock.unsavedReplyAt) this.#clock.unsavedReplyAt = undefined;
      this.#lastSeen = stored;
      this.#offline = undefined;
      return true;
    }
    // A store that takes seconds to fail must not slow every request down.
    const took = performance.now() - started;
    this.#nextTry = took > 500 ? performance.now() + 5 * took : 0;
    return false;
  }

  #updateOffline(change: Change): void {
    const { spent } = this.#lastSeen;
    const own = this.#clock.align(this.#offline ?? { ...this.#lastSeen, spent: [], holds: [] });
    const now = this.#clock.now();
    const unseen = { id: 'unseen', count: 0, slots: OTHERS_SLOTS, until: Infinity };
    const cautious = (limit: number, span: number) =>
      Math.min(Math.ceil(limit * OFFLINE_SHARE), limit - total(within(spent, span, now)));
    const limits = { perHour: cautious(this.limits.perHour, HOUR), perMinute: cautious(this.limits.perMinute, MINUTE) };
    const next = change({ ...own, holds: [...own.holds, unseen] }, limits, now) ?? own;
    this.#offline = { ...next, holds: next.holds.filter((held) => held !== unseen) };
  }
}
