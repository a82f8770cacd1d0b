// A page as blocks: paragraphs, lists and tables. A paragraph is made of runs, and an atom is a run that is not text.
import { type ChildNode, type Document, type Element, isCDATA, isTag, isText, type ParentNode } from 'domhandler';
import { type Attachment, attachmentsOf } from '../model/attachments.ts';
import { itemNumbers } from '../model/lists.ts';
import { bodyOf, isDroppedMarker, isInkMarker, UNSEEN } from '../model/parse.ts';
import { inReadingOrder } from '../model/reading-order.ts';
import { positionOf } from '../model/style.ts';
import { distinctTags, type Tag, tagsOf } from '../model/tags.ts';
import { atomOf, DROPPED } from './atoms.ts';
import { spellOutIndent } from './code-indents.ts';
import { formatsInside } from './formats.ts';

/** A stretch of text in one format. A line break is the text "\n". */
export interface Run {
  text: string;
  formats: number;
  href: string | undefined;
  /** The inline elements around it, outermost first. */
  wrappers: readonly Element[];
  /** Set for what is not text: an image, file, video, equation or the notice of dropped content. */
  atom?: { markdown: string; node: ChildNode };
}

export interface Paragraph {
  kind: 'paragraph';
  /** The element that holds the text: a `p` or heading, or an `li`, `td` or outline with bare text. */
  holder: ParentNode;
  /** The holder's children that make up this paragraph. */
  nodes: ChildNode[];
  runs: Run[];
  /** The formats that the holder gives all its text. */
  formats: number;
  heading: number;
  tags: Tag[];
  /** The elements that carry those tags. */
  tagged: Element[];
}

export interface Item {
  element: Element | undefined;
  number: number | undefined;
  blocks: Block[];
}

export interface Row {
  element: Element;
  cells: { element: Element; blocks: Block[] }[];
}

/** An empty line, or the end of an outline. */
interface Gap {
  kind: 'gap';
  isLine: boolean;
}

export type Block =
  Paragraph | { kind: 'list'; items: Item[] } | { kind: 'table'; element: Element; rows: Row[] } | Gap;

interface Context {
  formats: number;
  href: string | undefined;
  heading: number;
  preformatted: boolean;
}

export const BLOCK_ELEMENTS = new Set(
  `p h1 h2 h3 h4 h5 h6 ul ol li table thead tbody tfoot tr td th caption div pre blockquote hr dl dt dd section article
  header footer main nav aside figure figcaption address details summary center body html`.split(/\s+/),
);
const EMBEDS = new Set(['img', 'object', 'iframe']);

export const holdsBlocks = (node: ChildNode): boolean =>
  isTag(node) && (BLOCK_ELEMENTS.has(node.name) || node.children.some(holdsBlocks));
/** Straight inside an outline, a `cite` is a paragraph in OneNote's Citation style. */
export const isCitation = (node: Element): boolean =>
  node.name === 'cite' &&
  !!node.parent &&
  isTag(node.parent) &&
  node.parent.name === 'div' &&
  !!positionOf(node.parent);
const holdsTag = (node: ChildNode): boolean =>
  isTag(node) && (!!node.attribs['data-tag'] || node.children.some(holdsTag));
const isNamed = (node: ChildNode, ...names: string[]): node is Element => isTag(node) && names.includes(node.name);
export const isBlank = (run: Run): boolean => !run.atom && !/[^\s\ufffc]/.test(run.text);

const linesAndBreaks = (text: string): string[] => text.replace(/\r\n?/g, '\n').split(/(\n)/);

/** White space with a line end in it is the source's own layout: one space, or nothing at the start of a line. */
export function withoutSourceLayout(text: string, atLineStart = false): string {
  if (!/[\r\n]/.test(text)) return text;
  return text.replace(/[ \t\r\n]+/g, (space, at) => {
    if (!/[\r\n]/.test(space)) return space;
    return at === 0 && atLineStart ? '' : ' ';
  });
}

/** Turns a page's elements into paragraphs, lists and tables, in reading order. */
export class PageContent {
  readonly blocks: Block[] = [];
  readonly attachments: Map<Element, Attachment>;
  hasInkMarker = false;
  droppedContent = false;
  /** Tagged elements that no paragraph has claimed yet: the tag on an `li` belongs to its first paragraph. */
  #tagged: Element[] = [];

  constructor(document: Document) {
    this.attachments = attachmentsOf(document);
    const body = bodyOf(document);
    const context = { formats: 0, href: undefined, heading: 0, preformatted: false };
    // Damaged HTML can leave content after the end of the body.
    const strays = [body.parent, body.parent?.parent].flatMap((outer) => outer?.children ?? []);
    const nodes = [...inReadingOrder(body), ...strays.filter((node) => node !== body && node !== body.parent)];
    this.#flow(body, nodes, context, this.blocks);
  }

