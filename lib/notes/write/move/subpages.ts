// Graph cannot indent a page, so subpages cannot follow the page that they belong to.
import { SETTLE_MS } from '../../../mirror/changes.ts';
import { stampTime } from '../../../mirror/session.ts';
import type { PageInfo } from '../../../page/model/source.ts';
import { Failure } from '../../../platform/errors.ts';
import { oneNoteTime } from '../time.ts';
import type { Batch } from './batch.ts';
import { awaitsRemoval, type MoveJob, readJobs } from './jobs.ts';

const SUBPAGES_NAMED = 10;

function subpagesOf(page: PageInfo, listing: PageInfo[]): PageInfo[] {
  const { order, level = 0 } = page;
  if (order === undefined) return [];
  const following = listing.filter((other) => (other.order ?? -1) > order);
  following.sort((a, b) => (a.order ?? 0) - (b.order ?? 0));
  const end = following.findIndex((other) => (other.level ?? 0) <= level);
  return end < 0 ? following : following.slice(0, end);
}

export async function refuseSubpages(batch: Batch, page: PageInfo, listing: PageInfo[]): Promise<void> {
  const listed = subpagesOf(page, listing);
  if (listed.length === 0) return;
  const leaving = (await readJobs(batch.call.runtime)).filter(awaitsRemoval);
  const subpages = listed.filter(({ id }) => !leaving.some((job) => job.pageId === id));
  if (subpages.length === 0) return;
  const names = subpages.slice(0, SUBPAGES_NAMED).map(({ title, id }) => `${JSON.stringify(title)} (id ${id})`);
  const more = subpages.length > names.length ? ` and ${subpages.length - names.length} more` : '';
  throw new Failure(
    'unsupported',
    `The page has subpages: ${names.join(', ')}${more}. Microsoft lets no app indent them again, so move the page in OneNote, or move its subpages first.`,
  );
}

/** The original may have gained a subpage while it waited, if its section's stamp is not from well before the copy. */
export async function refuseNewSubpages(batch: Batch, job: MoveJob, stamp: string | undefined): Promise<void> {
  const checkedAt = job.request ? oneNoteTime(job.request.sent) : 0;
  if (stamp !== undefined && stampTime(stamp) + SETTLE_MS < checkedAt) return;
  const listing = await batch.firstListing(job.source);
  const page = listing.find(({ id }) => id === job.pageId);
  if (page) await refuseSubpages(batch, page, listing);
}
