import { randomBytes } from 'node:crypto';
import { hasMarker, pageDocument } from '../../page/write/compose.ts';
import { parsedPage } from '../parsed.ts';

const PREFIX = 'mcp-';

/** The `data-id` by which what a write added is recognised. */
export const newMarker = (): string => PREFIX + randomBytes(6).toString('hex');

const paragraphs = (html: string): string =>
  parsedPage(html)
    .text.split('\n')
    .map((line) => JSON.stringify([line]))
    .join('');

/** How often the page has the fragment's text, in whole paragraphs. */
export const timesShown = (html: string, fragment: string): number =>
  paragraphs(html).split(paragraphs(pageDocument('', fragment))).length - 1;

/**
 * Whether the page shows an added fragment, whose text it had `timesBefore`. OneNote can drop a marker, so on a page
 * that has none of ours the text decides.
 */
export const showsAddition = (html: string, marker: string, fragment: string, timesBefore: number): boolean =>
  hasMarker(html, marker) || (!html.includes(`data-id="${PREFIX}`) && timesShown(html, fragment) > timesBefore);
