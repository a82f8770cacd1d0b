import { unescape as percentDecode } from 'node:querystring';
import { CHECK_TIME_MS } from '../../mirror/session.ts';
import { Failure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';

const GUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';
/** An app's link has `page-id={GUID}`. A browser's has `target(Section.one|GUID/Title|GUID/)`, the page's coming second. */
const PAGE_IN_LINK = [new RegExp(`page-id=\\{?(${GUID})`, 'i'), new RegExp(`\\|${GUID}/.{0,1000}\\|(${GUID})`, 'is')];

export const isLink = (idOrLink: string): boolean => /\b(onenote|https?):/i.test(idOrLink);

export async function idOfLink({ mirror }: Call, link: string): Promise<string> {
  const decoded = percentDecode(link);
  const linkId = PAGE_IN_LINK.map((pattern) => pattern.exec(decoded)?.[1]).find(Boolean);
  if (!linkId) {
    throw new Failure(
      'invalid',
      'That link does not name a page. Use "Copy Link to Page" in OneNote, or find the page with search_pages.',
    );
  }
  const found = mirror.offline
    ? undefined
    : await mirror.queryIndex({ withinMs: CHECK_TIME_MS, run: (index) => index.pageByLink(linkId) });
  if (found?.value) return found.value;
  throw new Failure(
    'not-found',
    'No page in the mirror has that link: it may be new, deleted or not mirrored. Find it with search_pages or find_page_by_name.',
  );
}
