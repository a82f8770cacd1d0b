// Every word of the notes with the number of pages that have it, for correcting a query's spelling.
import editDistance from 'damerau-levenshtein';
import type { IndexDatabase } from './database.ts';

const MIN_LENGTH_FOR_ONE_EDIT = 4;
/** A shorter word with another first letter is more often another word than a slip: cake and make. */
const MIN_LENGTH_FOR_NEW_INITIAL = 6;
const MIN_LENGTH_FOR_TWO_EDITS = 8;
const QUEUED_ROWS_IN_A_STEP = 128;

/** A bit for each different letter. One edit adds at most one bit and takes away at most one. */
function letterBits(form: string): number {
  let bits = 0;
  for (let index = 0; index < form.length; index++) bits |= 1 << (form.charCodeAt(index) % 31);
  return bits;
}

/**
 * Queues pages, given as their forms, to be counted into the vocabulary or out of it. Every batch of pages has words from
 * all over the alphabet, so counting them at once would rewrite most of the table each time.
 */
export function queueForms(database: IndexDatabase, pages: Iterable<string>[], change: 1 | -1): void {
  const byInitial = new Map<number, string>();
  for (const forms of pages) {
    for (const form of forms) {
      const initial = form.charCodeAt(0);
      byInitial.set(initial, `${byInitial.get(initial) ?? ''} ${form}`);
    }
  }
  for (const [initial, forms] of byInitial) {
    database.run('INSERT INTO forms_to_count VALUES (?, ?, ?)', initial, change, forms.slice(1));
  }
}

function countSome(database: IndexDatabase): void {
  const queued = database.all<{ change: number; forms: string }>(
    `DELETE FROM forms_to_count WHERE rowid IN (SELECT rowid FROM forms_to_count ORDER BY initial, rowid LIMIT ?)
     RETURNING change, forms`,
    QUEUED_ROWS_IN_A_STEP,
  );
  const changes = new Map<string, number>();
  for (const { change, forms } of queued) {
    for (const form of forms.split(' ')) changes.set(form, (changes.get(form) ?? 0) + change);
  }
  for (const [form, change] of changes) {
    if (change === 0) continue;
    const upsert = 'INSERT INTO vocabulary VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET pages = pages + ?3';
    database.run(upsert, form, letterBits(form), change);
    if (change < 0) database.run('DELETE FROM vocabulary WHERE form = ? AND pages <= 0', form);
  }
}

/** Counts what has been queued, in short steps. */
export async function updateVocabulary(database: IndexDatabase): Promise<void> {
  while (database.all('SELECT 1 FROM forms_to_count LIMIT 1').length > 0) {
    await database.writeInTurn(() => countSome(database));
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
  if (form.length < MIN_LENGTH_FOR_NEW_INITIAL) near = near.filter((candidate) => candidate[0] === form[0]);
  if (near.length === 0 && form.length >= MIN_LENGTH_FOR_TWO_EDITS) near = formsWithin(database, form, 2);
  const [commonest] = [...pageCounts(database, near)].sort((a, b) => b[1] - a[1]);
  return commonest?.[0];
}
