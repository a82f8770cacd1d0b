// How sync works through the queue of moves.

import type { Mirror, MovesProgress } from '../../../mirror/mirror.ts';
import { SECOND } from '../../../platform/clock.ts';
import type { Failure } from '../../../platform/errors.ts';
import { type Call, openCall } from '../../call.ts';
import { advance } from './advance.ts';
import { Batch } from './batch.ts';
import { isOpen, isVerified, type MoveJob, readJobs } from './jobs.ts';
import { leftForMoves } from './quota.ts';
import { mayRemove } from './remove.ts';

/** Sync has other work, so it waits only for copies that are quick. */
const SYNC_WAITS_MS = 10 * SECOND;
/** With fewer, the checks that a batch shares would leave none for its jobs. */
const MIN_REQUESTS = 15;
const MIN_REQUESTS_PER_JOB = 3;

/** Advances the jobs with about this many requests. Resolves to what stopped them, if anything did. */
async function advanceJobs(call: Call, open: MoveJob[], allowedRequests: number): Promise<Failure | undefined> {
  const maxRequests = Math.max(allowedRequests, MIN_REQUESTS);
  const ready = open.filter((job) => !isVerified(job) || mayRemove(call, job));
  const batch = new Batch(call, { maxRequests });
  try {
    await batch.takeUp(ready.slice(0, maxRequests / MIN_REQUESTS_PER_JOB));
    await advance(batch, call.runtime.clock.now() + SYNC_WAITS_MS);
  } finally {
    await batch.release();
  }
  return batch.stoppedBy;
}

/** Spends sync's share of the hour first, and then some of what is kept for tool calls. */
export async function advanceQueue(mirror: Mirror, open: MoveJob[], allowedRequests: number): Promise<MovesProgress> {
  const call = await openCall(mirror, 'background');
  let stoppedBy = await advanceJobs(call, open, allowedRequests);
  let requests = call.budget.spent;
  const isShareSpent = stoppedBy?.kind === 'throttled' && stoppedBy.code === 'hour';
  const spare = isShareSpent ? leftForMoves(await call.graph.quota()) : 0;
  if (spare > 0) {
    const stillOpen = (await readJobs(call.runtime)).filter(isOpen);
    const urgentCall = await openCall(mirror, 'tool');
    stoppedBy = await advanceJobs(urgentCall, stillOpen, Math.min(spare, allowedRequests - requests));
    requests += urgentCall.budget.spent;
  }
  return { requests, canContinue: stoppedBy?.kind === 'out-of-budget' };
}
