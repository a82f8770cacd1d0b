// Two rules for markdown-it, which let lists nest as people write them.
import type { MarkdownIt, StateBlock } from 'markdown-it';

/** The least indentation that puts a line under an item. */
export const NESTING_STEP = 2;
/** Any further, and the item's own first line would count as indented code. */
const MOST_LOWERED = 3;

function markerColumn(state: StateBlock, line: number): number {
  const start = state.bMarks[line] ?? 0;
  let end = start;
  while (state.src[end] === ' ') end++;
  return Math.max(end - start, state.listIndent);
}

/** Markdown wants three spaces under "1.". This takes two, by moving the item's content column to the left. */
function lowerContentColumn(state: StateBlock, firstLine: number, endLine: number): boolean {
  if (state.tokens.at(-1)?.type !== 'list_item_open') return false;
  const leftmost = Math.max(markerColumn(state, firstLine) + NESTING_STEP, state.blkIndent - MOST_LOWERED);
  for (let line = firstLine + 1; line < endLine && state.blkIndent > leftmost; line++) {
    if (state.isEmpty(line)) continue;
    const indent = state.sCount[line] ?? 0;
    if (indent < leftmost) break;
    state.blkIndent = Math.min(state.blkIndent, indent);
  }
  return false;
}

/** Markdown lets only "1." start a list under a line of text. An item that was indented often keeps its old number. */
function startsNestedNumber(state: StateBlock, line: number, _endLine: number, silent: boolean): boolean {
  if (!silent || state.listIndent < 0) return false;
  const start = (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
  return /^\d{1,3}[.)] \S/.test(state.src.slice(start, start + '100. a'.length));
}

export function nestLeniently(parser: MarkdownIt): void {
  parser.block.ruler.before('table', 'content_column', lowerContentColumn);
  parser.block.ruler.after('list', 'nested_number', startsNestedNumber, { alt: ['paragraph'] });
}
