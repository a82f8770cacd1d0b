import { type ChildNode, type Element, isTag } from 'domhandler';
import { DomUtils, parseDocument } from 'htmlparser2';
import type { Account } from '../account.ts';
import type { Resource } from '../model.ts';
import { attributes, css, inherit, inlineHtml, isBlank, pick, type Style, styleOf, tagsOf } from './inline.ts';
import { mediaHtml } from './media.ts';
import { defaultOutline, NEXT_BLOCK, outline } from './output.ts';

const MEDIA = /^(img|object|iframe)$/;
const PARAGRAPH = /^(p|h[1-6]|pre)$/;
const BLOCK = /^(p|h[1-6]|pre|ul|ol|li|table|div|blockquote|section|article|hr|img|object|iframe)$/;
const HEADING_SIZES: Style = { h1: '16pt', h2: '14pt', h3: '12pt' };

export const parseHtml = (html: string) =>
  parseDocument(html, { recognizeSelfClosing: true, withStartIndices: true, withEndIndices: true });

const named = (node: ChildNode, pattern: RegExp): node is Element => isTag(node) && pattern.test(node.name);
const holdsBlock = (node: ChildNode): boolean =>
  isTag(node) && (BLOCK.test(node.name) || node.children.some(holdsBlock));
const isSpace = (node: ChildNode) => !isTag(node) && !DomUtils.textContent(node).trim();
const dataId = (element?: Element) => ({ 'data-id': element?.attribs['data-id'] });
const lines = (blocks: string[]) => blocks.filter(Boolean).join(NEXT_BLOCK);

/** Splits nodes into runs of neighbours that pass `belongs`, and single elements that do not. */
function runs(nodes: ChildNode[], belongs: (node: ChildNode, run?: ChildNode[]) => boolean) {
  const parts: (ChildNode[] | Element)[] = [];
  for (const node of nodes) {
    const last = parts.at(-1);
    if (Array.isArray(last) && belongs(node, last)) last.push(node);
    else parts.push(isTag(node) && !belongs(node) ? node : [node]);
  }
  return parts;
}

/** Turns submitted HTML into what OneNote keeps of it. */
export class Importer {
  readonly #account: Account;
  readonly #purpose: 'create' | 'update';
  readonly #files: Map<string, Resource>;

  /** OneNote downloads a web picture for a new page, but not for an update. */
  constructor(account: Account, purpose: 'create' | 'update', files = new Map<string, Resource>()) {
    this.#files = files;
    this.#account = account;
    this.#purpose = purpose;
  }

  page(html: string): { title: string; body: string } {
    const document = parseHtml(html);
    const [title, body] = ['title', 'body'].map((name) => DomUtils.getElementsByTagName(name, document, true, 1)[0]);
    for (const head of DomUtils.findAll(({ name }) => /^(head|title)$/.test(name), document.children)) {
      DomUtils.removeElement(head);
    }
    const nodes = (body ?? document).children;
    const isPlaced = (node: ChildNode): node is Element =>
      body?.attribs['data-absolute-enabled'] === 'true' &&
      named(node, /^(div|img|object)$/) &&
      styleOf(node).position === 'absolute';
    const flowing = this.blocks(nodes.filter((node) => !isPlaced(node)));
    const placed = nodes.filter(isPlaced).map((element) => {
      const place = css(pick(styleOf(element), ['left', 'top', 'width']));
      if (element.name !== 'div') return this.#media(element, `position:absolute;${place}`);
      const content = this.blocks(element.children);
      return content && outline(content, place, attributes(dataId(element)));
    });
    return {
      title: title ? DomUtils.textContent(title).trim() : '',
      body: lines([flowing && defaultOutline(flowing), ...placed]),
    };
  }

  /** `owner` is the paragraph that these nodes are the content of. */
  blocks(nodes: ChildNode[], style: Style = {}, owner?: Element): string {
    const isItem = (node: ChildNode) => named(node, /^li$/);
    const belongs = (node: ChildNode, run?: ChildNode[]) =>
      run?.[0] && isItem(run[0]) ? isItem(node) || isSpace(node) : !holdsBlock(node) || (!run && isItem(node));
    return lines(
      runs(nodes, belongs).map((part) => {
        if (!Array.isArray(part)) return this.#block(part, style);
        return part.some(isItem) ? `<ul>${this.items(part, style)}</ul>` : this.#paragraph(part, style, owner);
      }),
    );
  }

