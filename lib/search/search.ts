import type { IndexDatabase } from './database.ts';
import { conditionFor, type Hit, hitAt, type PageFilter, type Paging } from './hits.ts';
import { collectionOf, slotsOf } from './rank/collection.ts';
import { lookUp } from './rank/lookup.ts';
import { rank } from './rank/rank.ts';
import { explainMatch } from './rank/snippet.ts';
import { parseQuery } from './text/query.ts';
import type { Field, PageTexts } from './tokens.ts';

export interface SearchRequest extends PageFilter, Paging {
  query: string;
}

export interface Match extends Hit {
  snippet: string;
  matchedIn: Field[];
  /** As typed. Stop words are never missing. */
  missingWords: string[];
}

export interface SearchResult {
  total: number;
  hits: Match[];
  /** What was searched for in place of each word that no page has. */
  corrected: Record<string, string>;
}

export function search(database: IndexDatabase, request: SearchRequest): SearchResult {
  const { keys, mainLanguages } = collectionOf(database);
  const query = parseQuery(request.query, mainLanguages);
  if (query.clauses.length === 0) return { total: 0, hits: [], corrected: {} };
  const lookup = lookUp(database, query);
  const { where, values, narrows } = conditionFor(request);
  const candidates = narrows ? slotsOf(database, `SELECT key FROM pages WHERE ${where}`, ...values) : keys.keys();
  const { total, slots } = rank(database, query, lookup, { candidates, count: request.offset + request.limit });

  const hits = slots.slice(request.offset).map((slot): Match => {
    const key = keys[slot] ?? 0;
    const texts = database.one<PageTexts>('SELECT * FROM texts WHERE page = ?', key);
    const present = lookup.clauses.filter(({ postings }) => postings.frequencies[slot]);
    const missing = lookup.whole?.frequencies[slot] ? [] : lookup.clauses.filter((clause) => !present.includes(clause));
    return { ...hitAt(database, key), ...explainMatch(texts, present), missingWords: missing.map(({ text }) => text) };
  });
  return { total, hits, corrected: lookup.corrected };
}
