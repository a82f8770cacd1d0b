import { Failure } from '../../platform/errors.ts';
import type { PageMarkdown, Place, RowPlace } from '../read/markdown.ts';
import { cellsOfRow } from '../write/table-rows.ts';
import { letterPairs, resemblance } from './align.ts';
import { draftsOf, unlessRefused } from './excerpt.ts';
import { Haystack, isSpace, lastStartingBy, type Range } from './fold.ts';
import type { Quote } from './in-text.ts';
import { keyOf, textOf } from './text.ts';

const SHOWN = 5;
const CONTEXT = 60;
/** Compares equal to a line break, but can be told from one. */
const PARAGRAPH_END = '\r';

type Match = { oldText: string; newText: string } & ({ quotes: Quote[] } | { range: Range } | { rows: RowPlace[] });

const excerpt = (text: string, { start, end }: Range): string => {
  const lineStart = text.lastIndexOf('\n', start) + 1;
  const lineEnd = `${text.slice(end, end + CONTEXT + 1)}\n`.indexOf('\n') + end;
  const [from, to] = [Math.max(lineStart, start - CONTEXT), Math.min(lineEnd, end + CONTEXT, start + 4 * CONTEXT)];
  return JSON.stringify(
    `${from > lineStart ? '…' : ''}${text.slice(from, to).toWellFormed()}${to < lineEnd ? '…' : ''}`,
  );
};

/** The few stretches of `text` that are most like `wanted`. */
export function nearest(text: string, wanted: string): string[] {
  const sought = wanted.trim().slice(0, 3 * CONTEXT);
  const pairs = letterPairs(sought);
  const step = Math.max(Math.ceil(sought.length / 2), 10);
  const best: (Range & { score: number })[] = [];
  for (const { 0: line, index } of text.matchAll(/.+/g)) {
    let top = { start: 0, end: 0, score: 0.15 };
    for (let at = 0; at === 0 || at + step < line.length; at += step) {
      const score = resemblance(pairs, letterPairs(line.slice(at, at + 2 * step)));
      if (score > top.score) top = { start: index + at, end: index + Math.min(at + 2 * step, line.length), score };
    }
    if (top.end) best.push(top);
  }
  return best
    .sort((a, b) => b.score - a.score)
    .slice(0, 3)
    .map((range) => excerpt(text, range));
}

const edgesOf = (text: string): [string, string] => [
  text.slice(0, text.length - text.trimStart().length),
  text.slice(text.trimEnd().length),
];

/** White space around oldText is not part of its match. It cancels against the same in newText, or else is replaced. */
function withEdges(
  text: string,
  range: Range,
  oldText: string,
  newText: string,
  isPlain: boolean,
): Range & { oldText: string; newText: string } {
  const [before, after] = edgesOf(oldText);
  let { start, end } = range;
  let replacement = newText;
  const isBlankAt = (offset: number): boolean => /[^\S\r\n]/.test(text[offset] ?? '');
  if (before.includes('\n')) replacement = replacement.slice(edgesOf(newText)[0].lastIndexOf('\n') + 1);
  const indent = before.slice(before.lastIndexOf('\n') + 1);
  if (replacement.startsWith(indent)) replacement = replacement.slice(indent.length);
  else while (range.start - start < indent.length && isBlankAt(start - 1)) start--;
  if (after.includes('\n')) replacement = replacement.trimEnd();
  else if (replacement.endsWith(after)) replacement = replacement.slice(0, replacement.length - after.length);
  else while (end - range.end < after.length && isBlankAt(end)) end++;
  // A line that is deleted from inside a paragraph takes its line break with it.
  if (isPlain && !replacement && after.includes('\n') && text[end] === '\n') end++;
  else if (isPlain && !replacement && before.includes('\n') && text[start - 1] === '\n') start--;
  return {
    start,
    end,
    oldText: text.slice(start, range.start) + oldText.trim() + text.slice(range.end, end),
    newText: replacement,
  };
}

/** Finds quoted text, in the page's Markdown or in the same text without its markup. */
export class Locator {
  readonly #markdown: Haystack;
  readonly #plain: Haystack;
  readonly #places: Place[];
  readonly #rows: RowPlace[];
  readonly #lines: (Range & { place: Place })[];

