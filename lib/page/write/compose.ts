// Turns a caller's Markdown or HTML into a fragment: the XHTML that OneNote is sent. docs/editing.md says what it takes.
//
// Markdown becomes HTML (from-markdown.ts), HTML passes an allowlist (allowlist.ts), and what is left is read as blocks
// and built afresh (build.ts). Pictures and files keep their sources (sources.ts) until the request is made (parts.ts).
import { findOne, textContent } from 'domutils';
import { Failure } from '../../platform/errors.ts';
import { foldName } from '../model/names.ts';
import { parsePage } from '../model/parse.ts';
import { asTyped, toXhtml } from '../model/xhtml.ts';
import type { Block } from '../read/blocks.ts';
import { plainText } from '../read/read.ts';
import { allowedBlocks, buildBlocks } from './build.ts';
import { markdownToHtml, refuseLocalFiles } from './from-markdown.ts';
import { mediaIn } from './parts.ts';
import { refuseOversized, refuseTooIntricate } from './size.ts';
import { referenceIn } from './sources.ts';

export { pageDocument } from './document.ts';

type Content = { markdown: string } | { htmlFragment: string };

/** OneNote shows the title above the content, so a heading like this would stand there twice. */
function repeatsTitle(block: Block | undefined, title: string): boolean {
  if (block?.kind !== 'paragraph' || !block.heading || block.tags.length > 0) return false;
  const isOnlyText = block.runs.every(({ atom, href }) => !atom && !href);
  return isOnlyText && foldName(plainText(block)) === foldName(title);
}

/** In content that was copied from another page, `image-1` would be taken for a different picture. */
function refuseBareReferences(fragment: string): void {
  const bare = mediaIn([fragment])
    .map(({ source }) => referenceIn(source))
    .find((reference) => reference && !reference.pageId);
  if (!bare) return;
  throw new Failure(
    'invalid',
    `Nothing was written. ${bare.ref} does not say which page it is on. Put the id of that page in front, even if it is this one: (PAGE_ID/${bare.ref}).`,
  );
}

/**
 * Well-formed XHTML, made only of what OneNote keeps.
 *
 * @param title That of the new page that this is the content of.
 */
export function composeFragment(content: Content, title?: string): string {
  const isMarkdown = 'markdown' in content;
  const source = isMarkdown ? content.markdown : content.htmlFragment;
  refuseOversized(source);
  const text = asTyped(source);
  refuseTooIntricate(text, isMarkdown ? 'markdown' : 'html');
  if (isMarkdown) refuseLocalFiles(text);

  const blocks = allowedBlocks(isMarkdown ? markdownToHtml(text) : text);
  const first = blocks.findIndex(({ kind }) => kind !== 'gap');
  const hasTitle = title !== undefined && repeatsTitle(blocks[first], title);
  const fragment = toXhtml(buildBlocks(hasTitle ? blocks.slice(first + 1) : blocks));
  if (!fragment && !hasTitle) {
    throw new Failure(
      'invalid',
      'The content is empty, or holds only what OneNote does not keep (scripts, styles, frames, forms). Send some text.',
    );
  }
  refuseOversized(fragment);
  refuseBareReferences(fragment);
  return fragment;
}

/** Puts `marker` where it will survive: OneNote keeps a `data-id` only on an element with content. */
export function markFragment(fragment: string, marker: string): string {
  const { children } = parsePage(fragment);
  const carrier =
    findOne((node) => /^(p|h\d|li|table)$/.test(node.name) && /\S/.test(textContent(node)), children) ??
    findOne((node) => /^(img|object|table)$/.test(node.name), children);
  if (carrier) carrier.attribs['data-id'] = marker;
  return toXhtml(children);
}

export const hasMarker = (html: string, marker: string): boolean =>
  findOne((node) => node.attribs['data-id'] === marker, parsePage(html).children) !== null;
