// An edit's text is an excerpt of a page's Markdown: it may start in the middle of a line, a list, a table or a code
// block. The parser is given stand-ins for what comes before it, and drafts are made of the tokens that follow them.

import { isTag, type ParentNode } from 'domhandler';
import type { Token } from 'markdown-it';
import { isFailure } from '../../platform/errors.ts';
import { isLettered } from '../model/lists.ts';
import type { Place } from '../read/markdown.ts';
import { RULE } from '../write/allowlist.ts';
import { blockTokens, type LinkDefinitions } from '../write/from-markdown.ts';
import { NESTING_STEP } from '../write/nesting.ts';
import { cellsOfRow, type LooseRows, rowOfCells } from '../write/table-rows.ts';
import { codeDraft, type Draft, literalDraft, NO_SHAPE, paragraphDraft, type Shape } from './drafts.ts';

/** Where on the page an excerpt stands. */
export interface Surroundings {
  /** The column at which the list items around it have their content. */
  indent?: number;
  /** It starts inside a paragraph, where a dash or number is no list marker. */
  midLine?: boolean;
  /** The line that opened the code block in which it starts. */
  fence?: string | undefined;
  rows?: LooseRows | undefined;
  /** It is in a lettered or Roman list, where even a lone `B.` is a marker. */
  amongLetters?: boolean;
  /** A single line end starts a paragraph, and not a new line in the same one. */
  lineIsParagraph?: boolean;
  codeLineIsParagraph?: boolean;
  /** `[ ]` is a checkbox at the start of any line, and not only after a list marker. */
  boxesAnywhere?: boolean;
  definitions?: LinkDefinitions;
}

/** Stands for the page's text on either side of an excerpt. No caller's text has it, as XML forbids it. */
const OTHER_TEXT = '\uffff';
const BEFORE_BOX = /\n(?=\[[ xX]\] )/;

const withoutOtherText = (text: string): string => text.replaceAll(OTHER_TEXT, '');

/** Whether any of these paragraphs is in a lettered or Roman list, at any depth. */
export function isAmongLetters(places: Place[]): boolean {
  const isInside = (node: ParentNode | null): boolean =>
    !!node && isTag(node) && ((node.name === 'li' && isLettered(node)) || isInside(node.parent));
  return places.some(({ paragraph }) => isInside(paragraph.holder));
}

/** Lines that open the list items, and the code block, that the excerpt is in. */
function openingLines({ indent = 0, fence }: Surroundings): string[] {
  const lines: string[] = [];
  for (let column = 0; column + NESTING_STEP <= indent; column += NESTING_STEP) {
    lines.push(`${' '.repeat(column)}- ${OTHER_TEXT}`);
  }
  if (lines.length > 0) lines.push('');
  if (fence) lines.push(fence);
  return lines;
}

/** Shows where the page's own text joins the excerpt, or a blank line would otherwise go unnoticed. */
function excerptLines(markdown: string, { indent = 0, midLine, fence }: Surroundings): string[] {
  const lines = markdown.split('\n');
  if (midLine || (!fence && !lines[0]?.trim())) lines[0] = ' '.repeat(indent) + OTHER_TEXT + lines[0];
  const last = lines.length - 1;
  if (!lines[last]?.trim()) lines[last] += OTHER_TEXT;
  return lines;
}

interface OpenItem {
  shape: Shape;
  /** The draft that has the item's marker. */
  first?: Draft;
  isStandIn: boolean;
}

class DraftWriter {
  readonly drafts: Draft[] = [];
  readonly #surroundings: Surroundings;
  readonly #lines: string[];
  /** The number of stand-in lines before the excerpt. */
  readonly #offset: number;
  readonly #items: OpenItem[] = [];
  #quoteDepth = 0;
  #heading = 0;
  #row: string[] | undefined;
  #dashes: string[] = [];

  constructor(lines: string[], offset: number, surroundings: Surroundings) {
    this.#lines = lines;
    this.#offset = offset;
    this.#surroundings = surroundings;
  }

  take(token: Token): void {
    const { type, tag, nesting, content } = token;
    if (type === 'inline') this.#text(token);
    else if (type === 'list_item_open') this.#openItem(token);
    else if (type === 'list_item_close') this.#items.pop();
    else if (type === 'heading_open') this.#heading = Number(tag[1]);
    else if (type === 'heading_close') this.#heading = 0;
    else if (tag === 'blockquote') this.#quoteDepth += nesting;
    else if (type === 'fence' || type === 'code_block') this.#code(content);
    else if (type === 'hr') this.#add((shape) => ({ ...literalDraft(RULE), shape }));
    else if (type === 'tr_open') this.#row = [];
    else if (type === 'th_open') this.#dashes.push(dashesFor(String(token.attrGet('style'))));
    else if (type === 'tr_close') this.#addRow(this.#row ?? []);
    else if (type === 'loose_row') this.#looseRow(cellsOfRow(content));
  }

  #looseRow(cells: string[]): void {
    // Dashes are what is left of a header that was deleted or given more cells.
    const isDashes = cells.every((cell) => /^(:-+:?|-+:|-{3,})$/.test(cell));
    if (!isDashes || this.#surroundings.rows === 'body') this.#addRow(cells);
  }

