import { type ChildNode, type Element, isTag, type ParentNode } from 'domhandler';
import { append, prepend } from 'domutils';
import { itemNumbers } from '../model/lists.ts';
import { styleOf } from '../model/style.ts';
import { isCheckbox, setTags, type Tag, tagValue } from '../model/tags.ts';
import { element, setChildren } from '../model/xhtml.ts';
import type { Paragraph } from '../read/blocks.ts';
import { Format, formatsInside } from '../read/formats.ts';
import type { Place } from '../read/markdown.ts';
import { TIGHT } from '../write/build.ts';
import { formatStyle, nodesOfRuns, styled } from '../write/runs.ts';
import type { PageChanges } from './changes.ts';
import { type Draft, isFlatTodo, type Shape } from './drafts.ts';
import { taggedSpans } from './resend.ts';
import { isList } from './targets.ts';

const isParagraphElement = (node: ParentNode): node is Element => isTag(node) && /^(p|h[1-6])$/.test(node.name);

/** Puts `nodes` where a paragraph's text is. */
export function replaceText(paragraph: Paragraph, nodes: ChildNode[], changes: PageChanges): void {
  const { holder } = paragraph;
  const at = paragraph.nodes[0] ? holder.children.indexOf(paragraph.nodes[0]) : 0;
  changes.touch(holder);
  if (isTag(holder))
    setChildren(holder, [
      ...holder.children.slice(0, at),
      ...nodes,
      ...holder.children.slice(at + paragraph.nodes.length),
    ]);
  paragraph.nodes = nodes;
}

/** The element that a paragraph is. Bare text in a list item or cell is given one. */
function elementOf(paragraph: Paragraph, changes: PageChanges): Element {
  if (isParagraphElement(paragraph.holder)) return paragraph.holder;
  const [only, other] = paragraph.nodes;
  if (only && !other && isTag(only) && paragraph.runs[0]?.atom?.node === only) return only;
  const { nodes } = paragraph;
  const wrapper = element('p', styled(new Map(TIGHT)));
  replaceText(paragraph, [wrapper], changes);
  return Object.assign(paragraph, { holder: setChildren(wrapper, nodes), nodes }).holder;
}

const itemsOf = (list: Element, changes: PageChanges): Element[] =>
  list.children.filter(isTag).filter((item) => !changes.isGone(item));

export function removeParagraph({ paragraph, item }: Place, changes: PageChanges): void {
  const { holder, nodes } = paragraph;
  if (isParagraphElement(holder) && holder.children.length === nodes.length) changes.remove(holder);
  else for (const node of nodes) changes.remove(node);
  if (!item) return;
  // What was nested under a deleted item moves up a level.
  const rest = item.children.filter((child) => !changes.isGone(child));
  if (!rest.every(isList)) return;
  const promoted = rest.flatMap((list) => itemsOf(list, changes));
  for (const child of promoted.reverse()) {
    changes.takeOut(child);
    append(item, child);
    changes.added(child);
  }
  changes.remove(item);
}

const lacking = (tags: Tag[], others: Tag[]): Tag[] =>
  tags.filter((tag) => !others.some((other) => tagValue(other) === tagValue(tag)));

/** Applies the difference between the tags and heading level that were quoted and those that were written. */
export function reshape({ paragraph, item }: Place, quoted: Shape, written: Shape, changes: PageChanges): void {
  if (quoted.heading !== written.heading && paragraph.heading !== written.heading) {
    const own = elementOf(paragraph, changes);
    own.name = written.heading ? `h${written.heading}` : 'p';
    // Graph writes a heading's size and colour out, and they would outlast its level.
    delete own.attribs.style;
    changes.touch(own);
  }
  const [dropped, gained] = [lacking(quoted.tags, written.tags), lacking(written.tags, quoted.tags)];
  if (dropped.length + gained.length === 0) return;
  // A box that is quoted without its label stands for whichever kind the paragraph has.
  const box = paragraph.tags.find(isCheckbox);
  const named = (tag: Tag): Tag =>
    box && tag.name === 'to-do' && !paragraph.tags.some(({ name }) => name === 'to-do')
      ? { ...tag, name: box.name }
      : tag;
  const added = gained.map(named);
  const tags = [
    ...lacking(paragraph.tags, dropped.map(named)).filter(({ name }) => !added.some((tag) => tag.name === name)),
    ...added,
  ];
  const carrier = paragraph.tagged[0] ?? (item === paragraph.holder ? item : elementOf(paragraph, changes));
  for (const tagged of [...paragraph.tagged, carrier]) {
    setTags(tagged, tagged === carrier ? tags : []);
    changes.touch(tagged);
  }
}

/** Takes items out of their list and into a new one, which is not yet on the page. */
function listOf(kind: string, items: Element[], changes: PageChanges): Element {
  for (const item of items) changes.takeOut(item);
  return element(kind, {}, items);
}

/** Makes an item show its number though the items above it are about to leave its list. */
function pinNumber(item: Element, numbers: ReadonlyMap<Element, number>, changes: PageChanges): void {
  const number = numbers.get(item);
  if (number === undefined || item.attribs.value === String(number)) return;
  item.attribs.value = String(number);
  changes.touch(item);
}

function dropMarker(item: Element): void {
  const { style: _style, value: _value, ...attribs } = item.attribs;
  const style = styleOf(item);
  style.delete('list-style-type');
  item.attribs = { ...attribs, ...styled(style) };
}

