import { type ChildNode, type Element, isTag, type ParentNode } from 'domhandler';
import { append, prepend, removeElement } from 'domutils';
import { itemNumbers } from '../model/lists.ts';
import { styleOf } from '../model/style.ts';
import { isCheckbox, setTags, type Tag, tagValue } from '../model/tags.ts';
import { element, setChildren } from '../model/xhtml.ts';
import type { Paragraph } from '../read/blocks.ts';
import { Format, formatsInside } from '../read/formats.ts';
import type { Place } from '../read/markdown.ts';
import { TIGHT } from '../write/build.ts';
import { formatStyle, nodesOfRuns, styled } from '../write/runs.ts';
import { isList, type PageChanges } from './changes.ts';
import { type Draft, isFlatTodo, type Shape } from './drafts.ts';
import { taggedSpans } from './resend.ts';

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

export function removeParagraph({ paragraph, item }: Place, changes: PageChanges): void {
  const { holder, nodes } = paragraph;
  if (isParagraphElement(holder) && holder.children.length === nodes.length) changes.remove(holder);
  else for (const node of nodes) changes.remove(node);
  if (!item) return;
  // What was nested under a deleted item moves up a level.
  const rest = item.children.filter((child) => !changes.isGone(child));
  if (!rest.every(isList)) return;
  const promoted = rest.flatMap((list) => list.children.filter(isTag));
  for (const child of promoted.reverse()) {
    removeElement(child);
    delete child.attribs.id;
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

function numberOf(item: Element, list: Element): number {
  return itemNumbers(list).get(item) ?? 1;
}

/** Gives items another kind of marker, by cutting each list into one for each run of a kind. */
export function changeKinds(kinds: ReadonlyMap<Element, string>, changes: PageChanges): void {
  for (const list of new Set([...kinds.keys()].map(({ parent }) => parent).filter(isList))) {
    const runs: { kind: string; items: Element[] }[] = [];
    for (const item of list.children.filter(isTag)) {
      const kind = kinds.get(item) ?? list.name;
      if (kinds.has(item)) {
        const { style: _, value: _value, ...attribs } = item.attribs;
        item.attribs = {
          ...attribs,
          ...styled(new Map([...styleOf(item)].filter(([name]) => name !== 'list-style-type'))),
        };
      } else if (kind === 'ol' && kind !== runs.at(-1)?.kind) item.attribs.value = String(numberOf(item, list));
      if (kind !== runs.at(-1)?.kind) runs.push({ kind, items: [] });
      runs.at(-1)?.items.push(item);
    }
    const [first, ...others] = runs;
    for (const { kind, items } of others.reverse()) {
      const part = element(kind, {}, items);
      append(list, part);
      changes.added(part);
    }
    list.name = first?.kind ?? list.name;
    changes.touch(setChildren(list, first?.items ?? []));
  }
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
    const at = list.children.indexOf(item) + (this.#put === append ? 1 : 0);
    const [above, below] = [list.children.slice(0, at), list.children.slice(at)];
    if (above.some(isTag)) this.#put = append;
    const resumed = below.find(isTag);
    if (resumed && above.some(isTag)) {
      if (list.name === 'ol') resumed.attribs.value = String(numberOf(resumed, list));
      this.#changes.touch(setChildren(list, above));
      this.#place(element(list.name, {}, below), list);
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
