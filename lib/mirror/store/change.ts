import { SECOND } from '../../platform/clock.ts';
import type { Change, Manifest, PageRecord } from './records.ts';

/** Stamps have whole seconds and content trails them, so a change is only fully visible this long after it. */
export const SETTLE_MS = 30 * SECOND;

/** When something read at `readAt` should next be read: at once, again after the change has settled, or never. */
export function nextReadAt(readAt: number, change: Change | undefined): number {
  if (!change || readAt >= change.settledAt) return Infinity;
  return readAt < change.noticedAt ? change.noticedAt : change.settledAt;
}

export const stampTime = (stamp: string | undefined): number => Date.parse(stamp ?? '') || 0;

export const changedAt = (page: PageRecord): number => Math.max(stampTime(page.stamp), page.editedAt ?? 0);

export const newestFirst = (a: PageRecord, b: PageRecord): number => changedAt(b) - changedAt(a);

/** A long hunt would hold up the backfill, so older pages are left to the sweep. */
const HUNT_DEPTH = 200;
const SHALLOW_DEPTH = 10;

/** The pages where an unexplained edit is looked for, likeliest first. Only the likeliest get a second look. */
export function editCandidates({ hunt, pages }: Manifest): { page: PageRecord; dueAt: number }[] {
  if (!hunt) return [];
  const once = { ...hunt, settledAt: hunt.noticedAt };
  return [...pages.values()]
    .filter((page) => page.copy && !page.problem)
    .sort(newestFirst)
    .slice(0, hunt.shallow ? SHALLOW_DEPTH : HUNT_DEPTH)
    .map((page, rank) => ({ page, dueAt: nextReadAt(page.copy?.fetchedAt ?? 0, rank < SHALLOW_DEPTH ? hunt : once) }));
}
