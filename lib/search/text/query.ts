// Every text is a query. Only quotes, a trailing `*`, and `OR` or `AND` between two terms have a meaning.
import { Failure } from '../../platform/errors.ts';
import { isStopWord, isStopWordIn, type Language } from './languages.ts';
import { bigramsOf, CLAUSE_BREAK, isUnspaced, joined, spelling, unpunctuated, type Word, wordsOf } from './words.ts';

/** One word, or words that must be adjacent: a quoted phrase, or something like `v1.2` or an e-mail address. */
export interface Term {
  words: Word[];
  /** The last word may go on. */
  prefix?: boolean;
  /** Text that matches anywhere in a title, even inside a word. */
  titlePart?: string;
}

/** One thing that the query asks for. A page has it if it has any of the terms. */
export interface Clause {
  /** As typed. */
  text: string;
  terms: Term[];
  /** Pages without it are left out. */
  required: boolean;
  /** A particle or an ending that was cut from a Japanese sentence. */
  isGrammar?: boolean;
}

export interface Query {
  /** Without stop words, unless the query has nothing else. */
  clauses: Clause[];
  stopWords: Word[];
  /** Neighbouring words of the query, which a page may or may not have side by side. */
  pairs: Term[];
  /** Its neighbouring characters, in unspaced scripts. */
  bigrams: Word[];
  /** A query of several plain terms, read as one. */
  whole?: Term | undefined;
}

const MAX_QUERY_LENGTH = 1000;
const MIN_TITLE_PART = 3;
/** A longer stretch has whole words enough to find its title by. */
const MAX_TITLE_PART = 40;

// A quote after a digit is an inch mark, and an unpaired one is only a separator.
const PIECE =
  /(?<!\d)["“”„‟«»＂「『](?<phrase>[^"“”„‟«»＂」』]*)["“”‟«»＂」』]\*?|(?:[^\s"“”„‟«»＂「」『』,;|()[\]{}<>!?*—…。、，；！？]|(?<=\d),(?=\d))+\*?/gu;
