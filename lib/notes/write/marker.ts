import { randomBytes } from 'node:crypto';
import { compute } from '../../compute/compute.ts';
import { hasMarker, pageDocument } from '../../page/write/compose.ts';

const PREFIX = 'mcp-';

/** The `data-id` by which what a write added is recognised. */
export const newMarker = (): string => PREFIX + randomBytes(6).toString('hex');

async function paragraphs(html: string): Promise<string> {
  const lines = (await compute.readPage(html)).text.split('\n');
  return lines.map((line) => JSON.stringify([line])).join('');
}

/** How often the page has the fragment's text, in whole paragraphs. */
export const timesShown = async (html: string, fragment: string): Promise<number> =>
  (await paragraphs(html)).split(await paragraphs(pageDocument('', fragment))).length - 1;

/**
 * Whether the page shows an added fragment, whose text it had `timesBefore`. OneNote can drop a marker, so on a page
 * that has none of ours the text decides.
 */
export const showsAddition = async (
  html: string,
  marker: string,
  fragment: string,
  timesBefore: number,
): Promise<boolean> =>
  hasMarker(html, marker) || (!html.includes(`data-id="${PREFIX}`) && (await timesShown(html, fragment)) > timesBefore);
