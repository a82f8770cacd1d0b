import { structuredPatch } from 'diff';
import { readPage } from './read.ts';

const CONTEXT_LINES = 3;
/** Past this many changed lines a page counts as rewritten, which keeps the comparison quick. */
const MAX_CHANGED_LINES = 4000;

const linesOf = (markdown: string): string[] => (markdown ? markdown.split('\n') : []);
const ended = (markdown: string): string => (markdown ? `${markdown}\n` : '');
/** A unified diff numbers an empty range by the line before it. */
const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;

function hunksOf(before: string, after: string) {
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_CHANGED_LINES };
  const patch = structuredPatch('', '', ended(before), ended(after), '', '', options);
  if (patch) return patch.hunks;
  const removed = linesOf(before).map((line) => `-${line}`);
  const added = linesOf(after).map((line) => `+${line}`);
  return [
    { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added] },
  ];
}

/** A unified diff of two pages' Markdown, which is empty if that is the same. */
export function diffPages(htmlBefore: string, htmlAfter: string): string {
  const hunks = hunksOf(readPage(htmlBefore).markdown, readPage(htmlAfter).markdown);
  if (hunks.length === 0) return '';
  const lines = hunks.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ]);
  return ['--- before', '+++ now', ...lines].join('\n');
}
