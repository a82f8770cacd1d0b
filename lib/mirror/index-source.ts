import { ignoring } from '../platform/errors.ts';
import type { IndexedPage, IndexSource } from '../search/source.ts';
import { getText } from './store/blobs.ts';
import { changedAt } from './store/change.ts';
import type { Manifest, PageRecord } from './store/records.ts';
import type { View } from './view.ts';

/** The section's pages, without any that OneNote has since said are gone. */
export const livePages = (manifest: Manifest | undefined): PageRecord[] =>
  [...(manifest?.pages.values() ?? [])].filter((page) => page.problem?.kind !== 'not-found');

const indexed = (page: PageRecord): IndexedPage => ({
  id: page.id,
  title: page.title,
  lastModifiedDateTime: page.stamp,
  changedAt: changedAt(page),
  webUrl: page.webUrl,
  linkId: page.linkId,
  html: page.copy?.html,
  inkId: page.copy?.inkId,
  attachmentTexts: Object.values(page.downloads ?? {}).flatMap((download) => download.text ?? []),
});

export function indexSource(view: View): IndexSource {
  const { head, catalog } = view;
  const sections = new Map<string, string>();
  for (const { id, summary } of catalog.sections.values()) if (summary) sections.set(id, summary.manifest);
  return {
    revision: head.catalog ?? 'empty',
    sequence: head.savedAt || view.moment(),
    sections,
    transcriptCursor: view.transcriptCursor,
    async pagesOf(sectionId) {
      const manifest = await view.manifest(sectionId).catch(ignoring('store-unavailable'));
      return manifest && livePages(manifest).map(indexed);
    },
    readText: (name) => getText(view.mirror.runtime.blobs, name),
  };
}
