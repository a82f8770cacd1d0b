// The index records the revision wanted of each section beside the one indexed. Only a later source changes what is
// wanted and every write checks it, so callers and processes of any age can share one file.
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import pLimit from 'p-limit';
import { isFailure } from '../platform/errors.ts';
import { errorFields } from '../platform/log.ts';
import type { Runtime } from '../platform/runtime.ts';
import { type IndexDatabase, revive } from './database.ts';
import { type Content, listingOf, markUnpublished, putPages, recount, removePage, storedContent } from './entries.ts';
import type { IndexedPage, IndexSource } from './source.ts';

const PARALLEL_READS = 16;
const PARALLEL_SECTIONS = 8;
/** Pages in one transaction. */
const BATCH = 32;

interface Section {
  key: number;
  id: string;
  wanted: string;
  indexed: string | null;
}

export const sectionsBehind = (database: IndexDatabase): Section[] =>
  database.all<Section>('SELECT * FROM sections WHERE indexed IS NOT wanted');

/** Makes the source's sections the wanted ones, unless the index knows a later source. */
export function adopt(database: IndexDatabase, source: IndexSource): void {
  const isNews = () => {
    const { revision, sequence } = database.state();
    return source.sequence > sequence || (source.sequence === sequence && source.revision !== revision);
  };
  if (!isNews()) return;
  database.transaction('write', () => {
    if (!isNews()) return;
    const unchanged = database.state().revision === source.revision;
    // An empty mirror has no stored state to date it by, and must not outrank the first one.
    database.run(
      'UPDATE state SET revision = ?, sequence = ?',
      source.revision,
      source.sections.size ? source.sequence : -1,
    );
    if (unchanged) return;
    const known = new Map(database.all<Section>('SELECT * FROM sections').map((section) => [section.id, section]));
    for (const [id, revision] of source.sections) {
      if (known.get(id)?.wanted === revision) continue;
      database.run(
        'INSERT INTO sections (id, wanted) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET wanted = ?2',
        id,
        revision,
      );
    }
    for (const { key, id } of known.values()) {
      if (source.sections.has(id)) continue;
      for (const page of storedPages(database, key)) removePage(database, page.key);
      database.run('DELETE FROM sections WHERE key = ?', key);
    }
  });
}

const storedPages = (database: IndexDatabase, section: number) =>
  database.all<{ key: number; id: string; content: Content['state']; listing: string }>(
    'SELECT key, id, content, listing FROM pages JOIN texts ON page = key WHERE section = ?',
    section,
  );

/** An important or question tag on a ticked line is done too. */
function withBoxState(tags: Content['tags']): Content['tags'] {
  const lineOf = ({ heading, text }: Content['tags'][number]) => `${heading}\n${text}`;
  const boxes = new Map(tags.filter((tag) => tag.checkbox).map((tag) => [lineOf(tag), tag.done]));
  return tags.map((tag) => (tag.checkbox ? tag : { ...tag, done: boxes.get(lineOf(tag)) ?? false }));
}

const blobsOf = (page: IndexedPage) => JSON.stringify([page.html, page.attachmentTexts]);

/** What to do to a section's rows. A page whose content is unchanged brings it along. */
function diff(database: IndexDatabase, section: number, listed: IndexedPage[]) {
  const stored = new Map(storedPages(database, section).map((row) => [row.id, row]));
  const changed: { page: IndexedPage; content?: Content }[] = [];
  for (const page of new Map(listed.map((entry) => [entry.id, entry])).values()) {
    const row = stored.get(page.id);
    stored.delete(page.id);
    if (!row || row.content === 'lost') changed.push({ page });
    else if (row.listing === listingOf(page)) continue;
    else if (blobsOf(revive(row.listing)) !== blobsOf(page)) changed.push({ page });
    else changed.push({ page, content: storedContent(database, row.key) });
  }
  return { changed, removed: [...stored.values()] };
}

/** Writes one batch, if its revision is still the wanted one. The last batch comes with the section's `listing`. */
function store(
  database: IndexDatabase,
  { key, id, wanted }: Section,
  batch: { page: IndexedPage; content: Content; reused: boolean }[],
  listing: IndexedPage[] | undefined,
): void {
  const claim = 'UPDATE sections SET indexed = NULL WHERE key = ? AND id = ? AND wanted = ?';
  if (!database.run(claim, key, id, wanted)) return;
  markUnpublished(database, id);
  for (const { page, reused } of batch) if (!reused && page.html) markUnpublished(database, page.id);
  putPages(database, key, batch);
  if (listing) {
    // Compared again, as another process may have written here in the meantime.
    const { changed, removed } = diff(database, key, listing);
    for (const page of removed) removePage(database, page.key);
    if (changed.length === 0) database.run('UPDATE sections SET indexed = wanted WHERE key = ?', key);
  }
  recount(database, key);
}

/** Reads what is behind, as far as this source can supply it. Resolves to whether it stopped at `maxReads`. */
export async function readSections(
  { log }: Runtime,
  database: IndexDatabase,
  source: IndexSource,
  { timeIsUp, maxReads }: { timeIsUp(): boolean; maxReads: number },
): Promise<boolean> {
  const sections = sectionsBehind(database).filter(({ id, wanted }) => source.sections.get(id) === wanted);
  if (sections.length === 0) return false;
  if (sections.length > maxReads) return true;
  const { readPage } = await import('../page/read/read.ts');
  const limit = pLimit(PARALLEL_READS);
  let reads = 0;
  let batches = 0;
  let failure: unknown;
  // However late the call, one batch goes through, so that repeated calls always get there.
  const stopped = () => failure !== undefined || reads > maxReads || (batches > 0 && timeIsUp());

  async function readContent(page: IndexedPage): Promise<Content> {
    const read = (name: string) => limit(() => source.readText(name));
    const [html, ...attachments] = await Promise.all([page.html && read(page.html), ...page.attachmentTexts.map(read)]);
    const lost = (page.html !== undefined && html === undefined) || attachments.includes(undefined);
    const content = { body: '', tags: [], attachment: attachments.filter(Boolean).join('\n\n') };
    if (html === undefined) return { ...content, state: lost ? 'lost' : 'unfetched' };
    try {
      const { text, tags } = readPage(html);
      return { ...content, body: text, tags: withBoxState(tags), state: lost ? 'lost' : 'read' };
    } catch (error) {
      log('index-page-unreadable', errorFields(error), 'WARNING');
      return { ...content, state: 'unreadable' };
    }
  }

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
          page,
          reused: content !== undefined,
          content: content ?? (await readContent(page)),
        })),
      );
      await yieldToOthers();
      database.transaction('write', () =>
        store(database, section, batch, start + BATCH < changed.length ? undefined : pages),
      );
      batches++;
    }
  }

  await pLimit(PARALLEL_SECTIONS).map(sections, (section) =>
    readSection(section).catch((error: unknown) => {
      failure ??= error;
    }),
  );
  if (isFailure(failure, 'store-unavailable')) log('index-behind', errorFields(failure), 'WARNING');
  else if (failure !== undefined) throw failure;
  return reads > maxReads;
}
