// What sync is handed of the moves. It loads the rest of their code only when there is a job.
import { SETTLE_MS } from '../../../mirror/changes.ts';
import type { Mirror, MovesProgress } from '../../../mirror/mirror.ts';
import { MINUTE } from '../../../platform/clock.ts';
import { isOpen, isVerified, type MoveJob, readJobs } from './jobs.ts';

/** A job that is older is held up by something that hurry will not mend. */
const PRESSING_FOR_MS = 6 * MINUTE;

async function openJobs(mirror: Mirror): Promise<MoveJob[]> {
  const { runtime } = await mirror.ofAccount();
  return (await readJobs(runtime)).filter(isOpen);
}

export async function advanceStoredMoves(mirror: Mirror, maxRequests: number): Promise<MovesProgress> {
  const open = await openJobs(mirror);
  if (open.length === 0) return { requests: 0, canContinue: false };
  const { advanceQueue } = await import('./queue.ts');
  return advanceQueue(mirror, open, maxRequests);
}

export async function hasPressingMoves(mirror: Mirror): Promise<boolean> {
  const now = mirror.runtime.clock.now();
  const isWaiting = (job: MoveJob) => isVerified(job) && now < (job.copy?.found.at ?? 0) + SETTLE_MS;
  const open = await openJobs(mirror);
  return open.some((job) => now < job.queuedAt + PRESSING_FOR_MS && !isWaiting(job));
}