  constructor({ text, places, rows }: PageMarkdown) {
    let plain = '';
    this.#places = places;
    this.#rows = rows;
    this.#lines = places.map((place) => {
      const start = plain.length;
      plain += textOf(place.paragraph.runs) + PARAGRAPH_END;
      return { place, start, end: plain.length - 1 };
    });
    this.#markdown = new Haystack(text);
    this.#plain = new Haystack(plain);
  }

  locate(oldText: string, newText: string, name: string): Match {
    const marked = this.#markdown.find(oldText, SHOWN + 1);
    let plain = this.#plain.find(oldText, SHOWN + 1);
    if (marked.length + plain.length === 0) plain = this.#plain.find(withoutMarkup(oldText), SHOWN + 1);
    const [inMarkdown, inText] = [marked[0], plain[0]];
    const excerpts = (haystack: Haystack, ranges: Range[]): string[] =>
      ranges.map((range) => excerpt(haystack.text.replaceAll(PARAGRAPH_END, '\n'), range));
    if (plain.length > 1 || marked.length > 1) {
      throw competing(
        name,
        plain.length > marked.length ? excerpts(this.#plain, plain) : excerpts(this.#markdown, marked),
      );
    }
    if (
      inText &&
      inMarkdown &&
      lastStartingBy(this.#lines, inText.start) !== lastStartingBy(this.#places, inMarkdown.start)
    ) {
      throw competing(name, [...excerpts(this.#markdown, marked), ...excerpts(this.#plain, plain)]);
    }
    if (inText) {
      const { start, end, ...texts } = withEdges(this.#plain.text, inText, oldText, newText, true);
      const lines = this.#lines.slice(lastStartingBy(this.#lines, start), lastStartingBy(this.#lines, end - 1) + 1);
      return { ...texts, quotes: lines.map((line) => this.#quote(line, start, end)) };
    }
    if (inMarkdown) {
      const { start, end, ...texts } = withEdges(this.#markdown.text, inMarkdown, oldText, newText, false);
      return { ...texts, range: { start, end } };
    }
    const [rows, ...others] = this.#rowsLike(oldText);
    if (rows && others.length === 0) return { oldText, newText, rows };
    if (rows)
      throw competing(
        name,
        excerpts(
          this.#markdown,
          [rows, ...others].flatMap((found) => found.slice(0, 1)),
        ),
      );
    const near = nearest(this.#markdown.text, oldText);
    const hint = near.length > 0 ? 'The closest text is:' : 'Read the page again and quote it exactly.';
    throw new Failure('invalid', `${name} is not on the page. Nothing was written. ${hint}`, {
      quoted: near.join('\n'),
    });
  }

  /** Runs of table rows whose cells have the quoted text, whatever their formatting and spacing. */
  #rowsLike(oldText: string): RowPlace[][] {
    const drafts = oldText.includes('|') ? unlessRefused(() => draftsOf(oldText.trim(), { rows: 'any' })) : undefined;
    if (!drafts?.length || !drafts.every(({ cells }) => cells)) return [];
    const keyOfRow = (line: string): string => JSON.stringify(cellsOfRow(line).map(withoutMarkup));
    const wanted = drafts.map(({ source }) => keyOfRow(source));
    const keys = this.#rows.map(({ start, end }) =>
      keyOfRow(this.#markdown.text.slice(start, end).split('\n', 1).join()),
    );
    return keys.flatMap((_, at) =>
      wanted.every((key, index) => keys[at + index] === key) ? [this.#rows.slice(at, at + wanted.length)] : [],
    );
  }

  /** The part of a paragraph that lies in a match, less the white space where the match goes on to another paragraph. */
  #quote(line: Range & { place: Place }, from: number, to: number): Quote {
    let [start, end] = [Math.max(from, line.start), Math.min(to, line.end)];
    const isEdge = (offset: number): boolean => start < end && isSpace(this.#plain.text[offset] ?? '');
    while (from < line.start && !line.place.fenced && isEdge(start)) start++;
    while (to > line.end && isEdge(end - 1)) end--;
    return { place: line.place, start: start - line.start, end: end - line.start };
  }
}

/** Empty for what has no plain form to look for. */
export function withoutMarkup(markdown: string): string {
  const drafts = unlessRefused(() => draftsOf(markdown.trim(), { boxesAnywhere: true })) ?? [];
  return drafts.some(({ cells }) => cells) ? '' : drafts.map(({ runs }) => keyOf(runs)).join('\n');
}

function competing(name: string, excerpts: string[]): Failure {
  const count = excerpts.length > SHOWN ? `more than ${SHOWN}` : excerpts.length;
  return new Failure(
    'invalid',
    `${name} matches ${count} places. Nothing was written. Quote more of the text around the one you mean:`,
    { quoted: excerpts.slice(0, SHOWN).join('\n') },
  );
}
