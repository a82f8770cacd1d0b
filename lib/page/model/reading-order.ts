import type { ChildNode, ParentNode } from 'domhandler';
import { positionOf } from './style.ts';

/** Boxes placed by hand count as level when they are this close, in px: less than a line of text. */
const TOLERANCE = 14;

/** A positioned node, with the nodes after it that have no position. */
interface Placed {
  nodes: ChildNode[];
  left: number;
  top: number;
}

/** Sorts boxes by one edge, and groups those whose edges nearly line up. */
function aligned(boxes: Placed[], edge: 'left' | 'top'): Placed[][] {
  const groups: Placed[][] = [];
  let [first, previous] = [-Infinity, -Infinity];
  for (const box of boxes.toSorted((a, b) => a[edge] - b[edge])) {
    // The second test keeps a staircase of boxes from counting as one row.
    if (box[edge] - previous > TOLERANCE || box[edge] - first > 2 * TOLERANCE) {
      groups.push([]);
      first = box[edge];
    }
    groups.at(-1)?.push(box);
    previous = box[edge];
  }
  return groups;
}

/** The body's children row by row, each from left to right. Content with no position stays behind what precedes it. */
export function inReadingOrder(body: ParentNode): ChildNode[] {
  const leading: ChildNode[] = [];
  const boxes: Placed[] = [];
  for (const node of body.children) {
    const position = positionOf(node);
    if (position) boxes.push({ nodes: [], ...position });
    (boxes.at(-1)?.nodes ?? leading).push(node);
  }
  const rows = aligned(boxes, 'top');
  const stacks = rows.flatMap((row) => aligned(row, 'left'));
  const ordered = stacks.flatMap((stack) => stack.sort((a, b) => a.top - b.top));
  return [...leading, ...ordered.flatMap(({ nodes }) => nodes)];
}
