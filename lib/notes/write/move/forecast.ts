// What is said of the queue of moves: its cost, its end and its failures.
import { SETTLE_MS } from '../../../mirror/changes.ts';
import { HOUR, MINUTE, timestamp } from '../../../platform/clock.ts';
import { ignoring } from '../../../platform/errors.ts';
import type { Call } from '../../call.ts';
import { isOpen, isVerified, type MoveJob, type Place, readJobs, sectionAt } from './jobs.ts';
import { leftForMoves } from './quota.ts';

const REQUESTS_PER_MOVE = 6;
const REQUESTS_PER_REMOVAL = 3;
const NEXT_SHOWN = 10;
const FAILED_SHOWN = 30;

const requestsFor = (job: MoveJob): number => (isVerified(job) ? REQUESTS_PER_REMOVAL : REQUESTS_PER_MOVE);

/** What the open jobs will cost without their files, and when sync should be through with them. */
async function forecastOf({ runtime, graph }: Call, open: MoveJob[]) {
  if (open.length === 0) return undefined;
  const { settings, clock } = runtime;
  const requestsToFinish = open.reduce((sum, job) => sum + requestsFor(job), 0);
  const quota = await graph.quota();
  const hoursForQuota = Math.ceil(Math.max(0, requestsToFinish - leftForMoves(quota)) / quota.perHour);
  const startsAt = Math.max(clock.now() + hoursForQuota * HOUR, quota.throttledUntil ?? 0);
  // One sync to copy and verify, and a later one to remove.
  const syncs = open.every(isVerified) ? 1 : 2;
  const syncMs = Math.max(settings.MIRROR_SYNC_INTERVAL_MINUTES * MINUTE, SETTLE_MS);
  return { requestsToFinish, finishesAt: timestamp(startsAt + SETTLE_MS + syncs * syncMs) };
}

export const queueForecast = async (call: Call) => forecastOf(call, (await readJobs(call.runtime)).filter(isOpen));

function stageOf(job: MoveJob): string {
  if (isVerified(job)) return 'original still to go';
  if (job.copy) return 'verifying';
  return job.request ? 'copying' : 'queued';
}

/** For `get_status`. Undefined when there is nothing to say. */
export async function queueStatus(call: Call) {
  const jobs = (await readJobs(call.runtime).catch(ignoring('store-unavailable'))) ?? [];
  const open = jobs.filter(isOpen);
  const failed = jobs.filter((job) => job.failure);
  if (open.length + failed.length === 0) return undefined;
  const isLocked = (place: Place) => sectionAt(call, place).summary?.problem?.kind === 'locked';
  const describe = (job: MoveJob) => ({
    pageId: job.pageId,
    title: [job.source, job.destination].some(isLocked) ? undefined : job.title.slice(0, 100),
    to: call.mirror.pathOf(sectionAt(call, job.destination)) || job.destination.id,
    copyId: job.copy?.id,
  });
  return {
    queued: open.length,
    ...(await forecastOf(call, open)),
    next: open.slice(0, NEXT_SHOWN).map((job) => ({ ...describe(job), stage: stageOf(job) })),
    failed: failed.slice(-FAILED_SHOWN).map((job) => ({ ...describe(job), cause: job.failure?.message })),
  };
}
