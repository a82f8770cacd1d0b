import type { IndexDatabase } from './database.ts';
import { COVERAGE_COUNTS } from './entries.ts';
import { conditionFor, type Hit, hitAt, type PageFilter, type Paging } from './hits.ts';

const ORDERS = {
  modified: 'changed_at DESC, id',
  created: 'created_at DESC, id',
  oldest: 'created_at, id',
};

export interface RecentRequest extends PageFilter, Paging {
  /** Newest first by that date, or else the first created first. */
  order?: keyof typeof ORDERS | undefined;
  untranscribedInk?: boolean | undefined;
}

export function recent(database: IndexDatabase, request: RecentRequest): { total: number; hits: Hit[] } {
  const { where, values } = conditionFor(request);
  const rows = `FROM pages WHERE ${where} ${request.untranscribedInk ? 'AND untranscribed' : ''}`;
  const { total } = database.one<{ total: number }>(`SELECT count(*) AS total ${rows}`, ...values);
  const keys = database.all<{ key: number }>(
    `SELECT key ${rows} ORDER BY ${ORDERS[request.order ?? 'modified']} LIMIT ? OFFSET ?`,
    ...values,
    request.limit,
    request.offset,
  );
  return { total, hits: keys.map(({ key }) => hitAt(database, key)) };
}

export interface Coverage {
  pages: number;
  /** Found by title only, until the mirror has their content. */
  unfetched: number;
  /** Found by title only, as their content could not be parsed or is gone. */
  unreadable: number;
  /** Pages whose ink has neither a current transcript nor recognised words. */
  unreadInk: number;
  /** Pages whose ink has recognised words and no current transcript. */
  recognisedInk: number;
  /** Attached files whose text is not in the index. */
  unreadFiles: number;
}

export function coverage(database: IndexDatabase, filter: PageFilter = {}): Coverage {
  const { where, values, isBySectionOnly } = conditionFor(filter);
  const fromPages = `SELECT ${COVERAGE_COUNTS} FROM pages WHERE ${where}`;
  const fromSections = `SELECT total(page_count) AS pages, total(unfetched) AS unfetched, total(unreadable) AS unreadable,
      total(unread_ink) AS unreadInk, total(recognised_ink) AS recognisedInk, total(unread_files) AS unreadFiles
    FROM (SELECT *, key AS section FROM sections) WHERE ${where}`;
  return { ...database.one<Coverage>(isBySectionOnly ? fromSections : fromPages, ...values) };
}

export const pageByLink = (database: IndexDatabase, linkId: string): string | undefined =>
  database.all<{ id: string }>(
    'SELECT id FROM pages WHERE link_id = ? ORDER BY changed_at DESC, id LIMIT 1',
    linkId.toLowerCase(),
  )[0]?.id;
