import { keyOf, resolve } from '../transcripts/records.ts';
import type { Changes, TranscriptStore } from '../transcripts/store.ts';
import { BATCH } from './catch-up.ts';
import { type IndexDatabase, parseStoredJson } from './database.ts';
import { noteUnpublished, putPages, recount, storedContent, transcriptOf, transcriptsIn } from './entries.ts';
import type { IndexedPage } from './source.ts';

/** Stores the records, and queues every page whose transcript they may change. */
function storeRecords(database: IndexDatabase, { records, everything, cursor }: Changes): void {
  if (everything) database.run('DELETE FROM transcripts');
  for (const record of records) {
    database.run('REPLACE INTO transcripts VALUES (?, ?)', keyOf(record), JSON.stringify(record));
    noteUnpublished(database, keyOf(record));
  }
  database.run('UPDATE state SET transcript_cursor = ?', cursor);
  // An outdated or partial transcript can rest on any record, so those are all looked at again.
  database.run(
    `INSERT OR IGNORE INTO transcripts_to_apply SELECT key FROM pages
     WHERE ink_id IN (SELECT value FROM json_each(?1)) OR id IN (SELECT value FROM json_each(?1))
       OR transcript IN ('outdated', 'partial') OR (?2 AND transcript IS NOT NULL)`,
    JSON.stringify(records.map((record) => (record.kind === 'ink' ? record.inkId : record.pageId))),
    Number(everything),
  );
}

/** Brings one batch of the queued pages up to date. */
function applyBatch(database: IndexDatabase): void {
  const queued = database.all<{ page: number }>('SELECT page FROM transcripts_to_apply LIMIT ?', BATCH);
  const sections = new Set<number>();
  const rewritten = queued.flatMap(({ page: key }) => {
    database.run('DELETE FROM transcripts_to_apply WHERE page = ?', key);
    const [stored] = database.all<{ section: number; listing: string; text: string }>(
      'SELECT section, listing, texts.transcript AS text FROM pages JOIN texts ON page = key WHERE key = ?',
      key,
    );
    if (!stored) return [];
    sections.add(stored.section);
    const page = parseStoredJson<IndexedPage>(stored.listing);
    const { text, columns } = transcriptOf(database, page);
    if (text !== stored.text) return { section: stored.section, page, content: storedContent(database, key) };
    database.run('UPDATE pages SET transcript = ?, untranscribed = ?, unlinked = ? WHERE key = ?', ...columns, key);
    return [];
  });
  putPages(database, rewritten);
  for (const section of sections) recount(database, section);
}

/** Finishes what `readTranscripts` queued, in this process or in one that stopped half-way. */
export async function applyTranscripts(database: IndexDatabase): Promise<void> {
  while (database.all('SELECT 1 FROM transcripts_to_apply LIMIT 1').length > 0) {
    await database.writeInTurn(() => applyBatch(database));
  }
}

/** One document read when nothing changed. */
export async function readTranscripts(database: IndexDatabase, store: TranscriptStore): Promise<void> {
  for (;;) {
    const cursor = database.state().transcript_cursor;
    const changes = await store.changesSince(cursor);
    if (!changes) return;
    const stored = await database.writeInTurn(() => {
      // Another process got there first, perhaps with later records than these.
      if (database.state().transcript_cursor !== cursor) return false;
      storeRecords(database, changes);
      return true;
    });
    if (stored) return;
  }
}

/** The index sees each move and each change of ink go by, so it records what keeps a transcript with its page. */
export async function linkTranscripts(database: IndexDatabase, store: TranscriptStore): Promise<void> {
  const links = database
    .all<{ id: string; ink_id: string | null }>('SELECT id, ink_id FROM pages WHERE unlinked')
    .flatMap(({ id, ink_id }) => resolve(transcriptsIn(database), { pageId: id, inkId: ink_id ?? undefined }).links);
  if (links.length === 0) return;
  await store.merge(links);
  await readTranscripts(database, store);
  await applyTranscripts(database);
}
