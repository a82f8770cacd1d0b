import { pathOf } from '../../mirror/check/tree.ts';
import { newestFirst } from '../../mirror/store/change.ts';
import type { View } from '../../mirror/view.ts';
import { weakest } from '../source.ts';
import { entryOf, inListOrder, sectionPages } from './listing.ts';
import { locateSection } from './locate.ts';
import { type Names, pagesByName, sectionByName } from './lookup.ts';

export async function listPages(view: View, sectionId: string, order?: 'modified' | 'notebook') {
  const { source, pages } = await sectionPages(view, await locateSection(view, sectionId));
  return { ...source, pages: inListOrder(pages, order) };
}

export async function listPagesByName(view: View, names: Names) {
  const { section, matchedBy, source: naming } = await sectionByName(view, names, 'read');
  const { source, pages } = await sectionPages(view, section);
  return {
    ...weakest(source, naming),
    sectionId: section.id,
    path: pathOf(view.catalog, section),
    matchedBy,
    pages: inListOrder(pages),
  };
}

export async function findPageByName(view: View, names: Names, title: string) {
  const { section, pages, neighbours, matchedBy, source } = await pagesByName(view, names, title);
  const path = pathOf(view.catalog, section);
  const matches = pages.toSorted(newestFirst).map((page) => ({ ...entryOf(page), path, webUrl: page.webUrl }));
  return { ...source, sectionId: section.id, ...(neighbours ? { path, neighbours } : { matchedBy }), matches };
}
