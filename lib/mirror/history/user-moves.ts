// A page that the user moves in OneNote turns up under a new id, with the title and the creation time that it had.
import { tidyName } from '../../page/model/names.ts';
import { parseStored } from '../../platform/documents.ts';
import { collectionPath } from '../../platform/paths.ts';
import type { Runtime } from '../../platform/runtime.ts';
import type { LocatedPage, PageRecord } from '../store/records.ts';
import type { View } from '../store/view.ts';
import { historySchema, type PageHistory } from './records.ts';

function mayBeMovedPage(page: PageRecord, { pageId, title, created, savedAt }: PageHistory): boolean {
  const isNewcomer = page.id !== pageId && page.addedAt > savedAt;
  return isNewcomer && created !== undefined && page.created === created && tidyName(page.title) === tidyName(title);
}

export const formerPageOf = ({ section, pageId, created }: PageHistory): LocatedPage => ({
  section: { ...section, name: '' },
  page: { id: pageId, title: '', created, stamp: '', addedAt: 0 },
});

/** Where a page that has gone lives on, if exactly one mirrored page can be it. */
export async function findMovedPage(view: View, history: PageHistory) {
  const found: LocatedPage[] = [];
  for (const section of view.catalog.sections.values()) {
    if (view.policy(section) === 'unmirrored') continue;
    const pages = (await view.manifest(section.id))?.pages.values() ?? [];
    for (const page of pages) if (mayBeMovedPage(page, history)) found.push({ section, page });
  }
  const [located, another] = found;
  return located && !another ? { former: formerPageOf(history), located } : undefined;
}

/** The histories that may be this page's, from before the user moved it. It costs a read for each page with one. */
export async function historiesLike({ documents, settings }: Runtime, page: PageRecord): Promise<PageHistory[]> {
  const stored = await Array.fromAsync(documents.list(collectionPath(settings, 'history')));
  const histories = stored.map(({ data }) => parseStored(historySchema, data));
  return histories.filter((history) => !history.movedTo && mayBeMovedPage(page, history));
}
