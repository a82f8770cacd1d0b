import { stripVTControlCharacters } from 'node:util';
import { type ChildNode, Element, isTag, isText } from 'domhandler';

const VOID = new Set(['br', 'img']);

/** Drops what XML 1.0 has no way to write: most control characters, lone surrogates, U+FFFE and U+FFFF. */
export const legalXml = (text: string): string =>
  text.replace(/[\v\f]/g, ' ').replace(/[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, '');

/** Text from a caller, without a byte order mark, carriage returns, a terminal's colour codes or illegal characters. */
export const asTyped = (text: string): string =>
  legalXml(stripVTControlCharacters(text))
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n');

const REFERENCES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '\u00a0': '&#160;' };

export const escapeXml = (text: string): string =>
  legalXml(text).replace(/[&<>\u00a0]/g, (character) => REFERENCES[character] ?? character);

/** Well-formed XML that an HTML parser reads the same way: only void elements are self-closed. Comments are left out. */
export function toXhtml(nodes: readonly ChildNode[]): string {
  let xhtml = '';
  for (const node of nodes) {
    if (isText(node)) xhtml += escapeXml(node.data);
    if (!isTag(node)) continue;
    xhtml += `<${node.name}`;
    for (const [name, value] of Object.entries(node.attribs)) {
      xhtml += ` ${name}="${escapeXml(value).replaceAll('"', '&quot;')}"`;
    }
    xhtml += VOID.has(node.name) ? '/>' : `>${toXhtml(node.children)}</${node.name}>`;
  }
  return xhtml;
}

/** Makes `children` the whole content of `parent`. */
export function setChildren(parent: Element, children: ChildNode[]): Element {
  parent.children = children;
  children.forEach((child, index) => {
    child.parent = parent;
    child.prev = children[index - 1] ?? null;
    child.next = children[index + 1] ?? null;
  });
  return parent;
}

export const element = (name: string, attribs: Record<string, string> = {}, children: ChildNode[] = []): Element =>
  setChildren(new Element(name, attribs), children);
