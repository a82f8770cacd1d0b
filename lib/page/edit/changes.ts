import { type ChildNode, type Document, type Element, isTag, type ParentNode } from 'domhandler';
import { removeElement, replaceElement } from 'domutils';
import { Failure } from '../../platform/errors.ts';
import type { PatchCommand } from '../model/patch.ts';
import { element, setChildren, toXhtml } from '../model/xhtml.ts';
import { refuseOversized } from '../write/size.ts';
import { refuseToDiscard, resend } from './resend.ts';
import { isLayout, isList, nestedTargets, targetOf } from './targets.ts';

/** Graph has no delete action. An element that is replaced with this is gone, and leaves no blank line. */
export const NOTHING = '<div></div>';

/** A command whose content is still nodes of the page. */
type Step = Omit<PatchCommand, 'content'> & { nodes: ChildNode[] };

function ancestorsOf(node: ChildNode | ParentNode): ParentNode[] {
  const ancestors: ParentNode[] = [];
  for (let parent = node.parent; parent; parent = parent.parent) ancestors.push(parent);
  return ancestors;
}

function unreachable(node: ParentNode): Failure {
  const isImage = isTag(node) && node.name === 'img';
  const what = isImage ? 'an image that is placed freely on the page' : 'text that has no paragraph of its own';
  return new Failure(
    'unsupported',
    `Microsoft's API has no way to change ${what}. Nothing was written. Change it in OneNote itself.`,
  );
}

/** Records changes made to a page's elements, and turns them into the fewest and smallest PATCH commands. */
export class PageChanges {
  readonly #nestedTargets: Map<string, string[]>;
  readonly #touched = new Set<ParentNode>();
  readonly #added = new Set<ChildNode | ParentNode>();
  /** These stay in place until the end, as anchors for what is added beside them. */
  readonly #removed = new Set<ChildNode>();
  /** Lists and tables that have lost a child, and go too if it was their last. */
  readonly #shrunk = new Set<Element>();

  /** `document` is the page before any change. */
  constructor(document: Document) {
    this.#nestedTargets = nestedTargets(document);
  }

  /** The attributes or inline content of `node` have changed. */
  touch(node: ParentNode): void {
    this.#touched.add(node);
  }

  /** `node` has been put into the page. */
  added(node: Element): void {
    this.#added.add(node);
    if (isList(node)) this.#shrunk.add(node);
  }

  remove(node: ChildNode): void {
    refuseToDiscard(node);
    this.#removed.add(node);
    const { parent } = node;
    if (parent && isTag(parent) && /^(ul|ol|table|tbody)$/.test(parent.name)) this.#shrunk.add(parent);
  }

  /** Deletes `node` from its place, so that it can be added elsewhere. */
  takeOut(node: Element): void {
    if (this.#added.delete(node)) {
      removeElement(node);
      return;
    }
    const { id } = node.attribs;
    const placeholder = element(node.name, id ? { id } : {});
    replaceElement(node, placeholder);
    node.parent = node.prev = node.next = null;
    delete node.attribs.id;
    this.remove(placeholder);
  }

  isGone(node: ChildNode): boolean {
    return this.#removed.has(node) || isLayout(node);
  }

  /** Leaves the tree as the page will be. */
  finish(): PatchCommand[] {
    for (const parent of this.#shrunk) {
      // A list without a target is gone once its items are.
      if (isList(parent) && !targetOf(parent) && !this.#added.has(parent)) continue;
      if (parent.children.every((child) => this.isGone(child))) this.remove(parent);
    }
    const parents = new Set([...this.#added, ...this.#removed].flatMap((node) => node.parent ?? []));
    for (const parent of parents) if (isList(parent)) this.#keepFirstNumber(parent);

    const insertions = [...parents].flatMap((parent) => this.#insertionsIn(parent));
    const replaced = this.#replacedElements();
    const isSentWithAncestor = (node: ChildNode): boolean =>
      ancestorsOf(node).some((outer) => replaced.has(outer as Element) || this.#added.has(outer));
    const steps = [
      ...insertions.filter(({ nodes }) => !nodes.some(isSentWithAncestor)),
      ...[...replaced].filter((node) => !isSentWithAncestor(node)).flatMap((node) => this.#replacementOf(node)),
    ];

    for (const parent of parents) {
      const remaining = parent.children.filter((child) => !this.#removed.has(child));
      if (isTag(parent)) setChildren(parent, remaining);
    }
    const commands = steps.map(({ nodes, ...command }) => {
      const content = toXhtml(nodes.flatMap((node) => resend(node)));
      return { ...command, content: content || NOTHING };
    });
    refuseOversized(JSON.stringify(commands));
    return commands;
  }

  /** The removed elements that have a target, and the smallest one with a target around every other change. */
  #replacedElements(): Set<ChildNode> {
    const replaced = new Set<ChildNode>();
    for (const node of this.#removed) {
      if (targetOf(node)) replaced.add(node);
      else if (!this.#added.has(node) && node.parent) this.touch(node.parent);
    }
    for (const node of this.#touched) {
      const sent = [node, ...ancestorsOf(node)].find((outer) => targetOf(outer) || this.#added.has(outer));
      if (!sent) throw unreachable(node);
      if (targetOf(sent)) replaced.add(sent);
    }
    return replaced;
  }

  #replacementOf(node: ChildNode): Step[] {
    const target = targetOf(node) ?? '';
    const nested = this.#nestedTargets.get(target) ?? [];
    const deletions = nested.map((inner): Step => ({ target: inner, action: 'replace', nodes: [] }));
    return [...deletions, { target, action: 'replace', nodes: this.#removed.has(node) ? [] : [node] }];
  }

  /** A list that does not start at 1 says so on its first item, which may no longer be the first. */
  #keepFirstNumber(list: Element): void {
    const items = list.children.filter(isTag);
    const oldFirst = items.find((item) => !this.#added.has(item));
    const newFirst = items.find((item) => !this.#removed.has(item));
    const number = oldFirst?.attribs.value;
    if (!oldFirst || !number || !newFirst || oldFirst === newFirst) return;
    newFirst.attribs.value ??= number;
    delete oldFirst.attribs.value;
    this.touch(newFirst);
    if (!this.#removed.has(oldFirst)) this.touch(oldFirst);
  }

  /** New children that follow one another go in beside a neighbour with a target. Failing that, the parent is sent whole. */
  #insertionsIn(parent: ParentNode): Step[] {
    const children = parent.children.filter((child) => !isLayout(child));
    const insertions: Step[] = [];
    let previous: ChildNode | undefined;
    let nodes: ChildNode[] = [];
    for (const child of [...children, undefined]) {
      if (child && this.#added.has(child)) {
        if (!this.#removed.has(child)) nodes.push(child);
        continue;
      }
      const above = targetOf(previous);
      const target = above ?? targetOf(child);
      if (nodes.length > 0 && target) {
        insertions.push({ target, action: 'insert', position: above ? 'after' : 'before', nodes });
      } else if (nodes.length > 0) this.touch(parent);
      previous = child;
      nodes = [];
    }
    return insertions;
  }
}
