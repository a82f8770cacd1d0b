// Finds an edit's oldText: in the page's Markdown, in the same text without its markup, or as whole rows of a table.
import { Failure } from '../../platform/errors.ts';
import type { PageMarkdown, Place, RowPlace } from '../read/markdown.ts';
import { cellsOfRow } from '../write/table-rows.ts';
import { draftsOf, unlessRefused } from './excerpt.ts';
import { isSpace, lastStartingBy, type Range, SearchableText } from './fold.ts';
import { quoteAround, similarQuotes } from './hints.ts';
import { keyOf, textOf } from './text.ts';

const MATCHES_SHOWN = 5;
/** Compares equal to a line break, but can be told from one. */
const PARAGRAPH_END = '\r';

export interface Edit {
  oldText: string;
  newText: string;
}

/** The part of a paragraph that a match covers. */
export interface Quote extends Range {
  place: Place;
}

type Match = Edit & ({ quotes: Quote[] } | { range: Range } | { rows: RowPlace[] });

const leadingSpace = (text: string): string => text.slice(0, text.length - text.trimStart().length);
const trailingSpace = (text: string): string => text.slice(text.trimEnd().length);

/** White space around oldText is not part of its match. It cancels against the same in newText, or else is replaced. */
function withEdges(text: string, range: Range, { oldText, newText }: Edit): Range & Edit {
  const before = leadingSpace(oldText);
  const after = trailingSpace(oldText);
  const isBlankAt = (offset: number): boolean => /[^\S\r\n]/.test(text[offset] ?? '');
  let { start, end } = range;
  let replacement = newText;

  if (before.includes('\n')) replacement = newText.slice(leadingSpace(newText).lastIndexOf('\n') + 1);
  const indent = before.slice(before.lastIndexOf('\n') + 1);
  if (replacement.startsWith(indent)) replacement = replacement.slice(indent.length);
  else while (range.start - start < indent.length && isBlankAt(start - 1)) start--;

  if (after.includes('\n')) replacement = replacement.trimEnd();
  else if (replacement.endsWith(after)) replacement = replacement.slice(0, replacement.length - after.length);
  else while (end - range.end < after.length && isBlankAt(end)) end++;

  const widened = text.slice(start, range.start) + oldText.trim() + text.slice(range.end, end);
  return { start, end, oldText: widened, newText: replacement };
}

/** A line that is deleted from inside a paragraph takes its line break with it. */
function withLineBreak(text: string, match: Range & Edit, quoted: string): Range & Edit {
  const { start, end, oldText, newText } = match;
  if (newText) return match;
  if (trailingSpace(quoted).includes('\n') && text[end] === '\n') {
    return { ...match, end: end + 1, oldText: `${oldText}\n` };
  }
  if (leadingSpace(quoted).includes('\n') && text[start - 1] === '\n') {
    return { ...match, start: start - 1, oldText: `\n${oldText}` };
  }
  return match;
}

function quotesOf({ text }: SearchableText, ranges: Range[]): string[] {
  const lines = text.replaceAll(PARAGRAPH_END, '\n');
  return ranges.map((range) => quoteAround(lines, range));
}

function ambiguous(name: string, quotes: string[]): Failure {
  const count = quotes.length > MATCHES_SHOWN ? `more than ${MATCHES_SHOWN}` : quotes.length;
  return new Failure(
    'invalid',
    `${name} matches ${count} places. Nothing was written. Quote more of the text around the one you mean:`,
    { quoted: quotes.slice(0, MATCHES_SHOWN).join('\n') },
  );
}

/** Empty for what has no plain form to look for. */
export function withoutMarkup(markdown: string): string {
  const drafts = unlessRefused(() => draftsOf(markdown.trim(), { boxesAnywhere: true })) ?? [];
  return drafts.some(({ cells }) => cells) ? '' : drafts.map(({ runs }) => keyOf(runs)).join('\n');
}

const keyOfRow = (line: string): string => JSON.stringify(cellsOfRow(line).map(withoutMarkup));

export class Locator {
  readonly #page: PageMarkdown;
  readonly #markdown: SearchableText;
  readonly #plain: SearchableText;
  /** Where each paragraph is in the plain text. */
  readonly #paragraphs: Quote[];
  #rowKeys: string[] | undefined;

