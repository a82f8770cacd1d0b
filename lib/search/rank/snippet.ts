import type { Term } from '../text/query.ts';
import { joined, scanWords, spelling, type Word, wordsOf } from '../text/words.ts';
import type { Field, PageTexts } from '../tokens.ts';
import type { FoundClause } from './lookup.ts';

const SNIPPET_LENGTH = 160;
/** Words further apart than this many characters are not one passage. */
const WINDOW = 120;
/** Once a passage is found, a better one is looked for this many characters further. */
const LOOK_AHEAD = 10_000;
const MAX_FORMS_LOOKED_FOR = 50;

interface Passage {
  start: number;
  end: number;
  /** How much of the query it holds. */
  weight: number;
}

/** Such as the three of U.S.A. */
const MAX_JOINED = 6;

/** How many of the words before `end` spell the wanted one: two for Wi-Fi and `wifi`, and 0 if none do. */
function spelledLength(words: Word[], end: number, wanted: Word, mayGoOn: boolean): number {
  const stems = [wanted.stem, wanted.spelledOut?.stem ?? wanted.stem];
  const isSame = ({ stem, form }: Word) => stems.includes(stem) || (mayGoOn && form.startsWith(wanted.form));
  for (let length = 1; length <= Math.min(end, MAX_JOINED); length++) {
    const first = words[end - length];
    if (!first || (length > 1 && !wanted.form.startsWith(first.form))) continue;
    const word = length > 1 ? joined(words.slice(end - length, end)) : first;
    if (isSame(word) || (word.spelledOut && isSame(word.spelledOut))) return length;
  }
  return 0;
}

/** How many of the last `words` are the phrase: 0 if they are not. */
function phraseLength(words: Word[], term: Term): number {
  let end = words.length;
  for (const wanted of term.words.toReversed()) {
    const length = spelledLength(words, end, wanted, Boolean(term.prefix) && end === words.length);
    if (length === 0) return 0;
    end -= length;
  }
  return words.length - end;
}

/** How many of the last `words` make a match of the clause: 0 if they make none. */
function matchLength(words: Word[], isJoined: boolean, { postings }: FoundClause): number {
  const word = words.at(-1);
  if (!word) return 0;
  const { forms, terms } = postings;
  if (forms.has(word.form) || (word.spelledOut && forms.has(word.spelledOut.form))) return 1;
  // The index holds Wi-Fi as `wifi` too, and each two characters of an unspaced script as one.
  if (isJoined && forms.has((words.at(-2)?.form ?? '') + word.form)) return 2;
  for (const term of terms) {
    const length = isJoined || term.words.length > 1 ? phraseLength(words, term) : 0;
    if (length > 1) return length;
  }
  return 0;
}

/** In a long text, a quick look for the words as plain strings says where the slow look should start. */
function likelyStart(text: string, clauses: FoundClause[]): number {
  if (text.length <= LOOK_AHEAD) return 0;
  const [rarest] = clauses.toSorted((a, b) => a.postings.pageCount - b.postings.pageCount);
  const phrases = rarest?.terms.filter(({ words }) => words.length > 1) ?? [];
  const phrasePatterns = phrases.map(({ words }) =>
    words.map(({ form }) => RegExp.escape(form)).join('[^a-z0-9]{0,9}'),
  );
  const formPatterns = [...(rarest?.postings.forms ?? [])].slice(0, MAX_FORMS_LOOKED_FOR).map(RegExp.escape);
  const found = text.search(
    new RegExp(`(?<![a-z])(?:${[...phrasePatterns, ...formPatterns].join('|')})(?![a-z])`, 'i'),
  );
  return Math.max(0, found - WINDOW);
}

