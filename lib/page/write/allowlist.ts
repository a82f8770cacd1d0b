import { type ChildNode, type Element, isTag, isText, type ParentNode, Text } from 'domhandler';
import { textContent } from 'domutils';
import { listStyleOf } from '../model/lists.ts';
import { UNSEEN } from '../model/parse.ts';
import { styleOf, styleText } from '../model/style.ts';
import { isBuiltIn, setTags, tagsOf } from '../model/tags.ts';
import { element, legalXml, setChildren } from '../model/xhtml.ts';
import { BLOCK_ELEMENTS } from '../read/blocks.ts';
import { FORMAT_OF_ELEMENT } from '../read/formats.ts';
import { localName, readMath } from '../read/math.ts';
import { isMedia, mediaElement } from './media.ts';

/** Dropped with all that they hold. */
export const REMOVED = new Set([
  ...UNSEEN,
  ...'iframe applet canvas noscript noembed noframes select textarea'.split(' '),
]);

export const TEXT_STYLES = /^(color|background-color|font-(family|size|style|weight)|text-decoration)$/;
const BOX_STYLES = /^(text-align|list-style-type|vertical-align|width)$/;
/** Words, lengths and colours; no function other than a colour's. */
const PLAIN_VALUE = /^([\p{L}\p{N} #%.,'"-]+|(rgb|hsl)a?\([\d %.,/]+\))$/u;
const NUMBERS = ['start', 'value', 'colspan', 'rowspan', 'width', 'height', 'border'];

/** OneNote has no rule and no block quote: these are a line of dashes and its own Quote style. */
export const RULE = '\u2500'.repeat(24);
export const QUOTE_STYLE = 'color:#595959;font-style:italic';

export const isSafeLink = (url: string): boolean => /^(https?:\/\/|ftp:\/\/|mailto:|tel:|onenote:)\S/i.test(url);

function allowedAttributes(source: Element): Record<string, string> {
  const attribs: Record<string, string> = {};
  const declared = styleOf(source);
  const shorthands = [
    ['background-color', declared.get('background')],
    ['color', source.attribs.color],
    ['list-style-type', source.name === 'li' && /(lower|upper)-\w+/.exec(listStyleOf(source))?.[0]],
  ] as const;
  for (const [property, value] of shorthands) if (value && !declared.has(property)) declared.set(property, value);
  const style = [...declared].filter(
    ([property, value]) => (TEXT_STYLES.test(property) || BOX_STYLES.test(property)) && PLAIN_VALUE.test(value),
  );
  if (style.length > 0) attribs.style = styleText(style);
  for (const name of NUMBERS) {
    const value = source.attribs[name]?.match(/^\s*(\d{1,9})(px)?\s*$/)?.[1];
    if (value) attribs[name] = value;
  }
  return attribs;
}

function allowedMedia(node: Element): Element {
  const media = mediaElement(node);
  if (media.name === 'img') Object.assign(media.attribs, allowedAttributes(node));
  setTags(media, tagsOf(node).filter(isBuiltIn));
  return media;
}

function allowed(node: ChildNode): ChildNode[] {
  if (isText(node)) return [new Text(legalXml(node.data))];
  if (!isTag(node)) return 'children' in node ? node.children.flatMap(allowed) : [];
  if (REMOVED.has(node.name)) return [];
  if (isMedia(node)) return [allowedMedia(node)];
  if (localName(node) === 'math') return [new Text(legalXml(`$${readMath(node).latex}$`))];
  if (node.name === 'hr') return [element('p', {}, [new Text(RULE)])];
  const isKnown = BLOCK_ELEMENTS.has(node.name) || FORMAT_OF_ELEMENT.has(node.name) || /^(br|cite)$/.test(node.name);
  const copy = element(isKnown ? node.name : 'span', allowedAttributes(node), node.children.flatMap(allowed));
  setTags(copy, tagsOf(node).filter(isBuiltIn));
  const { href = '', type } = node.attribs;
  if (node.name === 'blockquote') copy.attribs.style = QUOTE_STYLE;
  if (node.name === 'input' && type?.toLowerCase() === 'checkbox') {
    setTags(copy, [{ name: 'to-do', done: 'checked' in node.attribs }]);
  } else if (node.name === 'a' && isSafeLink(href.trim())) {
    copy.name = 'a';
    copy.attribs.href = href.trim();
    if (!textContent(copy).trim() && !copy.children.some(isTag)) setChildren(copy, [new Text(legalXml(href.trim()))]);
  }
  return [copy];
}

/** Replaces a document's content with a copy that has only known elements, attributes, styles and URL schemes. */
export function applyAllowlist(root: ParentNode): void {
  root.children = root.children.flatMap(allowed);
  for (const child of root.children) child.parent = root;
}
