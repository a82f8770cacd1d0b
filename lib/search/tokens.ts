// What goes into the two full-text tables. SQLite only splits on spaces.
//
// `positions` holds a page's stems in order, for phrases, and its title's trigrams, for parts of a title. A line
// with a word that has a plainer spelling is there again, spelled so.
// `counts` holds one token for each different word of each field, which says how often the word is there. Ranking
// then reads one entry for each page, however common the word is.
import { type Language, languageOf, stemIn } from './text/languages.ts';
import {
  bareStems,
  bigramsOf,
  CLAUSE_BREAK,
  spelling,
  unpunctuated,
  unpunctuatedWords,
  type Word,
  wordsOf,
} from './text/words.ts';

/** `recognised` is OneNote's first reading of each handwritten word, and `alternatives` are its other readings. */
export const FIELDS = ['title', 'body', 'transcript', 'recognised', 'alternatives', 'attachment'] as const;
export type Field = (typeof FIELDS)[number];
export type PageTexts = Record<Field, string>;

/** Prefixes give a title's words and trigrams lists of their own. */
export const IN_TITLE = '^';
export const TRIGRAM = '~';
export const TOKENIZER = `ascii tokenchars '${IN_TITLE}${TRIGRAM}_+#:'`;

export const stemsOf = (words: Word[], prefix = ''): string => words.map((word) => prefix + word.stem).join(' ');

export function trigramsOf(text: string): string {
  const letters = [...text];
  return letters
    .slice(2)
    .map((last, index) => TRIGRAM + letters[index] + letters[index + 1] + last)
    .join(' ');
}

/** Such as `plan:1:3:planned`: the body, which is field 1, has "planned" three times. */
function countToken(stem: string, field: number, count: number, form: string): string {
  return `${stem}:${field}:${count}:${form === stem ? '' : form}`;
}

export function parseCountToken(token: string): { stem: string; field: Field; count: number; form: string } {
  const [stem = '', field, count, form] = token.split(':');
  return { stem, field: FIELDS[Number(field)] ?? 'body', count: Number(count), form: form || stem };
}

function tally(words: Word[]): Iterable<{ word: Word; count: number }> {
  const tallies = new Map<string, { word: Word; count: number }>();
  for (const word of words) {
    const known = tallies.get(word.form);
    if (known) known.count++;
    else tallies.set(word.form, { word, count: 1 });
  }
  return tallies.values();
}

/** Only words of letters are offered as corrections. */
export const isSpellable = (form: string): boolean => /^[\p{L}\p{M}]{1,40}$/u.test(form) && form < '\u0e00';

/** The lines that change when Wi-Fi is written `wifi` and München `muenchen`, as they then read. */
function respelledLines(text: string): Word[][] {
  return text.split('\n').flatMap((line) => {
    const plain = unpunctuated(line);
    const ways = plain === line ? [] : [wordsOf(plain)];
    if (/[äöüøå]/i.test(line.normalize())) ways.push(wordsOf(plain).map((word) => word.spelledOut ?? word));
    return ways;
  });
}

export interface PageTokens {
  positions: string;
  counts: string;
  /** The forms that the page adds to the vocabulary. */
  forms: Set<string>;
  language: Language | undefined;
  /** In words. `text` is what is typed or written on the page. */
  lengths: { title: number; text: number; attachment: number };
}

export function tokensOf(texts: PageTexts): PageTokens {
  const fields = FIELDS.map((field) => ({ text: texts[field], words: wordsOf(texts[field]) }));
  const [title = [], body = [], transcript = [], recognised = [], , attachment = []] = fields.map(({ words }) => words);
  const language = languageOf(title.concat(body, transcript, recognised));

  const counts: string[] = [];
  const forms = new Set<string>();
  for (const [field, { text, words }] of fields.entries()) {
    const otherSpellings = words.filter((word) => word.spelledOut).flatMap((word) => word.spelledOut ?? []);
    for (const { word, count } of tally(words.concat(otherSpellings, unpunctuatedWords(text), bigramsOf(words)))) {
      const { stem, form } = word;
      counts.push(countToken(stem, field, count, form));
      if (!isSpellable(form)) continue;
      for (const bare of bareStems(word)) counts.push(countToken(bare, field, count, form));
      if (FIELDS[field] !== 'alternatives') forms.add(form);
      if (language) counts.push(countToken(stemIn(language, form), field, count, form));
    }
  }

  // The padding starts a trigram at the last letters too, where a shorter part is found as a prefix.
  const titleTrigrams = trigramsOf(`${spelling(title)}__`);
  const passages = [body, transcript, recognised, attachment].filter((words) => words.length > 0);
  const respelled = [texts.body, texts.transcript, texts.recognised, texts.attachment].flatMap(respelledLines);
  const titles = [title, ...respelledLines(texts.title)].map((words) => stemsOf(words, IN_TITLE));
  const inOrder = [...titles, titleTrigrams, ...[...passages, ...respelled].map((words) => stemsOf(words))];
  const handwritten = Math.max(transcript.length, recognised.length);
  return {
    positions: inOrder.join(` ${CLAUSE_BREAK} `),
    counts: counts.join(' '),
    forms,
    language,
    lengths: { title: title.length, text: body.length + handwritten, attachment: attachment.length },
  };
}

/** Each spelling of each word in a short text, between spaces, for SQL to look through. */
export function formsOf(text: string): string {
  const words = wordsOf(text);
  const forms = [...words, ...unpunctuatedWords(text), ...bigramsOf(words)].flatMap(({ form, spelledOut }) => [
    form,
    spelledOut?.form ?? form,
  ]);
  return ` ${[...new Set(forms)].join(' ')} `;
}
