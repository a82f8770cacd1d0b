// Every word of the notes with the number of pages that have it, for correcting a query's spelling.
import editDistance from 'damerau-levenshtein';
import type { IndexDatabase } from './database.ts';

const MIN_LENGTH_FOR_ONE_EDIT = 4;
const MIN_LENGTH_FOR_TWO_EDITS = 8;

/** A bit for each different letter. One edit adds at most one bit and takes away at most one. */
function letterBits(form: string): number {
  let bits = 0;
  for (let index = 0; index < form.length; index++) bits |= 1 << (form.charCodeAt(index) % 31);
  return bits;
}

/** Counts pages, given as their forms, into the vocabulary or out of it. */
export function countForms(database: IndexDatabase, pages: Set<string>[], change: 1 | -1): void {
  const changes = new Map<string, number>();
  for (const forms of pages) for (const form of forms) changes.set(form, (changes.get(form) ?? 0) + change);
  for (const [form, count] of changes) {
    const upsert = 'INSERT INTO vocabulary VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET pages = pages + ?3';
    database.run(upsert, form, letterBits(form), count);
    if (change < 0) database.run('DELETE FROM vocabulary WHERE form = ? AND pages <= 0', form);
  }
}

/** How many pages have each of these forms. */
export function pageCounts(database: IndexDatabase, forms: string[]): Map<string, number> {
  const rows = database.all<{ form: string; pages: number }>(
    'SELECT form, pages FROM json_each(?) CROSS JOIN vocabulary ON form = value',
    JSON.stringify(forms),
  );
  return new Map(rows.map(({ form, pages }) => [form, pages]));
}

/** SQL for the bits without their `count` lowest. */
const lessBits = (bits: string, count: number): string =>
  count === 0 ? bits : lessBits(`(${bits} & (${bits} - 1))`, count - 1);

function formsWithin(database: IndexDatabase, form: string, edits: number): string[] {
  const candidates = database.all<{ form: string }>(
    `SELECT form FROM vocabulary WHERE length(form) BETWEEN ?1 AND ?2
       AND ${lessBits('(letters & ~?3)', edits)} = 0 AND ${lessBits('(?3 & ~letters)', edits)} = 0`,
    form.length - edits,
    form.length + edits,
    letterBits(form),
  );
  return candidates.map((row) => row.form).filter((candidate) => editDistance(form, candidate).steps <= edits);
}

/** The word that was probably meant: the fewest edits away, and of those the one on the most pages. */
export function nearestForm(database: IndexDatabase, form: string): string | undefined {
  if (form.length < MIN_LENGTH_FOR_ONE_EDIT) return undefined;
  let near = formsWithin(database, form, 1);
  if (near.length === 0 && form.length >= MIN_LENGTH_FOR_TWO_EDITS) near = formsWithin(database, form, 2);
  const [commonest] = [...pageCounts(database, near)].sort((a, b) => b[1] - a[1]);
  return commonest?.[0];
}
