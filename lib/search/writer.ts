// Indexing a very long page takes one long transaction. A worker runs it, on a connection of its own.
import { isFailure } from '../platform/errors.ts';
import { type Batch, type Section, storeBatch } from './batch.ts';
import { Damage, type IndexDatabase } from './database.ts';
import type { Entry } from './entries.ts';
import type { IndexedPage } from './source.ts';

const MAX_INLINE_CHARACTERS = 200_000;
const MAX_INLINE_WORDS = 30_000;
const LIMITS = { seconds: 120, megabytes: 768, slow: false };

export const charactersOf = ({ content }: Entry): number =>
  content.body.length + content.attachment.length + content.alternatives.length;

/** Whether the batch replaces or removes a long page, whose words then have to be counted out again. */
function dropsLongPage(database: IndexDatabase, section: Section, batch: Batch, listing: IndexedPage[] | undefined) {
  const query = 'SELECT id FROM pages WHERE section = ? AND text_length + attachment_length > ?';
  return database.all<{ id: string }>(query, section.key, MAX_INLINE_WORDS).some(({ id }) => {
    const isRemoved = listing !== undefined && !listing.some((page) => page.id === id);
    return isRemoved || batch.some(({ page }) => page.id === id);
  });
}

async function storeInWorker(file: string, section: Section, batch: Batch, listing: IndexedPage[] | undefined) {
  const [{ runInWorker }, { url }] = await Promise.all([import('../platform/pool.ts'), import('./worker.ts')]);
  const args = [file, section, batch, listing];
  try {
    await runInWorker({ module: url, name: 'storeBatch', args, activity: 'Indexing a page', limits: LIMITS });
  } catch (error) {
    // A failure keeps its kind between processes, but not its class.
    throw isFailure(error, 'unavailable') ? new Damage(error.code ?? '') : error;
  }
}

/** Leaves out attachments' text, and counts it as unread, so that one outsized page cannot hold up its section. */
function withoutAttachments(entry: Batch[number]): Batch[number] {
  const unreadFiles = entry.content.unreadFiles + entry.page.attachmentTexts.length;
  return { ...entry, content: { ...entry.content, attachment: '', unreadFiles } };
}

export async function writeBatch(
  database: IndexDatabase,
  section: Section,
  batch: Batch,
  listing: IndexedPage[] | undefined,
): Promise<void> {
  const addsLongPage = batch.some((entry) => charactersOf(entry) > MAX_INLINE_CHARACTERS);
  const isLong = addsLongPage || dropsLongPage(database, section, batch, listing);
  if (!isLong || database.file === ':memory:') {
    return database.writeInTurn(() => storeBatch(database, section, batch, listing));
  }
  const write = (entries: Batch) =>
    database.lendToWorker(() => storeInWorker(database.file, section, entries, listing));
  await write(batch).catch((error: unknown) => {
    if (!isFailure(error, 'too-large')) throw error;
    return write(batch.map(withoutAttachments));
  });
}
