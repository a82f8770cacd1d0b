import type { IndexDatabase } from '../database.ts';
import type { Language } from '../text/languages.ts';
import type { Field } from '../tokens.ts';

/**
 * What ranking needs to know of every page, kept in memory until a page changes. A page's slot is its place in the
 * order of change, newest first. It indexes these arrays and every array of scores.
 */
export interface Collection {
  size: number;
  keys: number[];
  /** The slot of a page's key, or of a full-text rowid. */
  slotOf(rowid: number): number;
  titleLengths: number[];
  /** What one use of a word in that field counts for, given the field's length. */
  lengthFactors: Record<Field, Float32Array>;
  /** Those besides English that a fair share of the pages are in. */
  mainLanguages: Language[];
  languages: Language[];
}

/** BM25's `b`: how much a long text is discounted. */
const LENGTH_DISCOUNT = 0.75;
const MAIN_LANGUAGE_SHARE = 0.05;

function lengthFactors(lengths: number[]): Float32Array {
  let total = 0;
  let filled = 0;
  for (const length of lengths) {
    total += length;
    if (length > 0) filled++;
  }
  const average = total / filled || 1;
  return new Float32Array(lengths).map((length) => 1 / (1 - LENGTH_DISCOUNT + (LENGTH_DISCOUNT * length) / average));
}

function load(database: IndexDatabase): Collection {
  // As JSON, which is several times quicker than a row for each page.
  const columns = database.one<Record<string, string>>(
    `SELECT json_group_array(key) AS keys, json_group_array(title_length) AS titles,
       json_group_array(text_length) AS texts, json_group_array(attachment_length) AS attachments
     FROM (SELECT key, title_length, text_length, attachment_length FROM pages ORDER BY changed_at DESC, id LIMIT -1)`,
  );
  const column = (name: string): number[] => JSON.parse(columns[name] ?? '[]');
  const keys = column('keys');
  const slots = new Int32Array(keys.reduce((highest, key) => Math.max(highest, key), 0) + 1);
  for (const [slot, key] of keys.entries()) slots[key] = slot;
  const parts = database.all<{ key: number; page: number }>('SELECT key, page FROM overflow');
  const pageOfPart = new Map(parts.map(({ key, page }) => [key, page]));
  const titleLengths = column('titles');
  const text = lengthFactors(column('texts'));
  const languages = database.all<{ language: Language; pages: number }>(
    'SELECT language, count(*) AS pages FROM pages WHERE language IS NOT NULL GROUP BY language',
  );
  const mainLanguages = languages.filter(({ pages }) => pages >= keys.length * MAIN_LANGUAGE_SHARE);
  return {
    size: keys.length,
    keys,
    slotOf: (rowid) => slots[rowid > 0 ? rowid : (pageOfPart.get(-rowid) ?? 0)] ?? 0,
    titleLengths,
    lengthFactors: {
      title: lengthFactors(titleLengths),
      attachment: lengthFactors(column('attachments')),
      ...{ body: text, transcript: text, recognised: text, alternatives: text },
    },
    mainLanguages: mainLanguages.map(({ language }) => language),
    languages: languages.map(({ language }) => language),
  };
}

const loaded = new WeakMap<IndexDatabase, { generation: number; collection: Collection }>();

export function collectionOf(database: IndexDatabase): Collection {
  const { generation } = database.state();
  const known = loaded.get(database);
  if (known?.generation === generation) return known.collection;
  const collection = load(database);
  loaded.set(database, { generation, collection });
  return collection;
}

/** The slots of the pages that a query selects as `key`. */
export function slotsOf(database: IndexDatabase, select: string, ...values: (string | number | null)[]): number[] {
  const { slotOf } = collectionOf(database);
  const { keys } = database.one<{ keys: string }>(`SELECT json_group_array(key) AS keys FROM (${select})`, ...values);
  return (JSON.parse(keys) as number[]).map(slotOf);
}
