import { nextReadAt } from '../store/change.ts';
import { writtenUntil } from '../store/marks.ts';
import type { Change, Section } from '../store/records.ts';
import type { Located, View } from '../view.ts';

/** When the tree, or one notebook's nested groups, were last read; 0 if never, or if we have added to them since. */
export function structureCheckedAt({ head }: View, scope: string): number {
  const checkedAt = head.checkedAt[scope] ?? 0;
  return checkedAt >
    Math.max(
      head.extendedAt ?? 0,
      writtenUntil(head, (mark) => !mark.sectionId),
    )
    ? checkedAt
    : 0;
}

/** When every location's tree was last read. */
export const treeCheckedAt = (view: View): number =>
  Math.min(...view.mirror.runtime.settings.ONENOTE_LOCATIONS.map((location) => structureCheckedAt(view, location)));

/** For telling the age of the mirror, even when it is known to be behind. */
export const lastCheckedAt = (view: View): number =>
  treeCheckedAt(view) || Math.max(0, ...Object.values(view.head.checkedAt));

/** When the section's stamp was last seen. The tree request shows it, unless it lies in a nested group. */
function stampCheckedAt(view: View, section: Section): number {
  if (!section.notebookId || !section.parentId) return 0;
  const group = view.catalog.groups.get(section.parentId ?? '');
  const nested = group && group.parentId !== section.notebookId;
  return view.head.checkedAt[nested ? section.notebookId : section.location] ?? 0;
}

/** The latest moment when something read at `readAt` is known to have matched OneNote; 0 if a change has overtaken it. */
export function currentAsOf(view: View, section: Section, readAt: number, change?: Change): number {
  const changes = [section.change, change].filter((known) => known !== undefined);
  if (changes.some(({ noticedAt }) => readAt < noticedAt)) return 0;
  const settled = changes.every(({ settledAt }) => readAt >= settledAt);
  return settled ? Math.max(readAt, stampCheckedAt(view, section)) : readAt;
}

/** When the section was last listed whole; 0 if never, or if one of our writes has overtaken that. */
export function listedAt({ head }: View, section: Section): number {
  const at = section.summary?.listedAt ?? 0;
  return at >
    Math.max(
      section.dirtyAt ?? 0,
      writtenUntil(head, (mark) => mark.sectionId === section.id),
    )
    ? at
    : 0;
}

/** When the page was last fetched; 0 if never, or if a write or its listing has overtaken that. */
export function fetchedAt({ head }: View, { page }: Located): number {
  const at = page.copy?.fetchedAt ?? 0;
  return at >
    Math.max(
      page.change?.noticedAt ?? 0,
      writtenUntil(head, (mark) => mark.pageId === page.id),
    )
    ? at
    : 0;
}

export function listingIsConfirmed(view: View, section: Section): boolean {
  const at = listedAt(view, section);
  return at > 0 && currentAsOf(view, section, at) >= view.floor;
}

export function pageIsConfirmed(view: View, located: Located): boolean {
  const at = fetchedAt(view, located);
  return at > 0 && currentAsOf(view, located.section, at, located.page.change) >= view.floor;
}

/** Whether sync should list the section now. */
export function listingIsDue(view: View, section: Section, now: number): boolean {
  const problem = section.summary?.problem;
  if (problem)
    return problem.retryAt <= now || problem.at < Math.max(section.change?.noticedAt ?? 0, section.dirtyAt ?? 0);
  const at = listedAt(view, section);
  return at === 0 || (view.policy(section) !== 'frozen' && nextReadAt(at, section.change) <= now);
}
