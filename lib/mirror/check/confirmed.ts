// The rules that say whether a stored record still matches OneNote. They read the records and make no request.

import { writtenUntil } from '../store/pending-writes.ts';
import type { Change, LocatedPage, Section } from '../store/records.ts';
import { nextReadAt } from '../store/settling.ts';
import type { View } from '../store/view.ts';
import type { Context } from './context.ts';

/** The time of a reading, or 0 if any of the later events has voided it. */
const unlessVoided = (readAt: number | undefined, ...voidedAt: (number | undefined)[]): number =>
  voidedAt.every((at) => (readAt ?? 0) > (at ?? 0)) ? (readAt ?? 0) : 0;

/** When a location's tree, or a notebook's nested groups, were last read; 0 if never, or if we have added to them since. */
export function structureCheckedAt({ head }: View, locationOrNotebookId: string): number {
  const addedAt = writtenUntil(head, (write) => !write.sectionId);
  return unlessVoided(head.checkedAt[locationOrNotebookId], head.extendedAt, addedAt);
}

/** When every location's tree was last read. */
export function treeCheckedAt(view: View): number {
  return Math.min(...view.selection.locations.map((location) => structureCheckedAt(view, location)));
}

/** For telling the age of the mirror, even when it is known to be behind. */
export function lastCheckedAt(view: View): number {
  return treeCheckedAt(view) || Math.max(0, ...Object.values(view.head.checkedAt));
}

/** When the section's stamp was last seen. The tree request shows it, unless it lies in a nested group. */
export function stampCheckedAt(view: View, section: Section): number {
  if (!section.notebookId || !section.parentId) return 0;
  const group = view.catalog.groups.get(section.parentId);
  const isNested = group && group.parentId !== section.notebookId;
  return view.head.checkedAt[isNested ? section.notebookId : section.location] ?? 0;
}

/** The latest moment when something read at `readAt` is known to have matched OneNote; 0 if a change has overtaken it. */
export function currentAsOf(view: View, section: Section, readAt: number, pageChange?: Change): number {
  const changes = [section.change, pageChange].filter((change) => change !== undefined);
  if (changes.some(({ noticedAt }) => readAt < noticedAt)) return 0;
  const isSettled = changes.every(({ settledAt }) => readAt >= settledAt);
  return isSettled ? Math.max(readAt, stampCheckedAt(view, section)) : readAt;
}

/** When the section was last listed whole; 0 if never, or if one of our writes has overtaken that. */
export function listedAt({ head }: View, section: Section): number {
  const writtenAt = writtenUntil(head, (write) => write.sectionId === section.id);
  return unlessVoided(section.summary?.listedAt, section.dirtyAt, writtenAt);
}

/** When the page was last fetched; 0 if never, or if a write or its listing has overtaken that. */
export function fetchedAt({ head }: View, { page }: LocatedPage): number {
  const writtenAt = writtenUntil(head, (write) => write.pageId === page.id);
  return unlessVoided(page.copy?.fetchedAt, page.change?.noticedAt, writtenAt);
}

export function listingIsConfirmed({ view, freshSince }: Context, section: Section): boolean {
  if (section.summary?.hasPresumed) return false;
  const readAt = listedAt(view, section);
  return readAt > 0 && currentAsOf(view, section, readAt) >= freshSince;
}

export function pageIsConfirmed({ view, freshSince }: Context, located: LocatedPage): boolean {
  const readAt = fetchedAt(view, located);
  return readAt > 0 && currentAsOf(view, located.section, readAt, located.page.change) >= freshSince;
}

/** Whether the section is in a frozen notebook, and the caller accepts that it is not checked. */
export const skipsChecks = ({ view, fresh }: Context, section: Section): boolean =>
  view.policy(section) === 'frozen' && !fresh;

/** Whether sync should list the section now. */
export function listingIsDue(view: View, section: Section, now: number): boolean {
  const problem = section.summary?.problem;
  if (problem) {
    const changedAt = Math.max(section.change?.noticedAt ?? 0, section.dirtyAt ?? 0);
    return problem.retryAt <= now || problem.at < changedAt;
  }
  const readAt = listedAt(view, section);
  if (readAt === 0) return true;
  return view.policy(section) !== 'frozen' && nextReadAt(readAt, section.change) <= now;
}
