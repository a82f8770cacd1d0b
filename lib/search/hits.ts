import { type IndexDatabase, parseStoredJson } from './database.ts';
import type { TranscriptState } from './entries.ts';
import { excerpt, openingOf } from './rank/snippet.ts';
import type { IndexedPage } from './source.ts';
import type { PageTexts } from './tokens.ts';

/** A page as every query returns it. */
export interface Hit {
  id: string;
  sectionId: string;
  title: string;
  createdDateTime?: string | undefined;
  lastModifiedDateTime: string;
  changedAt: number;
  /** Only for a page that has, or had, ink. */
  transcript?: TranscriptState;
  fromSectionFile?: true;
  /** The opening words of a page that has no title. */
  preview?: string;
}

/** Each period includes its start and not its end. "Modified" includes edits that left the page's stamp alone. */
export interface PageFilter {
  sectionIds?: string[] | undefined;
  pageId?: string | undefined;
  modifiedAfter?: number | undefined;
  modifiedBefore?: number | undefined;
  createdAfter?: number | undefined;
  createdBefore?: number | undefined;
}

export interface Paging {
  offset: number;
  limit: number;
}

const PREVIEW_LENGTH = 80;
const UNTITLED = /^(untitled( page)?)?$/i;

/** The filter as an SQL condition on `pages`. With only `sectionIds`, it fits `tags` too. */
export function conditionFor(filter: PageFilter) {
  const sectionIds = filter.sectionIds && JSON.stringify(filter.sectionIds);
  const conditions: [string, string | number | undefined][] = [
    ['section IN (SELECT key FROM sections WHERE id IN (SELECT value FROM json_each(?)))', sectionIds],
    ['id = ?', filter.pageId],
    ['changed_at >= ?', filter.modifiedAfter],
    ['changed_at < ?', filter.modifiedBefore],
    ['created_at >= ?', filter.createdAfter],
    ['created_at < ?', filter.createdBefore],
  ];
  const given = conditions.filter(([, value]) => value !== undefined);
  return {
    where: given.map(([condition]) => condition).join(' AND ') || 'TRUE',
    values: given.map(([, value]) => value ?? null),
    narrows: given.length > 0,
    isBySectionOnly: given.length === (sectionIds ? 1 : 0),
  };
}

export function hitAt(database: IndexDatabase, key: number): Hit {
  const row = database.one<{ sectionId: string; listing: string; transcript: TranscriptState | null }>(
    `SELECT sections.id AS sectionId, listing, pages.transcript
     FROM pages JOIN texts ON page = pages.key JOIN sections ON sections.key = section WHERE pages.key = ?`,
    key,
  );
  const page = parseStoredJson<IndexedPage>(row.listing);
  const { id, title, createdDateTime, lastModifiedDateTime, changedAt } = page;
  const hit: Hit = {
    id,
    sectionId: row.sectionId,
    title,
    createdDateTime,
    lastModifiedDateTime,
    changedAt: changedAt || 0,
  };
  if (page.fromSectionFile) hit.fromSectionFile = true;
  if (row.transcript) hit.transcript = row.transcript;
  if (UNTITLED.test(title.trim())) {
    const texts = database.one<PageTexts>('SELECT body, transcript, recognised FROM texts WHERE page = ?', key);
    const preview = excerpt(openingOf(texts), PREVIEW_LENGTH);
    if (preview) hit.preview = preview;
  }
  return hit;
}
