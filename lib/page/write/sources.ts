// Each picture or file in new content has a source: a `data:` address that holds its bytes, or a reference to an
// attachment of a page. The source stays in the HTML until parts.ts swaps it for a part of the request.

export interface Reference {
  /** Absent for the page that is being written to. */
  pageId: string | undefined;
  /** As in the Markdown: `image-1`, `file-1`. */
  ref: string;
}

const REFERENCE = /^(?:([\w!-]{1,200})\/)?((?:image|file)-\d{1,9})$/;

export function referenceIn(source: string): Reference | undefined {
  const [, pageId, ref] = REFERENCE.exec(source) ?? [];
  return ref ? { pageId, ref } : undefined;
}

/** The source of a picture or file that an undo brings back. No page has this id. */
export const keptSource = (index: number): string => `kept/file-${index + 1}`;

export const isDataAddress = (source: string): boolean => /^data:/i.test(source);
export const isMediaSource = (source: string): boolean => isDataAddress(source) || !!referenceIn(source);
/** The types that Graph lists for pictures. */
export const isPictureType = (type: string): boolean => /^image\/(png|jpeg|gif|bmp|tiff)$/.test(type);
