// Every change to a page's rows. The caller holds the transaction.
import type { Page } from '../page/read/read.ts';
import { keyOf, type Lookup, resolve, type TranscriptRecord } from '../transcripts/records.ts';
import type { Changes } from '../transcripts/store.ts';
import { type IndexDatabase, revive } from './database.ts';
import type { IndexedPage } from './source.ts';
import { type PageTexts, TOKEN_COLUMNS, tokensOf } from './tokens.ts';
import { wordsOf } from './words.ts';

export type TranscriptState = 'missing' | 'partial' | 'outdated' | 'current';

export interface Content {
  /** `lost` is a blob that the mirror names and cannot supply just now; it is tried again. */
  state: 'read' | 'unfetched' | 'unreadable' | 'lost';
  body: string;
  attachment: string;
  tags: Page['tags'];
}

/** What is stored of a listed page, in a fixed order so that equal listings compare equal. */
export function listingOf(page: IndexedPage): string {
  const { id, title, lastModifiedDateTime, changedAt, webUrl, linkId, html, inkId, attachmentTexts } = page;
  return JSON.stringify({ id, title, lastModifiedDateTime, changedAt, webUrl, linkId, html, inkId, attachmentTexts });
}

export const transcriptsIn =
  (database: IndexDatabase): Lookup =>
  (id) => {
    const [row] = database.all<{ record: string }>('SELECT record FROM transcripts WHERE id = ?', id);
    return row && revive<TranscriptRecord>(row.record);
  };

export function markUnpublished(database: IndexDatabase, name: string): void {
  database.run('INSERT OR IGNORE INTO unpublished VALUES (?)', name);
}

function transcriptOf(database: IndexDatabase, page: IndexedPage) {
  const { transcript, links } = resolve(transcriptsIn(database), { pageId: page.id, inkId: page.inkId });
  let state: TranscriptState | null = page.inkId === undefined ? null : 'missing';
  if (transcript) state = transcript.outdated ? 'outdated' : transcript.missingTiles.length > 0 ? 'partial' : 'current';
  return {
    text: [transcript?.text, transcript?.earlierText].filter(Boolean).join('\n\n'),
    columns: [state, Number(page.inkId !== undefined && state !== 'current'), Number(links.length > 0)],
  };
}

/** In one run, as most other statements make FTS5 write out what it has gathered, a page at a time. */
function addTokens(database: IndexDatabase, pages: { key: number; texts: PageTexts }[]): void {
  for (const { key, texts } of pages) {
    const tokens = tokensOf(texts);
    database.run(
      `INSERT INTO tokens (rowid, ${TOKEN_COLUMNS}) VALUES (?${', ?'.repeat(tokens.length)})`,
      key,
      ...tokens,
    );
  }
}

function removeRows(database: IndexDatabase, key: number): void {
  database.run('DELETE FROM tokens WHERE rowid = ?', key);
  database.run('DELETE FROM tags WHERE page = ?', key);
  database.run('DELETE FROM texts WHERE page = ?', key);
  database.run('DELETE FROM pages WHERE key = ?', key);
}

export function removePage(database: IndexDatabase, key: number): void {
  removeRows(database, key);
  database.run('UPDATE state SET removals = removals + 1');
}

/** A deleted page's words stay in the full-text table until its segments are merged. */
export function eraseRemoved(database: IndexDatabase): void {
  database.run("INSERT INTO tokens (tokens) VALUES ('optimize')");
  database.exec('PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)');
}

export function storedContent(database: IndexDatabase, key: number): Content {
  const sql = 'SELECT content AS state, body, attachment FROM pages JOIN texts ON page = key WHERE key = ?';
  const tags = database.all<{ tag: string; checkbox: number; done: number; text: string; heading: string | null }>(
    'SELECT * FROM tags WHERE page = ? ORDER BY position',
    key,
  );
  return {
    ...database.one<Omit<Content, 'tags'>>(sql, key),
    tags: tags.map((tag) => ({
      ...tag,
      checkbox: !!tag.checkbox,
      done: !!tag.done,
      heading: tag.heading ?? undefined,
    })),
  };
}

function putRows(database: IndexDatabase, section: number, page: IndexedPage, content: Content) {
  const [old] = database.all<{ key: number }>('SELECT key FROM pages WHERE section = ? AND id = ?', section, page.id);
  if (old) removeRows(database, old.key);
  const transcript = transcriptOf(database, page);
  const { key } = database.one<{ key: number }>(
    'INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING key',
    ...[section, page.changedAt || 0, wordsOf(page.title).length, content.state, ...transcript.columns],
    ...[page.id, page.inkId ?? null, page.linkId?.toLowerCase() ?? null],
  );
  const { body, attachment } = content;
  database.run('INSERT INTO texts VALUES (?, ?, ?, ?, ?)', key, listingOf(page), body, attachment, transcript.text);
  for (const [position, { tag, checkbox, done, text, heading }] of content.tags.entries()) {
    const values = [key, position, section, tag, Number(checkbox), Number(done), text, heading ?? null];
    database.run('INSERT INTO tags VALUES (?, ?, ?, ?, ?, ?, ?, ?)', ...values);
  }
  return { key, texts: { title: page.title, body, attachment, transcript: transcript.text } };
}

export function putPages(database: IndexDatabase, section: number, pages: { page: IndexedPage; content: Content }[]) {
  addTokens(
    database,
    pages.map(({ page, content }) => putRows(database, section, page, content)),
  );
}

export function applyTranscripts(database: IndexDatabase, { records, everything, cursor }: Changes): void {
  if (everything) database.run('DELETE FROM transcripts');
  for (const record of records) {
    database.run('REPLACE INTO transcripts VALUES (?, ?)', keyOf(record), JSON.stringify(record));
    markUnpublished(database, keyOf(record));
  }
  database.run('UPDATE state SET transcript_cursor = ?', cursor);
  // An outdated or partial transcript can rest on any record, so those are all looked at again.
  const affected = database.all<{ key: number; section: number }>(
    `SELECT key, section FROM pages WHERE ink_id IN (SELECT value FROM json_each(?1)) OR id IN (SELECT value FROM json_each(?1))
       OR transcript IN ('outdated', 'partial') OR (?2 AND transcript IS NOT NULL)`,
    JSON.stringify(records.map((record) => (record.kind === 'ink' ? record.inkId : record.pageId))),
    Number(everything),
  );
  const rewritten = affected.flatMap(({ key }) => {
    const stored = database.one<PageTexts & { listing: string }>('SELECT * FROM texts WHERE page = ?', key);
    const page = revive<IndexedPage>(stored.listing);
    const { text, columns } = transcriptOf(database, page);
    database.run('UPDATE pages SET transcript = ?, untranscribed = ?, unlinked = ? WHERE key = ?', ...columns, key);
    if (text === stored.transcript) return [];
    database.run('DELETE FROM tokens WHERE rowid = ?', key);
    database.run('UPDATE texts SET transcript = ? WHERE page = ?', text, key);
    return { key, texts: { ...stored, title: page.title, transcript: text } };
  });
  for (const section of new Set(affected.map((page) => page.section))) recount(database, section);
  addTokens(database, rewritten);
}

/** Keeps the counts that every answer reports, which would otherwise take a pass over all pages. */
export function recount(database: IndexDatabase, section: number): void {
  database.run(
    `UPDATE sections SET (page_count, unfetched, unreadable, untranscribed_ink) = (
       SELECT count(*), total(content = 'unfetched'), total(content IN ('unreadable', 'lost')), total(untranscribed)
       FROM pages WHERE section = ?1
     ) WHERE key = ?1`,
    section,
  );
}
