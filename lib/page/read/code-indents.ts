// Tab at the start of a line moves the paragraph's margin in OneNote, and types nothing. In code that indent has meaning.
import { type ChildNode, type Element, isTag, isText } from 'domhandler';
import { filter } from 'domutils';
import { pixels, styleOf, styleText } from '../model/style.ts';
import { Format, formatsInside } from './formats.ts';

/** One step of OneNote's indent, 36 px, is four spaces. */
const PIXELS_PER_SPACE = 9;
const MAX_SPACES = 200;
const SOURCE_LAYOUT = /^[ \t]*[\r\n][ \t\r\n]*/;

const isBreak = (node: ChildNode): boolean => isTag(node) && node.name === 'br';

function isAllCode(node: ChildNode, around: number): boolean {
  if (!isTag(node)) return !isText(node) || !node.data.trim() || around === Format.code;
  const formats = formatsInside(node, around);
  return !node.attribs['data-tag'] && node.children.every((child) => isAllCode(child, formats));
}

/** Turns the margin of a paragraph of code into spaces, so that an edit sees, and sends, the indent that a reader sees. */
export function spellOutIndent(paragraph: Element, formats: number): void {
  if (!paragraph.attribs.style?.includes('margin-left')) return;
  const style = styleOf(paragraph);
  const spaces = Math.round((pixels(style.get('margin-left')) ?? 0) / PIXELS_PER_SPACE);
  if (spaces <= 0 || !isAllCode(paragraph, formats)) return;
  style.delete('margin-left');
  paragraph.attribs.style = styleText(style);
  const indent = '\u00a0'.repeat(Math.min(spaces, MAX_SPACES));
  let startsLine = true;
  for (const node of filter((each) => isBreak(each) || isText(each), paragraph)) {
    if (isText(node) && startsLine) node.data = indent + node.data.replace(SOURCE_LAYOUT, '');
    startsLine = !isText(node);
  }
}
