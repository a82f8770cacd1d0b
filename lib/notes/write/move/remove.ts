// The last step of a move: delete the original, once no edit of it can still be on its way, and see that it is gone.
import { removePage, SETTLE_MS, type WriteReport } from '../../../mirror/changes.ts';
import { stampTime } from '../../../mirror/session.ts';
import { MINUTE, SECOND } from '../../../platform/clock.ts';
import { ignoring, isFailure } from '../../../platform/errors.ts';
import type { Call } from '../../call.ts';
import { waitOut } from '../graph.ts';
import { readPageState, savePageState } from '../page-state.ts';
import { elapsedSince, instantNow, isInFuture, oneNoteTime } from '../time.ts';
import { type Batch, groupedBy, LISTING_PAYS_FROM } from './batch.ts';
import { versionOf } from './compare.ts';
import { awaitsRemoval, dropJob, isVerified, type MoveJob, type Place, readJobs } from './jobs.ts';
import { refuseNewSubpages } from './subpages.ts';

/** How long after a delete has been answered OneNote may date it. */
const STAMP_SLACK_MS = SECOND;
/** A copy that was asked for this long ago was not made just now, even if we have only just found it. */
const LONG_AGO_MS = 5 * MINUTE;
const MAX_DELETES = 3;

/** `kept` means that the job has failed or has to wait. `section-busy` holds for the section's other jobs too. */
type Outcome = 'gone' | 'deleted' | 'doubtful' | 'kept' | 'section-busy';

/** How long until every edit from before the copy has had time to show. */
export function msUntilDue(call: Call, { request, copy }: MoveJob): number {
  if (!request || !copy) return SETTLE_MS;
  if (elapsedSince(call, request.sent) >= LONG_AGO_MS) return 0;
  return Math.max(0, SETTLE_MS - elapsedSince(call, copy.found));
}

/** Whether removing the original is worth a try. The checks before the delete decide. */
export function mayRemove(call: Call, job: MoveJob): boolean {
  if (!awaitsRemoval(job) || !job.copy) return false;
  return job.quietStamp !== undefined || msUntilDue(call, job) === 0 || isInFuture(call, job.copy.found);
}

/** The section's stamp, as it would be without this batch's own deletes. */
async function currentStamp(batch: Batch, source: Place): Promise<string | undefined> {
  const { graph } = batch.call;
  const known = batch.stampChecks.get(source.id);
  if (known?.goodUntilWait === graph.waits()) return known.stamp;
  const shown = await batch.readStamp(source);
  const isOwn = known?.lastDeleteAt !== undefined && stampTime(shown) <= known.lastDeleteAt + STAMP_SLACK_MS;
  const stamp = isOwn ? known.stamp : shown;
  batch.stampChecks.set(source.id, { ...known, stamp, goodUntilWait: graph.waits() });
  return stamp;
}

function noteDelete({ call, stampChecks }: Batch, source: Place): void {
  const known = stampChecks.get(source.id);
  if (known) known.lastDeleteAt = oneNoteTime(instantNow(call));
}

/** After a pause, the section has to be checked again. */
function expireCheck({ stampChecks }: Batch, source: Place): void {
  const known = stampChecks.get(source.id);
  if (known) known.goodUntilWait = undefined;
}

/** A stamp that moved lately may stand for an edit of this very page, which its content does not show yet. */
async function sectionAllows(batch: Batch, job: MoveJob, stamp: string | undefined): Promise<boolean> {
  const { call } = batch;
  if (job.quietStamp !== undefined) {
    if (stamp === job.quietStamp) return true;
    await batch.save(job, { quietStamp: undefined });
  }
  const stampAge = oneNoteTime(instantNow(call)) - stampTime(stamp);
  return msUntilDue(call, job) === 0 && stampAge >= SETTLE_MS;
}

async function compareAndDelete(batch: Batch, job: MoveJob): Promise<Outcome> {
  const { source, pageId } = job;
  const { graph } = batch.call;
  const original = await batch.at(source, (at) => at.content(pageId)).catch(ignoring('not-found'));
  if (!original) return 'gone';
  if ((await versionOf(original)) !== job.verifiedVersion) {
    const message = `The original changed meanwhile, so both stay. The copy (id ${job.copy?.id}) lacks that change.`;
    await batch.fail(job, message);
    return 'kept';
  }
  const waitsBefore = graph.waits();
  const wasDue = msUntilDue(batch.call, job) === 0;
  const stamp = await currentStamp(batch, source);
  if (!(await sectionAllows(batch, job, stamp))) return wasDue ? 'section-busy' : 'kept';
  await refuseNewSubpages(batch, job, stamp);
  // These checks may have waited out a throttle.
  if (graph.waits() !== waitsBefore) return 'doubtful';

  await batch.keepClaim(job);
  try {
    await batch.at(source, (at) => at.deletePage(pageId));
    noteDelete(batch, source);
    return 'deleted';
  } catch (error) {
    // OneNote can answer "not found" while the page stays.
    if (isFailure(error, 'not-found', 'outcome-unknown')) {
      noteDelete(batch, source);
      return 'doubtful';
    }
    expireCheck(batch, source);
    if (isFailure(error, 'throttled') && (await waitOut(batch.call, error))) return 'doubtful';
    throw error;
  }
}