const QUOTE_OR_STAR = /["“”„‟«»＂「『*]/;
/** Words of three letters or more, joined by hyphens or slashes. */
const COMPOUND = /^\p{L}{3,}(?:[-‐‑/]\p{L}{3,})+$/u;
/** The l' of l'école. */
const ELISION = /^(?:[cdjlmnst]|qu|\p{L}{1,3}ll|un)['’](?=\p{L}{2})/iu;
const OUTER_PUNCTUATION = /^[.:'‘’¿¡؟،-]+|[.:'‘’؟،।-]{1,9}$/g;

function trimmedWords(text: string): Word[] {
  const words = wordsOf(text);
  const isWord = (word: Word) => word.form !== CLAUSE_BREAK;
  return words.slice(words.findIndex(isWord), words.findLastIndex(isWord) + 1);
}

function plainTerm(text: string): Term {
  const words = trimmedWords(text);
  const titlePart = spelling(words);
  const { length } = [...titlePart];
  return length >= MIN_TITLE_PART && length <= MAX_TITLE_PART ? { words, titlePart } : { words };
}

/** What some write and others leave out, with where it goes. */
const OPTIONAL_PARTS = [
  // The space in 500 mg.
  { part: ' ', place: /(?<=\d)\s?(?=(?!(?:st|nd|rd|th)\b)[a-zµμ]{1,4}(?![\p{L}\p{N}]))/giu },
  // The long vowel that ends サーバー.
  { part: 'ー', place: /(?<=[ァ-ヶー]{2}[ァ-ヶ])(?:ー(?![ァ-ヶ])|(?=[\p{sc=Han}\p{sc=Hira}]))/gu },
];

/** The text as typed, and its other spellings: `Wi-Fi` also asks for `wifi`, and `500mg` for `500 mg`. */
function spellingsOf(text: string, term: Term): Term[] {
  const plain = unpunctuated(text);
  const others = OPTIONAL_PARTS.flatMap(({ part, place }) => [plain.replace(place, ''), plain.replace(place, part)]);
  const spellings = [...new Set([plain, ...others])].filter((other) => other !== text);
  return [term, ...spellings.map((other) => ({ words: trimmedWords(other), prefix: term.prefix ?? false }))];
}

const plainClause = (text: string): Clause => ({ text, terms: spellingsOf(text, plainTerm(text)), required: false });

let segmenter: Intl.Segmenter | undefined;

/** A dictionary splits a run of an unspaced script into words. Two characters are taken to be one. */
function unspacedClauses(text: string): Clause[] {
  if (wordsOf(text).length <= 2) return [plainClause(text)];
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  return Array.from(segmenter.segment(text), ({ segment }) => {
    const clause = plainClause(segment);
    clause.isGrammar = /^\p{sc=Hira}{1,2}$/u.test(segment);
    // Korean writes particles onto a word, and most words are two syllables.
    const koreanRoot = /^[가-힣]{2}(?=[가-힣])/.exec(segment)?.[0];
    if (koreanRoot) clause.terms.push({ words: wordsOf(koreanRoot) });
    return clause;
  });
}

/** The clauses of what stands between two spaces or two quotes. */
function clausesOf(piece: string, quoted: boolean): Clause[] {
  const prefix = /\*.?$/.test(piece);
  if (quoted || prefix) {
    return [{ text: piece, terms: spellingsOf(piece, { words: trimmedWords(piece), prefix }), required: quoted }];
  }
  const text = piece.replace(OUTER_PUNCTUATION, '').replace(ELISION, '');
  if (wordsOf(text).some(isUnspaced)) return unspacedClauses(text);
  if (!COMPOUND.test(text)) return [plainClause(text)];
  const asOneWord = { words: [joined(wordsOf(text))] };
  return text.split(/[-‐‑/]/).map((part) => ({ text: part, terms: [plainTerm(part), asOneWord], required: false }));
}

const firstWords = (clause: Clause): Word[] => clause.terms[0]?.words ?? [];

function either(left: Clause, right: Clause): Clause {
  return {
    text: `${left.text} OR ${right.text}`,
    terms: [...left.terms, ...right.terms],
    required: left.required && right.required,
  };
}

/** Lets both halves of `500 mg` be found in `500mg`. */
function joinUnits(pieces: Clause[]): void {
  for (const [index, number] of pieces.entries()) {
    const unit = pieces[index + 1];
    if (!unit || !/^[\d.,]+ (?!OR$|AND$)[a-zA-Zµμ]{1,4}$/.test(`${number.text} ${unit.text}`)) continue;
    const asOneWord = { words: wordsOf(number.text + unit.text) };
    number.terms.push(asOneWord);
    unit.terms.push(asOneWord);
  }
}

/** Applies each `OR` and `AND` that stands between two clauses. */
function applyOperators(pieces: Clause[]): Clause[] {
  const clauses: Clause[] = [];
  let operator: string | undefined;
  for (const [index, piece] of pieces.entries()) {
    if (/^(OR|AND)$/.test(piece.text) && !operator && index > 0 && index < pieces.length - 1) {
      operator = piece.text;
      continue;
    }
    const left = operator && clauses.pop();
    if (!left) clauses.push(piece);
    else if (operator === 'OR') clauses.push(either(left, piece));
    else clauses.push({ ...left, required: true }, { ...piece, required: true });
    operator = undefined;
  }
  return clauses;
}

/** Words that only look like stop words: IT, WHO and US, the month, and a first name. */
const NOT_STOP_WORD = /^(?:(?!THE|AND)[A-Z]{2,3}|[Mm]ay|Will)$/;

function isStopClause(clause: Clause, languages: Language[]): boolean {
  const { text, required, isGrammar } = clause;
  if (isGrammar && !required) return true;
  if (required || /[* ]/.test(text) || NOT_STOP_WORD.test(text)) return false;
  const { form } = joined(firstWords(clause));
  // French "thé" and Vietnamese "thẻ" are not "the".
  const hasAccent = /[a-z]\p{M}|đ/iu.test(text.normalize('NFD'));
  return hasAccent ? isStopWordIn(form, languages) : isStopWord(form, languages);
}

const distinct = <T>(items: T[], keyOf: (item: T) => string) => [
  ...new Map(items.map((item) => [keyOf(item), item])).values(),
];

function pairsOf(clauses: Clause[], isContent: (clause: Clause) => boolean): Term[] {
  const pairs: Term[] = [];
  for (const [index, clause] of clauses.entries()) {
    const next = clauses[index + 1];
    if (!next || !isContent(clause) || !isContent(next)) continue;
    const words = [...firstWords(clause), ...firstWords(next)];
    if (words.length === 2 && !words.some(isUnspaced)) pairs.push({ words });
  }
  return pairs;
}

/** `languages` are those of the notes, besides English. */
export function parseQuery(text: string, languages: Language[] = []): Query {
  if (text.length > MAX_QUERY_LENGTH) {
    throw new Failure('too-large', `A query is at most ${MAX_QUERY_LENGTH} characters. Use a few distinctive words.`);
  }
  const pieces = [...text.matchAll(PIECE)]
    .flatMap((match) => clausesOf(match[0], match.groups?.phrase !== undefined))
    .filter((clause) => firstWords(clause).length > 0);
  joinUnits(pieces);
  const all = applyOperators(pieces);
  const stopClauses = all.filter((clause) => isStopClause(clause, languages));
  const dropped = new Set(stopClauses.length < all.length ? stopClauses : []);
  const isContent = (clause: Clause) => !stopClauses.includes(clause);
  const kept = all.filter((clause) => !dropped.has(clause));
  const isPlain = all.length > 1 && all.length === pieces.length && !QUOTE_OR_STAR.test(text);
  return {
    clauses: distinct(kept, ({ terms, required }) => JSON.stringify([terms, required])),
    stopWords: distinct([...dropped].flatMap(firstWords), (word) => word.form),
    pairs: distinct(pairsOf(all, isContent), (pair) => spelling(pair.words)),
    bigrams: distinct(bigramsOf(all.flatMap(firstWords)), (bigram) => bigram.form),
    whole: isPlain ? plainTerm(text) : undefined,
  };
}
