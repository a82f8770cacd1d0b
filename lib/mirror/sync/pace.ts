// A backfill that outlasts the hour gains nothing by spending the hour's quota in its first minutes, and whoever then
// asked a question would wait most of an hour. So it starts with a burst, and then takes an even share at each tick.
import { MINUTE } from '../../platform/clock.ts';
import type { Context } from '../check/context.ts';
import { backlogOf } from '../check/coverage.ts';

/** The share of the hour that may go at once. It is enough for the recent pages of a large account. */
const BURST_SHARE = 0.6;

interface Pace {
  /** The most that a scheduled sync should spend now. */
  maxRequests: number;
  /** Whether the burst is over, so that more work waits for the next tick. */
  isResting: boolean;
}

export const FULL_PACE: Pace = { maxRequests: Infinity, isResting: false };

export async function paceOf(context: Context): Promise<Pace> {
  const { settings, clock } = context.runtime;
  const perTick = Math.ceil((settings.GRAPH_REQUESTS_PER_HOUR * settings.MIRROR_SYNC_INTERVAL_MINUTES) / 60);
  const ticksCanSpendTheHour = perTick > 0 && perTick <= settings.MIRROR_SYNC_REQUEST_BUDGET;
  const { requests } = backlogOf(context);
  if (!ticksCanSpendTheHour || requests <= perTick) return FULL_PACE;

  const { perHour, leftThisHour, backgroundLeft, refillsAt = 0 } = await context.source.quota();
  if (requests <= backgroundLeft) return FULL_PACE;
  const burstLeft = Math.floor(perHour * BURST_SHARE) - (perHour - leftThisHour);
  if (burstLeft >= perTick) return { maxRequests: burstLeft, isResting: false };

  // What the burst left is the user's for as long as can be: most of it is spent at the last tick before the refill.
  const ticksToRefill = Math.round((refillsAt - clock.now()) / (settings.MIRROR_SYNC_INTERVAL_MINUTES * MINUTE));
  const share = ticksToRefill > 1 ? Math.ceil(backgroundLeft / ticksToRefill ** 2) : perTick;
  return { maxRequests: Math.min(perTick, Math.max(burstLeft, share)), isResting: true };
}
