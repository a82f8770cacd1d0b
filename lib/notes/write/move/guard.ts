// Keeps other writes away from a page while it is being moved: they would change a page that is about to go, or a copy
// that has yet to be verified.
import { movedFailure } from '../../../mirror/changes.ts';
import type { LocatedPage } from '../../../mirror/session.ts';
import { Failure, ignoring } from '../../../platform/errors.ts';
import type { Call } from '../../call.ts';
import { advance } from './advance.ts';
import { Batch } from './batch.ts';
import { hasSameTitle } from './copy.ts';
import { awaitsRemoval, isOpen, isVerified, type MoveJob, readJobs } from './jobs.ts';

export const BEING_MOVED = 'being-moved';

/** Until a copy has been found, any new page of its title in its section may be it. */
function mayBeCopy(job: MoveJob, { section, page }: LocatedPage): boolean {
  const { copy, request, destination } = job;
  if (copy) return copy.id === page.id;
  const isNewThere = section.id === destination.id && !request?.lookalikes.includes(page.id);
  return isNewThere && hasSameTitle(page, job);
}

/** Whether the page is the original or the copy of a move that is between copying and verifying. */
function isHeldBy(job: MoveJob, located: LocatedPage): boolean {
  if (!isOpen(job) || !job.request || isVerified(job)) return false;
  return job.pageId === located.page.id || mayBeCopy(job, located);
}

/** Call it under the page's claim. */
export async function refuseIfBeingMoved(call: Call, located: LocatedPage): Promise<void> {
  const pageId = located.page.id;
  const jobs = await readJobs(call.runtime).catch(ignoring('store-unavailable'));
  const leaving = jobs?.find((job) => job.pageId === pageId && awaitsRemoval(job));
  const movedTo = leaving?.copy?.id ?? call.mirror.changes.movedTo(pageId);
  if (movedTo) throw movedFailure(movedTo);
  if (!jobs?.some((job) => isHeldBy(job, located))) return;
  throw new Failure(
    'unavailable',
    'Nothing was written: the page is being moved, and its copy has yet to be verified. Repeat the call in a minute.',
    { code: BEING_MOVED },
  );
}

export async function advanceMoveOf(call: Call, located: LocatedPage): Promise<void> {
  const batch = new Batch(call);
  try {
    const jobs = await readJobs(call.runtime);
    await batch.takeUp(jobs.filter((job) => isHeldBy(job, located)));
    await advance(batch);
  } finally {
    await batch.release();
  }
}
