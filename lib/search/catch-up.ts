// The index records the revision wanted of each section beside the one indexed. Only a later source changes what is
// wanted and every write checks it, so callers and processes of any age can share one file.
import pLimit from 'p-limit';
import { isFailure } from '../platform/errors.ts';
import { errorFields } from '../platform/log.ts';
import type { Runtime } from '../platform/runtime.ts';
import { diff, type Section } from './batch.ts';
import { readContent } from './content.ts';
import type { IndexDatabase } from './database.ts';
import { type Entry, removePages } from './entries.ts';
import type { IndexSource } from './source.ts';
import { charactersOf, writeBatch } from './writer.ts';

const PARALLEL_READS = 16;
const PARALLEL_SECTIONS = 8;
/** Pages in one transaction. */
export const BATCH = 32;

/** What is wanted of a section that the source no longer has. */
const GONE = '';

export const sectionsBehind = (database: IndexDatabase): Section[] =>
  database.all<Section>('SELECT * FROM sections WHERE indexed IS NOT wanted');

async function setWanted(database: IndexDatabase, source: IndexSource): Promise<void> {
  const isNews = () => {
    const { revision, sequence } = database.state();
    return source.sequence > sequence || (source.sequence === sequence && source.revision !== revision);
  };
  if (!isNews()) return;
  await database.writeInTurn(() => {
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
  await setWanted(database, source);
  for (;;) {
    const gone = sectionsBehind(database).find(({ wanted }) => wanted === GONE);
    if (!gone) return;
    await database.writeInTurn(() => removeBatch(database, gone.key));
  }
}

/** Characters in one transaction, which take some tens of milliseconds to index. */
const BATCH_CHARACTERS = 100_000;

/** Splits a batch of long pages. There is always one part, if only an empty one. */
function partsOf<T extends Entry>(batch: T[]): T[][] {
  const parts: T[][] = [[]];
  let characters = 0;
  for (const entry of batch) {
    const length = charactersOf(entry);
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
        await writeBatch(database, section, part, isLast ? pages : undefined);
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
