import { type Element, isTag, type ParentNode } from 'domhandler';
import { append, prepend } from 'domutils';
import { itemNumbers } from '../model/lists.ts';
import { styleOf } from '../model/style.ts';
import { setTags } from '../model/tags.ts';
import { element, setChildren } from '../model/xhtml.ts';
import { Format, formatsInside } from '../read/formats.ts';
import type { Place } from '../read/markdown.ts';
import { TIGHT } from '../write/build.ts';
import { NESTING_STEP } from '../write/nesting.ts';
import { formatStyle, nodesOfRuns, styled } from '../write/runs.ts';
import type { PageChanges } from './changes.ts';
import { type Draft, isFlatTodo, type Shape } from './drafts.ts';
import { taggedSpans } from './resend.ts';
import { elementOf, itemsOf, listOf, pinNumber } from './structure.ts';
import { isList } from './targets.ts';

export type Side = 'before' | 'after';

function newList(kind: string, item: Element, { number, markerStyle }: Shape): Element {
  if (markerStyle) item.attribs.style = markerStyle;
  if (number !== undefined && number !== 1) item.attribs.value = String(number);
  return element(kind, {}, [item]);
}

/** Adds paragraphs and list items one after another, nesting them by their indentation in the Markdown. */
export class Inserter {
  readonly #changes: PageChanges;
  /** The list items around the insertion point, outermost first. */
  readonly #open: { item: Element; indent: number }[] = [];
  /** What the next node goes beside. Bare text is given an element only if this is called. */
  #anchor: () => Element;
  #side: Side;
  #lastAdded: Element | undefined;
  /** The margins of the neighbouring paragraph. */
  readonly #margins: (readonly [string, string])[];

  constructor(beside: Place | Element, side: Side, indents: ReadonlyMap<Element, number>, changes: PageChanges) {
    this.#changes = changes;
    this.#side = side;
    const start = 'paragraph' in beside ? beside.paragraph.holder : beside;
    this.#anchor = () => ('paragraph' in beside ? elementOf(beside.paragraph, changes) : beside);
    for (let node: ParentNode | null = start; node && isTag(node) && node.name !== 'td'; node = node.parent) {
      if (node.name === 'li') this.#open.unshift({ item: node, indent: indents.get(node) ?? 0 });
    }
    const style = isTag(start) && start.name === 'p' ? [...styleOf(start)] : TIGHT;
    this.#margins = style.filter(([property]) => property.startsWith('margin'));
  }

  /** Adds a paragraph or table, inside those of the open items that it is indented under. */
  block(node: Element, indent: number): void {
    const depth = this.#depthAt(indent);
    const [left, ...inner] = this.#open.slice(depth).map(({ item }) => item);
    const list = left?.parent;
    if (left && isList(list) && this.#isAtEdge(left, inner)) {
      this.#open.length = depth;
      this.#placeOutside(node, list, left);
    } else this.#place(node, this.#anchor());
    this.#anchor = () => node;
  }

  paragraph({ shape, runs, origin, inCodeBlock }: Draft): void {
    const isLoneTodo = isFlatTodo(shape) && this.#open.length === 0;
    const list = isLoneTodo ? undefined : shape.list;
    const margins = isLoneTodo ? TIGHT : this.#margins;
    const newStyle = new Map(shape.heading ? [] : [...margins, ...formatStyle(0, inCodeBlock ? Format.code : 0)]);
    const own = element(shape.heading ? `h${shape.heading}` : 'p', styled(origin ? styleOf(origin) : newStyle));
    setChildren(own, nodesOfRuns(runs, formatsInside(own, 0)));
    for (const span of taggedSpans(own.children)) setTags(span, []);
    setTags(own, shape.tags);
    if (list) this.#item(own, list, shape);
    else this.block(own, shape.indent);
  }

  /** How many of the open items a line with this indentation is inside. */
  #depthAt(indent: number): number {
    return this.#open.findLastIndex((open) => open.indent + NESTING_STEP <= indent) + 1;
  }

  /** Whether none of an item's content lies beyond the insertion point. `inner` are the open items under it. */
  #isAtEdge(item: Element, inner: Element[]): boolean {
    if (this.#side === 'before') return inner.length === 0;
    const isLast = (open: Element): boolean => open.parent?.children.findLast(isTag) === open;
    const innermost = inner.at(-1) ?? item;
    const addedLast = innermost.children.findLast(isTag) === this.#lastAdded;
    return inner.every(isLast) && (addedLast || !innermost.children.some(isList));
  }

  #place(node: Element, beside: Element): void {
    if (this.#side === 'after') append(beside, node);
    else prepend(beside, node);
    this.#changes.added(node);
    this.#lastAdded = node;
    this.#side = 'after';
  }

  /** Puts a node beside an item but outside its list, whose later items become a list of their own. */
  #placeOutside(node: Element, list: Element, item: Element): void {
    const items = itemsOf(list, this.#changes);
    const cut = items.indexOf(item) + (this.#side === 'after' ? 1 : 0);
    const below = items.slice(cut);
    if (cut > 0) this.#side = 'after';
    if (cut > 0 && below[0]) {
      pinNumber(below[0], itemNumbers(list), this.#changes);
      this.#place(listOf(list.name, below, this.#changes), list);
    }
    this.#place(node, list);
  }

  #item(own: Element, kind: 'ul' | 'ol', shape: Shape): void {
    const { indent } = shape;
    const item = element('li', {}, [own]);
    let sibling = this.#open.splice(this.#depthAt(indent))[0]?.item;
    if (!sibling && this.#side === 'after') {
      sibling = this.#firstItemBelow();
      if (sibling) this.#side = 'before';
    }
    const list = sibling?.parent;
    if (!sibling || !isList(list)) this.#place(newList(kind, item, shape), this.#anchor());
    else if (list.name !== kind) this.#placeOutside(newList(kind, item, shape), list, sibling);
    else {
      const marker = styleOf(sibling).get('list-style-type');
      if (marker) item.attribs.style = `list-style-type:${marker}`;
      this.#place(item, sibling);
    }
    this.#open.push({ item, indent });
    this.#anchor = () => own;
  }

  /** The first item that is already nested under the open one, unless the insertion point has passed it. */
  #firstItemBelow(): Element | undefined {
    const children = this.#open.at(-1)?.item.children ?? [];
    const passed = this.#lastAdded ? children.indexOf(this.#lastAdded) + 1 : 0;
    return children.slice(passed).find(isList)?.children.find(isTag);
  }
}
