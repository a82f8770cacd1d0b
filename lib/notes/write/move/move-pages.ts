// `move_pages`: checks every move, does what the call's time and the quota allow, and leaves the rest to sync.
import type { LocatedPage } from '../../../mirror/session.ts';
import { Failure, ignoring, isFailure } from '../../../platform/errors.ts';
import type { Call } from '../../call.ts';
import { locateSection } from '../../read/locate.ts';
import { busy } from '../claim.ts';
import { changeIdOfJob } from '../undo/record.ts';
import { advance } from './advance.ts';
import { Batch } from './batch.ts';
import { enqueue } from './enqueue.ts';
import { queueForecast } from './forecast.ts';
import { isVerified, type MoveJob, sectionAt } from './jobs.ts';
import { noteReported, pageIdOf, takeUpDueJobs } from './move-page.ts';

interface Move {
  pageId: string;
  sectionId: string;
}

interface Refusal {
  pageId: string;
  reason: string;
}

const MAX_REASON = 400;
const LEFT_TO_SYNC =
  'Sync finishes the queued moves, and removes each pending original unless it has changed. get_status shows the queue.';

const refusal = (pageId: string, reason: string): Refusal => ({ pageId, reason: reason.slice(0, MAX_REASON) });

const entryOf = (job: MoveJob) => ({ pageId: job.pageId, createdDateTime: job.created, changeId: changeIdOfJob(job) });

/** A page that the mirror lacks costs a request, unless a listing for an earlier move has shown it. */
async function locate({ call, jobs, listings }: Batch, pageId: string): Promise<LocatedPage> {
  for (const { source } of jobs) {
    const listed = listings.get(source.id)?.find((page) => page.id === pageId);
    if (listed) return { section: sectionAt(call, source), page: { ...listed, addedAt: 0 } };
  }
  return call.mirror.locatePage(pageId);
}

async function accept(batch: Batch, move: Move, seenIds: Set<string>): Promise<MoveJob> {
  const { call } = batch;
  const pageId = await pageIdOf(call, move.pageId);
  if (seenIds.has(pageId)) throw new Failure('invalid', 'The page is in the list more than once.');
  seenIds.add(pageId);
  const destination = await locateSection(call, move.sectionId);
  if (!(await batch.claim(pageId))) throw busy();
  const plan = async () => ({ located: await locate(batch, pageId), destination });
  const request = { kind: 'move', pageId, destination, plan } as const;
  const { job } = await enqueue(batch, request, { mayQueueUnchecked: true });
  return job;
}

async function carryOut(batch: Batch, moves: Move[]) {
  const accepted: MoveJob[] = [];
  const refused: Refusal[] = [];
  const seenIds = new Set<string>();
  for (const move of moves) {
    try {
      accepted.push(await accept(batch, move, seenIds));
    } catch (error) {
      if (!isFailure(error)) throw error;
      const concernsAll = isFailure(error, 'signed-out', 'store-unavailable');
      if (concernsAll && accepted.length === 0) throw error;
      refused.push(refusal(move.pageId, error.message));
    }
  }
  await batch.call.mirror.changes.reload();
  await takeUpDueJobs(batch).catch(ignoring('store-unavailable'));
  await advance(batch);
  for (const job of accepted) {
    if (job.failure) refused.push(refusal(job.pageId, job.failure.message));
    await noteReported(batch.call, job).catch(ignoring('store-unavailable'));
  }
  return { underWay: accepted.filter((job) => !job.failure), refused };
}

export async function movePages(call: Call, moves: Move[]) {
  const batch = new Batch(call);
  const { underWay, refused } = await carryOut(batch, moves).finally(() => batch.release());
  const moved = underWay.filter(isVerified).map((job) => ({
    ...entryOf(job),
    id: job.copy?.id,
    originalPending: batch.finished.has(job) ? undefined : true,
  }));
  const queued = underWay.filter((job) => !isVerified(job)).map(entryOf);
  const forecast = await queueForecast(call).catch(ignoring('store-unavailable'));
  const isAllDone = underWay.every((job) => batch.finished.has(job));
  return {
    moved,
    queued,
    refused,
    requestsMade: call.budget.spent,
    ...forecast,
    stoppedBy: batch.stoppedBy?.message,
    note: isAllDone ? undefined : LEFT_TO_SYNC,
  };
}