  #openItem(token: Token): void {
    const { map, info } = token;
    const line = map?.[0] ?? 0;
    const parent = this.#items.at(-1);
    if (parent?.first) parent.first.shape.isParent = true;
    // The lines of a quote start with its own markers, which are no part of the nesting.
    const written = this.#quoteDepth > 0 ? 0 : (this.#lines[line]?.search(/\S/) ?? 0);
    const indent = Math.max(written, parent ? parent.shape.indent + NESTING_STEP : 0);
    const shape: Shape = { ...NO_SHAPE, indent, list: info ? 'ol' : 'ul', number: info ? Number(info) : undefined };
    const style = token.attrGet('style');
    if (style) shape.markerStyle = String(style);
    this.#items.push({ shape, isStandIn: line < this.#offset });
  }

  /** Gives the next draft its item's marker if it is the item's first, and otherwise the item's indentation. */
  #add(draftWith: (shape: Shape) => Draft): void {
    const item = this.#items.at(-1);
    const opensItem = item && !item.first && !item.isStandIn;
    const indent = item ? item.shape.indent + NESTING_STEP : 0;
    const shape = opensItem ? item.shape : { ...NO_SHAPE, indent };
    const draft = draftWith({ ...shape, heading: this.#heading });
    if (opensItem) item.first = draft;
    else if (item?.first) item.first.shape.isParent = true;
    this.drafts.push(draft);
  }

  #text({ content, map }: Token): void {
    if (this.#row) {
      this.#row.push(withoutOtherText(content));
      return;
    }
    const [from = 0, to = 0] = map ?? [];
    if (from < this.#offset) return;
    const { lineIsParagraph, boxesAnywhere, midLine, definitions } = this.#surroundings;
    const lastLine = to === this.#lines.length && !this.#heading ? (this.#lines.at(-1) ?? '') : '';
    const text = content + lastLine.slice(lastLine.trimEnd().length);
    const paragraphs = lineIsParagraph ? text.split('\n') : boxesAnywhere ? text.split(BEFORE_BOX) : [text];
    for (const paragraph of paragraphs) {
      const continuesLine = midLine && this.drafts.length === 0;
      const markdown = withoutOtherText(paragraph.trimStart());
      this.#add((shape) => {
        const takesBox = !continuesLine && !!(boxesAnywhere || shape.list || shape.heading);
        return paragraphDraft(markdown, { shape, takesBox, inQuote: this.#quoteDepth > 0, definitions });
      });
    }
  }

  #code(content: string): void {
    const code = withoutOtherText(content).trimEnd();
    const paragraphs = this.#surroundings.codeLineIsParagraph ? code.split('\n') : [code.replace(/^\n+/, '')];
    for (const paragraph of paragraphs) {
      if (paragraph.trim()) this.#add((shape) => ({ ...codeDraft(paragraph), shape }));
    }
  }

  #addRow(cells: string[]): void {
    const { definitions } = this.#surroundings;
    const row = { source: rowOfCells(cells), runs: [], cells, definitions };
    const header = this.#dashes.length > 0 ? { dashes: rowOfCells(this.#dashes) } : {};
    this.#add((shape) => ({ ...row, ...header, shape: { ...shape, list: undefined } }));
    this.#row = undefined;
    this.#dashes = [];
  }
}

function dashesFor(style: string): string {
  if (style.endsWith('center')) return ':-:';
  if (style.endsWith('right')) return '--:';
  return style.endsWith('left') ? ':--' : '---';
}

/** Splits Markdown into paragraphs and rows. A blank line at either end gives an empty draft there. */
export function draftsOf(markdown: string, surroundings: Surroundings = {}): Draft[] {
  const opening = openingLines(surroundings);
  const lines = [...opening, ...excerptLines(markdown, surroundings)];
  // Right under a table, the stand-in would be one of its rows.
  const endsAfterRow = lines.at(-1) === OTHER_TEXT && lines.at(-2)?.trimEnd().endsWith('|');
  if (endsAfterRow) lines.splice(-1, 0, '');
  const { tokens, definitions = surroundings.definitions } = blockTokens(lines.join('\n'), surroundings);
  const writer = new DraftWriter(lines, opening.length, { ...surroundings, definitions });
  for (const token of tokens) writer.take(token);
  return writer.drafts;
}

function paragraphsOf(text: string, lineIsParagraph: boolean | undefined): string[] {
  const lines = text.split('\n');
  const paragraphs: string[][] = [[]];
  lines.forEach((line, index) => {
    const isGap = !line.trim() && index > 0 && index < lines.length - 1;
    if (isGap || lineIsParagraph) paragraphs.push([]);
    if (!isGap) paragraphs.at(-1)?.push(line);
  });
  return paragraphs.filter((paragraph) => paragraph.length > 0).map((paragraph) => paragraph.join('\n'));
}

/** The paragraphs of text that is not Markdown at all. */
export const literalDraftsOf = (text: string, { lineIsParagraph }: Surroundings): Draft[] =>
  paragraphsOf(text, lineIsParagraph).map((paragraph) => literalDraft(paragraph));

/** The paragraphs of a table cell, where headings, lists, tables and fences are left as text. */
export function cellDraftsOf(markdown: string, { lineIsParagraph, midLine, definitions }: Surroundings): Draft[] {
  const paragraphs = paragraphsOf(markdown, lineIsParagraph).flatMap((paragraph) => paragraph.split(BEFORE_BOX));
  return paragraphs.map((paragraph, index) => {
    const takesBox = !midLine || index > 0;
    return paragraphDraft(paragraph, { shape: NO_SHAPE, takesBox, definitions });
  });
}

/** For reading text that may not be Markdown at all, in which case there is no result. */
export function unlessRefused<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isFailure(error)) return undefined;
    throw error;
  }
}
