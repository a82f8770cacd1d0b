// Tells whether an edit shows on a later reading of its page, on which the user may have changed other lines.
// A "line" here is a whole paragraph, list item or table row, known by a short hash of its Markdown.

import type { Document } from 'domhandler';
import { digest } from '../../platform/hash.ts';
import { parsePage } from '../model/parse.ts';
import type { PatchCommand } from '../model/patch.ts';
import { PageContent } from '../read/blocks.ts';
import { PageMarkdown } from '../read/markdown.ts';
import { stretches } from './align.ts';
import { pageAfter } from './apply.ts';
import type { EditEvidence } from './evidence-schema.ts';

const CONTEXT_LINES = 3;
/** A PATCH is all or nothing, so a sample of what it changes is enough. */
const MAX_SPOTS = 8;
const MAX_SPOT_LINES = 8;
const MAX_COUNTS = 32;
const HASH_LENGTH = 10;
const PAGE_START = '\0start';
const PAGE_END = '\0end';

export type EditOutcome = 'applied' | 'not-applied' | 'unknown';

/** List numbers and references such as `image-2` shift when the user adds something further up. */
function withoutNumbers(markdown: string, isItem: boolean): string {
  const unnumbered = isItem ? markdown.replace(/^( *)\w+\. /, '$1#. ') : markdown;
  return unnumbered.replace(/\]\((image|file)-\d+\)/g, ']($1)');
}

function linesOf({ text, places, rows }: PageMarkdown): string[] {
  const lines = [...places.filter(({ inCell }) => !inCell), ...rows].sort((a, b) => a.start - b.start);
  const texts = lines.map((line) => withoutNumbers(text.slice(line.start, line.end), 'item' in line && !!line.item));
  return [PAGE_START, ...texts, PAGE_END];
}

const pageHash = (lines: string[]): string => digest(lines.join('\0'));
const lineHash = (line: string): string => digest(line).slice(0, HASH_LENGTH);

function countLines(lines: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

function withContext(lines: string[], [from, to]: [number, number]): string[] {
  const start = Math.max(0, from - CONTEXT_LINES);
  const end = Math.min(to, from + MAX_SPOT_LINES) + CONTEXT_LINES;
  return lines.slice(start, end).map(lineHash);
}

export function evidenceOf(oldPage: PageMarkdown, newPage: PageMarkdown): EditEvidence {
  const before = linesOf(oldPage);
  const after = linesOf(newPage);
  const changed = stretches(before, after).filter(({ same }) => !same);
  const changedLines = new Set(changed.flatMap(({ old, next }) => [...before.slice(...old), ...after.slice(...next)]));
  const countsBefore = countLines(before.filter((line) => changedLines.has(line)));
  const countsAfter = countLines(after.filter((line) => changedLines.has(line)));
  const counts = Array.from(changedLines, (line) => ({
    line: lineHash(line),
    before: countsBefore.get(line) ?? 0,
    after: countsAfter.get(line) ?? 0,
  }));
  const gained = counts.filter((count) => count.after > count.before).slice(0, MAX_COUNTS / 2);
  const lost = counts.filter((count) => count.after < count.before).slice(0, MAX_COUNTS / 2);
  const spots = changed.slice(0, MAX_SPOTS).map(({ old, next }) => ({
    before: withContext(before, old),
    after: withContext(after, next),
  }));
  return { page: { before: pageHash(before), after: pageHash(after) }, counts: [...gained, ...lost], spots };
}

const markdownOf = (page: Document) => new PageMarkdown(new PageContent(page).blocks);

export const evidenceOfPatch = (html: string, commands: PatchCommand[]): EditEvidence =>
  evidenceOf(markdownOf(parsePage(html)), markdownOf(pageAfter(html, commands)));

/** The fewest lines to add, change or delete for `wanted` to be somewhere in `lines`. */
function distance(wanted: string[], lines: string[]): number {
  let costs = Array.from({ length: wanted.length + 1 }, (_, index) => index);
  let best = wanted.length;
  for (const line of lines) {
    const next = [0];
    wanted.forEach((sought, index) => {
      const matched = (costs[index] ?? 0) + (sought === line ? 0 : 1);
      const skipped = Math.min(costs[index + 1] ?? 0, next[index] ?? 0) + 1;
      next.push(Math.min(matched, skipped));
    });
    costs = next;
    best = Math.min(best, costs[wanted.length] ?? 0);
  }
  return best;
}

/** The version of a spot that the page is closer to, provided that at least half of it is still there. */
function outcomeAt({ before, after }: EditEvidence['spots'][number], lines: string[]): EditOutcome {
  const fromBefore = distance(before, lines);
  const fromAfter = distance(after, lines);
  if (fromAfter < fromBefore && fromAfter <= after.length / 2) return 'applied';
  if (fromBefore < fromAfter && fromBefore <= before.length / 2) return 'not-applied';
  return 'unknown';
}

/** Only a line that is there proves something. One that is missing may have been changed by the user. */
function outcomeOfCount({ before, after }: EditEvidence['counts'][number], now: number): EditOutcome {
  if (now < Math.max(before, after)) return 'unknown';
  return after > before ? 'applied' : 'not-applied';
}

/** `not-applied` describes this reading alone: OneNote can show a write late. */
export function editOutcome(evidence: EditEvidence, html: string): EditOutcome {
  const { page, counts, spots } = evidence;
  if (page.before === page.after) return 'unknown';
  const lines = linesOf(markdownOf(parsePage(html)));
  const hash = pageHash(lines);
  if (hash === page.after) return 'applied';
  if (hash === page.before) return 'not-applied';

  const hashes = lines.map(lineHash);
  const countsNow = countLines(hashes);
  const signs = new Set([
    ...counts.map((count) => outcomeOfCount(count, countsNow.get(count.line) ?? 0)),
    ...spots.map((spot) => outcomeAt(spot, hashes)),
  ]);
  if (signs.has('applied') === signs.has('not-applied')) return 'unknown';
  return signs.has('applied') ? 'applied' : 'not-applied';
}
