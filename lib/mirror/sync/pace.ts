// A backfill that outlasts the hour gains nothing by spending the hour's quota in its first minutes, and whoever then
// asked a question would wait most of an hour. So it starts with a burst, and then takes an even share at each tick.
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
  const { settings } = context.runtime;
  const perTick = Math.ceil((settings.GRAPH_REQUESTS_PER_HOUR * settings.MIRROR_SYNC_INTERVAL_MINUTES) / 60);
  const ticksCanSpendTheHour = perTick > 0 && perTick <= settings.MIRROR_SYNC_REQUEST_BUDGET;
  const { requests } = backlogOf(context);
  if (!ticksCanSpendTheHour || requests <= perTick) return FULL_PACE;

  const { perHour, leftThisHour, backgroundLeft } = await context.source.quota();
  if (requests <= backgroundLeft) return FULL_PACE;
  const burstLeft = Math.floor(perHour * BURST_SHARE) - (perHour - leftThisHour);
  return { maxRequests: Math.max(burstLeft, perTick), isResting: burstLeft < perTick };
}
