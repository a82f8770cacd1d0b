import { type ChildNode, type Element, isTag, isText, type ParentNode } from 'domhandler';
import { findAll } from 'domutils';
import { Failure } from '../../platform/errors.ts';
import type { PatchCommand } from '../model/patch.ts';
import { positionOf } from '../model/style.ts';
import { setChildren, toXhtml } from '../model/xhtml.ts';
import { refuseOversized } from '../write/size.ts';
import { refuseToDiscard, resend } from './resend.ts';

/** Graph has no delete action, but it drops an empty paragraph. */
const NOTHING = '<p></p>';

const isLayout = (node: ChildNode): boolean => isText(node) && !/\S/.test(node.data);
export const isList = (node: ParentNode | ChildNode | null | undefined): node is Element =>
  !!node && isTag(node) && (node.name === 'ul' || node.name === 'ol');

/** The generated id by which Graph lets an element be replaced, or have siblings inserted. */
function handleOf(node: ParentNode | ChildNode | undefined): string | undefined {
  if (!node || !isTag(node) || positionOf(node)) return undefined;
  return /^(p|h[1-6]|li|ul|ol|table|img|object)$/.test(node.name) ? node.attribs.id : undefined;
}

function* ancestors(node: ChildNode | ParentNode): Generator<ParentNode> {
  for (let parent = node.parent; parent; parent = parent.parent) yield parent;
}

/** Records changes made to a page's elements, and turns them into the fewest and smallest PATCH commands. */
export class PageChanges {
  readonly #touched = new Set<ParentNode>();
  readonly #added = new Set<ChildNode>();
  /** These stay in place until the end, as anchors for what is added beside them. */
  readonly #removed = new Set<ChildNode>();
  /** Lists and tables that have lost a child, and go too if it was their last. */
  readonly #emptied = new Set<Element>();

  /** The attributes or inline content of `node` have changed. */
  touch(node: ParentNode): void {
    this.#touched.add(node);
    if (isList(node)) this.#emptied.add(node);
  }

  /** `node` has been put into the page. */
  added(node: Element): void {
    this.#added.add(node);
  }

  remove(node: ChildNode): void {
    refuseToDiscard(node);
    this.#removed.add(node);
    const { parent } = node;
    const collapses = parent && isTag(parent) && /^(ul|ol|table|tbody)$/.test(parent.name);
    if (collapses) this.#emptied.add(parent);
  }

  isGone(node: ChildNode): boolean {
    return this.#removed.has(node) || isLayout(node);
  }

  /** The commands, and the images on the page that they send again. Leaves the tree as the page will be. */
  finish(): { commands: PatchCommand[]; images: string[] } {
    for (const parent of this.#emptied) if (parent.children.every((child) => this.isGone(child))) this.remove(parent);
    const parents = new Set([...this.#added, ...this.#removed].flatMap((node) => node.parent ?? []));
    for (const parent of parents) if (isList(parent)) this.#keepFirstNumber(parent);
    const insertions = [...parents].flatMap((parent) => this.#insertionsIn(parent));
    for (const node of this.#removed)
      if (!handleOf(node) && !this.#added.has(node) && node.parent) this.touch(node.parent);
    const replaced = new Set<ParentNode | ChildNode>([...this.#removed].filter(handleOf));
    for (const node of this.#touched) {
      const around = [node, ...ancestors(node)];
      const target = around.find((outer) => handleOf(outer) || this.#added.has(outer as ChildNode));
      if (!target) throw unreachable(node);
      if (handleOf(target)) replaced.add(target);
    }
    const isCovered = (node: ChildNode | ParentNode): boolean =>
      [...ancestors(node)].some((outer) => replaced.has(outer) || this.#added.has(outer));
    const plans = [
      ...insertions.filter(({ nodes }) => !nodes.some(isCovered)),
      ...([...replaced] as ChildNode[])
        .filter((node) => !isCovered(node))
        .map((node) => ({
          target: handleOf(node) ?? '',
          action: 'replace' as const,
          nodes: this.#removed.has(node) ? [] : [node],
        })),
    ];
    for (const parent of parents)
      if (isTag(parent))
        setChildren(
          parent,
          parent.children.filter((child) => !this.#removed.has(child)),
        );

    const images = new Set<string>();
    const commands = plans.map(({ nodes, ...command }) => {
      const content = nodes.flatMap((node) => resend(node));
      for (const { attribs } of findAll(({ name }) => name === 'img', content)) {
        if (attribs.src && !attribs.src.startsWith('data:')) images.add(attribs.src);
      }
      return { ...command, content: toXhtml(content) || NOTHING };
    });
    refuseOversized(JSON.stringify(commands));
    return { commands, images: [...images] };
  }

  /** A list that does not start at 1 says so on its first item, which may no longer be the first. */
  #keepFirstNumber(list: Element): void {
    const items = list.children.filter(isTag);
    const [was, is] = [items.find((item) => !this.#added.has(item)), items.find((item) => !this.#removed.has(item))];
    if (!was?.attribs.value || !is || was === is) return;
    is.attribs.value ??= was.attribs.value;
    delete was.attribs.value;
    for (const item of [was, is]) if (!this.#removed.has(item)) this.touch(item);
  }

  /** Each run of new children goes in beside a neighbour that has an id. Failing that, the parent is sent whole. */
  #insertionsIn(parent: ParentNode): (Omit<PatchCommand, 'content'> & { nodes: ChildNode[] })[] {
    const children = parent.children.filter((child) => !isLayout(child));
    const insertions = [];
    for (let from = 0; from < children.length; from++) {
      let to = from;
      while (this.#added.has(children[to] as ChildNode)) to++;
      const nodes = children.slice(from, to).filter((node) => !this.#removed.has(node));
      const [previous, next] = [handleOf(children[from - 1]), handleOf(children[to])];
      from = to;
      if (nodes.length === 0) continue;
      if (previous) insertions.push({ target: previous, action: 'insert', position: 'after', nodes } as const);
      else if (next) insertions.push({ target: next, action: 'insert', position: 'before', nodes } as const);
      else this.touch(parent);
    }
    return insertions;
  }
}

function unreachable(node: ParentNode): Failure {
  const what =
    isTag(node) && node.name === 'img'
      ? 'an image that is placed freely on the page'
      : 'text that has no paragraph of its own';
  return new Failure(
    'unsupported',
    `Microsoft's API has no way to change ${what}. Nothing was written. Change it in OneNote itself.`,
  );
}
