// An extract is what a section file gave of one page: its text, its recognised words and its attachments' text. It only
// ever feeds search and `ink: "text"`, and gives way to whatever Graph says of the page.
//
// The file's ids say nothing of Graph's. So words and attachments are paired with the ink and the resources of a copy
// that is known to be of the same version, and go when those go. Until then they hold while the section's stamp does.
import type { Extract, FileSummary } from './extract-records.ts';
import type { Copy, Manifest, PageRecord } from './records.ts';

export interface InForce {
  html?: string | undefined;
  recognised?: string | undefined;
  attachmentTexts: string[];
}

/** The blobs of the page's extract that nothing newer has overtaken. `listedUnder` is the manifest's. */
export function inForce({ extract, copy, change, downloads }: PageRecord, listedUnder: string | undefined): InForce {
  if (!extract) return { attachmentTexts: [] };
  const { html, recognised, inkId, attachments = [] } = extract;
  if (!copy) {
    if (extract.readAt < (change?.noticedAt ?? 0)) return { attachmentTexts: [] };
    return { html, recognised, attachmentTexts: attachments.map(({ text }) => text) };
  }
  const isUnchanged = extract.stamp === listedUnder;
  const describesInk = copy.inkId !== undefined && (inkId === undefined ? isUnchanged : inkId === copy.inkId);
  const attached = attachments.filter(({ resourceId }) => (resourceId ? !downloads?.[resourceId]?.text : isUnchanged));
  return { recognised: describesInk ? recognised : undefined, attachmentTexts: attached.map(({ text }) => text) };
}

export function isUnpaired({ recognised, inkId, attachments = [] }: Extract): boolean {
  return (recognised !== undefined && inkId === undefined) || attachments.some(({ resourceId }) => !resourceId);
}

/** What is left of an extract once Graph has sent this copy, which no longer shows the `dropped` resources. */
export function besideCopy(extract: Extract | undefined, copy: Copy, dropped: string[] = []): Extract | undefined {
  if (!extract) return undefined;
  const attachments = extract.attachments?.filter(({ resourceId = '' }) => !dropped.includes(resourceId));
  // The ink's hash and id outlast its words, to tell a file that still has the old ink.
  const hasWords = copy.inkId !== undefined && (extract.inkId ?? copy.inkId) === copy.inkId;
  if (!extract.inkHash && !attachments?.length) return undefined;
  const recognised = hasWords ? extract.recognised : undefined;
  const isSettled = hasWords && copy.fetchedAt >= (extract.settlesAt ?? 0);
  return { ...extract, html: undefined, recognised, attachments, settlesAt: isSettled ? undefined : extract.settlesAt };
}

export function blobsOfExtract(extract: Extract | undefined): string[] {
  const attachmentTexts = extract?.attachments?.map(({ text }) => text) ?? [];
  return [extract?.html, extract?.recognised, ...attachmentTexts].filter((name) => name !== undefined);
}

export function summarizeFile({ file, pages, listedUnder }: Manifest): FileSummary | undefined {
  if (!file) return undefined;
  const counts = { standingIn: 0, withWords: 0, lacking: 0, outrun: 0, unpaired: 0 };
  for (const page of pages.values()) {
    const { copy, extract, problem } = page;
    const { html, recognised } = inForce(page, listedUnder);
    if (html && !problem) counts.standingIn++;
    if (recognised) counts.withWords++;
    if (!copy || (copy.inkId && !recognised)) counts.lacking++;
    if (copy?.inkId && extract?.inkId && extract.inkId !== copy.inkId) counts.outrun++;
    if (copy && extract && isUnpaired(extract)) counts.unpaired++;
  }
  return { ...file, ...counts, isChanged: file.stamp !== listedUnder };
}
