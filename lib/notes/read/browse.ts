import { leastCurrent, newestFirst } from '../../mirror/session.ts';
import type { Call } from '../call.ts';
import { entryOf, inListOrder } from './entries.ts';
import { locateSection } from './locate.ts';
import { type Names, pagesByName, sectionByName } from './lookup.ts';

export async function listPages(call: Call, sectionId: string, order?: 'modified' | 'notebook') {
  const { freshness, pages } = await call.mirror.pages(await locateSection(call, sectionId, 'read'));
  return { ...freshness, pages: inListOrder(pages, order) };
}

export async function listPagesByName(call: Call, names: Names) {
  const { section, matchedBy, freshness: ofNames } = await sectionByName(call, names, 'read');
  const { freshness, pages } = await call.mirror.pages(section);
  return {
    ...leastCurrent(freshness, ofNames),
    sectionId: section.id,
    path: call.mirror.pathOf(section),
    matchedBy,
    pages: inListOrder(pages),
  };
}

export async function findPageByName(call: Call, names: Names, title: string) {
  const { section, pages, neighbours, matchedBy, freshness } = await pagesByName(call, names, title);
  const path = call.mirror.pathOf(section);
  const matches = pages.toSorted(newestFirst).map((page) => ({ ...entryOf(page), path, webUrl: page.webUrl }));
  const outcome = neighbours ? { path, neighbours } : { matchedBy };
  return { ...freshness, sectionId: section.id, ...outcome, matches };
}
