// The ledger's stored state, and the pure rules that change it. Every time here is Graph's: see time.ts.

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
/** The part of each limit that only writes may spend. */
const WRITE_RESERVE = 0.05;
/** Longer than this since the last reply, the clock may have been set forward by enough to matter. */
const TRUSTED_MS = 2 * MINUTE;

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
    /** A hold is the stored record of a reservation. It counts in full against every limit until it is settled or expires. */
    holds: z.array(hold),
    /** Stays until a request sent after `until` gets through. `strikes` counts the throttles in a row. */
    throttle: z.object({ until: z.number(), strikes: z.number() }).optional(),
    /** The last tool call, to about a minute. */
    conversationAt: z.number().optional(),
    /** The last time that a reply from Graph confirmed. */
    confirmedAt: z.number().optional(),
    /** Graph's clock minus that of the last process to write, for the next to start from. */
    skewMs: z.number().optional(),
  })
  .catch(() => ({ spent: [], holds: [] }));

export type LedgerState = z.infer<typeof ledgerSchema>;
export type Spending = z.infer<typeof spending>;
type Hold = z.infer<typeof hold>;
export interface Limits {
  perHour: number;
  perMinute: number;
}

export const total = (entries: { count: number }[]): number => entries.reduce((sum, { count }) => sum + count, 0);
export const within = (spent: Spending[], span: number, now: number) => spent.filter(({ at }) => at > now - span);

/**
 * Neighbouring entries merge under the later time, so an hour takes 300 of them at most, whatever the limits. The hour
 * before the last confirmed time is kept too, in case `now` is wrong.
 */
export function withSpending(state: LedgerState, more: Spending[], now: number): LedgerState {
  const { confirmedAt = now } = state;
  const isWithin = (span: number, at: number) =>
    at > now - span || (at > confirmedAt - span && at < confirmedAt + TRUSTED_MS);
  // An entry from the future was dated by a clock that has been corrected since.
  const entries = [...state.spent, ...more].map(({ at, count }) => ({ at: Math.min(at, now), count }));
  const kept = entries.filter(({ at }) => isWithin(HOUR, at)).sort((a, b) => a.at - b.at);

  const merged = new Map<string, Spending>();
  for (const { at, count } of kept) {
    const width = isWithin(MINUTE, at) ? SECOND : 15 * SECOND;
    const bucket = `${width}:${Math.floor(at / width)}`;
    merged.set(bucket, { at, count: count + (merged.get(bucket)?.count ?? 0) });
  }
  return { ...state, spent: [...merged.values()] };
}

/** Nobody knows how much of a crashed holder's reservation was used, so all of it is charged. */
export function withoutAbandonedHolds(state: LedgerState, now: number, hasDied: (hold: Hold) => boolean): LedgerState {
  const isMisdated = (held: Hold) => held.until > now + HOLD_MS + TRUSTED_MS;
  const abandoned = state.holds.filter((held) => held.until <= now || isMisdated(held) || hasDied(held));
  const holds = state.holds.filter((held) => !abandoned.includes(held));
  const charges = abandoned.map(({ count, until }) => ({ count, at: Math.min(until, now) }));
  return withSpending({ ...state, holds }, charges, now);
}

export function withThrottle(state: LedgerState, now: number, retryAt: number | undefined): LedgerState {
  const { until = 0, strikes: before = 0 } = state.throttle ?? {};
  // Requests that were under way together meet the same throttle, which is one strike.
  const isSameThrottle = now < until;
  const remembered = now - until < STRIKES_FORGOTTEN_MS ? before : 0;
  const strikes = isSameThrottle ? before : remembered + 1;
  const pause = (PAUSE_SECONDS[Math.min(strikes, PAUSE_SECONDS.length) - 1] ?? 0) * SECOND;
  return { ...state, throttle: { strikes, until: Math.max(until, retryAt ?? now + pause) } };
}

/** Under a minute ahead can be another process's idea of the time. */
export const talkedWithin = ({ conversationAt = -Infinity }: LedgerState, span: number, now: number): boolean =>
  conversationAt > now - span && conversationAt < now + MINUTE;

