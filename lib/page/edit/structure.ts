import { type ChildNode, type Element, isTag, type ParentNode } from 'domhandler';
import { append, prepend } from 'domutils';
import { itemNumbers } from '../model/lists.ts';
import { styleOf } from '../model/style.ts';
import { isCheckbox, setTags, type Tag, tagValue } from '../model/tags.ts';
import { element, setChildren } from '../model/xhtml.ts';
import type { Paragraph } from '../read/blocks.ts';
import type { Place } from '../read/markdown.ts';
import { TIGHT } from '../write/build.ts';
import { styled } from '../write/runs.ts';
import type { PageChanges } from './changes.ts';
import type { Shape } from './drafts.ts';
import { isList } from './targets.ts';

const isParagraphElement = (node: ParentNode): node is Element => isTag(node) && /^(p|h[1-6])$/.test(node.name);

/** Puts `nodes` where a paragraph's text is. */
export function replaceText(paragraph: Paragraph, nodes: ChildNode[], changes: PageChanges): void {
  const { holder } = paragraph;
  const at = paragraph.nodes[0] ? holder.children.indexOf(paragraph.nodes[0]) : 0;
  const before = holder.children.slice(0, at);
  const after = holder.children.slice(at + paragraph.nodes.length);
  if (isTag(holder)) setChildren(holder, [...before, ...nodes, ...after]);
  changes.touch(holder);
  paragraph.nodes = nodes;
}

/** The element that a paragraph is. Bare text in a list item or cell is given one. */
export function elementOf(paragraph: Paragraph, changes: PageChanges): Element {
  if (isParagraphElement(paragraph.holder)) return paragraph.holder;
  const [only, other] = paragraph.nodes;
  if (only && !other && isTag(only) && paragraph.runs[0]?.atom?.node === only) return only;
  const { nodes } = paragraph;
  const wrapper = element('p', styled(new Map(TIGHT)));
  replaceText(paragraph, [wrapper], changes);
  paragraph.holder = setChildren(wrapper, nodes);
  paragraph.nodes = nodes;
  return wrapper;
}

export const itemsOf = (list: Element, changes: PageChanges): Element[] =>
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

function setHeading(paragraph: Paragraph, level: number, changes: PageChanges): void {
  const own = elementOf(paragraph, changes);
  own.name = level ? `h${level}` : 'p';
  // Graph writes a heading's size and colour out, and they would outlast its level.
  delete own.attribs.style;
  changes.touch(own);
}

/** A box that is written without its label stands for whichever kind the paragraph has. */
function asOnParagraph(tag: Tag, { tags }: Paragraph): Tag {
  const box = tags.find(isCheckbox);
  const isOtherKind = tag.name === 'to-do' && !tags.some(({ name }) => name === 'to-do');
  return box && isOtherKind ? { ...tag, name: box.name } : tag;
}

function retag({ paragraph, item }: Place, quoted: Tag[], written: Tag[], changes: PageChanges): void {
  const dropped = lacking(quoted, written).map((tag) => asOnParagraph(tag, paragraph));
  const gained = lacking(written, quoted).map((tag) => asOnParagraph(tag, paragraph));
  if (dropped.length + gained.length === 0) return;
  const gainedNames = new Set(gained.map(({ name }) => name));
  const kept = lacking(paragraph.tags, dropped).filter(({ name }) => !gainedNames.has(name));
  const carrier = paragraph.tagged[0] ?? (item === paragraph.holder ? item : elementOf(paragraph, changes));
  for (const tagged of [...paragraph.tagged, carrier]) {
    setTags(tagged, tagged === carrier ? [...kept, ...gained] : []);
    changes.touch(tagged);
  }
}

/** Applies the difference between the tags and heading level that were quoted and those that were written. */
export function reshape(place: Place, quoted: Shape, written: Shape, changes: PageChanges): void {
  const changesLevel = quoted.heading !== written.heading && place.paragraph.heading !== written.heading;
  if (changesLevel) setHeading(place.paragraph, written.heading, changes);
  retag(place, quoted.tags, written.tags, changes);
}

/** Takes items out of their list and into a new one, which is not yet on the page. */
export function listOf(kind: string, items: Element[], changes: PageChanges): Element {
  for (const item of items) changes.takeOut(item);
  return element(kind, {}, items);
}

/** Makes an item show its number though the items above it are about to leave its list. */
export function pinNumber(item: Element, numbers: ReadonlyMap<Element, number>, changes: PageChanges): void {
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
