// The ledger counts Graph requests across all processes, in one stored document (document.ts, state.ts).
//
// - A priority says how much of each limit a request may fill: background work least, and writes most.
// - A reservation is a block of requests that one process has set aside for one priority (reservation.ts).
// - A slot is one of the five requests that may be under way at once.
// - A throttle is Graph's own refusal, which pauses every process.

import type { Allowance, Priority, Quota } from '../../page/model/source.ts';
import { HOUR, MINUTE, SECOND, timestamp } from '../../platform/clock.ts';
import { Failure } from '../../platform/errors.ts';
import { errorFields } from '../../platform/log.ts';
import type { Runtime } from '../../platform/runtime.ts';
import { LedgerDocument } from './document.ts';
import { Reservation } from './reservation.ts';
import {
  backgroundResumesAt,
  type Denial,
  HOLD_MS,
  shareOf,
  talkedWithin,
  total,
  within,
  withThrottle,
} from './state.ts';
import { GraphClock } from './time.ts';

type Wait = Extract<Denial, { retryAt: number }>;

/** The longest that one request waits for each cause, before it fails with the time to come back. */
const LONGEST_WAIT_MS: Record<Priority, Record<Wait['reason'], number>> = {
  write: { throttle: 5 * SECOND, minute: 5 * SECOND, hour: 5 * SECOND },
  tool: { throttle: 5 * SECOND, minute: 5 * SECOND, hour: 5 * SECOND },
  background: { throttle: 15 * SECOND, minute: Infinity, hour: 5 * SECOND },
};
const USUAL_TOOL_REQUESTS = 4;
const LARGEST_BLOCK = 250;

const CAUSES: Record<Wait['reason'], string> = {
  throttle: 'Microsoft has throttled OneNote requests for this account.',
  hour: "This hour's OneNote requests are used up (Microsoft's rate limit).",
  minute: "This minute's OneNote requests are used up (Microsoft's rate limit).",
};

export function throttled({ reason, retryAt }: Wait, now: number, priority?: Priority): Failure {
  const seconds = Math.max(1, Math.ceil((retryAt - now) / SECOND));
  const wait = seconds < 120 ? `${seconds} s` : `${Math.ceil(seconds / 60)} minutes`;
  const reserve = priority === 'tool' && reason === 'hour' ? ' The last few are kept for writes.' : '';
  const message = `${CAUSES[reason]}${reserve} Throttled until ${timestamp(now + seconds * SECOND)}: try again in ${wait}.`;
  return new Failure('throttled', message, { retryAt, code: reason });
}

export const outOfTime = (): Failure =>
  new Failure('out-of-budget', 'OneNote did not answer in the time that this operation has. Try again.', {
    code: 'deadline',
  });

/** The request quota that all processes share. */
export class Ledger {
  readonly reservations: Record<Priority, Reservation>;
  readonly #runtime: Runtime;
  readonly #graphClock: GraphClock;
  readonly #document: LedgerDocument;
  /** Large enough to save writes, small enough that a crash or a rival process loses little. */
  readonly #block: number;
  #conversationNotedAt = -Infinity;

  constructor(runtime: Runtime) {
    const graphClock = new GraphClock(runtime.clock);
    const document = new LedgerDocument(runtime, graphClock);
    this.reservations = {
      write: new Reservation(document, graphClock, 'write'),
      tool: new Reservation(document, graphClock, 'tool'),
      background: new Reservation(document, graphClock, 'background'),
    };
    this.#graphClock = graphClock;
    this.#runtime = runtime;
    this.#document = document;
    this.#block = Math.ceil(Math.min(document.limits.perMinute / 6, document.limits.perHour / 20, LARGEST_BLOCK));
  }

