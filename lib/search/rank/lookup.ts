import type { IndexDatabase } from '../database.ts';
import type { Clause, Query, Term } from '../text/query.ts';
import { spelling, wordFor } from '../text/words.ts';
import { isSpellable } from '../tokens.ts';
import { nearestForm } from '../vocabulary.ts';
import { Postings } from './postings.ts';

export interface FoundClause extends Clause {
  postings: Postings;
  isCorrected?: boolean;
}

export interface Lookup {
  clauses: FoundClause[];
  /** The whole query, as a phrase or as a stretch of a title. */
  whole: Postings | undefined;
  /** What was searched for in place of each word that no page has. */
  corrected: Record<string, string>;
}

const MIN_GUESSED_PREFIX = 4;
/** Each one is a pass over much of the vocabulary. */
const MAX_CORRECTIONS = 8;

/** Takes a word that no page has as unfinished, or else as misspelt. Returns what it searched for, if that was found. */
function respell(database: IndexDatabase, term: Term, postings: Postings): string | undefined {
  const [word] = term.words;
  if (!word || term.words.length > 1 || term.prefix || !isSpellable(word.form)) return undefined;
  if (word.form.length >= MIN_GUESSED_PREFIX) postings.add({ words: [word], prefix: true });
  if (postings.pageCount > 0) return `${word.form}*`;
  const form = nearestForm(database, word.form);
  if (form) postings.add({ words: [wordFor(form)] });
  return form;
}

/** A lone word of one or two characters is looked for inside titles only when it is nowhere else. */
function tryInsideTitles({ terms: [term], required, postings }: FoundClause): void {
  if (!term || required || term.prefix || term.words.length > 2 || postings.pageCount > 0) return;
  postings.add({ words: [], titlePart: spelling(term.words) });
}

/** Finds the pages for each clause of a query, correcting words that are on none. */
export function lookUp(database: IndexDatabase, query: Query): Lookup {
  const clauses = query.clauses.map(
    (clause): FoundClause => ({ ...clause, postings: new Postings(database, clause.terms) }),
  );
  const whole = query.whole && new Postings(database, [query.whole]);
  const corrected = new Map<string, string>();
  const unknown = whole?.pageCount ? [] : clauses.filter(({ postings }) => postings.pageCount === 0);
  for (const clause of unknown.slice(0, MAX_CORRECTIONS)) {
    const [term] = clause.terms;
    // A quoted term has no `titlePart`, and is meant as typed.
    const form = term?.titlePart && respell(database, term, clause.postings);
    if (!form) continue;
    const [typed = clause.text] = clause.text.split(' OR ');
    corrected.set(typed, form);
    clause.isCorrected = true;
  }
  const [only, second] = clauses;
  if (only && !second && !whole) tryInsideTitles(only);
  return { clauses, whole, corrected: Object.fromEntries(corrected) };
}
