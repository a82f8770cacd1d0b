// Pages as results show them.
import { indexedPage, type LocatedPage, newestFirst, type PageRecord, stampTime } from '../../mirror/session.ts';
import { SECOND, timestamp } from '../../platform/clock.ts';
import type { Call } from '../call.ts';

/** The page that a read or a write was about. */
export function identify({ mirror }: Call, { section, page }: LocatedPage) {
  const path = section.name ? mirror.pathOf(section) : undefined;
  return { id: page.id, title: page.title, path, createdDateTime: page.created, webUrl: page.webUrl };
}

interface Listed {
  id: string;
  title: string;
  createdDateTime?: string | undefined;
  lastModifiedDateTime: string;
  changedAt: number;
}

/** A page in a list. `changedAt` appears when we saw an edit that Graph's stamp does not show. */
export function pageEntry({ id, title, createdDateTime, lastModifiedDateTime, changedAt }: Listed) {
  const stampIsBehind = changedAt >= stampTime(lastModifiedDateTime) + 2 * SECOND;
  return {
    id,
    title,
    createdDateTime,
    lastModifiedDateTime,
    changedAt: stampIsBehind ? timestamp(changedAt) : undefined,
  };
}

export const entryOf = (page: PageRecord) => pageEntry(indexedPage(page));

export function inListOrder(pages: PageRecord[], order: 'modified' | 'notebook' = 'modified') {
  if (order === 'modified') return pages.toSorted(newestFirst).map(entryOf);
  const place = (page: PageRecord) => page.order ?? Number.MAX_SAFE_INTEGER;
  const ordered = pages.toSorted((a, b) => place(a) - place(b));
  return ordered.map((page) => ({ ...entryOf(page), level: page.level ?? 0 }));
}
