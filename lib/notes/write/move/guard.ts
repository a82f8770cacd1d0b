// Keeps other writes away from a page while it is being moved: they would change a page that is about to go, or a copy
// that has yet to be verified.
import { movedFailure } from '../../../mirror/changes.ts';
import { Failure, ignoring } from '../../../platform/errors.ts';
import type { Call } from '../../call.ts';
import { advance } from './advance.ts';
import { Batch } from './batch.ts';
import { isOpen, isVerified, type MoveJob, readJobs } from './jobs.ts';

export const BEING_MOVED = 'being-moved';

/** Whether the page is the original or the copy of a move that is between copying and verifying. */
const isHeldBy = (job: MoveJob, pageId: string): boolean =>
  isOpen(job) && job.request !== undefined && !isVerified(job) && [job.pageId, job.copy?.id].includes(pageId);

/** Call it under the page's claim. */
export async function refuseIfBeingMoved(call: Call, pageId: string): Promise<void> {
  const jobs = await readJobs(call.runtime).catch(ignoring('store-unavailable'));
  const leaving = jobs?.find((job) => job.pageId === pageId && isOpen(job) && isVerified(job));
  const movedTo = leaving?.copy?.id ?? call.mirror.changes.movedTo(pageId);
  if (movedTo) throw movedFailure(movedTo);
  if (!jobs?.some((job) => isHeldBy(job, pageId))) return;
  throw new Failure(
    'unavailable',
    'Nothing was written: the page is being moved, and its copy has yet to be verified. Repeat the call in a minute.',
    { code: BEING_MOVED },
  );
}

export async function advanceMoveOf(call: Call, pageId: string): Promise<void> {
  const batch = new Batch(call);
  try {
    const jobs = await readJobs(call.runtime);
    await batch.takeUp(jobs.filter((job) => isHeldBy(job, pageId)));
    await advance(batch);
  } finally {
    await batch.release();
  }
}