  constructor(page: PageMarkdown) {
    let plain = '';
    this.#page = page;
    this.#paragraphs = page.places.map((place) => {
      const start = plain.length;
      plain += textOf(place.paragraph.runs) + PARAGRAPH_END;
      return { place, start, end: plain.length - 1 };
    });
    this.#markdown = new SearchableText(page.text);
    this.#plain = new SearchableText(plain);
  }

  /** @param name What to call oldText in a refusal. */
  locate(edit: Edit, name: string): Match {
    const { inMarkdown, inText } = this.#findOnce(edit.oldText, name);
    if (inText) {
      const { text } = this.#plain;
      const { start, end, ...texts } = withLineBreak(text, withEdges(text, inText, edit), edit.oldText);
      const first = lastStartingBy(this.#paragraphs, start);
      const last = lastStartingBy(this.#paragraphs, end - 1);
      const quotes = this.#paragraphs.slice(first, last + 1).map((paragraph) => this.#quote(paragraph, start, end));
      return { ...texts, quotes };
    }
    if (inMarkdown) {
      const { start, end, ...texts } = withEdges(this.#markdown.text, inMarkdown, edit);
      return { ...texts, range: { start, end } };
    }

    const found = this.#rowsLike(edit.oldText);
    const firstRows = found.flatMap((rows) => rows.slice(0, 1));
    if (found.length > 1) throw ambiguous(name, quotesOf(this.#markdown, firstRows));
    if (found[0]) return { ...edit, rows: found[0] };

    const similar = similarQuotes(this.#markdown.text, edit.oldText);
    const hint = similar.length > 0 ? 'The closest text is:' : 'Read the page again and quote it exactly.';
    throw new Failure('invalid', `${name} is not on the page. Nothing was written. ${hint}`, {
      quoted: similar.join('\n'),
    });
  }

  #findOnce(oldText: string, name: string): { inMarkdown: Range | undefined; inText: Range | undefined } {
    const limit = MATCHES_SHOWN + 1;
    const marked = this.#markdown.find(oldText, limit);
    let plain = this.#plain.find(oldText, limit);
    if (marked.length + plain.length === 0) plain = this.#plain.find(withoutMarkup(oldText), limit);
    if (plain.length > 1 && plain.length > marked.length) throw ambiguous(name, quotesOf(this.#plain, plain));
    if (marked.length > 1) throw ambiguous(name, quotesOf(this.#markdown, marked));

    const [inMarkdown] = marked;
    const [inText] = plain;
    if (inMarkdown && inText) {
      const paragraph = lastStartingBy(this.#paragraphs, inText.start);
      if (paragraph !== lastStartingBy(this.#page.places, inMarkdown.start)) {
        throw ambiguous(name, [...quotesOf(this.#markdown, marked), ...quotesOf(this.#plain, plain)]);
      }
    }
    return { inMarkdown, inText };
  }

  /** Consecutive rows whose cells have the quoted text, whatever their formatting and spacing. */
  #rowsLike(oldText: string): RowPlace[][] {
    const drafts = oldText.includes('|') ? unlessRefused(() => draftsOf(oldText.trim(), { rows: 'any' })) : undefined;
    if (!drafts?.length || !drafts.every(({ cells }) => cells)) return [];
    const { text, rows } = this.#page;
    const wanted = drafts.map(({ source }) => keyOfRow(source));
    this.#rowKeys ??= rows.map(({ start, end }) => keyOfRow(text.slice(start, end).split('\n', 1).join()));
    const keys = this.#rowKeys;
    const found: RowPlace[][] = [];
    for (let at = 0; at < keys.length && found.length <= MATCHES_SHOWN; at++) {
      if (wanted.every((key, index) => keys[at + index] === key)) found.push(rows.slice(at, at + wanted.length));
    }
    return found;
  }

  /** The part of a paragraph that lies in a match, less the white space where the match goes on to another paragraph. */
  #quote(paragraph: Quote, from: number, to: number): Quote {
    const { place } = paragraph;
    let start = Math.max(from, paragraph.start);
    let end = Math.min(to, paragraph.end);
    const isEdge = (offset: number): boolean => start < end && isSpace(this.#plain.text[offset] ?? '');
    while (from < paragraph.start && !place.fenced && isEdge(start)) start++;
    while (to > paragraph.end && isEdge(end - 1)) end--;
    return { place, start: start - paragraph.start, end: end - paragraph.start };
  }
}
