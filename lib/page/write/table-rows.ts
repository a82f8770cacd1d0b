// Rules for markdown-it about the rows of tables.
import type { MarkdownIt, StateBlock, Token } from 'markdown-it';
import { Failure } from '../../platform/errors.ts';

/**
 * An edit may hold rows of one of the page's tables without the rest of it. `body` says that it starts below the
 * header, so that none of its first rows is one.
 */
export type LooseRows = 'body' | 'any';

/** The cells of a table row's line, without the outer pipes. */
export function cellsOfRow(line: string): string[] {
  const cells = line.trim().split(/(?<!\\)\|/);
  if (!cells[0]) cells.shift();
  if (!cells.at(-1)) cells.pop();
  return cells.map((cell) => cell.trim().replaceAll('\\|', '|'));
}

export const rowOfCells = (cells: string[]): string =>
  `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;

/** Markdown would silently drop the cells that the header row lacks. */
export function refuseLongRows({ tokens, src }: { tokens: Token[]; src: string }): void {
  let lines: string[] | undefined;
  let columns = 0;
  for (const { type, map } of tokens) {
    if (type === 'table_open') columns = 0;
    if (type === 'th_open') columns++;
    if (type !== 'tr_open' || !map || columns === 0) continue;
    lines ??= src.split('\n');
    const cells = cellsOfRow(lines[map[0]]?.replace(/^[\s>]+/, '') ?? '');
    if (cells.slice(columns).some(Boolean)) {
      throw new Failure(
        'invalid',
        `The table row on line ${map[0] + 1} has ${cells.length} cells, but the header has ${columns}. Write a | inside a cell as \\|.`,
      );
    }
  }
}

/** Makes a `loose_row` token of a line that starts with a pipe, or has one and follows another such row. */
function looseRow(state: StateBlock, line: number, _endLine: number, silent: boolean): boolean {
  if (!state.env.looseRows) return false;
  const text = state.getLines(line, line + 1, state.blkIndent, false).trim();
  const previous = state.tokens.at(-1);
  const followsRow = previous?.type === 'loose_row' && previous.map?.[1] === line;
  if (!text.startsWith('|') && !(followsRow && text.includes('|'))) return false;
  if (silent) return true;
  const token = state.push('loose_row', '', 0);
  token.content = text;
  token.map = [line, line + 1];
  state.line = line + 1;
  return true;
}

/** Goes ahead of the rule for tables, which would take a row such as `| - | - |` for the line under a header. */
function bodyRow(state: StateBlock, line: number, endLine: number): boolean {
  if (state.env.looseRows !== 'body') return false;
  const isRow = looseRow(state, line, endLine, false);
  if (isRow && state.isEmpty(line + 1)) state.env.looseRows = 'any';
  return isRow;
}

export function readRows(parser: MarkdownIt): void {
  parser.block.ruler.before('table', 'body_row', bodyRow);
  parser.block.ruler.after('table', 'loose_row', looseRow, { alt: ['paragraph'] });
  parser.core.ruler.after('block', 'long_rows', refuseLongRows);
}
