import type { Element } from 'domhandler';
import { listStyleOf, numberLabel } from '../model/lists.ts';
import { isCheckbox, tagMarkdown } from '../model/tags.ts';
import { type Block, type Item, isBlank, type Paragraph, type Row } from './blocks.ts';
import { backticksFor, escapeBox, escapeLineStart } from './escape.ts';
import { Format } from './formats.ts';
import { inlineMarkdown, visible } from './inline.ts';

/** Where a paragraph is in the Markdown, from the start of its line. */
export interface Place {
  paragraph: Paragraph;
  start: number;
  end: number;
  fenced: boolean;
  inCell: boolean;
  /** The list item that this paragraph opens. */
  item: Element | undefined;
}

export interface RowPlace {
  row: Row;
  start: number;
  end: number;
}

const isCode = (block: Block | undefined): block is Paragraph =>
  block?.kind === 'paragraph' &&
  block.heading === 0 &&
  block.tags.length === 0 &&
  block.runs.every((run) => isBlank(run) || (run.formats === Format.code && !run.href));

const codeOf = (paragraph: Paragraph): string =>
  visible(paragraph.runs.map((run) => run.text).join(''))
    .replace(/^\n+/, '')
    .trimEnd();

const isTodo = (block: Block): boolean =>
  block.kind === 'paragraph' && block.heading === 0 && block.tags.some(isCheckbox);

/** The kind of list that a block reads as, so that to-dos and bullets next to each other make one list. */
function listKind(block: Block): 'bullets' | 'numbers' | undefined {
  if (block.kind === 'list') return block.items[0]?.number === undefined ? 'bullets' : 'numbers';
  return isTodo(block) ? 'bullets' : undefined;
}

const isEmptyLine = (block: Block | undefined): boolean => block?.kind === 'gap' && block.isLine;

const isEmpty = (block: Block): boolean =>
  block.kind === 'gap' || (block.kind === 'list' && !block.items.some(isShown));
const isShown = (item: Item): boolean => !item.blocks.every(isEmpty);

/** `adjacent` is false where an empty line or the end of an outline came between the two. */
function needsBlankLine(block: Block, previous: Block, adjacent: boolean, inItem: boolean): boolean {
  const kind = listKind(block);
  if (!kind) return true;
  if (adjacent && kind === listKind(previous)) return false;
  // Only a bullet or the number 1 may start a list right under a line of text.
  const firstNumber = block.kind === 'list' ? block.items.find(isShown)?.number : undefined;
  return !inItem || previous.kind === 'table' || (firstNumber ?? 1) !== 1;
}

function markerOf({ element, number }: Item): string {
  if (!element) return '';
  return number === undefined ? '- ' : `${numberLabel(number, listStyleOf(element))} `;
}

/** Writes blocks as Markdown, and notes where each paragraph and table row went. */
export class PageMarkdown {
  text = '';
  readonly places: Place[] = [];
  /** The rows of outermost tables. */
  readonly rows: RowPlace[] = [];
  readonly indents = new Map<Element, number>();
  #inCell = false;
  #sharesLine = false;
  #lineStart = 0;

  constructor(blocks: Block[]) {
    this.#blocks(blocks, '', undefined);
  }

