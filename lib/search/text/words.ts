// Splits text into words, and reduces each so that the ways of writing one word meet.
import { stemmer as russianStem } from '@orama/stemmers/russian';
import britishSpellings from 'american-british-english-translator/data/british_spellings.json' with { type: 'json' };
import { stem as englishStem } from 'porter2';

export interface Word {
  /** As written, less case, accents and invisible characters. */
  form: string;
  /** What its inflections, and its British and American spellings, have in common. */
  stem: string;
  /** The word as typed on a keyboard that lacks its letters: `muenchen` for München. */
  spelledOut?: Word;
}

// These scripts put no space between words, so each character counts as a word.
const UNSPACED = String.raw`[[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}ーｰﾞﾟ]--\p{Nd}]`;
const LETTER = String.raw`[[\p{L}\p{N}]--${UNSPACED}]`;
const INSIDE = String.raw`[${LETTER}\p{M}\u00ad\u200c\u200d\u2060\ufeff]`;
// Every repeat is bounded, so that a megabyte with no space in it is many words.
const WORD = new RegExp(
  [
    '[A-Za-z0-9]{1,64}(?=[ .,\\n])', // most words, without the cost of the classes below
    String.raw`[A-Za-z](?:\+\+|#(?!${LETTER}))`, // C++ and F#
    `${LETTER}${INSIDE}{0,127}(?:['’][sS](?!${INSIDE}))?`,
    String.raw`[\u1100-\u115f][\u1160-\u11ff]{1,4}`, // one decomposed Hangul syllable
    String.raw`[${UNSPACED}&&[\p{L}\p{N}]][\p{M}ﾞﾟ]{0,8}`,
    String.raw`[\p{Extended_Pictographic}--[©®™]]`,
    '[。、，；！？]', // keeps the ends of two unspaced clauses from reading as one word
  ].join('|'),
  'gv',
);
const STARTS_UNSPACED = new RegExp(`^${UNSPACED}`, 'v');
/** The apostrophe of a name such as O'Brien counts as a hyphen. */
const HYPHENATED =
  /(?:[-‐‑]|['’](?=\p{Lu}\p{Ll})|['’](?<=\b[oO].)(?=\p{L}{3}))(?<=([\p{L}\p{M}]{1,32}).)(?=([\p{L}\p{M}\p{N}]{1,32}))/gu;
const THOUSANDS = /(?<![\d.,])\d{1,3}(?:,\d{3}){1,4}(?!,?\d)/g;
/** Ph.D and U.S.A, but not example.com. */
const DOTTED = /(?<![\p{L}\p{N}.])[A-Za-z]{1,2}(?:\.(?:[A-Z][a-z]{0,3}|[a-z])){1,5}(?![\p{L}\p{N}])/gu;

export const CLAUSE_BREAK = '。';

