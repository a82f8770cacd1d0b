import type { Allowance, Priority, Quota } from '../../page/model/source.ts';
import { HOUR, MINUTE, SECOND, timestamp } from '../../platform/clock.ts';
import { Failure } from '../../platform/errors.ts';
import { errorFields } from '../../platform/log.ts';
import type { Runtime } from '../../platform/runtime.ts';
import { Book } from './book.ts';
import { Lane } from './lane.ts';
import { type Denial, HOLD_MS, shareOf, total, within, withThrottle } from './state.ts';

type Wait = Extract<Denial, { retryAt: number }>;

/** The longest that one request waits for each cause, before it fails with the time to come back. */
const PATIENCE: Record<Priority, Record<Wait['reason'], number>> = {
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

export function throttled({ reason, retryAt }: Wait, now: number): Failure {
  const seconds = Math.max(1, Math.ceil((retryAt - now) / SECOND));
  const wait = seconds < 120 ? `${seconds} s` : `${Math.ceil(seconds / 60)} minutes`;
  const message = `${CAUSES[reason]} Throttled until ${timestamp(now + seconds * SECOND)}: try again in ${wait}.`;
  return new Failure('throttled', message, { retryAt, code: reason });
}

export const outOfTime = (): Failure =>
  new Failure('out-of-budget', 'OneNote did not answer in the time that this operation has. Try again.', {
    code: 'deadline',
  });

/** The request quota that all processes share. */
export class Ledger {
  readonly lanes: Record<Priority, Lane>;
  readonly #runtime: Runtime;
  readonly #book: Book;
  /** Large enough to save writes, small enough that a crash or a rival process loses little. */
  readonly #block: number;
  #conversationNotedAt = -Infinity;

  constructor(runtime: Runtime) {
    const book = new Book(runtime);
    this.lanes = {
      tool: new Lane(book, runtime.clock, 'tool'),
      background: new Lane(book, runtime.clock, 'background'),
    };
    this.#runtime = runtime;
    this.#book = book;
    this.#block = Math.ceil(Math.min(book.limits.perMinute / 6, book.limits.perHour / 20, LARGEST_BLOCK));
  }

  /** Resolves when one more request may be sent. Its lane's `finish` must follow. */
  async admit({ priority, deadline, expectedRequests }: Allowance, sentSoFar: number, since: number): Promise<void> {
    const { clock } = this.#runtime;
    const lane = this.lanes[priority];
    const expected = expectedRequests ?? (priority === 'tool' ? USUAL_TOOL_REQUESTS : Infinity);
    const count = Math.min(this.#block, Math.max(1, Math.ceil(expected), sentSoFar));
    const giveUpAt = performance.now() + Math.min(deadline - clock.now(), 4 * HOLD_MS);

    for (let round = 0; ; round++) {
      if (clock.now() >= deadline) throw outOfTime();
      const unhurried = priority === 'background' && deadline - clock.now() > MINUTE;
      const denial = await lane.take({ count, least: unhurried ? Math.ceil(count / 2) : 1 });
      if (!denial) return;
      const now = clock.now();
      if (denial.reason === 'busy') {
        if (performance.now() >= giveUpAt) throw outOfTime();
        await lane.untilFreed(Math.min(500, 10 * 2 ** round) * (0.5 + Math.random() / 2));
        continue;
      }
      const waitingSince = priority === 'tool' ? since : now;
      if (denial.retryAt >= Math.min(deadline, waitingSince + PATIENCE[priority][denial.reason] + SECOND / 2)) {
        throw throttled(denial, now);
      }
      if (denial.retryAt > now) await clock.sleep(denial.retryAt - now);
    }
  }

  /** Pauses every process, and resolves to when the pause ends. */
  async pause(retryAt: number | undefined): Promise<number> {
    const dropCredit = () => {
      for (const lane of Object.values(this.lanes)) lane.credit = 0;
    };
    let until = 0;
    dropCredit();
    await this.#book.update((state, _limits, now) => {
      const next = withThrottle(state, now, retryAt);
      until = next.throttle?.until ?? now;
      return next;
    });
    // A renewal that was already under way knew nothing of the throttle.
    dropCredit();
    this.#runtime.log('graph-throttled', { until: timestamp(until) }, 'WARNING');
    return until;
  }

  async quota(): Promise<Quota> {
    const quota: Quota = { perHour: this.#book.limits.perHour, leftThisHour: 0, backgroundLeft: 0 };
    await this.#book.update((state, limits, now) => {
      const unsent = this.lanes.tool.credit + this.lanes.background.credit;
      const used = total(within(state.spent, HOUR, now)) + Math.max(0, total(state.holds) - unsent);
      const left = (priority: Priority) => Math.max(0, shareOf(limits, priority, state, now).perHour - used);
      quota.leftThisHour = left('tool');
      quota.backgroundLeft = left('background');
      if (state.throttle && state.throttle.until > now) quota.throttledUntil = state.throttle.until;
      return undefined;
    });
    return quota;
  }

  async noteConversation(): Promise<void> {
    const { clock, log } = this.#runtime;
    if (clock.now() - this.#conversationNotedAt < MINUTE) return;
    this.#conversationNotedAt = clock.now();
    await this.#book
      .update((state, _limits, now) =>
        now - (state.conversationAt ?? -Infinity) < MINUTE ? undefined : { ...state, conversationAt: now },
      )
      .catch((error: unknown) => log('ledger-failure', errorFields(error), 'WARNING'));
  }
}