  /** Inside a submitted `list`, only the list's own tag counts. */
  items(nodes: ChildNode[], style: Style = {}, list?: Element): string {
    const items = runs(nodes, (node) => !named(node, /^li$/)).map((part) => {
      const item = Array.isArray(part) ? undefined : part;
      const source = list ?? item;
      const tags = attributes({ 'data-tag': source && tagsOf(source) });
      const children = Array.isArray(part) ? part : part.children;
      const inside = item ? inherit(style, item) : style;
      const content = children.some(holdsBlock)
        ? this.blocks(children, inside).replace(/^<p(?! data-tag)/, `<p${tags}`)
        : this.#inline(children, inside, tags);
      const marker = (item && styleOf(item)['list-style-type']) ?? (list && styleOf(list)['list-style-type']);
      const own = { ...dataId(item), value: item?.attribs.value, style: css({ 'list-style-type': marker }) };
      return isBlank(content) && !/<(img|object)/.test(content) ? '' : `<li${attributes(own)}>${content}</li>`;
    });
    return lines(items);
  }

  #block(element: Element, outer: Style): string {
    const { name, children } = element;
    if (MEDIA.test(name)) return this.#media(element);
    if (PARAGRAPH.test(name)) return this.blocks(children, outer, element);
    const style = inherit(outer, element);
    const wrap = (content: string) => content && `<${name}${attributes(dataId(element))}>${content}</${name}>`;
    if (name === 'table') return this.#table(element, style);
    if (name === 'ul' || name === 'ol') return wrap(this.items(children, style, element));
    const content = this.blocks(children, style);
    return name === 'div' && element.attribs['data-id'] ? wrap(content) : content;
  }

  #inline(nodes: ChildNode[], style: Style, tags = '', pre = false): string {
    const html = inlineHtml(nodes, style, { spanTags: this.#account.quirks.spanTagsKept && !tags, pre });
    return tags ? `<span${tags}>${html}</span>` : html;
  }

  #paragraph(nodes: ChildNode[], outer: Style, owner?: Element): string {
    const pre = owner?.name === 'pre';
    const content = this.#inline(nodes, outer, '', pre);
    if (isBlank(content)) return lines(content.match(/<br \/>/g) ?? []);
    // Line breaks between blocks are blank lines of their own.
    const [, above = '', text = '', below = ''] = owner
      ? ['', '', content]
      : (/^((?:<br \/>)*)(.*?)((?:<br \/>)*)$/s.exec(content) ?? []);
    const name = owner && !pre ? owner.name : 'p';
    const sent = owner ? styleOf(owner) : {};
    const margin = (side: string) =>
      Number.parseFloat(sent[side] ?? sent.margin ?? '') === 0 ? '0pt' : name === 'p' ? '5.5pt' : '11pt';
    const style = css({
      ...(name !== 'p' && { 'font-size': HEADING_SIZES[name] ?? '11pt', color: '#1e4e79' }),
      ...(pre && { 'font-family': 'Consolas' }),
      ...(owner && inherit({}, owner)),
      ...pick(sent, ['text-align']),
      'margin-top': margin('margin-top'),
      'margin-bottom': margin('margin-bottom'),
    });
    const own = { 'data-tag': owner && tagsOf(owner), ...dataId(owner), lang: owner?.attribs.lang, style };
    return lines([above, `<${name}${attributes(own)}>${text}</${name}>`, below]);
  }

  #table(table: Element, style: Style): string {
    const border = Number(table.attribs.border) > 0 ? '1px solid' : '0px';
    const rowsOf = (parent: Element): Element[] =>
      parent.children.filter(isTag).flatMap((child) => (child.name === 'tr' ? child : rowsOf(child)));
    const cell = (element: Element) => {
      const { children } = element;
      const inside = { ...inherit(style, element), 'background-color': undefined };
      const content = children.some(holdsBlock) ? this.blocks(children, inside) : this.#inline(children, inside);
      const own = css({ ...pick(styleOf(element), ['background-color', 'width', 'text-align']), border });
      return `<td${attributes({ style: own })}>${content || '<br />'}</td>`;
    };
    const cellsOf = (row: Element) => row.children.filter((child) => named(child, /^t[dh]$/)).map(cell);
    const rows = rowsOf(table).map((row) => `<tr>${cellsOf(row).join('')}</tr>`);
    const own = css({ border, 'border-collapse': border === '0px' ? undefined : 'collapse' });
    return rows.length > 0
      ? lines([`<table${attributes({ ...dataId(table), style: own })}>`, ...rows, '</table>'])
      : '';
  }

  #media(element: Element, style?: string): string {
    const common = attributes({ 'data-tag': tagsOf(element), ...dataId(element), style });
    return mediaHtml(element, this.#account, { purpose: this.#purpose, files: this.#files, common });
  }
}