/** How much of each limit this priority may fill, counting everybody's requests. */
export function shareOf(limits: Limits, priority: Priority, state: LedgerState, now: number) {
  const talking = talkedWithin(state, CONVERSATION_MS, now);
  function part(limit: number): number {
    if (limit <= 0) return 0;
    const reserve = Math.floor(limit * WRITE_RESERVE);
    const shares = {
      // The very last request is kept for finding out the time, should the clock be set forward.
      write: reserve > 1 ? limit - 1 : limit,
      tool: limit - reserve,
      background: (limit * (talking ? 60 : 90)) / 100,
    };
    return Math.max(1, Math.floor(shares[priority]));
  }
  const backgroundSlots = talking ? AT_ONCE - 2 : AT_ONCE - 1;
  const atOnce = priority === 'background' ? backgroundSlots : AT_ONCE;
  return { perHour: part(limits.perHour), perMinute: part(limits.perMinute), atOnce };
}

export interface Demand {
  priority: Priority;
  count: number;
  /** When the minute has room for fewer than this, it is better to wait. */
  minCount: number;
  slots: number;
  /** Requests of this process's that are under way. They are not in `state.holds`. */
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

/** When background work may send again, should nobody else talk or spend. Undefined if it may now. */
export function backgroundResumesAt(state: LedgerState, limits: Limits, now: number): number | undefined {
  const hour = within(state.spent, HOUR, now);
  function hasRoomFrom(time: number): number {
    const { perHour } = shareOf(limits, 'background', state, time);
    return total(hour) < perHour ? time : Math.max(time, drainsAt(hour, HOUR, perHour - 1, now));
  }
  const conversationEndsAt = Math.max(now, (state.conversationAt ?? 0) + CONVERSATION_MS);
  const hasRoomAt = Math.min(hasRoomFrom(now), hasRoomFrom(conversationEndsAt));
  const resumesAt = Math.max(hasRoomAt, state.throttle?.until ?? 0);
  return resumesAt > now ? resumesAt : undefined;
}

/** The most that may be granted while the time is in doubt: what was left when it was last confirmed, or else one. */
function safeCount(state: LedgerState, share: Limits, now: number): number {
  const { confirmedAt = now, spent } = state;
  if (now - confirmedAt <= TRUSTED_MS) return Infinity;
  const hourLeft = share.perHour - total(within(spent, HOUR, confirmedAt));
  const minuteLeft = share.perMinute - total(within(spent, MINUTE, confirmedAt));
  return Math.max(1, Math.min(hourLeft, minuteLeft));
}

export function decide(state: LedgerState, limits: Limits, demand: Demand, now: number): Grant | Denial {
  const { throttle, holds } = state;
  if (throttle && now < throttle.until) return { reason: 'throttle', retryAt: throttle.until };

  const share = shareOf(limits, demand.priority, state, now);
  const hour = within(state.spent, HOUR, now);
  const hourLeft = share.perHour - total(hour);
  if (hourLeft < 1) return { reason: 'hour', retryAt: drainsAt(hour, HOUR, share.perHour - 1, now) };

  const minute = within(hour, MINUTE, now);
  const minuteLeft = share.perMinute - total(minute);
  const minCount = Math.min(demand.minCount, hourLeft, share.perMinute || 1);
  if (minuteLeft < minCount)
    return { reason: 'minute', retryAt: drainsAt(minute, MINUTE, share.perMinute - minCount, now) };

  // After a throttle, one request finds out whether it has lifted.
  const most = throttle ? 1 - demand.inFlight : demand.count;
  const room = Math.min(hourLeft, minuteLeft, safeCount(state, share, now));
  const count = Math.min(most, room - total(holds) - demand.inFlight);
  const heldSlots = holds.reduce((sum, held) => sum + held.slots, 0);
  const slots = Math.min(demand.slots, share.atOnce - heldSlots);
  return count < 1 || slots < 1 ? { reason: 'busy' } : { count, slots };
}
