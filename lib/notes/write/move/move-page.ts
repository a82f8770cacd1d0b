// `move_page`, and what `delete_page` shares with it.
import { SECOND, timestamp } from '../../../platform/clock.ts';
import { Failure, ignoring } from '../../../platform/errors.ts';
import type { Call } from '../../call.ts';
import { identify } from '../../read/entries.ts';
import { idOfLink, isLink } from '../../read/links.ts';
import { locateSection } from '../../read/locate.ts';
import { withClaim } from '../claim.ts';
import { changeIdOfJob } from '../undo/record.ts';
import { advance } from './advance.ts';
import { Batch } from './batch.ts';
import { enqueue, type MoveRequest } from './enqueue.ts';
import { dropJob, isVerified, type MoveJob, readJobs, saveJob, sectionAt } from './jobs.ts';
import { mayRemove, msUntilDue } from './remove.ts';

const UNTOUCHED = 'The original page is untouched, where it was.';
const REPEAT = 'The move is stored: repeat the same call to finish it, or leave it to sync. It will not copy again.';
const RETRY_AFTER_MS = 30 * SECOND;
/** How many originals of earlier moves one call removes besides its own. */
const EARLIER_MOVES_FINISHED = 10;

export const pageIdOf = async (call: Call, idOrLink: string): Promise<string> =>
  isLink(idOrLink) ? idOfLink(call, idOrLink) : idOrLink;

/** Adds earlier moves whose originals can go by now. */
export async function takeUpDueJobs(batch: Batch): Promise<void> {
  const jobs = await readJobs(batch.call.runtime);
  await batch.takeUp(jobs.filter((job) => mayRemove(batch.call, job)).slice(0, EARLIER_MOVES_FINISHED));
}

/** Once the caller has heard that a job ended, the same request starts a new one. */
export async function noteReported({ runtime, callerLeft }: Call, job: MoveJob): Promise<void> {
  if (callerLeft?.aborted) return;
  const isFinishedCopy = job.kind === 'copy' && isVerified(job);
  // A job that never got as far as a copy leaves nothing for get_status to report.
  const leftNothing = job.failure !== undefined && !job.copy;
  if (isFinishedCopy || leftNothing) await dropJob(runtime, job.pageId);
  else if (job.failure) await saveJob(runtime, { ...job, failure: { ...job.failure, isReported: true } });
}

async function failureOf(batch: Batch, job: MoveJob): Promise<Failure> {
  const { runtime } = batch.call;
  const error = batch.errors.get(job) ?? batch.stoppedBy;
  if (job.failure) return new Failure(error?.kind ?? 'conflict', `${UNTOUCHED} ${job.failure.message}`);
  const kind = error?.kind ?? 'unavailable';
  const cause = error?.message ?? batch.waits.get(job) ?? 'OneNote is still copying the page.';
  const details = { retryAt: error?.retryAt ?? runtime.clock.now() + RETRY_AFTER_MS };
  if (job.request) return new Failure(kind, `${UNTOUCHED} ${cause} ${REPEAT}`, details);
  // The caller is told that nothing happened, so nothing may happen later either.
  await dropJob(runtime, job.pageId).catch(ignoring('store-unavailable'));
  return new Failure(kind, `${UNTOUCHED} ${cause} Repeat the call.`, details);
}

function originalNote(call: Call, job: MoveJob): string {
  const dueAt = timestamp(call.runtime.clock.now() + msUntilDue(call, job) + SECOND);
  return `The copy is verified, and the original is still to go: an edit made in OneNote can take two minutes to show. It is hidden from our results. From ${dueAt}, sync or a repeat of this call removes it, unless it has changed.`;
}

function resultOf(batch: Batch, job: MoveJob, wasMoved: boolean) {
  const { call } = batch;
  const page = { id: '', title: '', stamp: '', ...job.copy?.page, addedAt: 0 };
  const originalPending = job.kind !== 'copy' && !batch.finished.has(job);
  return {
    ...identify(call, { section: sectionAt(call, job.destination), page }),
    sectionId: job.destination.id,
    previousId: job.pageId,
    previousSectionId: job.source.id || undefined,
    changeId: changeIdOfJob(job),
    alreadySaved: wasMoved || undefined,
    originalPending: originalPending || undefined,
    note: originalPending ? originalNote(call, job) : undefined,
  };
}

/** Succeeds once the copy is verified, whether or not the original has gone. */
export function moveOne(call: Call, request: MoveRequest) {
  return withClaim(call, request.pageId, async (claim) => {
    const batch = new Batch(call);
    batch.useClaim(request.pageId, claim);
    try {
      const { job, wasMoved } = await enqueue(batch, request);
      await takeUpDueJobs(batch);
      await advance(batch);
      await noteReported(call, job).catch(ignoring('store-unavailable'));
      if (job.failure || !isVerified(job)) throw await failureOf(batch, job);
      return resultOf(batch, job, wasMoved);
    } finally {
      await batch.release();
    }
  });
}

export async function movePage(call: Call, idOrLink: string, sectionId: string, keepOriginal: boolean) {
  const pageId = await pageIdOf(call, idOrLink);
  const destination = await locateSection(call, sectionId);
  const moved = await moveOne(call, {
    kind: keepOriginal ? 'copy' : 'move',
    pageId,
    destination,
    plan: async () => ({ located: await call.mirror.locatePage(pageId), destination }),
  });
  return { [keepOriginal ? 'copied' : 'moved']: true, ...moved };
}
