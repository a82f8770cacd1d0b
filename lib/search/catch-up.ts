// The index records the revision wanted of each section beside the one indexed. Only a later source changes what is
// wanted and every write checks it, so callers and processes of any age can share one file.
import pLimit from 'p-limit';
import { isFailure } from '../platform/errors.ts';
import { errorFields } from '../platform/log.ts';
import type { Runtime } from '../platform/runtime.ts';
import { blobsOf, type Content, readContent } from './content.ts';
import { type IndexDatabase, parseStoredJson } from './database.ts';
import { type Entry, listingOf, noteUnpublished, putPages, recount, removePages, storedContent } from './entries.ts';
import type { IndexedPage, IndexSource } from './source.ts';

const PARALLEL_READS = 16;
const PARALLEL_SECTIONS = 8;
/** Pages in one transaction. */
export const BATCH = 32;

interface Section {
  key: number;
  id: string;
  wanted: string;
  indexed: string | null;
}

/** What is wanted of a section that the source no longer has. */
const GONE = '';

export const sectionsBehind = (database: IndexDatabase): Section[] =>
  database.all<Section>('SELECT * FROM sections WHERE indexed IS NOT wanted');

const storedPages = (database: IndexDatabase, section: number) =>
  database.all<{ key: number; id: string; content: Content['state']; listing: string }>(
    'SELECT key, id, content, listing FROM pages JOIN texts ON page = key WHERE section = ?',
    section,
  );

function setWanted(database: IndexDatabase, source: IndexSource): void {
  const isNews = () => {
    const { revision, sequence } = database.state();
    return source.sequence > sequence || (source.sequence === sequence && source.revision !== revision);
  };
  if (!isNews()) return;
  database.transaction('write', () => {
    if (!isNews()) return;
    const unchanged = database.state().revision === source.revision;
    // An empty mirror has no stored state to date it by, and must not outrank the first one.
    const sequence = source.sections.size > 0 ? source.sequence : -1;
    database.run('UPDATE state SET revision = ?, sequence = ?', source.revision, sequence);
    if (unchanged) return;
    const known = new Map(database.all<Section>('SELECT * FROM sections').map(({ id, wanted }) => [id, wanted]));
    for (const id of new Set([...source.sections.keys(), ...known.keys()])) {
      const revision = source.sections.get(id) ?? GONE;
      if (known.get(id) === revision) continue;
      database.run(
        'INSERT INTO sections (id, wanted) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET wanted = ?2',
        id,
        revision,
      );
    }
  });
}

/** Removes one batch of a section that is gone, and with its last page the section. */
function removeBatch(database: IndexDatabase, section: number): void {
  if (!database.run('UPDATE sections SET indexed = NULL WHERE key = ? AND wanted = ?', section, GONE)) return;
  const pages = database.all<{ key: number }>('SELECT key FROM pages WHERE section = ? LIMIT ?', section, BATCH);
  removePages(
    database,
    pages.map(({ key }) => key),
  );
  if (pages.length < BATCH) database.run('DELETE FROM sections WHERE key = ?', section);
}

/** Makes the source's sections the wanted ones, unless the index knows a later source, and removes all others. */
export async function followSource(database: IndexDatabase, source: IndexSource): Promise<void> {
  setWanted(database, source);
  for (;;) {
    const gone = sectionsBehind(database).find(({ wanted }) => wanted === GONE);
    if (!gone) return;
    await database.writeInTurn(() => removeBatch(database, gone.key));
  }
}

/** What to do to a section's rows. A page whose content is unchanged brings it along. */
function diff(database: IndexDatabase, section: number, listed: IndexedPage[]) {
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
function store(
  database: IndexDatabase,
  { key, id, wanted }: Section,
  batch: (Entry & { reused: boolean })[],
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

/** Characters in one transaction, which take some tens of milliseconds to index. */
const BATCH_CHARACTERS = 100_000;

/** Splits a batch of long pages. There is always one part, if only an empty one. */
function partsOf<T extends Entry>(batch: T[]): T[][] {
  const parts: T[][] = [[]];
  let characters = 0;
  for (const entry of batch) {
    const { length } = entry.content.body + entry.content.attachment + entry.content.alternatives;
    if (characters > 0 && characters + length > BATCH_CHARACTERS) {
      parts.push([]);
      characters = 0;
    }
    parts.at(-1)?.push(entry);
    characters += length;
  }
  return parts;
}

/** Reads what is behind, as far as this source can supply it. Resolves to whether it stopped at `maxReads`. */
export async function readSections(
  runtime: Runtime,
  database: IndexDatabase,
  source: IndexSource,
  { timeIsUp, maxReads }: { timeIsUp(): boolean; maxReads: number },
): Promise<boolean> {
  const sections = sectionsBehind(database).filter(({ id, wanted }) => source.sections.get(id) === wanted);
  if (sections.length === 0) return false;
  if (sections.length > maxReads) return true;
  const limit = pLimit(PARALLEL_READS);
  const readText = (name: string) => limit(() => source.readText(name));
  let reads = 0;
  let batches = 0;
  let failure: unknown;
  // However late the call, one batch goes through, so that repeated calls always get there.
  const stopped = () => failure !== undefined || reads > maxReads || (batches > 0 && timeIsUp());

  async function readSection(section: Section): Promise<void> {
    if (stopped()) return;
    const pages = await source.pagesOf(section.id);
    if (!pages) return;
    const { changed } = database.transaction('read', () => diff(database, section.key, pages));
    reads += 1 + changed.filter(({ content }) => !content).length;
    for (let start = 0; start === 0 || start < changed.length; start += BATCH) {
      if (stopped()) return;
      const batch = await Promise.all(
        changed.slice(start, start + BATCH).map(async ({ page, content }) => ({
          section: section.key,
          page,
          reused: content !== undefined,
          content: content ?? (await readContent(runtime, page, readText)),
        })),
      );
      const parts = partsOf(batch);
      for (const part of parts) {
        const isLast = start + BATCH >= changed.length && part === parts.at(-1);
        await database.writeInTurn(() => store(database, section, part, isLast ? pages : undefined));
      }
      batches++;
    }
  }

  await pLimit(PARALLEL_SECTIONS).map(sections, (section) =>
    readSection(section).catch((error: unknown) => {
      failure ??= error;
    }),
  );
  if (isFailure(failure, 'store-unavailable')) runtime.log('index-behind', errorFields(failure), 'WARNING');
  else if (failure !== undefined) throw failure;
  return reads > maxReads;
}
