// When a change has settled, and so when what was read before it has to be read again.
import { SECOND } from '../../platform/clock.ts';
import type { Change, Manifest, PageRecord } from './records.ts';

/** Content has been seen to trail an edit by 90 s, so a change is only taken to be fully visible this long after it. */
export const SETTLE_MS = 120 * SECOND;

/** How far our estimate of OneNote's clock can wander without that clock or ours having been set. */
export const SKEW_NOISE_MS = 5 * SECOND;

/** When something read at `readAt` should next be read: at once, again after the change has settled, or never. */
export function nextReadAt(readAt: number, change: Change | undefined): number {
  if (!change || readAt >= change.settledAt) return Infinity;
  return readAt < change.noticedAt ? change.noticedAt : change.settledAt;
}

export const stampTime = (stamp: string | undefined): number => Date.parse(stamp ?? '') || 0;

export const changedAt = (page: PageRecord): number => Math.max(stampTime(page.stamp), page.editedAt ?? 0);

export const newestFirst = (a: PageRecord, b: PageRecord): number => changedAt(b) - changedAt(a);

/** A long search for an edit would hold up the backfill, so older pages are left to the sweep. */
const CANDIDATES = 200;
const SHALLOW_CANDIDATES = 10;

/** The pages where an unlocated edit is looked for, likeliest first, each with when it should next be fetched. */
export function editCandidates({ unlocatedEdit, pages }: Manifest): { page: PageRecord; dueAt: number }[] {
  if (!unlocatedEdit) return [];
  const stored = [...pages.values()].filter((page) => page.copy && !page.problem);
  const likeliest = stored.sort(newestFirst).slice(0, unlocatedEdit.shallow ? SHALLOW_CANDIDATES : CANDIDATES);
  return likeliest.map((page) => ({ page, dueAt: nextReadAt(page.copy?.fetchedAt ?? 0, unlocatedEdit) }));
}
