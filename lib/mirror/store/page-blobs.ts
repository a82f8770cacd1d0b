// The blobs that a page's record names, and how the record forgets them.
import type { Update } from './draft.ts';
import type { Copy, Download, PageRecord } from './records.ts';

const isName = (name: string | undefined) => name !== undefined;

const blobsOfCopy = (copy: Copy | undefined): string[] => [copy?.html, copy?.ink, copy?.recognised].filter(isName);

const blobsOfDownload = ({ bytes, text }: Download): string[] => [bytes, text].filter(isName);

export function blobsOf({ copy, downloads = {} }: PageRecord): string[] {
  return [...blobsOfCopy(copy), ...Object.values(downloads).flatMap(blobsOfDownload)];
}

/** A copy or a download that has lost any of its blobs goes whole, and so counts as still to fetch. */
function without(page: PageRecord, isGone: (name: string) => boolean): PageRecord {
  const copy = blobsOfCopy(page.copy).some(isGone) ? undefined : page.copy;
  const kept = Object.entries(page.downloads ?? {}).filter(([, download]) => !blobsOfDownload(download).some(isGone));
  return { ...page, copy, downloads: kept.length > 0 ? Object.fromEntries(kept) : undefined };
}

/** Makes the pages of these sections forget the named blobs. */
export function forgetBlobs(sectionIds: Iterable<string>, names: ReadonlySet<string>): Update {
  const isGone = (name: string) => names.has(name);
  return async (draft) => {
    for (const sectionId of sectionIds) {
      const pages = (await draft.manifest(sectionId))?.pages;
      for (const page of pages?.values() ?? [])
        if (blobsOf(page).some(isGone)) pages?.set(page.id, without(page, isGone));
    }
  };
}
