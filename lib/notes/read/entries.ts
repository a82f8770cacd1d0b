// Pages as results show them.
import { changedAt, type LocatedPage, newestFirst, type PageRecord, stampTime } from '../../mirror/session.ts';
import { SECOND, timestamp } from '../../platform/clock.ts';
import type { Call } from '../call.ts';

/** The page that a read or a write was about. */
export function identify({ mirror }: Call, { section, page }: LocatedPage) {
  const path = section.name ? mirror.pathOf(section) : undefined;
  return { id: page.id, title: page.title, path, webUrl: page.webUrl };
}

/** A page in a list. `changedAt` appears when we saw an edit that Graph's stamp does not show. */
export function pageEntry(id: string, title: string, stamp: string, changed: number) {
  const stampIsBehind = changed >= stampTime(stamp) + 2 * SECOND;
  return { id, title, lastModifiedDateTime: stamp, changedAt: stampIsBehind ? timestamp(changed) : undefined };
}

export const entryOf = (page: PageRecord) => pageEntry(page.id, page.title, page.stamp, changedAt(page));

export function inListOrder(pages: PageRecord[], order: 'modified' | 'notebook' = 'modified') {
  if (order === 'modified') return pages.toSorted(newestFirst).map(entryOf);
  const place = (page: PageRecord) => page.order ?? Number.MAX_SAFE_INTEGER;
  const ordered = pages.toSorted((a, b) => place(a) - place(b));
  return ordered.map((page) => ({ ...entryOf(page), level: page.level ?? 0 }));
}
