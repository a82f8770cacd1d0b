// A pending write is one of our own writes, kept in the head from just before it is sent until OneNote's replies have
// had time to show it. It voids what was read earlier, and lets a reply that trails it be recognised.
import { tidyName } from '../../page/model/names.ts';
import { HOUR, MINUTE } from '../../platform/clock.ts';
import type { Draft } from './draft.ts';
import type { Head, PendingWrite } from './records.ts';
import { SETTLE_MS, SKEW_NOISE_MS } from './settling.ts';

/** No write is still in flight this long after it started, so a crashed one stops mattering then. */
const IN_FLIGHT_MS = MINUTE;
const KEPT_MS = 10 * MINUTE;
/** A move ends the hiding of its original. One that nothing advances must not hide what may be the only page. */
const HIDDEN_MS = 3 * HOUR;

/** A view or a draft. */
export interface PendingWrites {
  head: Head;
  /** OneNote's clock minus our moments, as of its last reply. */
  skewMs(): number;
}

const endOf = (write: PendingWrite): number => write.finishedAt ?? write.startedAt + IN_FLIGHT_MS;

/** The moment to count the write's age from. A clock that was set forward must not make it look older than OneNote finds it. */
export function agesFrom(pending: PendingWrites, write: PendingWrite): number {
  const jumpMs = write.skewMs === undefined ? 0 : write.skewMs - pending.skewMs();
  return endOf(write) + (jumpMs > SKEW_NOISE_MS ? jumpMs : 0);
}

const isUnsettled = (pending: PendingWrites, write: PendingWrite, at: number): boolean =>
  at < agesFrom(pending, write) + SETTLE_MS;

/** What was read before this moment may be missing one of the matching writes. */
export function writtenUntil(head: Head, matches: (write: PendingWrite) => boolean): number {
  return Math.max(0, ...head.writes.filter(matches).map(endOf));
}

/** The page's finished writes that a reply requested at `readAt` may not show yet, oldest first. */
export function unsettledWrites(pending: PendingWrites, pageId: string, readAt: number): PendingWrite[] {
  const finished = pending.head.writes.filter((write) => write.pageId === pageId && write.finishedAt !== undefined);
  return finished.filter((write) => isUnsettled(pending, write, readAt));
}

/**
 * `unconfirmed` means that no reading can tell whether the page shows all our writes: one may or may not have landed,
 * and could still show, or could be taken for a later one showing.
 */
export function writeStateOf(
  pending: PendingWrites,
  pageId: string,
  now: number,
): 'settled' | 'unsettled' | 'unconfirmed' {
  const writes = pending.head.writes.filter((write) => write.pageId === pageId);
  const unsettled = writes.filter((write) => isUnsettled(pending, write, now));
  if (unsettled.length === 0) return 'settled';
  const firstStart = Math.min(...unsettled.map((write) => write.startedAt));
  const doubtful = writes.filter((write) => write.isUnconfirmed || write.finishedAt === undefined);
  return doubtful.some((write) => isUnsettled(pending, write, firstStart)) ? 'unconfirmed' : 'unsettled';
}

/** Whether we made the page so lately that OneNote may still deny having it. A write that it took ends the doubt. */
export function isNewPage(pending: PendingWrites, pageId: string, now: number): boolean {
  const hasLanded = ({ isNew, before, title }: PendingWrite) => isNew || (before ?? title) !== undefined;
  return unsettledWrites(pending, pageId, now).findLast(hasLanded)?.isNew === true;
}

/** Whether we made the page so lately that its section's listing may still lack it. */
export const mayBeUnlisted = (pending: PendingWrites, pageId: string, readAt: number): boolean =>
  unsettledWrites(pending, pageId, readAt).some((write) => write.isNew);

export const movedTo = (head: Head, pageId: string): string | undefined =>
  head.writes.find((write) => write.pageId === pageId && write.movedTo)?.movedTo;

/** The title that a reply showed, unless that is the one from before our own write, which replies can trail. */
export function titleAfterWrites(pending: PendingWrites, pageId: string, readAt: number, shown: string): string {
  const renames = unsettledWrites(pending, pageId, readAt).filter((write) => write.title !== undefined);
  const trails = renames.some(({ formerTitle = '' }) => tidyName(formerTitle) === tidyName(shown));
  return trails ? (renames.at(-1)?.title ?? shown) : shown;
}

/** Voids what the write touched in the records themselves, so that the pending write can later be dropped. */
export async function invalidate(draft: Draft, write: PendingWrite): Promise<void> {
  const at = endOf(write);
  if (!write.sectionId) {
    draft.head.extendedAt = Math.max(at, draft.head.extendedAt ?? 0);
    return;
  }
  draft.voidListing(write.sectionId, at);
  const manifest = await draft.manifest(write.sectionId);
  if (!manifest) return;
  manifest.unannouncedChangeAt = Math.max(at, manifest.unannouncedChangeAt ?? 0);
  const page = manifest.pages.get(write.pageId ?? '');
  if (!page) return;
  const edited = write.before !== undefined || write.title !== undefined;
  manifest.pages.set(page.id, {
    ...page,
    change: { noticedAt: at, settledAt: at + SETTLE_MS },
    announced: true,
    problem: undefined,
    editedAt: edited ? at : page.editedAt,
  });
}

function isExpired(pending: PendingWrites, write: PendingWrite, now: number): boolean {
  const ageMs = now - agesFrom(pending, write);
  // A crashed write may have landed, so it is kept until it and any write that overlapped it have settled.
  if (write.finishedAt === undefined) return ageMs > 2 * SETTLE_MS;
  return ageMs > (write.isHidden ? HIDDEN_MS : KEPT_MS);
}

export const hasExpiredWrites = (pending: PendingWrites, now: number): boolean =>
  pending.head.writes.some((write) => isExpired(pending, write, now));

export const hasExpiredHiding = (pending: PendingWrites, now: number): boolean =>
  pending.head.writes.some((write) => write.isHidden && isExpired(pending, write, now));

export async function dropExpiredWrites(draft: Draft, now: number): Promise<void> {
  const expired = draft.head.writes.filter((write) => isExpired(draft, write, now));
  draft.head.writes = draft.head.writes.filter((write) => !expired.includes(write));
  for (const { isHidden, sectionId } of expired) if (isHidden && sectionId) draft.voidListing(sectionId, now);
  const crashed = expired.filter((write) => !write.finishedAt);
  for (const write of crashed) await invalidate(draft, write);
}
