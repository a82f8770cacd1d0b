import { z } from 'zod';
import type { Priority } from '../../page/model/source.ts';
import { HOUR, MINUTE, SECOND } from '../../platform/clock.ts';
import { holderSchema } from '../../platform/processes.ts';

const AT_ONCE = 5;
const CONVERSATION_MS = 10 * MINUTE;
/** How long a reservation outlives its last renewal. */
export const HOLD_MS = 30 * SECOND;
/** Microsoft does not say how long a throttle lasts, so each one in a row is waited out for longer. */
const PAUSE_SECONDS = [2, 10, 30, 60, 120, 300, 600];
const STRIKES_FORGOTTEN_MS = 30 * MINUTE;

const spending = z.object({ at: z.number(), count: z.number() });
const hold = z.object({
  id: z.string(),
  count: z.number(),
  slots: z.number(),
  until: z.number(),
  process: holderSchema.optional(),
});

export const ledgerSchema = z
  .object({
    /** Dated by when the request ended, which is never before Graph counted it. Oldest first. */
    spent: z.array(spending),
    /** Reservations. Each counts in full against every limit until it is settled or expires. */
    holds: z.array(hold),
    /** Stays until a request sent after `until` gets through. */
    throttle: z.object({ until: z.number(), strikes: z.number() }).optional(),
    conversationAt: z.number().optional(),
  })
  .catch(() => ({ spent: [], holds: [] }));

export type LedgerState = z.infer<typeof ledgerSchema>;
export type Spending = z.infer<typeof spending>;
export type Hold = z.infer<typeof hold>;
export interface Limits {
  perHour: number;
  perMinute: number;
}

export const total = (entries: { count: number }[]): number => entries.reduce((sum, { count }) => sum + count, 0);
export const within = (spent: Spending[], span: number, now: number) => spent.filter(({ at }) => at > now - span);

/** Neighbouring entries merge under the later time, so an hour takes 300 of them at most, whatever the limits. */
export function withSpending(state: LedgerState, more: Spending[], now: number): LedgerState {
  const merged = new Map<string, Spending>();
  for (const { at, count } of within([...state.spent, ...more], HOUR, now).sort((a, b) => a.at - b.at)) {
    const width = at > now - MINUTE ? SECOND : 15 * SECOND;
    const bucket = `${width}:${Math.floor(at / width)}`;
    merged.set(bucket, { at, count: count + (merged.get(bucket)?.count ?? 0) });
  }
  return { ...state, spent: [...merged.values()] };
}

/** Nobody knows how much of a crashed holder's reservation was used, so all of it is charged. */
export function withoutAbandonedHolds(state: LedgerState, now: number, hasDied: (hold: Hold) => boolean): LedgerState {
  const abandoned = state.holds.filter((held) => held.until <= now || hasDied(held));
  const holds = state.holds.filter((held) => !abandoned.includes(held));
  const charges = abandoned.map(({ count, until }) => ({ count, at: Math.min(until, now) }));
  return withSpending({ ...state, holds }, charges, now);
}

export function withThrottle(state: LedgerState, now: number, retryAt: number | undefined): LedgerState {
  const { until = 0, strikes: before = 0 } = state.throttle ?? {};
  // Requests that were under way together meet the same throttle, which is one strike.
  const strikes = now < until ? before : now - until < STRIKES_FORGOTTEN_MS ? before + 1 : 1;
  const pause = (PAUSE_SECONDS[Math.min(strikes, PAUSE_SECONDS.length) - 1] ?? 0) * SECOND;
  return { ...state, throttle: { strikes, until: Math.max(until, retryAt ?? now + pause) } };
}

/** How much of each limit this priority may fill, counting everybody's requests. */
export function shareOf(limits: Limits, priority: Priority, state: LedgerState, now: number) {
  const talking = now - (state.conversationAt ?? -Infinity) < CONVERSATION_MS;
  const [percent, spareSlots] = priority === 'tool' ? [100, 0] : talking ? [60, 2] : [90, 1];
  const part = (limit: number) => (limit > 0 ? Math.max(1, Math.floor((limit * percent) / 100)) : 0);
  return { perHour: part(limits.perHour), perMinute: part(limits.perMinute), atOnce: AT_ONCE - spareSlots };
}

export interface Ask {
  priority: Priority;
  count: number;
  /** When the minute has room for fewer than this, it is better to wait. */
  least: number;
  slots: number;
  /** Requests of the asker's that are under way. They are not in `state.holds`. */
  inFlight: number;
}

export interface Grant {
  count: number;
  slots: number;
}

/** `busy`: others' reservations are in the way, and may be given back at any moment. */
export type Denial = { reason: 'busy' } | { reason: 'throttle' | 'hour' | 'minute'; retryAt: number };

/** When no more than `keep` of these requests will be left in a window of `span`. */
function drainsAt(spent: Spending[], span: number, keep: number, now: number): number {
  let left = total(spent);
  const last = spent.find(({ count }) => {
    left -= count;
    return left <= keep;
  });
  return (last?.at ?? now) + span;
}

export function decide(state: LedgerState, limits: Limits, ask: Ask, now: number): Grant | Denial {
  const { throttle, holds } = state;
  if (throttle && now < throttle.until) return { reason: 'throttle', retryAt: throttle.until };

  const share = shareOf(limits, ask.priority, state, now);
  const hour = within(state.spent, HOUR, now);
  const hourLeft = share.perHour - total(hour);
  if (hourLeft < 1) return { reason: 'hour', retryAt: drainsAt(hour, HOUR, share.perHour - 1, now) };

  const minute = within(hour, MINUTE, now);
  const minuteLeft = share.perMinute - total(minute);
  const least = Math.min(ask.least, hourLeft, share.perMinute || 1);
  if (minuteLeft < least) return { reason: 'minute', retryAt: drainsAt(minute, MINUTE, share.perMinute - least, now) };

  // After a throttle, one request finds out whether it has lifted.
  const most = throttle ? 1 - ask.inFlight : ask.count;
  const count = Math.min(most, Math.min(hourLeft, minuteLeft) - total(holds) - ask.inFlight);
  const slots = Math.min(ask.slots, share.atOnce - holds.reduce((sum, held) => sum + held.slots, 0));
  return count < 1 || slots < 1 ? { reason: 'busy' } : { count, slots };
}
