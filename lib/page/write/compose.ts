import { findOne, textContent } from 'domutils';
import { Failure } from '../../platform/errors.ts';
import { parsePage } from '../model/parse.ts';
import { asTyped, escapeXml, toXhtml } from '../model/xhtml.ts';
import { allowedBlocks, buildBlocks } from './build.ts';
import { markdownToHtml } from './from-markdown.ts';
import { refuseOversized, refuseTooIntricate } from './size.ts';

/** Well-formed XHTML, made only of what OneNote keeps. */
export function composeFragment(content: { markdown: string } | { htmlFragment: string }): string {
  const source = 'markdown' in content ? content.markdown : content.htmlFragment;
  refuseOversized(source);
  const text = asTyped(source);
  refuseTooIntricate(text, 'markdown' in content ? 'markdown' : 'html');
  const fragment = toXhtml(buildBlocks(allowedBlocks('markdown' in content ? markdownToHtml(text) : text)));
  if (!fragment) {
    throw new Failure(
      'invalid',
      'The content is empty, or holds only what OneNote does not keep (scripts, styles, frames, forms). Send some text.',
    );
  }
  refuseOversized(fragment);
  return fragment;
}

/** Without `data-absolute-enabled` everything goes into one outline, which later appends extend. */
export const pageDocument = (title: string, fragment: string): string =>
  `<!DOCTYPE html>\n<html><head><title>${escapeXml(title)}</title></head><body>${fragment}</body></html>`;

/** Puts `marker` where it will survive: OneNote keeps a `data-id` only on an element with content. */
export function markFragment(fragment: string, marker: string): string {
  const { children } = parsePage(fragment);
  const carrier =
    findOne((node) => /^(p|h\d|li|table)$/.test(node.name) && /\S/.test(textContent(node)), children) ??
    findOne((node) => /^(img|table)$/.test(node.name), children);
  if (carrier) carrier.attribs['data-id'] = marker;
  return toXhtml(children);
}

export const hasMarker = (html: string, marker: string): boolean =>
  findOne((node) => node.attribs['data-id'] === marker, parsePage(html).children) !== null;