  #flow(holder: ParentNode, children: ChildNode[], context: Context, blocks: Block[]): void {
    const isTextBlock = isTag(holder) && /^(p|h\d|pre)$/.test(holder.name);
    let nodes: ChildNode[] = [];
    const flush = (): void => {
      if (nodes.length > 0) this.#paragraph(holder, nodes, context, blocks);
      nodes = [];
    };
    for (const node of children) {
      if (!isTag(node)) {
        if (nodes.length > 0 || !isText(node) || isTextBlock || /\S/.test(node.data)) nodes.push(node);
      } else if (UNSEEN.has(node.name)) continue;
      else if (node.name === 'li' || holdsBlocks(node)) {
        flush();
        this.#block(node, context, blocks);
      } else if ((EMBEDS.has(node.name) && !isTextBlock) || isCitation(node)) {
        flush();
        this.#paragraph(holder, [node], context, blocks);
      } else {
        // A tag belongs to a line, so a tagged span that starts one starts a paragraph.
        const before = nodes.findLast((other) => !isText(other) || /\S/.test(other.data));
        if (before && isNamed(before, 'br') && holdsTag(node)) flush();
        nodes.push(node);
      }
    }
    flush();
  }

  #inside(node: Element, context: Context): Context {
    if (node.attribs['data-tag']) this.#tagged.push(node);
    return {
      formats: formatsInside(node, context.formats),
      href: node.name === 'a' ? node.attribs.href?.trim() || undefined : context.href,
      heading: /^h[1-6]$/.test(node.name) ? Number(node.name[1]) : context.heading,
      preformatted: context.preformatted || node.name === 'pre',
    };
  }

  #block(node: Element, around: Context, blocks: Block[]): void {
    if (node.name === 'li') {
      blocks.push({ kind: 'list', items: this.#items([node], undefined, around) });
      return;
    }
    if (node.name === 'p') spellOutIndent(node, around.formats);
    const context = this.#inside(node, around);
    if (node.name === 'ul' || node.name === 'ol') {
      blocks.push({ kind: 'list', items: this.#items(node.children, node, context) });
    } else if (node.name === 'table') {
      const rows: Row[] = [];
      this.#rows(node, context, rows, blocks);
      if (rows.length > 0) blocks.push({ kind: 'table', element: node, rows });
    } else {
      this.#flow(node, node.children, context, blocks);
      if (this.#tagged.includes(node)) this.#paragraph(node, [], context, blocks);
      if (node.name === 'div') blocks.push({ kind: 'gap', isLine: false });
    }
  }

  #items(children: ChildNode[], list: Element | undefined, context: Context): Item[] {
    const items: Item[] = [];
    const forEveryItem = this.#tagged.filter((node) => node === list);
    this.#tagged = this.#tagged.filter((node) => node !== list);
    const numbers = list && itemNumbers(list);
    for (const child of children) {
      const blocks: Block[] = [];
      if (isNamed(child, 'li')) {
        this.#tagged.push(...forEveryItem);
        const inside = this.#inside(child, context);
        this.#flow(child, child.children, inside, blocks);
        if (this.#tagged.length > 0) this.#paragraph(child, [], inside, blocks);
        items.push({ element: child, number: numbers?.get(child), blocks });
      } else if (list) {
        const last = items.at(-1);
        this.#flow(list, [child], context, last?.blocks ?? blocks);
        if (blocks.length > 0) items.push({ element: undefined, number: undefined, blocks });
      }
    }
    return items;
  }

  /** Content that is in a table but in none of its cells goes to `strays`, ahead of the table. */
  #rows(parent: Element, context: Context, rows: Row[], strays: Block[]): void {
    const cells: Row['cells'] = [];
    for (const child of parent.children) {
      if (isNamed(child, 'tr', 'thead', 'tbody', 'tfoot')) {
        this.#rows(child, this.#inside(child, context), rows, strays);
      } else if (isNamed(child, 'td', 'th')) {
        const blocks: Block[] = [];
        this.#block(child, context, blocks);
        cells.push({ element: child, blocks });
      } else this.#flow(parent, [child], context, strays);
    }
    if (cells.length > 0) rows.push({ element: parent, cells });
  }

  #paragraph(holder: ParentNode, nodes: ChildNode[], context: Context, blocks: Block[]): void {
    const runs: Run[] = [];
    for (const node of nodes) this.#inline(node, context, [], runs);
    const tagged = this.#tagged;
    // The holder's own tag waits for its first text, and gets an empty paragraph only if none comes.
    const tagWaits = nodes.length > 0 && tagged.includes(holder as Element);
    if (runs.every(isBlank) && (tagged.length === 0 || tagWaits)) {
      const lines = runs.filter((run) => run.text === '\n').length;
      for (let line = 0; line < lines; line++) blocks.push({ kind: 'gap', isLine: true });
      return;
    }
    this.#tagged = [];
    const tags = distinctTags(tagged.flatMap(tagsOf));
    const { formats, heading } = context;
    blocks.push({ kind: 'paragraph', holder, nodes, runs, formats, heading, tags, tagged });
  }

  #inline(node: ChildNode, context: Context, wrappers: readonly Element[], runs: Run[]): void {
    const { formats, href } = context;
    if (isText(node)) {
      const atLineStart = runs.length === 0 || runs.at(-1)?.text === '\n';
      const parts = context.preformatted ? linesAndBreaks(node.data) : [withoutSourceLayout(node.data, atLineStart)];
      for (const text of parts) if (text || context.preformatted) runs.push({ text, formats, href, wrappers });
    } else if (isCDATA(node)) {
      for (const child of node.children) this.#inline(child, context, wrappers, runs);
    } else if (isDroppedMarker(node)) {
      this.droppedContent = true;
      runs.push({ text: '', formats: 0, href: undefined, wrappers, atom: { markdown: DROPPED, node } });
    } else if (!isTag(node)) this.hasInkMarker ||= isInkMarker(node);
    else if (node.name === 'br') runs.push({ text: '\n', formats, href, wrappers });
    else if (!UNSEEN.has(node.name)) {
      const inside = this.#inside(node, context);
      const atom = atomOf(node, this.attachments.get(node));
      if (atom) runs.push({ text: atom.text, formats: 0, href, wrappers, atom: { markdown: atom.markdown, node } });
      if (atom && node.name !== 'object') return;
      const path = [...wrappers, node];
      for (const child of node.children) this.#inline(child, inside, path, runs);
    }
  }
}
