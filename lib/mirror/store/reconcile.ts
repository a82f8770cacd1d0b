import { tidyName } from '../../page/model/names.ts';
import type { PageInfo } from '../../page/model/source.ts';
import { SECOND } from '../../platform/clock.ts';
import type { Draft } from './draft.ts';
import { besideCopy } from './extracts.ts';
import { movedTo, titleAfterWrites } from './pending-writes.ts';
import type { Change, Copy, Manifest, PageRecord, Section } from './records.ts';
import { SETTLE_MS } from './settling.ts';

/** How long after a write has been answered OneNote may date it. */
const STAMP_SLACK_MS = 5 * SECOND;

export type ListedPage = PageInfo & Pick<PageRecord, 'isPresumed'>;

export interface Listing {
  pages: ListedPage[];
  startedAt: number;
  seenAt: number;
  /** When the call or job that asked for it began. */
  openedAt: number;
  /** Only a whole listing shows what is gone. */
  whole: boolean;
}

/** Which listed pages are new or different, and which stored ones are not listed. */
function diff(
  stored: ReadonlyMap<string, PageRecord>,
  listing: PageInfo[],
): { changed: Set<string>; gone: PageRecord[] } {
  const listed = new Set(listing.map((page) => page.id));
  const isChanged = ({ id, stamp, title }: PageInfo) => {
    const known = stored.get(id);
    return known?.stamp !== stamp || tidyName(known.title) !== tidyName(title);
  };
  return {
    changed: new Set(listing.filter(isChanged).map((page) => page.id)),
    gone: [...stored.values()].filter((page) => !listed.has(page.id)),
  };
}

/** A listing can trail our own writes: it may still show a deleted page or an old title. */
function withOwnWrites(draft: Draft, { pages, startedAt }: Listing): ListedPage[] {
  return pages
    .filter((page) => !movedTo(draft.head, page.id))
    .map((page) => ({ ...page, title: titleAfterWrites(draft, page.id, startedAt, page.title) }));
}

/** Takes in each listed page. A changed one ends up recorded as still to fetch. */
function updateListedPages(
  manifest: Manifest,
  listing: Listing,
  changed: Set<string>,
  change: Change,
  isYoung: boolean,
) {
  const { pages, startedAt, seenAt, openedAt } = listing;
  const isFirstListing = manifest.listedAt === undefined;
  for (const info of pages) {
    const known = manifest.pages.get(info.id);
    const page: PageRecord = { addedAt: startedAt, ...known, ...info, isPresumed: info.isPresumed };
    // In a first listing, new pages are backfill and not changes.
    const isChange = changed.has(info.id) && (known || !isFirstListing);
    const wasFetchedEarlier = (page.copy?.fetchedAt ?? 0) < openedAt;
    if (isChange) {
      const editedAt = known?.stamp === info.stamp ? seenAt : undefined;
      // A page that this call fetched for a change that we knew of need not be fetched again until that settles.
      const expected = !wasFetchedEarlier && seenAt < (page.change?.settledAt ?? 0) ? page.change : undefined;
      const { noticedAt } = expected ?? change;
      Object.assign(page, { change: { ...change, noticedAt }, editedAt, announced: true, problem: undefined });
    } else if (isYoung && wasFetchedEarlier && page.change && seenAt < page.change.settledAt) {
      // Its content may have arrived since, so each call or job fetches the page once.
      page.change = { ...page.change, noticedAt: seenAt };
    }
    // The listing decides whether a page exists.
    if (page.problem?.kind === 'not-found' && page.problem.at < startedAt)
      page.problem = { ...page.problem, kind: 'unavailable' };
    manifest.pages.set(info.id, page);
  }
}

/** Looks for the edit that moved the section's stamp, unless a change that we found earlier explains the move. */
function noteUnexplainedStamp(manifest: Manifest, section: Section, change: Change): void {
  const { unannouncedChangeAt } = manifest;
  if ((unannouncedChangeAt ?? -Infinity) + STAMP_SLACK_MS >= (section.editedAt ?? 0)) return;
  // A change that we found some time before the stamp's may still be its cause.
  manifest.unlocatedEdit = { ...change, shallow: unannouncedChangeAt !== undefined };
}

