import { tidyName } from '../../page/model/names.ts';
import type { PageInfo } from '../../page/model/source.ts';
import { SECOND } from '../../platform/clock.ts';
import { SETTLE_MS } from './change.ts';
import type { Draft } from './draft.ts';
import { titleAfterWrites, unsettledWrites } from './pending-writes.ts';
import type { Copy, Head, PageRecord } from './records.ts';

/** How long after a write has been answered OneNote may date it. */
const STAMP_SLACK_MS = 5 * SECOND;

export interface Listing {
  pages: PageInfo[];
  startedAt: number;
  seenAt: number;
  /** When the call or run that asked for it began. */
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
function withOwnWrites(head: Head, { pages, startedAt }: Listing): PageInfo[] {
  return pages
    .filter((page) => !unsettledWrites(head, page.id, startedAt).some((write) => write.movedTo))
    .map((page) => ({ ...page, title: titleAfterWrites(head, page.id, startedAt, page.title) }));
}

/** Brings a manifest in line with a listing. Every changed page ends up recorded as still to fetch. */
export async function reconcileSection(draft: Draft, sectionId: string, listing: Listing): Promise<void> {
  const section = draft.catalog.sections.get(sectionId);
  const manifest = await draft.manifest(sectionId);
  const { startedAt, seenAt, openedAt } = listing;
  if (!section || !manifest || (manifest.listedAt ?? 0) > startedAt) return;

  const listed = withOwnWrites(draft.head, listing);
  const { changed, gone } = diff(manifest.pages, listed);
  const first = manifest.listedAt === undefined;
  // The stamp only vouches for a listing that began after it was seen.
  const underStamp = (section.change?.noticedAt ?? Infinity) <= startedAt;
  const stampMoved = underStamp && section.stamp !== manifest.listedUnder;
  const settledAt = stampMoved ? Math.max(seenAt, section.change?.settledAt ?? 0) : seenAt + SETTLE_MS;
  const young = startedAt < (section.change?.settledAt ?? 0);

  for (const info of listed) {
    const known = manifest.pages.get(info.id);
    const page: PageRecord = { addedAt: startedAt, ...known, ...info };
    // In a first listing, new pages are backfill and not changes.
    if (changed.has(info.id) && (known || !first)) {
      Object.assign(page, { change: { noticedAt: seenAt, settledAt }, announced: true, problem: undefined });
      page.editedAt = known?.stamp === info.stamp ? seenAt : undefined;
    } else if (young && page.change && seenAt < page.change.settledAt && (page.copy?.fetchedAt ?? 0) < openedAt) {
      // A second edit within the stamp's second would look like none, so each call or run fetches the page once.
      page.change = { ...page.change, noticedAt: seenAt };
    }
    // The listing decides whether a page exists.
    if (page.problem?.kind === 'not-found' && page.problem.at < startedAt)
      page.problem = { ...page.problem, kind: 'unavailable' };
    manifest.pages.set(info.id, page);
  }
  if (!listing.whole) {
    if (changed.size > 0) manifest.surpriseAt = seenAt;
    return;
  }

  const removed = gone.filter((page) => page.addedAt < startedAt);
  for (const page of removed) manifest.pages.delete(page.id);

  const anyChange = changed.size > 0 || removed.length > 0;
  if (stampMoved) {
    const { surpriseAt } = manifest;
    const explained = first || anyChange || (surpriseAt ?? -Infinity) + STAMP_SLACK_MS >= (section.editedAt ?? 0);
    // A change that we found some time before the stamp's may still be its cause.
    if (!explained) manifest.hunt = { noticedAt: seenAt, settledAt, shallow: surpriseAt !== undefined };
    Object.assign(manifest, { listedUnder: section.stamp, surpriseAt: undefined });
  } else if (anyChange && !first) manifest.surpriseAt = seenAt;
  Object.assign(manifest, { listedAt: startedAt, problem: undefined });
}

/** Stores a fetch, unless the page has gone or a later fetch got there first. `dropped` are downloads that it no longer shows. */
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
  const settled = copy.fetchedAt >= (page.change?.settledAt ?? 0);
  const next: PageRecord = { ...page, copy, problem: undefined, change: settled ? undefined : page.change };
  if (dropped.length > 0)
    next.downloads = Object.fromEntries(Object.entries(page.downloads ?? {}).filter(([id]) => !dropped.includes(id)));
  if (settled || differs(page.copy, copy)) next.announced = undefined;
  if (page.copy && !page.announced && differs(page.copy, copy)) {
    // No listing announced this edit. The section's stamp dates it, if that has moved since our last copy.
    const sectionEditedAt = draft.catalog.sections.get(sectionId)?.editedAt ?? 0;
    next.editedAt = sectionEditedAt > page.copy.fetchedAt - SETTLE_MS ? sectionEditedAt : copy.fetchedAt;
    // It ends the hunt for it, or spares the next one.
    const { hunt } = manifest;
    if (!hunt || page.copy.fetchedAt >= hunt.settledAt) manifest.surpriseAt = copy.fetchedAt;
    else if (copy.fetchedAt < hunt.settledAt) next.change = { noticedAt: hunt.noticedAt, settledAt: hunt.settledAt };
    manifest.hunt = undefined;
  }
  manifest.pages.set(pageId, next);
}

export const differs = (before: Copy | undefined, after: Copy): boolean =>
  before?.html !== after.html || before.ink !== after.ink;