/** Cuts a list into one for each group of items of a kind. The first group that keeps its kind stays where it is. */
function splitByKind(list: Element, kinds: ReadonlyMap<Element, string>, changes: PageChanges): void {
  const numbers = itemNumbers(list);
  const groups: { kind: string; items: Element[] }[] = [];
  for (const item of itemsOf(list, changes)) {
    const kind = kinds.get(item) ?? list.name;
    const startsGroup = kind !== groups.at(-1)?.kind;
    if (kinds.has(item)) dropMarker(item);
    else if (startsGroup && groups.length > 0) pinNumber(item, numbers, changes);
    if (startsGroup) groups.push({ kind, items: [] });
    groups.at(-1)?.items.push(item);
  }
  const staying = groups.findIndex(({ kind }) => kind === list.name);
  let last = list;
  groups.forEach(({ kind, items }, index) => {
    if (index === staying) return;
    const part = listOf(kind, items, changes);
    changes.added(part);
    if (index < staying) prepend(list, part);
    else {
      append(last, part);
      last = part;
    }
  });
}

/** Turns the bullets of some items into numbers, or back. */
export function changeKinds(kinds: ReadonlyMap<Element, string>, changes: PageChanges): void {
  const lists = new Set([...kinds.keys()].map(({ parent }) => parent).filter(isList));
  for (const list of lists) splitByKind(list, kinds, changes);
}

/** Adds paragraphs and list items one after another, nesting them by their indentation in the Markdown. */
export class Inserter {
  readonly #changes: PageChanges;
  /** The list items around the insertion point, outermost first. */
  #open: { item: Element; indent: number }[] = [];
  #anchor: () => Element;
  #put = append;
  /** The margins of the neighbouring paragraph. */
  readonly #spacing: [string, string][];

  constructor(
    beside: Place | Element,
    side: 'before' | 'after',
    indents: ReadonlyMap<Element, number>,
    changes: PageChanges,
  ) {
    this.#changes = changes;
    if (side === 'before') this.#put = prepend;
    const start = 'paragraph' in beside ? beside.paragraph.holder : beside;
    this.#anchor = () => ('paragraph' in beside ? elementOf(beside.paragraph, changes) : beside);
    for (let node: ParentNode | null = start; node && isTag(node) && node.name !== 'td'; node = node.parent) {
      if (node.name === 'li') this.#open.unshift({ item: node, indent: indents.get(node) ?? 0 });
    }
    const style = isTag(start) && start.name === 'p' ? [...styleOf(start)] : TIGHT;
    this.#spacing = style
      .filter(([property]) => property.startsWith('margin'))
      .map(([property, value]) => [property, value]);
  }

  #place(node: Element, beside: Element): void {
    this.#put(beside, node);
    this.#changes.added(node);
    this.#put = append;
  }

  /** Adds a paragraph or table: inside the current item if it is indented, and otherwise outside the list. */
  block(node: Element, indent = 0): void {
    const [top, ...inner] = this.#open.map(({ item }) => item);
    const list = top?.parent;
    const goesAfter = this.#put === append;
    const endsItem = goesAfter
      ? inner.every((item) => item.parent?.children.findLast(isTag) === item) &&
        !this.#open.at(-1)?.item.children.some(isList)
      : inner.length === 0;
    if (top && isList(list) && indent === 0 && endsItem) {
      this.#open = [];
      this.#placeOutside(node, list, top);
    } else this.#place(node, this.#anchor());
    this.#anchor = () => node;
  }

  /** Puts a node beside an item but outside its list, whose later items become a list of their own. */
  #placeOutside(node: Element, list: Element, item: Element): void {
    const items = itemsOf(list, this.#changes);
    const cut = items.indexOf(item) + (this.#put === append ? 1 : 0);
    const below = items.slice(cut);
    if (cut > 0) this.#put = append;
    if (cut > 0 && below[0]) {
      pinNumber(below[0], itemNumbers(list), this.#changes);
      this.#place(listOf(list.name, below, this.#changes), list);
    }
    this.#place(node, list);
  }

  paragraph({ shape, runs, origin }: Draft): void {
    const isLoneTodo = isFlatTodo(shape) && this.#open.length === 0;
    const isItem = shape.list && !isLoneTodo;
    const formats = !isItem && runs.every((run) => run.formats & Format.code || !run.text) ? Format.code : 0;
    const spacing = shape.heading ? [] : isLoneTodo ? TIGHT : this.#spacing;
    const style = origin ? styleOf(origin) : new Map([...spacing, ...formatStyle(0, formats)]);
    const own = element(shape.heading ? `h${shape.heading}` : 'p', styled(style));
    setChildren(own, nodesOfRuns(runs, formatsInside(own, 0)));
    for (const span of taggedSpans(own.children)) setTags(span, []);
    setTags(own, shape.tags);
    if (shape.list && isItem) this.#item(own, shape.list, shape.indent);
    else this.block(own, shape.indent);
  }

  #item(own: Element, kind: 'ul' | 'ol', indent: number): void {
    let sibling: Element | undefined;
    while ((this.#open.at(-1)?.indent ?? -Infinity) > indent - 2) sibling = this.#open.pop()?.item;
    const parent = this.#open.at(-1)?.item;
    const item = element('li', {}, [own]);
    const firstChild = parent?.children.find(isList)?.children.find(isTag);
    if (!sibling && firstChild && this.#put === append) [sibling, this.#put] = [firstChild, prepend];
    const list = sibling?.parent;
    if (!sibling || !isList(list)) this.#place(element(kind, {}, [item]), this.#anchor());
    else if (list.name !== kind) this.#placeOutside(element(kind, {}, [item]), list, sibling);
    else {
      const marker = styleOf(sibling).get('list-style-type');
      if (marker) item.attribs.style = `list-style-type:${marker}`;
      this.#place(item, sibling);
    }
    this.#open.push({ item, indent });
    this.#anchor = () => own;
  }
}
