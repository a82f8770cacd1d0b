import { type Document, isTag } from 'domhandler';
import { findOne } from 'domutils';
import { bodyOf, childNamed, parsePage } from '../model/parse.ts';
import type { PatchCommand } from '../model/patch.ts';
import { setChildren } from '../model/xhtml.ts';
import { NOTHING } from './changes.ts';

function apply(document: Document, { target, action, position, content }: PatchCommand): void {
  const node =
    target === 'body'
      ? childNamed(bodyOf(document), 'div')
      : findOne(({ attribs }) => attribs.id === target, document.children);
  if (!node) return;
  const nodes = content === NOTHING ? [] : parsePage(content).children;
  if (action === 'append') setChildren(node, [...node.children, ...nodes]);
  else if (action === 'prepend') setChildren(node, [...nodes, ...node.children]);
  else if (node.parent && isTag(node.parent)) {
    const siblings = node.parent.children;
    const at = siblings.indexOf(node);
    const before = siblings.slice(0, action === 'insert' && position !== 'before' ? at + 1 : at);
    const after = siblings.slice(action === 'insert' && position === 'before' ? at : at + 1);
    setChildren(node.parent, [...before, ...nodes, ...after]);
  }
}

/** The page as it should be once OneNote has applied the commands. */
export function pageAfter(html: string, commands: PatchCommand[]): Document {
  const document = parsePage(html);
  for (const command of commands) apply(document, command);
  return document;
}
