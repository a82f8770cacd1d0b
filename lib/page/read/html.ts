import { type ChildNode, isTag, isText, Text } from 'domhandler';
import { attachmentsOf } from '../model/attachments.ts';
import { bodyOf, isDroppedMarker, parsePage, UNSEEN } from '../model/parse.ts';
import { inReadingOrder } from '../model/reading-order.ts';
import { styleOf, styleText } from '../model/style.ts';
import { element, toXhtml } from '../model/xhtml.ts';
import { DROPPED } from './atoms.ts';
import { BLOCK_ELEMENTS, withoutSourceLayout } from './blocks.ts';
import { visible } from './inline.ts';

/** Ids, resource addresses and their types, languages and event handlers. */
const NOISE = /^(id|data-id|lang|xmlns.*|src|data|data-(fullres-)?src(-type)?|data-render-.*|data-index|on.*)$/;

const isBlock = (node: ChildNode | null): boolean => node !== null && isTag(node) && BLOCK_ELEMENTS.has(node.name);

/** The page's body as compact HTML in reading order, with the Markdown's references in place of resource URLs. */
export function trimmedHtml(html: string): string {
  const document = parsePage(html);
  const attachments = attachmentsOf(document);
  const trim = (node: ChildNode): ChildNode[] => {
    if (isDroppedMarker(node)) return [new Text(DROPPED)];
    if (isText(node)) {
      const isLayout = !/\S/.test(node.data) && (isBlock(node.prev) || isBlock(node.next));
      const text = withoutSourceLayout(node.data);
      return isLayout ? [] : [new Text(text.split('\u00a0').map(visible).join('\u00a0'))];
    }
    if (!isTag(node) || UNSEEN.has(node.name)) return [];
    const attribs = Object.fromEntries(Object.entries(node.attribs).filter(([name]) => !NOISE.test(name)));
    const style = styleText([...styleOf(node)].filter(([property]) => !/^margin-(top|bottom)$/.test(property)));
    if (style) attribs.style = style;
    else delete attribs.style;
    const attachment = attachments.get(node);
    if (attachment) attribs[attachment.kind === 'image' ? 'src' : 'data'] = attachment.ref;
    if (node.name === 'iframe') attribs['data-original-src'] ??= node.attribs.src ?? '';
    const children = node.children.flatMap(trim);
    return node.name === 'span' && Object.keys(attribs).length === 0
      ? children
      : [element(node.name, attribs, children)];
  };
  return toXhtml(inReadingOrder(bodyOf(document)).flatMap(trim)).trim();
}
