// The page's own text, quoted in a refusal so that the caller can try again without reading the page again.
import { nearest } from '../../platform/similarity.ts';
import type { Range } from './fold.ts';

/** Characters on either side of a match. */
const CONTEXT = 60;
const LONGEST_QUOTE = 4 * CONTEXT;
const LONGEST_COMPARED = 3 * CONTEXT;
const SHORTEST_STEP = 10;
const LEAST_SIMILARITY = 0.3;
const LINES_SHOWN = 3;

/** A match with some of its line around it. */
export function quoteAround(text: string, { start, end }: Range): string {
  const lineStart = text.lastIndexOf('\n', start) + 1;
  const nextBreak = text.indexOf('\n', end);
  const lineEnd = nextBreak < 0 ? text.length : nextBreak;
  const from = Math.max(lineStart, start - CONTEXT);
  const to = Math.min(lineEnd, end + CONTEXT, start + LONGEST_QUOTE);
  const opening = from > lineStart ? '…' : '';
  const closing = to < lineEnd ? '…' : '';
  return JSON.stringify(opening + text.slice(from, to).toWellFormed() + closing);
}

/** Overlapping parts of a line, each two steps long. */
function windowsOf(line: Range, step: number): Range[] {
  const windows: Range[] = [];
  for (let start = line.start; start === line.start || start + step < line.end; start += step) {
    windows.push({ start, end: Math.min(start + 2 * step, line.end) });
  }
  return windows;
}

/** Quotes from the few lines of `text` that have something most like `wanted`. */
export function similarQuotes(text: string, wanted: string): string[] {
  const sought = wanted.trim().slice(0, LONGEST_COMPARED);
  const step = Math.max(Math.ceil(sought.length / 2), SHORTEST_STEP);
  const lines = Array.from(text.matchAll(/.+/g), ({ 0: line, index }) => ({ start: index, end: index + line.length }));
  const windows = lines.flatMap((line) => windowsOf(line, step).map((window) => ({ line, window })));
  const ranked = nearest(sought, windows, ({ window }) => text.slice(window.start, window.end), LEAST_SIMILARITY);
  const bestByLine = new Map<Range, Range>();
  for (const { line, window } of ranked) {
    if (bestByLine.size < LINES_SHOWN && !bestByLine.has(line)) bestByLine.set(line, window);
  }
  return [...bestByLine.values()].map((window) => quoteAround(text, window));
}
