// Reads a page's HTML in three steps: model/parse.ts makes a document of it, blocks.ts finds its paragraphs, lists and
// tables, and markdown.ts writes those out.
import type { Document } from 'domhandler';
import { textContent } from 'domutils';
import type { Attachment } from '../model/attachments.ts';
import { childNamed, parsePage } from '../model/parse.ts';
import { oneLine } from './atoms.ts';
import { PageContent, type Paragraph } from './blocks.ts';
import { visible } from './inline.ts';
import { PageMarkdown } from './markdown.ts';
import type { TaggedLine } from './nesting.ts';
import { taggedLines } from './tagged-lines.ts';

export { trimmedHtml } from './html.ts';

export interface Page {
  title: string | undefined;
  markdown: string;
  /** Plain text for the index: a line a paragraph, with alt text and attachment names. */
  text: string;
  tags: TaggedLine[];
  attachments: Attachment[];
  hasInkMarker: boolean;
  droppedContent: boolean;
}

export const plainText = ({ runs }: Paragraph): string =>
  visible(runs.reduce((text, run) => text + (run.atom ? `\ufffc${run.text}\ufffc` : run.text), '')).trim();

export function titleOf(document: Document): string | undefined {
  const root = childNamed(document, 'html') ?? document;
  const title = childNamed(childNamed(root, 'head') ?? root, 'title');
  return title && oneLine(textContent(title));
}

export function readPage(html: string): Page {
  const document = parsePage(html);
  const { blocks, attachments, hasInkMarker, droppedContent } = new PageContent(document);
  const markdown = new PageMarkdown(blocks);
  const lines = markdown.places.map(({ paragraph }) => plainText(paragraph)).filter(Boolean);
  return {
    title: titleOf(document),
    markdown: markdown.text,
    text: lines.join('\n'),
    tags: taggedLines(blocks, plainText),
    attachments: [...attachments.values()],
    hasInkMarker,
    droppedContent,
  };
}