/** Brings a manifest in line with a listing. */
export async function reconcileSection(draft: Draft, sectionId: string, listing: Listing): Promise<void> {
  const section = draft.catalog.sections.get(sectionId);
  const manifest = await draft.manifest(sectionId);
  const { startedAt, seenAt } = listing;
  if (!section || !manifest || (manifest.listedAt ?? 0) > startedAt) return;
  if (manifest.problem?.kind === 'locked' && manifest.problem.at > startedAt) return;

  const listed = withOwnWrites(draft, listing);
  const { changed, gone } = diff(manifest.pages, listed);
  const isFirstListing = manifest.listedAt === undefined;
  // The stamp only vouches for a listing that began after it was seen.
  const isUnderStamp = (section.change?.noticedAt ?? Infinity) <= startedAt;
  const stampMoved = isUnderStamp && section.stamp !== manifest.listedUnder;
  const stampSettlesAt = section.change?.settledAt ?? 0;
  const change = { noticedAt: seenAt, settledAt: stampMoved ? Math.max(seenAt, stampSettlesAt) : seenAt + SETTLE_MS };

  updateListedPages(manifest, { ...listing, pages: listed }, changed, change, startedAt < stampSettlesAt);
  if (!listing.whole) {
    if (changed.size > 0) manifest.unannouncedChangeAt = seenAt;
    return;
  }
  const removed = gone.filter((page) => page.addedAt < startedAt);
  for (const page of removed) manifest.pages.delete(page.id);

  const foundChange = changed.size > 0 || removed.length > 0;
  if (stampMoved) {
    if (!isFirstListing && !foundChange) noteUnexplainedStamp(manifest, section, change);
    manifest.listedUnder = section.stamp;
    manifest.unannouncedChangeAt = undefined;
  } else if (foundChange && !isFirstListing) manifest.unannouncedChangeAt = seenAt;
  manifest.listedAt = startedAt;
  manifest.problem = undefined;
}

/** Dates an edit that no listing announced, and ends the search for it or spares the next one. */
function noteFoundEdit(manifest: Manifest, page: PageRecord, before: Copy, after: Copy, sectionEditedAt: number): void {
  const stampDatesIt = sectionEditedAt > before.fetchedAt - SETTLE_MS;
  page.editedAt = stampDatesIt ? sectionEditedAt : after.fetchedAt;
  const sought = manifest.unlocatedEdit;
  if (!sought || before.fetchedAt >= sought.settledAt) manifest.unannouncedChangeAt = after.fetchedAt;
  else if (after.fetchedAt < sought.settledAt)
    page.change = { noticedAt: sought.noticedAt, settledAt: sought.settledAt };
  manifest.unlocatedEdit = undefined;
}

/** Stores a fetch, unless the page has gone or a later fetch got there first. `dropped` are resources that it no longer shows. */
export async function storeCopy(
  draft: Draft,
  sectionId: string,
  pageId: string,
  copy: Copy,
  dropped: string[],
): Promise<void> {
  const manifest = await draft.manifest(sectionId);
  const page = manifest?.pages.get(pageId);
  if (!manifest || !page || (page.copy?.fetchedAt ?? 0) > copy.fetchedAt) return;
  const isSettled = copy.fetchedAt >= (page.change?.settledAt ?? 0);
  const isDifferent = differs(page.copy, copy);
  const next: PageRecord = { ...page, copy, problem: undefined, change: isSettled ? undefined : page.change };
  if (dropped.length > 0)
    next.downloads = Object.fromEntries(Object.entries(page.downloads ?? {}).filter(([id]) => !dropped.includes(id)));
  next.extract = besideCopy(page.extract, copy, dropped);
  if (isSettled || isDifferent) next.announced = undefined;
  if (page.copy && isDifferent && !page.announced)
    noteFoundEdit(manifest, next, page.copy, copy, draft.catalog.sections.get(sectionId)?.editedAt ?? 0);
  manifest.pages.set(pageId, next);
}

export const differs = (before: Copy | undefined, after: Copy): boolean =>
  before?.html !== after.html || before.ink !== after.ink;
