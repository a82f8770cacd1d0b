// A target is the generated id by which Graph lets an element be replaced, or have siblings inserted beside it.
import { type AnyNode, type ChildNode, type Document, type Element, isTag, isText } from 'domhandler';
import { findAll } from 'domutils';
import { positionOf } from '../model/style.ts';

const ADDRESSABLE = /^(p|h[1-6]|li|ul|ol|table|img|object)$/;

type List = Element & { name: 'ul' | 'ol' };

export const isList = (node: AnyNode | null | undefined): node is List =>
  !!node && isTag(node) && (node.name === 'ul' || node.name === 'ol');

/** White space between elements, which is the HTML's own layout. */
export const isLayout = (node: ChildNode): boolean => isText(node) && !/\S/.test(node.data);

export function targetOf(node: AnyNode | undefined): string | undefined {
  if (!node || !isTag(node) || !ADDRESSABLE.test(node.name) || positionOf(node)) return undefined;
  return node.attribs.id;
}

/** The targets of all that is nested under an item, or under a list's items, deepest first. */
function targetsUnder(node: ChildNode): string[] {
  if (isList(node)) return node.children.flatMap(targetsUnder);
  if (!isTag(node) || node.name !== 'li') return [];
  const content = node.children.filter((child) => !isLayout(child));
  const nested = isList(content[0]) ? content : content.slice(1);
  const deleted = nested.flatMap((child) => (isList(child) && !targetOf(child) ? child.children : [child]));
  return deleted.flatMap((child) => [...targetsUnder(child), targetOf(child) ?? []].flat());
}

/**
 * For the target of each list and item, what to delete before it is replaced. OneNote may keep or drop what is nested
 * under a replaced item. Once that is deleted and sent again, the page is the same either way.
 */
export function nestedTargets(document: Document): Map<string, string[]> {
  const nested = new Map<string, string[]>();
  for (const node of findAll(({ name }) => /^(li|ul|ol)$/.test(name), document.children)) {
    const target = targetOf(node);
    if (target) nested.set(target, targetsUnder(node));
  }
  return nested;
}
