import { Failure } from '../../platform/errors.ts';
import { MAX_REQUEST_BYTES } from '../model/patch.ts';

/**
 * Each of these can become an element, which costs far more time and memory than a letter: a line end, a sign, an
 * address, or a list or quote marker with another after it.
 */
const MARKUP = /[\n<[|*_~=`]|:\/\/|(?:[-+>]|\d[.)])(?=[ \t]{0,4}(?:>|[-+] |\d{1,9}[.)] ))/g;
const HTML_TAG = /</g;
const MAX_MARKUP = 100_000;

export function refuseOversized(content: string): void {
  if (Buffer.byteLength(content) > MAX_REQUEST_BYTES) {
    throw new Failure(
      'too-large',
      'As HTML the content is over 4 MB, the most that OneNote takes in one write. Send it in parts.',
    );
  }
}

function matchesMoreThan(limit: number, pattern: RegExp, text: string): boolean {
  let count = 0;
  for (const _ of text.matchAll(pattern)) if (++count > limit) return true;
  return false;
}

/** Refuses, before it is parsed, content that would make more elements than any page has. */
export function refuseTooIntricate(source: string, format: 'markdown' | 'html'): void {
  if (!matchesMoreThan(MAX_MARKUP, format === 'markdown' ? MARKUP : HTML_TAG, source)) return;
  const what = format === 'markdown' ? 'line ends, links and Markdown signs' : 'HTML tags';
  throw new Failure(
    'too-large',
    `The content has over ${MAX_MARKUP.toLocaleString('en')} ${what}, the limit for one write. Send it in parts.`,
  );
}
