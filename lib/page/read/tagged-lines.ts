// The tagged lines of a page, each with what a reader needs to understand it away from the page.
import { isTag, type ParentNode } from 'domhandler';
import { positionOf } from '../model/style.ts';
import { isCheckbox } from '../model/tags.ts';
import { oneLine } from './atoms.ts';
import type { Block, Paragraph, Row } from './blocks.ts';
import {
  type Heading,
  headerOf,
  type Line,
  MAX_CELLS,
  MAX_PART,
  parentsOf,
  placeOf,
  type TaggedLine,
} from './nesting.ts';

/** Outlines whose left edges are this close, in px, are one under the other. */
const COLUMN_WIDTH = 60;

/** OneNote indents a paragraph outside a list with a margin. */
function indentOf({ holder }: Paragraph): number {
  const style = isTag(holder) ? (holder.attribs.style ?? '') : '';
  return Number(/margin-left: ?(\d+)/.exec(style)?.[1] ?? 0);
}

function outlineOf(inner: ParentNode): ParentNode {
  let node = inner;
  while (node.parent && isTag(node.parent) && node.parent.name !== 'body') node = node.parent;
  return node;
}

function paragraphsIn(blocks: Block[]): Paragraph[] {
  return blocks.flatMap((block) => {
    if (block.kind === 'list') return block.items.flatMap((item) => paragraphsIn(item.blocks));
    if (block.kind === 'table')
      return block.rows.flatMap((row) => row.cells.flatMap((cell) => paragraphsIn(cell.blocks)));
    return block.kind === 'paragraph' ? [block] : [];
  });
}

const hasBox = ({ tags }: Paragraph): boolean => tags.some(isCheckbox);

/** A function, as most lines have no tag and need none. */
type Context = () => string[];

export function taggedLines(blocks: Block[], textOf: (paragraph: Paragraph) => string): TaggedLine[] {
  const lines: TaggedLine[] = [];
  let headings: Heading[] = [];
  let outline: ParentNode | undefined;
  let column = 0;
  /** By column: the headings that an outline ended with, which are those of the outline under it. */
  const handedDown = new Map<number, Heading[]>();
  const partOf = (paragraph: Paragraph) => oneLine(textOf(paragraph)).slice(0, MAX_PART);

  /** A heading ends with its outline, unless it is handed down. */
  function enterOutline(inner: ParentNode): void {
    const entered = outlineOf(inner);
    if (entered === outline) return;
    outline = entered;
    const left = positionOf(entered)?.left;
    if (left === undefined) return;
    column = [...handedDown.keys()].find((edge) => Math.abs(edge - left) <= COLUMN_WIDTH) ?? left;
    headings = handedDown.get(column) ?? [];
  }

  function visitParagraph(paragraph: Paragraph, context: Context, unshown: string[]): void {
    const level = paragraph.heading;
    const title = level > 0 && oneLine(textOf(paragraph));
    if (title) headings = headings.filter((heading) => heading.level < level);
    for (const tag of paragraph.tags) {
      const text = oneLine(textOf(paragraph));
      const place = placeOf(headings, context(), unshown);
      lines.push({ tag: tag.name, checkbox: isCheckbox(tag), done: tag.done, text, ...place });
    }
    if (title) headings = [...headings, { level, text: title }];
    if (title) handedDown.set(column, headings);
    else handedDown.delete(column);
  }

  function visitTable(rows: Row[], outer: Context, unshown: string[]): void {
    const textsOf = (row: Row | undefined) =>
      (row?.cells ?? [])
        .slice(0, MAX_CELLS)
        .map(({ blocks }) => paragraphsIn(blocks).map(partOf).join(' ').slice(0, MAX_PART));
    const boxes = rows.map(({ cells }) => cells.map(({ blocks }) => paragraphsIn(blocks).some(hasBox)));
    const { hasHeader, isShown } = headerOf(boxes);
    const headers = hasHeader ? textsOf(rows[0]) : [];
    for (const row of rows) {
      const headingsAbove = headings;
      let texts: string[] | undefined;
      for (const [index, cell] of row.cells.entries()) {
        const header = row === rows[0] ? '' : (headers[index] ?? '');
        const context = () => {
          texts ??= textsOf(row);
          const otherCells = texts.filter((text, other) => text && other !== index).join(' | ');
          return [...outer(), isShown ? header : '', otherCells];
        };
        visit(cell.blocks, context, [...unshown, header]);
        // A heading ends with its cell, unless that is the whole row.
        if (row.cells.length > 1) headings = headingsAbove;
      }
    }
  }

  /** In a list item, whatever follows the first paragraph is under it. */
  function visit(blocks: Block[], outer: Context, unshown: string[], isItem = false): void {
    let parents: Line[] = [];
    const under = (above: Line[]) => () => [...outer(), ...above.map(({ text }) => text())];
    for (const block of blocks) {
      if (block.kind === 'paragraph') {
        enterOutline(block.holder);
        const indent = isItem && block === blocks[0] ? -1 : indentOf(block);
        const line = { indent, hasBox: hasBox(block), text: () => partOf(block) };
        parents = parentsOf(line, parents);
        visitParagraph(block, under(parents), unshown);
        parents = block.heading > 0 ? [] : [...parents, line];
      } else if (block.kind === 'list') {
        // A list belongs to the line above it, unless that is a to-do of its own.
        parents = parentsOf({ indent: Infinity, hasBox: false, text: () => '' }, parents);
        const above = parents.filter((line) => line.indent < 0 || !line.hasBox);
        for (const item of block.items) visit(item.blocks, under(above), unshown, true);
      } else if (block.kind === 'table') {
        parents = parents.filter(({ indent }) => indent < 0);
        enterOutline(block.element);
        visitTable(block.rows, under(parents), unshown);
      } else if (!isItem) parents = [];
    }
  }

  visit(blocks, () => [], []);
  return lines;
}
