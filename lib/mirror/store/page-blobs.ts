// The blobs that a page's record names, and how the record forgets them.
import type { Update } from './draft.ts';
import { blobsOfExtract } from './extracts.ts';
import type { Copy, Download, PageRecord } from './records.ts';

const isName = (name: string | undefined) => name !== undefined;

const blobsOfCopy = (copy: Copy | undefined): string[] => [copy?.html, copy?.ink, copy?.recognised].filter(isName);

const blobsOfDownload = ({ bytes, text }: Download): string[] => [bytes, text].filter(isName);

export function blobsOf({ copy, extract, downloads = {} }: PageRecord): string[] {
  return [...blobsOfCopy(copy), ...blobsOfExtract(extract), ...Object.values(downloads).flatMap(blobsOfDownload)];
}

/** A copy, an extract or a download that has lost any of its blobs goes whole, and so counts as still to fetch. */
function without(page: PageRecord, isGone: (name: string) => boolean): PageRecord {
  const keptCopy = blobsOfCopy(page.copy).some(isGone) ? undefined : page.copy;
  // What went may have been the text of an attached file.
  const copy = keptCopy && { ...keptCopy, filesDue: true };
  const extract = blobsOfExtract(page.extract).some(isGone) ? undefined : page.extract;
  const kept = Object.entries(page.downloads ?? {}).filter(([, download]) => !blobsOfDownload(download).some(isGone));
  return { ...page, copy, extract, downloads: kept.length > 0 ? Object.fromEntries(kept) : undefined };
}

/** Makes the pages of these sections forget the named blobs. */
export function forgetBlobs(sectionIds: Iterable<string>, names: ReadonlySet<string>): Update {
  const isGone = (name: string) => names.has(name);
  return async (draft) => {
    for (const sectionId of sectionIds) {
      const manifest = await draft.manifest(sectionId);
      if (!manifest) continue;
      for (const page of manifest.pages.values()) {
        if (blobsOfExtract(page.extract).some(isGone)) manifest.file = undefined;
        if (blobsOf(page).some(isGone)) manifest.pages.set(page.id, without(page, isGone));
      }
    }
  };
}
