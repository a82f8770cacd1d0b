// Every change to a page's rows. The caller holds the transaction.
import type { TaggedLine } from '../page/read/nesting.ts';
import { checkboxesIn } from '../transcripts/checkboxes.ts';
import { type Lookup, resolve, type TranscriptRecord } from '../transcripts/records.ts';
import type { Content } from './content.ts';
import { type IndexDatabase, parseStoredJson } from './database.ts';
import { deleteOverflow, deleteTokens, headsOf, insertTokens, queueOverflow } from './overflow.ts';
import type { IndexedPage } from './source.ts';
import { formsOf, type PageTexts, tokensOf } from './tokens.ts';
import { queueForms } from './vocabulary.ts';

export type TranscriptState = 'missing' | 'partial' | 'outdated' | 'current';

export interface Entry {
  /** The key of its section. */
  section: number;
  page: IndexedPage;
  content: Content;
}

/** What is stored of a listed page, in a fixed order so that equal listings compare equal. */
export const listingOf = (page: IndexedPage): string => JSON.stringify(page, Object.keys(page).sort());

export const transcriptsIn =
  (database: IndexDatabase): Lookup =>
  (id) => {
    const [row] = database.all<{ record: string }>('SELECT record FROM transcripts WHERE id = ?', id);
    return row && parseStoredJson<TranscriptRecord>(row.record);
  };

export function noteUnpublished(database: IndexDatabase, name: string): void {
  database.run('INSERT OR IGNORE INTO unpublished VALUES (?)', name);
}

/** The page's transcript, and the values of the columns `transcript`, `untranscribed` and `unlinked`. */
export function transcriptOf(database: IndexDatabase, page: IndexedPage) {
  const { transcript, links } = resolve(transcriptsIn(database), { pageId: page.id, inkId: page.inkId });
  const hasInk = page.inkId !== undefined || page.hasInk === true;
  let state: TranscriptState | null = hasInk ? 'missing' : null;
  if (transcript?.outdated) state = 'outdated';
  else if (transcript) state = transcript.missingTiles.length > 0 ? 'partial' : 'current';
  return {
    text: [transcript?.text, transcript?.earlierText].filter(Boolean).join('\n\n'),
    latestText: transcript?.text ?? '',
    columns: [state, Number(hasInk && state !== 'current'), Number(links.length > 0)],
  };
}

function deleteRows(database: IndexDatabase, keys: number[]): void {
  if (keys.length === 0) return;
  database.run("UPDATE state SET removals = removals + ?, leftovers = coalesce(leftovers, 'edited')", keys.length);
  const texts = keys.map((key) => database.one<PageTexts>('SELECT * FROM texts WHERE page = ?', key));
  const forms = texts.map((text) => tokensOf(headsOf(text)).forms);
  queueForms(database, forms, -1);
  for (const key of keys) {
    deleteTokens(database, key);
    deleteOverflow(database, key);
    database.run('DELETE FROM tags WHERE page = ?', key);
    database.run('DELETE FROM texts WHERE page = ?', key);
    database.run('DELETE FROM pages WHERE key = ?', key);
  }
}

export function removePages(database: IndexDatabase, keys: number[]): void {
  if (keys.length === 0) return;
  deleteRows(database, keys);
  database.run("UPDATE state SET generation = generation + 1, leftovers = 'deleted'");
}

export function storedContent(database: IndexDatabase, key: number): Content {
  type TagRow = Record<'tag' | 'text', string> &
    Record<'checkbox' | 'done', number> &
    Record<'heading' | 'context' | 'unshown', string | null>;
  const rows = database.all<TagRow>('SELECT * FROM tags WHERE page = ? AND NOT transcribed ORDER BY position', key);
  const tags = rows.map((row) => ({
    tag: row.tag,
    text: row.text,
    checkbox: row.checkbox === 1,
    done: row.done === 1,
    heading: row.heading ?? undefined,
    context: row.context ?? undefined,
    unshown: row.unshown ?? undefined,
  }));
  const rest = database.one<Omit<Content, 'tags'>>(
    `SELECT content AS state, body, attachment, texts.recognised, alternatives, unread_files AS unreadFiles
     FROM pages JOIN texts ON page = key WHERE key = ?`,
    key,
  );
  return { ...rest, tags };
}

function insertTags(
  database: IndexDatabase,
  key: number,
  section: number,
  typed: TaggedLine[],
  handwritten: TaggedLine[],
) {
  for (const [position, line] of [...typed, ...handwritten].entries()) {
    const { tag, checkbox, done, text, heading = null, context = null, unshown = null } = line;
    const flags = [checkbox, done, position >= typed.length].map(Number);
    const forms = formsOf([text, context, heading, unshown].join('\n'));
    const values = [key, position, section, tag, ...flags, text, heading, context, unshown, forms];
    database.run('INSERT INTO tags VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)', ...values);
  }
}

function insertRows(database: IndexDatabase, { section, page, content }: Entry) {
  const transcript = transcriptOf(database, page);
  const { body, recognised, alternatives, attachment } = content;
  const texts = { title: page.title, body, transcript: transcript.text, recognised, alternatives, attachment };
  const tokens = tokensOf(headsOf(texts));
  const { lengths, language = null } = tokens;
  const changedAt = page.changedAt || 0;
  const createdAt = Date.parse(page.createdDateTime ?? '') || changedAt;
  const { key } = database.one<{ key: number }>(
    'INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING key',
    ...[section, changedAt, createdAt, lengths.title, lengths.text, lengths.attachment, language],
    ...[content.state, ...transcript.columns, Number(recognised !== ''), content.unreadFiles],
    ...[page.id, page.inkId ?? null, page.linkId?.toLowerCase() ?? null],
  );
  database.run('INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?, ?, ?)', key, listingOf(page), ...Object.values(texts));
  queueOverflow(database, key, texts);
  insertTags(database, key, section, content.tags, checkboxesIn(transcript.latestText));
  return { key, tokens };
}

/** Adds the pages, or replaces them. */
export function putPages(database: IndexDatabase, entries: Entry[]): void {
  if (entries.length === 0) return;
  const replaced = entries.flatMap(({ section, page }) =>
    database.all<{ key: number }>('SELECT key FROM pages WHERE section = ? AND id = ?', section, page.id),
  );
  deleteRows(
    database,
    replaced.map(({ key }) => key),
  );
  const inserted = entries.map((entry) => insertRows(database, entry));
  const forms = inserted.map(({ tokens }) => tokens.forms);
  queueForms(database, forms, 1);
  database.run('UPDATE state SET generation = generation + 1');
  // Last and together, as most other statements make FTS5 write out what it has gathered.
  for (const { key, tokens } of inserted) insertTokens(database, key, tokens);
}

export const COVERAGE_COUNTS = `count(*) AS pages, total(content = 'unfetched') AS unfetched,
  total(content IN ('unreadable', 'lost')) AS unreadable, total(untranscribed AND NOT recognised) AS unreadInk,
  total(untranscribed AND recognised) AS recognisedInk, total(unread_files) AS unreadFiles`;

/** Keeps the counts that every answer reports, which would otherwise take a pass over all pages. */
export function recount(database: IndexDatabase, section: number): void {
  database.run(
    `UPDATE sections SET (page_count, unfetched, unreadable, unread_ink, recognised_ink, unread_files) =
       (SELECT ${COVERAGE_COUNTS} FROM pages WHERE section = ?1) WHERE key = ?1`,
    section,
  );
}
