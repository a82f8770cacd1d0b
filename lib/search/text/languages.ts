// Languages that share English's letters are told apart by their stop words. A page in one of them is indexed under
// that language's stems as well as the English ones, so a wrong guess loses no match.
import { stemmer as danishStem } from '@orama/stemmers/danish';
import { stemmer as dutchStem } from '@orama/stemmers/dutch';
import { stemmer as finnishStem } from '@orama/stemmers/finnish';
import { stemmer as frenchStem } from '@orama/stemmers/french';
import { stemmer as germanStem } from '@orama/stemmers/german';
import { stemmer as italianStem } from '@orama/stemmers/italian';
import { stemmer as norwegianStem } from '@orama/stemmers/norwegian';
import { stemmer as portugueseStem } from '@orama/stemmers/portuguese';
import { stemmer as spanishStem } from '@orama/stemmers/spanish';
import { stemmer as swedishStem } from '@orama/stemmers/swedish';
import { stemmer as turkishStem } from '@orama/stemmers/turkish';
import { stopwords as arabic } from '@orama/stopwords/arabic';
import { stopwords as danish } from '@orama/stopwords/danish';
import { stopwords as dutch } from '@orama/stopwords/dutch';
import { stopwords as english } from '@orama/stopwords/english';
import { stopwords as finnish } from '@orama/stopwords/finnish';
import { stopwords as french } from '@orama/stopwords/french';
import { stopwords as german } from '@orama/stopwords/german';
import { stopwords as indian } from '@orama/stopwords/indian';
import { stopwords as italian } from '@orama/stopwords/italian';
import { stopwords as japanese } from '@orama/stopwords/japanese';
import { stopwords as mandarin } from '@orama/stopwords/mandarin';
import { stopwords as norwegian } from '@orama/stopwords/norwegian';
import { stopwords as portuguese } from '@orama/stopwords/portuguese';
import { stopwords as russian } from '@orama/stopwords/russian';
import { stopwords as spanish } from '@orama/stopwords/spanish';
import { stopwords as swedish } from '@orama/stopwords/swedish';
import { stopwords as turkish } from '@orama/stopwords/turkish';
import { joined, type Word, wordsOf } from './words.ts';

const LANGUAGES = {
  da: { stopWords: danish, stem: danishStem },
  de: { stopWords: german, stem: germanStem },
  es: { stopWords: spanish, stem: spanishStem },
  fi: { stopWords: finnish, stem: finnishStem },
  fr: { stopWords: french, stem: frenchStem },
  it: { stopWords: italian, stem: italianStem },
  nl: { stopWords: dutch, stem: dutchStem },
  no: { stopWords: norwegian, stem: norwegianStem },
  pt: { stopWords: portuguese, stem: portugueseStem },
  sv: { stopWords: swedish, stem: swedishStem },
  tr: { stopWords: turkish, stem: turkishStem },
};

/** A language other than English. */
export type Language = keyof typeof LANGUAGES;

/** Some lists go on to everyday nouns and verbs, which are longer. */
const LONGEST_STOP_WORD = 5;
const MIN_STOP_WORDS_TO_TELL = 3;
const WORDS_SAMPLED = 500;

const formOf = (written: string) => joined(wordsOf(written)).form;
const shortOnes = (list: string[]) =>
  list.filter((word) => word.length <= LONGEST_STOP_WORD && /^[\p{L}\p{M}]+$/u.test(word));

function buildStopWords() {
  // Words in other scripts cannot be mistaken for English ones, so they need no guess of the language.
  const otherScripts = shortOnes([...arabic, ...indian, ...japanese, ...mandarin, ...russian]).filter(
    (word) => !/[a-z]/i.test(word),
  );
  // Without its apostrophe, "we'll" would be "well".
  const englishWords = english.map((word) => word.replace(/(?<!n)'.*/, ''));
  const always = new Set(['a', ...englishWords, ...otherScripts].map(formOf));
  const languagesOf = new Map<string, Language[]>();
  for (const language of Object.keys(LANGUAGES) as Language[]) {
    for (const form of new Set(shortOnes(LANGUAGES[language].stopWords).map(formOf))) {
      languagesOf.set(form, [...(languagesOf.get(form) ?? []), language]);
    }
  }
  return { always, languagesOf };
}

let built: ReturnType<typeof buildStopWords> | undefined;

function stopWords() {
  built ??= buildStopWords();
  return built;
}

/** Whether the word carries no subject of its own, in English or in one of these languages. */
export function isStopWord(form: string, languages: Language[]): boolean {
  return stopWords().always.has(form) || isStopWordIn(form, languages);
}

export const isStopWordIn = (form: string, languages: Language[]): boolean =>
  (stopWords().languagesOf.get(form) ?? []).some((language) => languages.includes(language));

/** The language with the most different stop words in the text, unless that is English or there are too few to tell. */
export function languageOf(words: Word[]): Language | undefined {
  const { always, languagesOf } = stopWords();
  const counts = new Map<Language, number>();
  let englishCount = 0;
  for (const form of new Set(words.slice(0, WORDS_SAMPLED).map((word) => word.form))) {
    // Single letters are in most lists, and in formulas and tables.
    if (form.length < 2) continue;
    if (always.has(form)) englishCount++;
    for (const language of languagesOf.get(form) ?? []) counts.set(language, (counts.get(language) ?? 0) + 1);
  }
  const [[language, count] = [undefined, 0]] = [...counts].sort((a, b) => b[1] - a[1]);
  return count >= MIN_STOP_WORDS_TO_TELL && count > englishCount ? language : undefined;
}

const MAX_REMEMBERED = 100_000;
const remembered = new Map<string, string>();

/** The word's stem in that language, prefixed so that it meets no other language's. */
export function stemIn(language: Language, form: string): string {
  const key = `${language} ${form}`;
  let stem = remembered.get(key);
  if (stem === undefined) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    stem = `_${language}_${LANGUAGES[language].stem(form).toLowerCase()}`;
    remembered.set(key, stem);
  }
  return stem;
}
