import { type ChildNode, isTag, Text } from 'domhandler';
import { element, setChildren } from '../model/xhtml.ts';

/** Graph downloads an image from the web when it creates a page, but not when it updates one. There it is a link. */
export function withWebImagesAsLinks(nodes: ChildNode[], inText = false): ChildNode[] {
  return nodes.map((node) => {
    if (!isTag(node)) return node;
    const { src = '', alt, width: _width, height: _height, ...attribs } = node.attribs;
    if (node.name !== 'img') return setChildren(node, withWebImagesAsLinks(node.children, true));
    if (src.startsWith('data:')) return node;
    const link = element('a', { href: src }, [new Text(alt || src)]);
    return inText && !attribs['data-tag'] ? link : element('p', attribs, [link]);
  });
}
