// A page that the user moves in OneNote turns up under a new id, with the title and the creation time that it had.
import { tidyName } from '../../page/model/names.ts';
import { DAY } from '../../platform/clock.ts';
import { parseStored } from '../../platform/documents.ts';
import { collectionPath } from '../../platform/paths.ts';
import type { Runtime } from '../../platform/runtime.ts';
import type { LocatedPage, PageRecord } from '../store/records.ts';
import type { View } from '../store/view.ts';
import { historySchema, keyOf, type PageHistory } from './records.ts';
import { readHistory } from './storage.ts';

/** By then a sweep has looked for the history of a page that the user moved. An older twin is a copy. */
const NEWCOMER_MS = 2 * DAY;

export const isNewcomer = (view: View, page: PageRecord): boolean => view.moment() - page.addedAt < NEWCOMER_MS;

function mayBeMovedPage(page: PageRecord, { pageId, title, created, savedAt }: PageHistory): boolean {
  const cameLater = page.id !== pageId && page.addedAt > savedAt;
  return cameLater && created !== undefined && page.created === created && tidyName(page.title) === tidyName(title);
}

async function isOurCopy(runtime: Runtime, page: PageRecord): Promise<boolean> {
  const history = await readHistory(runtime, keyOf(page.id));
  return history?.changes.some(({ kind }) => kind === 'copy') ?? false;
}

export const formerPageOf = ({ section, pageId, created }: PageHistory): LocatedPage => ({
  section: { ...section, name: '' },
  page: { id: pageId, title: '', created, stamp: '', addedAt: 0 },
});

/** Where a page that has gone lives on, if exactly one mirrored page can be it. */
export async function findMovedPage(runtime: Runtime, view: View, history: PageHistory) {
  const found: LocatedPage[] = [];
  for (const section of view.catalog.sections.values()) {
    if (view.policy(section) === 'unmirrored') continue;
    const pages = [...((await view.manifest(section.id))?.pages.values() ?? [])];
    for (const page of pages.filter((each) => isNewcomer(view, each) && mayBeMovedPage(each, history))) {
      if (!(await isOurCopy(runtime, page))) found.push({ section, page });
    }
  }
  return found.length === 1 ? found[0] : undefined;
}

/** The histories that may be this page's, from before the user moved it. It costs a read for each page with one. */
export async function historiesLike({ documents, settings }: Runtime, page: PageRecord): Promise<PageHistory[]> {
  const stored = await Array.fromAsync(documents.list(collectionPath(settings, 'history')));
  const histories = stored.map(({ data }) => parseStored(historySchema, data));
  return histories.filter((history) => !history.movedTo && mayBeMovedPage(page, history));
}
