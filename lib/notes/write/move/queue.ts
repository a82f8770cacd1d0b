// How sync works through the queue of moves.
import { SECOND } from '../../../platform/clock.ts';
import type { Call } from '../../call.ts';
import { advance } from './advance.ts';
import { Batch } from './batch.ts';
import { isVerified, type MoveJob } from './jobs.ts';
import { mayRemove } from './remove.ts';

/** Sync has other work, so it waits only for copies that are quick. */
const SYNC_WAITS_MS = 10 * SECOND;
/** With fewer, the checks that a batch shares would leave none for its jobs. */
const MIN_REQUESTS = 15;
const MIN_REQUESTS_PER_JOB = 3;

/** Advances the jobs with about this many requests. Resolves to whether another run at once would get further. */
export async function advanceQueue(call: Call, open: MoveJob[], allowedRequests: number): Promise<boolean> {
  const maxRequests = Math.max(allowedRequests, MIN_REQUESTS);
  const ready = open.filter((job) => !isVerified(job) || mayRemove(call, job));
  const batch = new Batch(call, { maxRequests });
  try {
    await batch.takeUp(ready.slice(0, maxRequests / MIN_REQUESTS_PER_JOB));
    await advance(batch, call.runtime.clock.now() + SYNC_WAITS_MS);
  } finally {
    await batch.release();
  }
  return batch.stoppedBy?.kind === 'out-of-budget';
}