  /** Resolves when one more request may be sent, to whether it had to wait. Its reservation's `finish` must follow. */
  async admit({ priority, deadline, expectedRequests }: Allowance, sentSoFar: number, since: number): Promise<boolean> {
    const { clock } = this.#runtime;
    const reservation = this.reservations[priority];
    const expected = expectedRequests ?? (priority === 'background' ? Infinity : USUAL_TOOL_REQUESTS);
    const count = Math.min(this.#block, Math.max(1, Math.ceil(expected), sentSoFar));
    const giveUpAt = performance.now() + Math.min(deadline - clock.now(), 4 * HOLD_MS);

    for (let round = 0; ; round++) {
      if (clock.now() >= deadline) throw outOfTime();
      const unhurried = priority === 'background' && deadline - clock.now() > MINUTE;
      const denial = await reservation.take({ count, minCount: unhurried ? Math.ceil(count / 2) : 1 });
      if (!denial) return round > 0;
      const now = clock.now();
      if (denial.reason === 'busy') {
        if (performance.now() >= giveUpAt) throw outOfTime();
        await reservation.untilFreed(Math.min(500, 10 * 2 ** round) * (0.5 + Math.random() / 2));
        continue;
      }
      const { reason } = denial;
      const retryAt = this.#graphClock.toLocal(denial.retryAt);
      const waitingSince = priority === 'background' ? now : since;
      const waitEndsAt = Math.min(deadline, waitingSince + LONGEST_WAIT_MS[priority][reason] + SECOND / 2);
      if (retryAt >= waitEndsAt) throw throttled({ reason, retryAt }, now, priority);
      if (retryAt > now) await clock.sleep(retryAt - now);
    }
  }

  /** Graph's clock minus this machine's: 0 until known, and when under two seconds. */
  get clockSkewMs(): number {
    return this.#graphClock.measuredSkewMs;
  }

  /** Every reply says what time it is. What was reserved under another idea of the time must be asked for again. */
  noteReply(dateHeader: string | undefined, tookMs: number): void {
    if (this.#graphClock.confirm(dateHeader, tookMs)) this.#dropUnsent();
  }

  /** Pauses every process, and resolves to when the pause ends. */
  async pause(retryAt: number | undefined): Promise<number> {
    let until = 0;
    this.#dropUnsent();
    await this.#document.update((state, _limits, now) => {
      const next = withThrottle(state, now, retryAt && this.#graphClock.fromLocal(retryAt));
      until = this.#graphClock.toLocal(next.throttle?.until ?? now);
      return next;
    });
    // A renewal that was already under way knew nothing of the throttle.
    this.#dropUnsent();
    this.#runtime.log('graph-throttled', { until: timestamp(until) }, 'WARNING');
    return until;
  }

  async quota(): Promise<Quota> {
    const quota: Quota = { perHour: this.#document.limits.perHour, leftThisHour: 0, backgroundLeft: 0 };
    await this.#document.update((state, limits, now) => {
      const unsent = Object.values(this.reservations).reduce((sum, reservation) => sum + reservation.unsent, 0);
      const used = total(within(state.spent, HOUR, now)) + Math.max(0, total(state.holds) - unsent);
      quota.leftThisHour = Math.max(0, Math.floor(limits.perHour) - used);
      quota.backgroundLeft = Math.max(0, shareOf(limits, 'background', state, now).perHour - used);
      const until = state.throttle?.until ?? 0;
      if (until > now) quota.throttledUntil = this.#graphClock.toLocal(until);
      const [oldest] = within(state.spent, HOUR, now);
      if (oldest) quota.refillsAt = this.#graphClock.toLocal(oldest.at + HOUR);
      const resumesAt = backgroundResumesAt(state, limits, now);
      if (resumesAt) quota.backgroundResumesAt = this.#graphClock.toLocal(resumesAt);
      return undefined;
    });
    return quota;
  }

  async noteConversation(): Promise<void> {
    const { clock, log } = this.#runtime;
    if (Math.abs(clock.now() - this.#conversationNotedAt) < MINUTE) return;
    this.#conversationNotedAt = clock.now();
    await this.#document
      .update((state, _limits, now) =>
        talkedWithin(state, MINUTE, now) ? undefined : { ...state, conversationAt: now },
      )
      .catch((error: unknown) => log('ledger-failure', errorFields(error), 'WARNING'));
  }

  #dropUnsent(): void {
    for (const reservation of Object.values(this.reservations)) reservation.unsent = 0;
  }
}
