// Small updates to single records. Listings are applied in reconcile.ts, and readings of the tree in tree-merge.ts.
import type { PageInfo } from '../../page/model/source.ts';
import { unplacedSection } from './catalog.ts';
import type { Update } from './draft.ts';
import { titleAfterWrites, writtenUntil } from './pending-writes.ts';
import type { Download, LocatedPage, Section } from './records.ts';

/** Adds a section that no reading of the tree has shown. */
export function addSection({ id, location }: Section): Update {
  return (draft) => {
    if (!draft.catalog.sections.has(id)) draft.setSection(unplacedSection(id, location));
  };
}

/** Adds a page that no listing has shown, which also proves the section's listing out of date. */
export function addPage(section: Section, info: PageInfo, at: number): Update {
  return async (draft) => {
    await addSection(section)(draft);
    const manifest = await draft.manifest(section.id);
    if (!manifest || manifest.pages.has(info.id)) return;
    manifest.pages.set(info.id, { ...info, addedAt: at });
    manifest.unannouncedChangeAt = at;
    draft.voidListing(section.id, at);
  };
}

/** Takes in the title that a fetch showed, unless a later listing or write knows better. */
export function noteTitle(located: LocatedPage, shownTitle: string, fetchedAt: number): Update {
  const pageId = located.page.id;
  return async (draft) => {
    const listedAt = (await draft.manifest(located.section.id))?.listedAt ?? 0;
    const writtenAt = writtenUntil(draft.head, (write) => write.pageId === pageId);
    if (Math.max(listedAt, writtenAt) > fetchedAt) return;
    const title = titleAfterWrites(draft, pageId, fetchedAt, shownTitle);
    await draft.updatePage(located, (page) => ({ ...page, title }));
  };
}

/** Records what is now stored of one of the page's pictures or files. */
export function noteDownload(located: LocatedPage, resourceId: string, stored: Partial<Download>): Update {
  return (draft) =>
    draft.updatePage(located, (page) => {
      const { type, ...rest } = { ...page.downloads?.[resourceId], ...stored };
      if (type === undefined) return page;
      const download = { ...rest, type };
      return { ...page, downloads: { ...page.downloads, [resourceId]: download } };
    });
}
