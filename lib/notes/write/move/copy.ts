// The first step of a move: check that the page can go, and ask OneNote to copy it.
import { noChange, SETTLE_MS } from '../../../mirror/changes.ts';
import { stampTime } from '../../../mirror/session.ts';
import { tidyName } from '../../../page/model/names.ts';
import type { PageInfo } from '../../../page/model/source.ts';
import { MINUTE } from '../../../platform/clock.ts';
import { ignoring, isFailure } from '../../../platform/errors.ts';
import { withGraphAt } from '../graph.ts';
import { readPageState } from '../page-state.ts';
import { elapsedSince, instantNow, oneNoteTime } from '../time.ts';
import { type Batch, groupedBy, noSuchSection } from './batch.ts';
import { type MoveJob, sectionAt } from './jobs.ts';
import { refuseSubpages } from './subpages.ts';

/** A section that has not changed for this long is taken to hide no edit that is still on its way. */
const QUIET_MS = 10 * MINUTE;
const NO_SUCH_DESTINATION = '20156';

export const hasSameTitle = (page: { title: string }, job: MoveJob): boolean =>
  tidyName(page.title) === tidyName(job.title);

/** A copy keeps its original's title and, as far as is known, its creation time. */
export const looksLikeCopy = (page: PageInfo, job: MoveJob): boolean =>
  hasSameTitle(page, job) || (job.created !== undefined && page.created === job.created);

/** Refuses a move that cannot work. Otherwise returns the page as its section lists it. */
export async function checkMove(batch: Batch, job: MoveJob): Promise<PageInfo> {
  const listing = await batch.firstListing(job.source);
  const listed = listing.find((page) => page.id === job.pageId);
  // A listing can lack a page that exists, so OneNote is asked for the page itself.
  const page = listed ?? (await batch.at(job.source, (endpoints) => endpoints.page(job.pageId)));
  if (job.kind !== 'copy') await refuseSubpages(batch, page, listing);
  await batch.firstListing(job.destination);
  return page;
}

/** OneNote copies the page as it shows it, so a copy made too early would lack our last write. */
async function showsOwnWrites({ call }: Batch, job: MoveJob, msSinceWrite: number): Promise<boolean> {
  const state = call.mirror.changes.writesTo(job.pageId);
  if (state === 'settled') return msSinceWrite >= SETTLE_MS;
  if (state === 'unconfirmed') return false;
  const located = { section: sectionAt(call, job.source), page: { id: job.pageId, title: '', stamp: '', addedAt: 0 } };
  const fetching = call.mirror.changes.fetchPage(located, { wait: 'never', title: true });
  const fetched = await fetching.catch((error: unknown) => {
    if (!call.mirror.changes.isNew(job.pageId)) throw error;
    return ignoring('unavailable')(error);
  });
  return fetched?.lagging === false;
}

async function quietStampOf(batch: Batch, job: MoveJob): Promise<string | undefined> {
  const { stampsBeforeCopy, call } = batch;
  if (!stampsBeforeCopy.has(job.source.id)) stampsBeforeCopy.set(job.source.id, await batch.readStamp(job.source));
  const stamp = stampsBeforeCopy.get(job.source.id);
  const isQuiet = oneNoteTime(instantNow(call)) - stampTime(stamp) >= QUIET_MS;
  return isQuiet ? stamp : undefined;
}

/** What the job must remember from before its copy. Undefined while the copy has to wait. */
async function prepareCopy(batch: Batch, job: MoveJob): Promise<Partial<MoveJob> | undefined> {
  const { call } = batch;
  const page = await checkMove(batch, job);
  const { lastWrite } = await readPageState(call, job.pageId);
  const msSinceWrite = lastWrite ? elapsedSince(call, lastWrite) : Infinity;
  if (!(await showsOwnWrites(batch, job, msSinceWrite))) {
    batch.waits.set(job, 'OneNote does not show the last write to the page yet, which can take two minutes.');
    return undefined;
  }
  const mayGoAtOnce = job.kind !== 'copy' && msSinceWrite >= QUIET_MS;
  return {
    title: call.mirror.changes.actualTitle(job.pageId, page.title),
    created: page.created,
    quietStamp: mayGoAtOnce ? await quietStampOf(batch, job) : undefined,
  };
}

async function requestCopy(batch: Batch, job: MoveJob, prepared: Partial<MoveJob>): Promise<void> {
  const { source, destination } = job;
  const present = await batch.firstListing(destination);
  const lookalikes = present.filter((page) => looksLikeCopy(page, { ...job, ...prepared })).map((page) => page.id);
  await batch.save(job, { ...prepared, request: { sent: instantNow(batch.call), lookalikes } });
  let operation: string | undefined;
  try {
    // A refusal may be about either section.
    operation = await withGraphAt(batch.call, { location: source.location }, (at) =>
      at.startCopy(job.pageId, destination.id, destination.location),
    );
  } catch (error) {
    if (!isFailure(error)) throw error;
    if (error.kind !== 'outcome-unknown') {
      await batch.save(job, { request: undefined });
      throw error.code === NO_SUCH_DESTINATION ? noSuchSection(destination) : error;
    }
  }
  await batch.save(job, { request: { sent: instantNow(batch.call), lookalikes, operation } });
}

export async function startCopies(batch: Batch): Promise<void> {
  // All are prepared first, since a copy into a section moves the stamp that another job needs.
  const ready = new Map<MoveJob, Partial<MoveJob>>();
  for (const job of batch.active().filter((each) => !each.request)) {
    const prepared = await batch.step([job], () => prepareCopy(batch, job));
    if (prepared) ready.set(job, prepared);
  }
  for (const [destination, jobs] of groupedBy([...ready.keys()], 'destination')) {
    if (batch.stoppedBy) return;
    async function requestAll() {
      for (const job of jobs) await batch.step([job], () => requestCopy(batch, job, ready.get(job) ?? {}));
    }
    await batch.call.mirror.changes.around({ sectionId: destination.id }, requestAll, noChange);
  }
}