/** The first short stretch that holds the most of the clauses, and all the clauses that were seen on the way. */
function bestPassage(text: string, clauses: FoundClause[]): (Passage & { seen: Set<FoundClause> }) | undefined {
  const weightOf = (clause: FoundClause) => 1 / Math.log(2 + clause.postings.pageCount);
  const words: Word[] = [];
  const starts: number[] = [];
  const lastSeen = new Map<FoundClause, number>();
  let best: Passage | undefined;
  let isComplete = false;
  scanWords(text, likelyStart(text, clauses), (word, start, end) => {
    const isJoined = text[start - 1] !== ' ';
    words.push(word);
    starts.push(start);
    for (const clause of clauses) {
      const length = matchLength(words, isJoined, clause);
      if (length === 0) continue;
      lastSeen.set(clause, starts.at(-length) ?? start);
      const near = [...lastSeen].filter(([seen, at]) => seen === clause || end - at <= WINDOW);
      const weight = near.reduce((sum, [seen]) => sum + weightOf(seen), 0);
      if (weight > (best?.weight ?? 0)) best = { start: Math.min(...near.map(([, at]) => at)), end, weight };
      isComplete = near.length === clauses.length;
    }
    return isComplete || (best !== undefined && start > best.end + LOOK_AHEAD);
  });
  return best && { ...best, seen: new Set(lastSeen.keys()) };
}

/** At most `length` characters around a passage, on one line. */
export function excerpt(text: string, length: number, { start, end } = { start: 0, end: 0 }): string {
  const from = Math.max(0, start - Math.max(0, Math.floor((length - (end - start)) / 3)));
  const to = Math.min(text.length, from + length);
  // Cut at a space where there is one near, and never through a surrogate pair.
  const before = from > 0 ? text.slice(from, start).replace(/^\S{0,24}\s|^\p{Cs}/u, '') : text.slice(0, start);
  const rest = text.slice(start, to);
  const after = to < text.length ? rest.replace(/\s\S{0,24}$|\p{Cs}$/u, '') : rest;
  return `${from > 0 ? '…' : ''}${(before + after).replace(/\s+/g, ' ').trim()}${to < text.length ? '…' : ''}`;
}

export const openingOf = ({ body, transcript, recognised }: Pick<PageTexts, 'body' | 'transcript' | 'recognised'>) =>
  body.trim() || transcript || recognised;

/** The recognised line, and the other reading of one of its words that matched. The two texts run line for line. */
function alternativeSnippet({ recognised, alternatives }: PageTexts, { start, end }: Passage): string {
  const lineNumber = alternatives.slice(0, start).split('\n').length - 1;
  const line = recognised.split('\n')[lineNumber] ?? '';
  return `${excerpt(line, SNIPPET_LENGTH)} [or: ${excerpt(alternatives.slice(start, end), WINDOW)}]`;
}

/** Whether the text has every clause. */
export const hasAll = (text: string, clauses: FoundClause[]): boolean =>
  bestPassage(text, clauses)?.seen.size === clauses.length;

/**
 * Where a page has these clauses, and the best passage as it is written. A match in the title alone shows the page's
 * opening.
 */
export function explainMatch(texts: PageTexts, clauses: FoundClause[]): { snippet: string; matchedIn: Field[] } {
  const title = spelling(wordsOf(texts.title));
  const hasTitlePart = ({ postings }: FoundClause) =>
    postings.terms.some(({ titlePart }) => titlePart !== undefined && title.includes(titlePart));
  const explained = new Set([...(bestPassage(texts.title, clauses)?.seen ?? []), ...clauses.filter(hasTitlePart)]);
  const matchedIn: Field[] = explained.size > 0 ? ['title'] : [];
  let best: (Passage & { field: Field }) | undefined;
  for (const field of ['body', 'transcript', 'recognised', 'attachment', 'alternatives'] as const) {
    // Rough readings, and an attachment that may be a whole book, are read only for what the page itself lacks.
    const isPrimary = field === 'body' || field === 'transcript' || (field === 'recognised' && !texts.transcript);
    const wanted = isPrimary ? clauses : clauses.filter((clause) => !explained.has(clause));
    const passage = wanted.length > 0 ? bestPassage(texts[field], wanted) : undefined;
    if (!passage) continue;
    matchedIn.push(field);
    for (const clause of passage.seen) explained.add(clause);
    if (passage.weight > (best?.weight ?? 0)) best = { ...passage, field };
  }
  if (!best) {
    const snippet = excerpt(openingOf(texts) || texts.title, SNIPPET_LENGTH);
    return { snippet, matchedIn: ['title'] };
  }
  if (best.field === 'alternatives') return { snippet: alternativeSnippet(texts, best), matchedIn };
  return { snippet: excerpt(texts[best.field], SNIPPET_LENGTH, best), matchedIn };
}
