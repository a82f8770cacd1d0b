// From a caller's request to the job that carries it out, which an earlier call may have begun or even finished.
import { z } from 'zod';
import { movedFailure } from '../../../mirror/changes.ts';
import type { LocatedPage, Section } from '../../../mirror/session.ts';
import { Failure, isFailure } from '../../../platform/errors.ts';
import type { Call } from '../../call.ts';
import { AttemptRecord } from '../attempts.ts';
import { readPageState } from '../page-state.ts';
import type { Batch } from './batch.ts';
import { checkMove } from './copy.ts';
import { refuseIfBeingMoved } from './guard.ts';
import { isOpen, isVerified, type MoveJob, readJobs, saveJob } from './jobs.ts';

export interface MoveRequest {
  kind: MoveJob['kind'];
  pageId: string;
  /** Absent for a `delete`, whose destination depends on the page. */
  destination?: Section;
  undoes?: string | undefined;
  /** Called only for a move that has not begun. */
  plan(): Promise<{ located: LocatedPage; destination: Section }>;
}

/** Release 0.1.0 kept an unfinished move as an attempt. */
const oldEvidenceSchema = z.object({
  destinationId: z.string(),
  others: z.array(z.string()),
  operation: z.string().optional(),
  copyId: z.string().optional(),
});

const oldAttemptRecord = (call: Call, pageId: string) =>
  new AttemptRecord(call.runtime, ['copy', pageId], oldEvidenceSchema);

const isSameMove = (job: MoveJob, { kind, destination }: MoveRequest): boolean =>
  job.kind === kind && (destination === undefined || job.destination.id === destination.id);

/** A move is only "already done" while its page is still where it went. */
async function refuseIfGone(call: Call, copyId: string): Promise<void> {
  let latestId = copyId;
  for (;;) {
    const { move } = await readPageState(call, latestId);
    if (!move?.copy) break;
    latestId = move.copy.id;
  }
  await call.mirror.locatePage(latestId);
  if (latestId !== copyId) throw movedFailure(latestId);
}

/** The job that an earlier call left for this very request. Refuses the request if the page went elsewhere. */
async function earlierJob(batch: Batch, request: MoveRequest): Promise<MoveJob | undefined> {
  const { call } = batch;
  const { move: finished } = await readPageState(call, request.pageId);
  const queued = (await readJobs(call.runtime)).find((job) => job.pageId === request.pageId);
  const job = finished ?? queued;
  // Another move takes the place of one that has not begun. A copy would only make it vanish.
  const wouldDisplace = job && isOpen(job) && request.kind === 'copy' && job.kind !== 'copy';
  if (!job || (!job.request && !wouldDisplace) || job.failure?.isReported) return undefined;
  if (isSameMove(job, request)) {
    if (job.copy && isVerified(job) && !job.failure) await refuseIfGone(call, job.copy.id);
    if (finished) batch.finished.add(job);
    return job;
  }
  if (!isOpen(job)) return undefined;
  // A wrong section id is the likelier mistake, so it is named first.
  if (request.destination) await batch.firstListing(request.destination);
  if (isVerified(job) && job.copy) throw movedFailure(job.copy.id);
  throw new Failure(
    'conflict',
    `The original page is untouched by this call: it is already being copied to the section with id ${job.destination.id}. Repeat that call to finish it first.`,
  );
}

function newJob(
  call: Call,
  { kind, undoes }: MoveRequest,
  { section, page }: LocatedPage,
  destination: Section,
): MoveJob {
  return {
    kind,
    pageId: page.id,
    title: page.title,
    created: page.created,
    undoes,
    source: { id: section.id, location: section.location },
    destination: { id: destination.id, location: destination.location },
    queuedAt: call.runtime.clock.now(),
  };
}

/** Takes up the copy of an attempt that release 0.1.0 stored. False if there is none. */
async function resumeOldAttempt(call: Call, job: MoveJob): Promise<boolean> {
  const record = oldAttemptRecord(call, job.pageId);
  const attempt = await record.read();
  if (attempt?.evidence.destinationId !== job.destination.id) return false;
  const { others, operation, copyId } = attempt.evidence;
  const sent = { at: attempt.sentAt, skewMs: 0 };
  job.request = { sent, lookalikes: others, operation };
  job.copy = copyId ? { id: copyId, found: sent } : undefined;
  await saveJob(call.runtime, job);
  await record.clear(attempt);
  return true;
}

/** Release 0.1.0 may have deleted the original and never answered. */
async function finishedByOldAttempt(batch: Batch, request: MoveRequest, error: unknown): Promise<MoveJob> {
  const { call } = batch;
  const attempt = isFailure(error, 'not-found') ? await oldAttemptRecord(call, request.pageId).read() : undefined;
  const { copyId, destinationId } = attempt?.evidence ?? {};
  if (!attempt || !copyId) throw error;
  if ((request.destination?.id ?? destinationId) !== destinationId) throw movedFailure(copyId);
  const { section, page } = await call.mirror.locatePage(copyId);
  const original = { section: { ...section, id: '' }, page: { ...page, id: request.pageId } };
  const copy = { id: copyId, found: { at: attempt.sentAt, skewMs: 0 }, page };
  const job = { ...newJob(call, request, original, section), copy, verifiedVersion: '' };
  batch.finished.add(job);
  return job;
}

async function checkedJob(batch: Batch, request: MoveRequest, mayQueueUnchecked: boolean): Promise<MoveJob> {
  const { call } = batch;
  const { located, destination } = await request.plan();
  await refuseIfBeingMoved(call, located);
  if (located.section.id === destination.id && request.kind !== 'copy') {
    throw new Failure('invalid', 'The page is already in that section.');
  }
  const job = newJob(call, request, located, destination);
  if (await resumeOldAttempt(call, job)) return job;
  try {
    await checkMove(batch, job);
  } catch (error) {
    if (!mayQueueUnchecked || !isFailure(error, 'throttled', 'out-of-budget')) throw error;
    batch.stoppedBy = error;
  }
  await saveJob(call.runtime, job);
  return job;
}

/**
 * Adds the request's job to the batch, which must hold the page's claim. With `mayQueueUnchecked`, a move that there is
 * no quota to check is queued all the same, and checked when its turn comes.
 */
export async function enqueue(batch: Batch, request: MoveRequest, { mayQueueUnchecked = false } = {}) {
  const earlier = await earlierJob(batch, request);
  const job =
    earlier ??
    (await checkedJob(batch, request, mayQueueUnchecked).catch((error) => finishedByOldAttempt(batch, request, error)));
  batch.jobs.push(job);
  return { job, wasMoved: isVerified(job) };
}