/** Every further try begins with a fresh look, which also tells whether the last one worked. */
async function removeOriginal(batch: Batch, job: MoveJob): Promise<Outcome> {
  for (let tries = 1; ; tries++) {
    const outcome = await compareAndDelete(batch, job);
    if (outcome !== 'doubtful' || tries === MAX_DELETES) return outcome;
  }
}

/** Which of these pages the section still has. */
async function stillThere(batch: Batch, place: Place, ids: string[], { trustsAbsence }: { trustsAbsence: boolean }) {
  const listing = ids.length >= LISTING_PAYS_FROM ? await batch.list(place) : undefined;
  const present = new Set(listing?.map((page) => page.id));
  if (listing && trustsAbsence) return present;
  for (const id of ids.filter((each) => !present.has(each))) {
    if (await batch.at(place, (at) => at.page(id)).catch(ignoring('not-found'))) present.add(id);
  }
  return present;
}

/** Whether we moved this page on, and it still exists where the last of those moves put it. */
async function livesElsewhere(batch: Batch, pageId: string): Promise<boolean> {
  // The queue comes first, since a job leaves it only once the page's state has it.
  const jobs = await readJobs(batch.call.runtime);
  // A move that failed after its copy was verified counts too: that copy holds the page.
  const queued = jobs.find((job) => job.pageId === pageId && job.kind !== 'copy' && isVerified(job));
  const move = queued ?? (await readPageState(batch.call, pageId)).move;
  if (!move?.copy) return false;
  const present = await stillThere(batch, move.destination, [move.copy.id], { trustsAbsence: false });
  return present.has(move.copy.id) || livesElsewhere(batch, move.copy.id);
}

/** A user who sees the page twice may well have deleted the copy. Returns the jobs whose copies live on. */
async function withLivingCopies(batch: Batch, jobs: MoveJob[]): Promise<MoveJob[]> {
  const living = new Set(jobs.filter((job) => batch.justVerified.has(job)));
  const unchecked = jobs.filter((job) => !living.has(job));
  for (const [destination, group] of groupedBy(unchecked, 'destination')) {
    await batch.step(group, async () => {
      const copyIds = group.map((job) => job.copy?.id ?? '');
      const present = await stillThere(batch, destination, copyIds, { trustsAbsence: false });
      for (const job of group) {
        const copyId = job.copy?.id ?? '';
        const lives = present.has(copyId) || (await livesElsewhere(batch, copyId));
        if (lives) living.add(job);
        else await batch.fail(job, 'The copy was deleted or moved in OneNote, so the original stays.');
      }
    });
  }
  return jobs.filter((job) => living.has(job));
}

async function removeFromSection(batch: Batch, source: Place, jobs: MoveJob[]): Promise<MoveJob[]> {
  expireCheck(batch, source);
  const gone: MoveJob[] = [];
  const deleted: MoveJob[] = [];
  for (const job of jobs) {
    const outcome = await batch.step([job], () => removeOriginal(batch, job));
    if (outcome === 'gone') gone.push(job);
    if (outcome === 'deleted') deleted.push(job);
    if (outcome === 'section-busy') break;
  }
  if (deleted.length === 0) return gone;
  const ids = deleted.map((job) => job.pageId);
  const present = await batch.step(deleted, () => stillThere(batch, source, ids, { trustsAbsence: true }));
  return [...gone, ...deleted.filter((job) => present && !present.has(job.pageId))];
}

async function finish(batch: Batch, job: MoveJob): Promise<void> {
  batch.finished.add(job);
  await savePageState(batch.call, job.pageId, { move: job });
  await dropJob(batch.call.runtime, job.pageId);
}

const reportOf = (job: MoveJob): WriteReport => ({
  sectionId: job.source.id,
  change: removePage(job.source.id, job.pageId, job.copy?.id ?? ''),
});

/** An earlier batch's own deletes move a section's stamp. One request finds out whether its other jobs have to wait. */
async function passOverBusySections(batch: Batch): Promise<void> {
  const { call, justVerified, removalsTried } = batch;
  const isLeftOver = (job: MoveJob) => mayRemove(call, job) && !justVerified.has(job) && !removalsTried.has(job);
  for (const [source, jobs] of groupedBy(batch.active().filter(isLeftOver), 'source')) {
    if (jobs.length < LISTING_PAYS_FROM) continue;
    await batch.step(jobs, async () => {
      const stamp = await batch.readStamp(source);
      for (const job of jobs) if (!(await sectionAllows(batch, job, stamp))) removalsTried.add(job);
    });
  }
}

export async function removeOriginals(batch: Batch): Promise<void> {
  const { call, removalsTried } = batch;
  await passOverBusySections(batch);
  const due = batch.active().filter((job) => mayRemove(call, job) && !removalsTried.has(job));
  for (const job of due) removalsTried.add(job);
  for (const [source, jobs] of groupedBy(await withLivingCopies(batch, due), 'source')) {
    const gone = await removeFromSection(batch, source, jobs);
    await call.mirror.changes.report(gone.map(reportOf));
    for (const job of gone) await batch.record([job], () => finish(batch, job));
  }
}
