import pLimit from 'p-limit';
import { HOUR, MINUTE } from '../../platform/clock.ts';
import { updateDocument } from '../../platform/documents.ts';
import { ignoring } from '../../platform/errors.ts';
import { documentPath } from '../../platform/paths.ts';
import { hasDied } from '../../platform/processes.ts';
import type { Runtime } from '../../platform/runtime.ts';
import type { LedgerState, Limits } from './state.ts';
import { ledgerSchema, total, within, withoutAbandonedHolds, withSpending } from './state.ts';

/** With the store down, other instances are spending unseen: each keeps to this part of the limits. */
const OFFLINE_SHARE = 0.2;
const OFFLINE_SLOTS_FORGONE = 3;

/** Returns the next state, or nothing to leave it as it is. May run more than once. */
type Change = (state: LedgerState, limits: Limits, now: number) => LedgerState | undefined;

/** The ledger's document, or while the store is down a stand-in for it in memory. */
export class Book {
  readonly limits: Limits;
  readonly #runtime: Runtime;
  readonly #inTurn = pLimit(1);
  #lastSeen: LedgerState = { spent: [], holds: [] };
  #offline: LedgerState | undefined;
  #nextTry = 0;

  constructor(runtime: Runtime) {
    const { GRAPH_REQUESTS_PER_HOUR: perHour, GRAPH_REQUESTS_PER_MINUTE: perMinute } = runtime.settings;
    this.limits = { perHour, perMinute };
    this.#runtime = runtime;
  }

  /** `change` sees the state without the hold named `replacing`. */
  update(change: Change, replacing?: string): Promise<void> {
    const apply: Change = (state, limits, now) => {
      const others = { ...state, holds: state.holds.filter(({ id }) => id !== replacing) };
      const current = withoutAbandonedHolds(others, now, (held) => held.process !== undefined && hasDied(held.process));
      return change(current, limits, now) ?? (others.holds.length < state.holds.length ? current : undefined);
    };
    return this.#inTurn(async () => {
      if (!(await this.#updateStored(apply))) this.#updateOffline(apply);
    });
  }

  async #updateStored(change: Change): Promise<boolean> {
    const { documents, settings, clock } = this.#runtime;
    const started = performance.now();
    if (started < this.#nextTry) return false;
    const offline = this.#offline;
    const stored = await updateDocument(documents, documentPath(settings, 'graph', 'ledger'), ledgerSchema, (read) => {
      const now = clock.now();
      const state = read ?? { spent: [], holds: [] };
      if (!offline) return change(state, this.limits, now);
      const throttle = (offline.throttle?.until ?? 0) > now ? offline.throttle : state.throttle;
      const caughtUp = withSpending({ ...state, throttle }, offline.spent, now);
      return change(caughtUp, this.limits, now) ?? caughtUp;
    }).then((state) => state ?? this.#lastSeen, ignoring('store-unavailable'));
    if (stored) {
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
    const now = this.#runtime.clock.now();
    const { throttle, conversationAt, spent } = this.#lastSeen;
    const own = this.#offline ?? { spent: [], holds: [], throttle, conversationAt };
    const unseen = { id: 'unseen', count: 0, slots: OFFLINE_SLOTS_FORGONE, until: Infinity };
    const cautious = (limit: number, span: number) =>
      Math.min(Math.ceil(limit * OFFLINE_SHARE), limit - total(within(spent, span, now)));
    const limits = { perHour: cautious(this.limits.perHour, HOUR), perMinute: cautious(this.limits.perMinute, MINUTE) };
    const next = change({ ...own, holds: [...own.holds, unseen] }, limits, now) ?? own;
    this.#offline = { ...next, holds: next.holds.filter((held) => held !== unseen) };
  }
}
