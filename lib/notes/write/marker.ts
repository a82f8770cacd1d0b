// Making markers, and recognising what a write has added.
import { randomBytes } from 'node:crypto';
import { compute } from '../../compute/compute.ts';
import { hasAnyMarker, MARKER_PREFIX } from '../../page/model/marker.ts';
import { pageDocument } from '../../page/write/document.ts';

export const newMarker = (): string => MARKER_PREFIX + randomBytes(6).toString('hex');

async function paragraphs(html: string): Promise<string> {
  const lines = (await compute.readPage(html)).text.split('\n');
  return lines.map((line) => JSON.stringify([line])).join('');
}

/** How often the page has the fragment's text, in whole paragraphs. */
export async function timesShown(html: string, fragment: string): Promise<number> {
  const pageText = await paragraphs(html);
  const fragmentText = await paragraphs(pageDocument('', fragment));
  return pageText.split(fragmentText).length - 1;
}

/** Whether the page shows an added fragment, whose text it had `timesBefore`. Without markers, the text decides. */
export async function showsAddition(html: string, marker: string, fragment: string, timesBefore: number) {
  if (hasAnyMarker(html)) return compute.hasMarker(html, marker);
  return (await timesShown(html, fragment)) > timesBefore;
}
