// The tagged lines of a page, each with what a reader needs to understand it away from the page.
import { isTag } from 'domhandler';
import { isCheckbox } from '../model/tags.ts';
import { oneLine } from './atoms.ts';
import type { Block, Paragraph, Row } from './blocks.ts';

export interface TaggedLine {
  tag: string;
  checkbox: boolean;
  done: boolean;
  text: string;
  heading?: string | undefined;
  /** The lines that it is nested under, outermost first, and the other cells of its table row. */
  context?: string | undefined;
}

/** For each line or cell of a context. */
const MAX_PART = 200;
const MAX_CELLS = 20;

/** OneNote indents a paragraph outside a list with a margin. */
function indentOf({ holder }: Paragraph): number {
  const style = isTag(holder) ? (holder.attribs.style ?? '') : '';
  return Number(/margin-left: ?(\d+)/.exec(style)?.[1] ?? 0);
}

function paragraphsIn(blocks: Block[]): Paragraph[] {
  return blocks.flatMap((block) => {
    if (block.kind === 'list') return block.items.flatMap((item) => paragraphsIn(item.blocks));
    if (block.kind === 'table')
      return block.rows.flatMap((row) => row.cells.flatMap((cell) => paragraphsIn(cell.blocks)));
    return block.kind === 'paragraph' ? [block] : [];
  });
}

export function taggedLines(blocks: Block[], textOf: (paragraph: Paragraph) => string): TaggedLine[] {
  const lines: TaggedLine[] = [];
  let heading: string | undefined;
  const partOf = (paragraph: Paragraph) => oneLine(textOf(paragraph)).slice(0, MAX_PART);

  /** Contexts are functions, as most lines have no tag and need none. */
  type Context = () => string[];

  function visitParagraph(paragraph: Paragraph, context: Context): void {
    for (const tag of paragraph.tags) {
      const text = oneLine(textOf(paragraph));
      const line: TaggedLine = { tag: tag.name, checkbox: isCheckbox(tag), done: tag.done, text };
      const around = context().filter(Boolean).join(' > ');
      if (heading) line.heading = heading;
      if (around) line.context = around;
      lines.push(line);
    }
    if (paragraph.heading > 0) heading = oneLine(textOf(paragraph)) || heading;
  }

  function visitRow({ cells }: Row, outer: Context): void {
    let texts: string[] | undefined;
    for (const [index, cell] of cells.entries()) {
      visit(cell.blocks, () => {
        texts ??= cells
          .slice(0, MAX_CELLS)
          .map(({ blocks }) => paragraphsIn(blocks).map(partOf).join(' ').slice(0, MAX_PART));
        return [...outer(), texts.filter((text, other) => text && other !== index).join(' | ')];
      });
    }
  }

  /** In a list item, whatever follows the first paragraph is under it. */
  function visit(blocks: Block[], outer: Context, isItem = false): void {
    let parents: { paragraph: Paragraph; indent: number }[] = [];
    const under = (above: typeof parents) => () => [...outer(), ...above.map(({ paragraph }) => partOf(paragraph))];
    for (const block of blocks) {
      if (block.kind === 'paragraph') {
        const indent = isItem && block === blocks[0] ? -1 : indentOf(block);
        parents = parents.filter((parent) => parent.indent < indent);
        visitParagraph(block, under(parents));
        parents = block.heading > 0 ? [] : [...parents, { paragraph: block, indent }];
      } else if (block.kind === 'list') {
        // A list belongs to the line above it, unless that is a to-do of its own.
        const above = parents.filter(({ paragraph, indent }) => indent < 0 || paragraph.tags.length === 0);
        for (const item of block.items) visit(item.blocks, under(above), true);
      } else if (block.kind === 'table') {
        for (const row of block.rows) visitRow(row, under(parents.filter(({ indent }) => indent < 0)));
        parents = parents.filter(({ indent }) => indent < 0);
      } else if (!isItem) parents = [];
    }
  }

  visit(blocks, () => []);
  return lines;
}