  #newLine(indent: string, blankBefore = false): void {
    const lineEnd = blankBefore ? '\n\n' : '\n';
    this.text += this.#inCell ? '<br>' : lineEnd;
    this.#lineStart = this.text.length;
    this.text += indent;
  }

  /** The current line is already started, with the bullet if the blocks are those of an `item`. */
  #blocks(blocks: Block[], indent: string, item: Element | undefined): void {
    let previous: Block | undefined;
    for (let index = 0, block = blocks[0]; block; block = blocks[++index]) {
      if (isEmpty(block)) continue;
      if (previous) this.#newLine(indent, needsBlankLine(block, previous, blocks[index - 1] === previous, !!item));
      const opened = previous ? undefined : item;
      if (block.kind === 'list') this.#list(block.items, indent);
      else if (block.kind === 'table') this.#table(block.rows, indent);
      else if (block.kind === 'paragraph') {
        const fenced = opened || this.#inCell ? 0 : this.#fence(blocks, index, indent);
        if (fenced) index += fenced - 1;
        else this.#paragraph(block, indent, opened);
      }
      previous = block;
    }
  }

  #paragraph(paragraph: Paragraph, indent: string, item: Element | undefined): void {
    const start = this.#lineStart;
    const { box, labels } = tagMarkdown(paragraph.tags);
    const bullet = isTodo(paragraph) && !item && !this.#inCell ? '- ' : '';
    const joinsLines = (this.#inCell || paragraph.heading > 0) && paragraph.runs.some(({ text }) => text === '\n');
    let lines = inlineMarkdown(paragraph.runs, this.#sharesLine || joinsLines);
    if (this.#inCell) lines = lines.map((line) => line.replaceAll('|', '\\|'));
    if (paragraph.heading > 0) {
      const title = lines.join('<br>').replace(/(?<=^|\s)#+$/, '\\$&');
      lines = [escapeBox(title)];
      this.text += `${'#'.repeat(paragraph.heading)} `;
    } else {
      lines = lines.map(this.#inCell ? escapeBox : escapeLineStart);
    }
    this.text += bullet + box;
    lines.forEach((line, index) => {
      if (index > 0) this.#newLine(line && indent + (bullet && '  '));
      this.text += line;
    });
    this.text += labels;
    this.places.push({ paragraph, start, end: this.text.length, fenced: false, inCell: this.#inCell, item });
  }

  /** Writes the code block that starts at `from`, if one does, and says how many blocks it took. */
  #fence(blocks: Block[], from: number, indent: string): number {
    const lines: { paragraph: Paragraph; code: string; blank: boolean }[] = [];
    let end = from;
    for (let next = from, block = blocks[next]; isCode(block); block = blocks[next]) {
      lines.push({ paragraph: block, code: codeOf(block), blank: next > end });
      end = next + 1;
      next = end;
      while (isEmptyLine(blocks[next])) next++;
    }
    const [first, second] = lines;
    if (!first) return 0;
    // One line is a block only if its paragraph is set in the font, and not just its words.
    const isBlock = second || first.code.includes('\n') || first.paragraph.formats & Format.code;
    if (!isBlock) return 0;
    const fence = backticksFor(lines.map(({ code }) => code).join('\n'), 3);
    this.text += fence;
    for (const { paragraph, code, blank } of lines) {
      this.#newLine(indent, blank);
      const start = this.#lineStart;
      this.text += code.replaceAll('\n', `\n${indent}`);
      this.places.push({ paragraph, start, end: this.text.length, fenced: true, inCell: false, item: undefined });
    }
    this.#newLine(indent);
    this.text += fence;
    return end - from;
  }

  #list(items: Item[], indent: string): void {
    for (const [index, item] of items.filter(isShown).entries()) {
      if (index > 0) this.#newLine(indent);
      const { element, blocks } = item;
      const marker = markerOf(item);
      if (element) this.indents.set(element, indent.length);
      this.text += marker;
      this.#blocks(blocks, indent + ' '.repeat(marker.length), element);
    }
  }

  #table(rows: Row[], indent: string): void {
    if (this.#inCell) {
      this.#nestedTable(rows);
      return;
    }
    const columns = rows.reduce((most, row) => Math.max(most, row.cells.length), 0);
    rows.forEach((row, index) => {
      if (index > 0) this.#newLine(indent);
      const start = this.#lineStart;
      this.#inCell = true;
      for (const cell of row.cells) {
        this.#sharesLine = cell.blocks.length > 1 || cell.blocks[0]?.kind !== 'paragraph';
        this.#cell('| ', cell.blocks);
        this.text += ' ';
      }
      this.#inCell = this.#sharesLine = false;
      // Markdown fills up short rows by itself, but drops the cells that the first row lacks.
      this.text += index === 0 ? `${'| '.repeat(columns - row.cells.length)}|` : '|';
      if (index === 0) this.text += `\n${indent}${'|---'.repeat(columns)}|`;
      this.rows.push({ row, start, end: this.text.length });
    });
  }

  /** Markdown tables do not nest, so an inner one is HTML. */
  #nestedTable(rows: Row[]): void {
    this.text += '<table>';
    for (const row of rows) {
      this.text += '<tr>';
      for (const cell of row.cells) {
        this.#cell('<td>', cell.blocks);
        this.text += '</td>';
      }
      this.text += '</tr>';
    }
    this.text += '</table>';
  }

  #cell(opening: string, blocks: Block[]): void {
    this.text += opening;
    this.#lineStart = this.text.length;
    this.#blocks(blocks, '', undefined);
  }
}
