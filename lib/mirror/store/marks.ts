import { tidyName } from '../../page/model/names.ts';
import { MINUTE } from '../../platform/clock.ts';
import { SETTLE_MS } from './change.ts';
import type { Draft } from './draft.ts';
import type { Head, WriteMark } from './records.ts';

/** No write is still in flight this long after it started, so a crashed one's mark stops mattering then. */
const WRITE_LIMIT_MS = MINUTE;
const KEPT_MS = 10 * MINUTE;

const endOf = (mark: WriteMark): number => mark.finishedAt ?? mark.startedAt + WRITE_LIMIT_MS;

/** What was read before this moment may be missing one of the matching writes. */
export const writtenUntil = (head: Head, matches: (mark: WriteMark) => boolean): number =>
  head.writes.reduce((latest, mark) => (matches(mark) ? Math.max(latest, endOf(mark)) : latest), 0);

/** The page's finished writes that a reply requested at `readAt` may not show yet, oldest first. */
export const unsettledWrites = (head: Head, pageId: string, readAt: number): WriteMark[] =>
  head.writes.filter(
    (mark) => mark.pageId === pageId && mark.finishedAt !== undefined && readAt < mark.finishedAt + SETTLE_MS,
  );

/** The title that a reply showed, unless that is the one from before our own write, which replies can trail. */
export function titleAfterWrites(head: Head, pageId: string, readAt: number, shown: string): string {
  const writes = unsettledWrites(head, pageId, readAt).filter((write) => write.title !== undefined);
  const trails = writes.some(({ formerTitle = '' }) => tidyName(formerTitle) === tidyName(shown));
  return (trails ? writes.at(-1)?.title : undefined) ?? shown;
}

/** Makes a mark's invalidation permanent, so that the mark itself can go. */
export async function invalidate(draft: Draft, mark: WriteMark): Promise<void> {
  const at = endOf(mark);
  if (!mark.sectionId) {
    draft.head.extendedAt = Math.max(at, draft.head.extendedAt ?? 0);
    return;
  }
  draft.markDirty(mark.sectionId, at);
  const manifest = await draft.manifest(mark.sectionId);
  if (!manifest) return;
  manifest.surpriseAt = Math.max(at, manifest.surpriseAt ?? 0);
  const page = manifest.pages.get(mark.pageId ?? '');
  const edited = mark.before !== undefined || mark.title !== undefined;
  if (page)
    manifest.pages.set(page.id, {
      ...page,
      change: { noticedAt: at, settledAt: at + SETTLE_MS },
      announced: true,
      problem: undefined,
      ...(edited && { editedAt: at }),
    });
}

const isSpent = (mark: WriteMark, now: number): boolean => endOf(mark) + (mark.finishedAt ? KEPT_MS : 0) < now;

export const hasSpentMarks = (head: Head, now: number): boolean => head.writes.some((mark) => isSpent(mark, now));

export async function clearSpentMarks(draft: Draft, now: number): Promise<void> {
  const spent = draft.head.writes.filter((mark) => isSpent(mark, now));
  draft.head.writes = draft.head.writes.filter((mark) => !spent.includes(mark));
  for (const mark of spent) if (!mark.finishedAt) await invalidate(draft, mark);
}
