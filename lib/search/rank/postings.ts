// Looks terms up in the full-text tables.
import type { IndexDatabase } from '../database.ts';
import { stemIn } from '../text/languages.ts';
import type { Term } from '../text/query.ts';
import { bareStems, bigramsOf, type Word, wordFor } from '../text/words.ts';
import { type Field, IN_TITLE, isSpellable, parseCountToken, stemsOf, TRIGRAM, trigramsOf } from '../tokens.ts';
import { type Collection, collectionOf, slotsOf } from './collection.ts';

const FIELD_WEIGHTS: Record<Field, number> = {
  title: 3,
  body: 1,
  transcript: 1,
  recognised: 0.7,
  attachment: 0.5,
  alternatives: 0.2,
};
/** For "planned", when the query says "plan". */
const OTHER_FORM_WEIGHT = 0.9;
/** For a word that is the same only if its first letters are particles. */
const BARE_STEM_WEIGHT = 0.4;
const TITLE_PART_WEIGHT = 0.1;
/** How much shorter than a typed prefix a stem can be: "runn" begins "running", whose stem is "run". */
const MAX_ENDING = 4;

/** Where any of some terms occur. */
export class Postings {
  /** By slot: the uses on that page, weighted by field and by the field's length. */
  readonly frequencies: Float32Array;
  /** By slot: 1 where the title has a term in whole words. */
  readonly inTitle: Uint8Array;
  /** The forms under which single words were found. */
  readonly forms = new Set<string>();
  readonly terms: Term[] = [];
  pageCount = 0;
  readonly #database: IndexDatabase;
  readonly #collection: Collection;
  /** A word can be reached by several stems, and counts once. */
  readonly #counted = new Set<string>();

  constructor(database: IndexDatabase, terms: Term[]) {
    this.#database = database;
    this.#collection = collectionOf(database);
    this.frequencies = new Float32Array(this.#collection.size);
    this.inTitle = new Uint8Array(this.#collection.size);
    for (const term of terms) this.add(term);
  }

  add(term: Term): void {
    this.terms.push(term);
    const { words, prefix, titlePart } = term;
    const [word] = words.length === 2 ? bigramsOf(words) : words;
    if (word && words.length <= 2) {
      for (const spelling of word.spelledOut ? [word, word.spelledOut] : [word]) {
        if (prefix) this.#addPrefix(spelling);
        else this.#addWord(spelling);
      }
    } else if (words.length > 1) this.#addPhrase(term);
    if (titlePart) this.#addTitlePart(titlePart);
  }

  #count(slot: number, field: Field, uses: number): void {
    const before = this.frequencies[slot] ?? 0;
    if (before === 0) this.pageCount++;
    this.frequencies[slot] = before + uses * FIELD_WEIGHTS[field] * (this.#collection.lengthFactors[field][slot] ?? 1);
    if (field === 'title') this.inTitle[slot] = 1;
  }

  /** Counts the tokens that begin with `start`, each form at the weight that `weightOf` gives it. */
  #addTokens(start: string, weightOf: (form: string) => number): void {
    const rows = this.#database.all<{ term: string; keys: string }>(
      'SELECT term, json_group_array(doc) AS keys FROM count_entries WHERE term >= ?1 AND term <= ?2 GROUP BY term',
      start,
      `${start}\u{10ffff}`,
    );
    const { slotOf } = this.#collection;
    const found: string[] = [];
    for (const { term, keys } of rows) {
      const { field, count, form } = parseCountToken(term);
      const weight = this.#counted.has(form) ? 0 : weightOf(form);
      if (weight === 0) continue;
      found.push(form);
      for (const key of JSON.parse(keys) as number[]) this.#count(slotOf(key), field, count * weight);
    }
    // A language's stem reaches a form on that language's pages only.
    for (const form of found) {
      this.forms.add(form);
      if (!start.startsWith('_')) this.#counted.add(form);
    }
  }

  #addWord(word: Word): void {
    const weightOf = (form: string) => (form === word.form ? 1 : OTHER_FORM_WEIGHT);
    const isInflection = (form: string) => form === word.form || wordFor(form).stem === word.stem;
    for (const stem of [word.stem, ...bareStems(word)]) {
      this.#addTokens(`${stem}:`, (form) => (isInflection(form) ? weightOf(form) : BARE_STEM_WEIGHT));
    }
    if (!isSpellable(word.form)) return;
    for (const language of this.#collection.languages) this.#addTokens(`${stemIn(language, word.form)}:`, weightOf);
  }

  #addPrefix({ form: prefix, stem }: Word): void {
    const weightOf = (form: string) => Number(form.startsWith(prefix));
    this.#addTokens(prefix, () => 1);
    // Some forms have a stem that does not begin so: "running" for "runn", "colourful" for "colou".
    const { forms } = this.#database.one<{ forms: string }>(
      'SELECT json_group_array(form) AS forms FROM vocabulary WHERE form >= ?1 AND form <= ?2',
      prefix,
      `${prefix}\u{10ffff}`,
    );
    for (const form of JSON.parse(forms) as string[]) {
      if (!this.#counted.has(form)) this.#addTokens(`${wordFor(form).stem}:`, weightOf);
    }
    this.#addTokens(`${stem}:`, () => OTHER_FORM_WEIGHT);
  }

  #matching(expression: string): number[] {
    return slotsOf(this.#database, 'SELECT rowid AS key FROM positions WHERE positions MATCH ?', expression);
  }

  /** A phrase counts once in the title and once in the rest. */
  #addPhrase(term: Term): void {
    const ending = term.prefix
      ? new Postings(this.#database, [{ words: term.words.slice(-1), prefix: true }])
      : undefined;
    for (const field of ['title', 'body'] as const) {
      for (const slot of this.#matching(phraseExpression(term, field === 'title' ? IN_TITLE : ''))) {
        if (!ending || ending.frequencies[slot]) this.#count(slot, field, 1);
      }
    }
  }

  #addTitlePart(part: string): void {
    const trigrams = trigramsOf(part);
    // A part that runs across words is seldom there by chance.
    const weight = part.includes('_') ? 1 : TITLE_PART_WEIGHT;
    for (const slot of this.#matching(trigrams ? `"${trigrams}"` : `"${TRIGRAM}${part}"*`)) {
      if (this.frequencies[slot]) continue;
      this.frequencies[slot] = weight;
      this.pageCount++;
    }
  }
}

function shorterStems(prefix: string): string[] {
  const lengths = Array.from({ length: MAX_ENDING }, (_, index) => prefix.length - index - 1);
  return lengths.filter((length) => length >= 2).map((length) => prefix.slice(0, length));
}

function phraseExpression({ words, prefix }: Term, inTitle: string): string {
  const last = words.at(-1);
  const asTyped = `"${stemsOf(words, inTitle)}"`;
  const spelledOut = words.map((word) => word.spelledOut ?? word);
  const ways = new Set([asTyped, `"${stemsOf(spelledOut, inTitle)}"`]);
  if (prefix && last) {
    const endingIn = (stem: string) => `"${stemsOf(words.slice(0, -1), inTitle)} ${inTitle}${stem}"`;
    ways.add(`${endingIn(last.form)}*`);
    for (const stem of shorterStems(last.form)) ways.add(endingIn(stem));
  }
  return [...ways].join(' OR ');
}
