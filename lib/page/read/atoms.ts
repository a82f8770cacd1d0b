import type { Element } from 'domhandler';
import type { Attachment } from '../model/attachments.ts';
import { escapeLabel, linkTarget } from './escape.ts';
import { localName, readMath } from './math.ts';

export const DROPPED = '[content that OneNote could not export]';

export const oneLine = (text: string | undefined): string => text?.replace(/[\s\ufffc]+/g, ' ').trim() ?? '';

/** The Markdown and the searchable text of an element that is not text itself. */
export function atomOf(
  node: Element,
  attachment: Attachment | undefined,
): { markdown: string; text: string } | undefined {
  if (attachment?.kind === 'image') {
    const text = oneLine(node.attribs.alt);
    return { markdown: `![${escapeLabel(text)}](${attachment.ref})`, text };
  }
  if (attachment) {
    const text = oneLine(attachment.name);
    return { markdown: `[${escapeLabel(text) || 'attachment'}](${attachment.ref})`, text };
  }
  if (node.name === 'iframe') {
    const url = node.attribs['data-original-src'] ?? node.attribs.src ?? '';
    return { markdown: `[embedded content](${linkTarget(url)})`, text: url };
  }
  if (localName(node) === 'math') {
    const { latex, text } = readMath(node);
    const fence = node.attribs.display === 'block' ? '$$' : '$';
    return { markdown: latex && fence + latex + fence, text };
  }
  return undefined;
}
