// Writes a batch of one section's pages to the index.
import { blobsOf, type Content } from './content.ts';
import { type IndexDatabase, parseStoredJson } from './database.ts';
import { type Entry, listingOf, noteUnpublished, putPages, recount, removePages, storedContent } from './entries.ts';
import type { IndexedPage } from './source.ts';

export interface Section {
  key: number;
  id: string;
  wanted: string;
  indexed: string | null;
}

/** `reused` content was already in the index. */
export type Batch = (Entry & { reused: boolean })[];

const storedPages = (database: IndexDatabase, section: number) =>
  database.all<{ key: number; id: string; content: Content['state']; listing: string }>(
    'SELECT key, id, content, listing FROM pages JOIN texts ON page = key WHERE section = ?',
    section,
  );

/** What to do to a section's rows. A page whose content is unchanged brings it along. */
export function diff(database: IndexDatabase, section: number, listed: IndexedPage[]) {
  const stored = new Map(storedPages(database, section).map((row) => [row.id, row]));
  const changed: { page: IndexedPage; content?: Content }[] = [];
  for (const page of new Map(listed.map((entry) => [entry.id, entry])).values()) {
    const row = stored.get(page.id);
    stored.delete(page.id);
    if (!row || row.content === 'lost') changed.push({ page });
    else if (row.listing === listingOf(page)) continue;
    else if (blobsOf(parseStoredJson(row.listing)) !== blobsOf(page)) changed.push({ page });
    else changed.push({ page, content: storedContent(database, row.key) });
  }
  return { changed, removed: [...stored.values()].map(({ key }) => key) };
}

/** Writes one batch, if its revision is still the wanted one. The last batch comes with the section's `listing`. */
export function storeBatch(
  database: IndexDatabase,
  { key, id, wanted }: Section,
  batch: Batch,
  listing: IndexedPage[] | undefined,
): void {
  const claim = 'UPDATE sections SET indexed = NULL WHERE key = ? AND id = ? AND wanted = ?';
  if (!database.run(claim, key, id, wanted)) return;
  noteUnpublished(database, id);
  for (const { page, reused } of batch) if (!reused && page.html) noteUnpublished(database, page.id);
  putPages(database, batch);
  if (listing) {
    // Compared again, as another process may have written here in the meantime.
    const { changed, removed } = diff(database, key, listing);
    removePages(database, removed);
    if (changed.length === 0) database.run('UPDATE sections SET indexed = wanted WHERE key = ?', key);
  }
  recount(database, key);
}
