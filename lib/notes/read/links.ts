// From a link that somebody pasted to the page that it opens.
import { unescape as percentDecode } from 'node:querystring';
import { CHECK_TIME_MS } from '../../mirror/session.ts';
import { Failure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';

const GUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';
/** An app's link has `page-id={GUID}`. A browser's has `target(Section.one|GUID/Title|GUID/)`, the page's coming second. */
const PAGE_IN_LINK = [
  new RegExp(`page-id=\\{?(${GUID})`, 'i'),
  new RegExp(`\\|${GUID}/.{0,1000}?\\|(${GUID})(?![^/)\\s])`, 'i'),
];
/** A scheme, a host name with a path, or the part of a link that names a page. No id has any of them. */
const LINK = /\b(onenote|https?)(:|%3a)|\.(com|net|ms|us|cn|de)\/|page-id=|wd=target/i;
/** Short and sharing links, which only Microsoft's servers can expand. */
const SHARING_LINK = /\b1drv\.ms\b|\/:o:\/|onedrive\.live\.com\/redir/i;
/** Outlook, Teams and others wrap a link in one of their own, encoding it once more each time. */
const MOST_ENCODINGS = 5;

export const isLink = (idOrLink: string): boolean => LINK.test(idOrLink);

function decoded(link: string): string {
  // Mail breaks long links across lines.
  let text = link.replace(/[\r\n]/g, '');
  for (let round = 0; round < MOST_ENCODINGS; round++) text = percentDecode(text);
  return text;
}

function namesNoPage(link: string): Failure {
  const advice = SHARING_LINK.test(link)
    ? 'That is a sharing link, which does not name a page until a browser opens it. Ask for the title of the page, or a few of its words, and use find_page_by_name or search_pages.'
    : 'That link does not name a page. Find the page with find_page_by_name or search_pages, or use "Copy Link to Page" in OneNote on a computer and pass all that it copies.';
  return new Failure('invalid', advice);
}

/** The GUID by which the link names a page, as a page's record has it. */
export function linkIdOf(pasted: string): string | undefined {
  const link = decoded(pasted);
  const guid = PAGE_IN_LINK.map((pattern) => pattern.exec(link)?.[1]).find(Boolean);
  return guid?.toLowerCase();
}

export async function idOfLink({ mirror }: Call, pasted: string): Promise<string> {
  const linkId = linkIdOf(pasted);
  if (!linkId) throw namesNoPage(decoded(pasted));
  const found = mirror.offline
    ? undefined
    : await mirror.queryIndex({ withinMs: CHECK_TIME_MS, run: (index) => index.pageByLink(linkId) });
  if (found?.value) return found.value;
  throw new Failure(
    'not-found',
    'No page in the mirror has that link: it may be new, deleted or not mirrored. Find it with search_pages or find_page_by_name.',
  );
}