// Accents, Arabic and Hebrew vowel points, and the Indic nukta. Other combining characters make a different word.
const ACCENTS = String.raw`[\p{M}&&[\u0300-\u036f\u0483-\u06ff\u1ab0-\u1aff\u1dc0-\u20ff\u093c\u09bc\u0a3c\u0abc]]`;
const OPTIONAL = new RegExp(String.raw`[\p{DI}${ACCENTS}\u0640ʼʻ[\p{ASCII}--[a-z0-9+#]]]`, 'gv');
const VARIANTS: Record<string, string> = {
  ...{ ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', ħ: 'h', ı: 'i', ς: 'σ' },
  ...Object.fromEntries(['ةه', 'ىي', 'یي', 'کك', 'ٱا', '\u0901\u0902'].map((pair) => [...pair])),
};
const VARIANT = new RegExp(`[${Object.keys(VARIANTS).join('')}]`, 'g');
/** Hindi writes a nasal before a stop as half a letter or as a dot: हिन्दी and हिंदी. */
const HALF_NASAL = /[ङञणनम]\u094d(?=[क-घच-झट-ढत-धप-भ])/g;
const KATAKANA = /[ァ-ヶ]/g;
const KATAKANA_TO_HIRAGANA = -0x60;
const SPELLED_OUT: Record<string, string> = { ä: 'ae', ö: 'oe', ü: 'ue', ø: 'oe', å: 'aa' };

/** Unicode keeps each script's digits in a row, from zero to nine. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

function formOf(written: string): string {
  return written
    .replace(/['’]s$/i, '')
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll('и\u0306', 'й') // a letter of its own, on which Russian endings depend
    .replace(OPTIONAL, '')
    .replace(VARIANT, (letter) => VARIANTS[letter] ?? letter)
    .replace(/[\p{Nd}--[0-9]]/gv, asciiDigit)
    .replace(HALF_NASAL, '\u0902')
    .replace(KATAKANA, (letter) => String.fromCharCode(letter.charCodeAt(0) + KATAKANA_TO_HIRAGANA))
    .normalize('NFC');
}

// Larkey's "light10" stemmer, with a conjunction allowed before the preposition and the article.
const ARABIC_PREFIX = /^(?:[وف]?(?:[بك]?ال|لل)(?=..)|و(?=...))/;
const ARABIC_SUFFIXES = ['ها', 'ان', 'ات', 'ون', 'ين', 'يه', 'ه', 'ي'];

function arabicStem(form: string): string {
  let stem = form.replace(ARABIC_PREFIX, '');
  for (const suffix of ARABIC_SUFFIXES) {
    if (stem.endsWith(suffix) && stem.length - suffix.length >= 2) stem = stem.slice(0, -suffix.length);
  }
  return stem;
}

// Arabic and Hebrew write "in", "to", "and" and the like onto the next word.
const PARTICLES = /^(?:[وف]?[بل]|ו?(?:כ?ש)?(?:[בכלה]|מה?)?)$/;
const MIN_BARE_STEM = 3;

/** The stems that are left if a word's first letters are particles. They may as well be its own, so these are guesses. */
export function bareStems({ form, stem }: Word): string[] {
  if (form < 'א' || form >= '\u0700') return [];
  const lengths = [1, 2, 3, 4].filter((length) => PARTICLES.test(form.slice(0, length)));
  const stems = new Set(lengths.map((length) => stemOf(form.slice(length))));
  return [...stems].filter((bare) => bare !== stem && bare.length >= MIN_BARE_STEM);
}

const AMERICAN = new Map(Object.entries(britishSpellings).filter(([, american]) => /^[a-z]+$/.test(american)));

/** The script chooses the stemmer. `languages.ts` adds to this for other languages that use English's letters. */
function stemOf(form: string): string {
  if (/^[a-z]+$/.test(form)) return englishStem(AMERICAN.get(form) ?? form);
  if (/^[а-я]{4,}$/.test(form)) return russianStem(form) || form;
  if (/^\p{sc=Arab}/u.test(form)) return arabicStem(form);
  return form;
}

function analyse(written: string): Word {
  if (/^[。、，；！？]$/.test(written)) return { form: CLAUSE_BREAK, stem: CLAUSE_BREAK };
  const form = formOf(written);
  const word: Word = { form, stem: stemOf(form) };
  const lowerCase = written.normalize('NFC').toLowerCase();
  const spelledOut = lowerCase.replace(/[äöüøå]/g, (letter) => SPELLED_OUT[letter] ?? letter);
  if (spelledOut !== lowerCase) word.spelledOut = analyse(spelledOut);
  return word;
}

const MAX_REMEMBERED = 100_000;
const remembered = new Map<string, Word>();

export function wordFor(written: string): Word {
  let word = remembered.get(written);
  if (!word) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    // V8 keeps a long slice as a view of its page, which remembering it would hold in memory.
    const copy = Buffer.from(written).toString();
    word = analyse(copy);
    remembered.set(copy, word);
  }
  return word;
}

export const wordsOf = (text: string): Word[] => (text.match(WORD) ?? []).map(wordFor).filter((word) => word.form);

/** Calls `visit` with each word from the offset `from` on, and its place, until it returns true. */
export function scanWords(
  text: string,
  from: number,
  visit: (word: Word, start: number, end: number) => boolean,
): void {
  for (const { 0: written, index } of text.slice(from).matchAll(WORD)) {
    const word = wordFor(written);
    const start = from + index;
    if (word.form && visit(word, start, start + written.length)) return;
  }
}

export const isUnspaced = ({ form }: Word): boolean => form >= '\u0e00' && STARTS_UNSPACED.test(form);

/** Neighbours written as one word. */
export const joined = (words: Word[]): Word => wordFor(words.map((word) => word.form).join(''));

/** `wifi` for each Wi-Fi in the text, `phd` for each Ph.D., and `1250` for each 1,250. */
export const unpunctuatedWords = (text: string): Word[] => [
  ...Array.from(text.matchAll(HYPHENATED), ([, before, after]) => wordFor(`${before}${after}`)),
  ...Array.from(text.matchAll(THOUSANDS), ([number]) => wordFor(number.replaceAll(',', ''))),
  ...Array.from(text.matchAll(DOTTED), ([letters]) => wordFor(letters.replaceAll('.', ''))),
];

/** The text with those words in the place of the punctuated ones. */
export const unpunctuated = (text: string): string =>
  text
    .replace(HYPHENATED, '')
    .replace(THOUSANDS, (number) => number.replaceAll(',', ''))
    .replace(DOTTED, (letters) => letters.replaceAll('.', ''));

/** Each two neighbouring characters of an unspaced script. They stand in for words, whose ends the text does not show. */
export function bigramsOf(words: Word[]): Word[] {
  const bigrams: Word[] = [];
  let previous: Word | undefined;
  for (const word of words) {
    const character = isUnspaced(word) ? word : undefined;
    if (previous && character) {
      const form = previous.form + character.form;
      bigrams.push({ form, stem: form });
    }
    previous = character;
  }
  return bigrams;
}

/** Words as one string, in which part of a title can be looked for. */
export const spelling = (words: Word[]): string => words.map((word) => word.form).join('_');
