// The search index: a SQLite file derived from the mirror and the transcripts, and safe to delete.
//
// - A *source* is the mirror at one moment. The index *catches up* with one before it answers.
// - A page is indexed as *fields* (title, body, transcript…) of *words*, each with a *form* and a *stem* (`text/`).
// - A query is *clauses*, and a page that has any of them is a match. `rank/` puts the matches in order.
// - Deployed, a *snapshot* of the file in the bucket saves a new instance from building it.
import pLimit from 'p-limit';
import { Failure, ignoring } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import type { Transcripts } from '../transcripts/transcripts.ts';
import { followSource, readSections, sectionsBehind } from './catch-up.ts';
import { classify, Damage, IndexDatabase } from './database.ts';
import { eraseLeftovers, isErasingDue } from './erase.ts';
import { latestFile, removeSuperseded, startFile } from './files.ts';
import type { PageFilter } from './hits.ts';
import { coverage, pageByLink, type RecentRequest, recent } from './lists.ts';
import { indexOverflow } from './overflow.ts';
import { type SearchRequest, search } from './search.ts';
import { refreshSnapshot, retractSnapshot, SNAPSHOT_PREFIX, seedFromSnapshot } from './snapshot.ts';
import type { IndexSource } from './source.ts';
import { type TodoRequest, todos } from './todos.ts';
import { applyTranscripts, linkTranscripts, readTranscripts } from './transcript-sync.ts';
import { updateVocabulary } from './vocabulary.ts';

export type { Hit, PageFilter, Paging } from './hits.ts';
export type { Coverage } from './lists.ts';
export type { Match } from './search.ts';
export type { IndexedPage, IndexSource } from './source.ts';
export { askOnce, type Queries } from './temporary.ts';

export interface Lag {
  /** Sections whose latest changes are not in the index yet. */
  behindSections: string[];
  /** The store could not say whether there are new transcripts. */
  transcriptsBehind: boolean;
}

/** Past this many reads, a later snapshot is the quicker way to catch up. */
const FAR_BEHIND = 150;
/** About a second's work. */
const ERASING_STEPS_IN_A_CALL = 60;

export class SearchIndex {
  readonly #runtime: Runtime;
  readonly #transcripts: Transcripts;
  readonly #callers = new Set<{ deadline: number }>();
  #database: IndexDatabase | undefined;
  #source: IndexSource | undefined;
  #damagedFile: string | undefined;
  /** The snapshot that the open file was seeded from, and the one whose copy last proved damaged. */
  #seed: string | null = null;
  #suspectSeed: string | null = null;
  readonly #oneAtATime = pLimit(1);
  #closed = false;

  constructor(runtime: Runtime, transcripts: Transcripts) {
    this.#runtime = runtime;
    this.#transcripts = transcripts;
  }

  /**
   * Starts on what `ask` will need that does not depend on the mirror, and resolves to the transcripts' cursor.
   * It never fails: `ask` meets the same trouble, and reports it.
   */
  async headStart(): Promise<string | undefined> {
    const opening = this.#database ?? this.#queued(() => this.#open());
    const [cursor] = await Promise.allSettled([this.#transcripts.store.latestCursor(), opening]);
    return cursor.status === 'fulfilled' ? cursor.value : undefined;
  }

  /** One document read when nothing changed. */
  async catchUp(source: IndexSource, options: { deadline: number }): Promise<Lag> {
    const { value: _, ...lag } = await this.ask(source, options, () => undefined);
    return lag;
  }

  /** Catches up and runs `queries` on that very state. If the file proves damaged, it rebuilds and runs them again. */
  async ask<T>(source: IndexSource, { deadline }: { deadline: number }, queries: () => T): Promise<Lag & { value: T }> {
    const caller = { deadline };
    this.#callers.add(caller);
    try {
      for (;;) {
        const answer = await this.#queued(async () => {
          const lag = await this.#catchUp(source);
          // If it stopped for another caller's deadline, this one queues again behind that caller.
          const hasTimeLeft = this.#runtime.clock.now() < deadline;
          const gaveWay = lag.behindSections.length > 0 && hasTimeLeft && this.#timeIsUp();
          return gaveWay ? undefined : { ...lag, value: this.#read(queries) };
        });
        if (answer) return answer;
      }
    } finally {
      this.#callers.delete(caller);
    }
  }

  /** The upkeep after a sync. A laptop needs no snapshot, and only erases what is left of deleted text. */
  async publishSnapshot(): Promise<void> {
    const source = this.#source;
    if (!source) return;
    await this.#queued(async () => {
      if (this.#damagedFile) await this.#catchUp(source, () => true);
      const database = this.#database;
      const now = this.#runtime.clock.now();
      if (database && this.#runtime.settings.cloud) await refreshSnapshot(this.#runtime, database);
      else if (database && (database.state().leftovers === 'deleted' || isErasingDue(database, now))) {
        await eraseLeftovers(database, now);
      }
    });
  }

  search(request: SearchRequest) {
    return this.#read((database) => search(database, request));
  }

  recent(request: RecentRequest) {
    return this.#read((database) => recent(database, request));
  }

  todos(request: TodoRequest) {
    return this.#read((database) => todos(database, request));
  }

  coverage(filter?: PageFilter) {
    return this.#read((database) => coverage(database, filter));
  }

  pageByLink(linkId: string) {
    return this.#read((database) => pageByLink(database, linkId));
  }

  close(): void {
    this.#closed = true;
    this.#database?.close();
  }

  /** Work stops at the earliest deadline of anyone waiting, so a long rebuild holds up no search. */
  #timeIsUp(): boolean {
    return [...this.#callers].some(({ deadline }) => this.#runtime.clock.now() >= deadline);
  }

  #read<T>(query: (database: IndexDatabase) => T): T {
    const database = this.#database;
    if (!database) throw new Failure('unavailable', 'The search index is being rebuilt. Try again in a moment.');
    try {
      return database.transaction('read', () => query(database));
    } catch (error) {
      if (error instanceof Damage) this.#damagedFile = database.file;
      throw error;
    }
  }

  /** One piece of work at a time, so a second caller finds the first one's work done. */
  #queued<T>(work: () => Promise<T>): Promise<T> {
    const attempt = async (triesLeft: number): Promise<T> => {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof Damage) || triesLeft === 0) throw classify(error);
        this.#damagedFile = this.#database?.file;
        return attempt(triesLeft - 1);
      }
    };
    return this.#oneAtATime(attempt, 2);
  }

  async #open(): Promise<IndexDatabase> {
    const { cacheDir, log } = this.#runtime;
    let file = latestFile(cacheDir) ?? this.#database?.file;
    if (this.#damagedFile) {
      log('index-damaged', {}, 'WARNING');
      // Two damaged copies in a row: the fault is in the snapshot.
      if (this.#seed && this.#seed === this.#suspectSeed) await retractSnapshot(this.#runtime, this.#seed);
      this.#suspectSeed = this.#seed;
      if (file === this.#damagedFile) file = undefined;
    }
    const database = this.#use(file ?? (await this.#seedFile(null)) ?? (await startFile(cacheDir)));
    this.#damagedFile = undefined;
    return database;
  }

  async #seedFile(known: string | null): Promise<string | undefined> {
    if (!this.#runtime.settings.cloud) return undefined;
    const seeded = await seedFromSnapshot(this.#runtime, known).catch(ignoring('store-unavailable'));
    this.#seed = seeded?.id ?? null;
    return seeded?.file;
  }

  #use(file: string): IndexDatabase {
    if (this.#closed) throw new Failure('store-unavailable', 'The server is shutting down. Try again in a moment.');
    if (this.#database?.file === file) return this.#database;
    const database = new IndexDatabase(file);
    const previous = this.#database;
    previous?.close();
    if (previous && previous.file < file) removeSuperseded(previous.file);
    this.#database = database;
    return database;
  }

  async #catchUp(source: IndexSource, timeIsUp = () => this.#timeIsUp()): Promise<Lag> {
    const runtime = this.#runtime;
    const { store } = this.#transcripts;
    if (source.sequence >= (this.#source?.sequence ?? -Infinity)) this.#source = source;
    let transcriptsBehind = false;
    const update = async (database: IndexDatabase, maxReads: number) => {
      await followSource(database, source);
      if ((await source.transcriptCursor) !== database.state().transcript_cursor) {
        const reading = readTranscripts(database, store).then(() => true);
        const wasRead = await reading.catch(ignoring('store-unavailable'));
        transcriptsBehind = !wasRead;
      }
      await applyTranscripts(database);
      return readSections(runtime, database, source, { timeIsUp, maxReads });
    };
    let database = await this.#open();
    if (await update(database, runtime.settings.cloud ? FAR_BEHIND : Infinity)) {
      database = this.#use((await this.#seedFile(database.state().snapshot)) ?? database.file);
      await update(database, Infinity);
    }
    await linkTranscripts(database, store).catch(ignoring('store-unavailable'));
    await indexOverflow(database);
    await updateVocabulary(database);
    // No sync looks after the file of an instance that only answers calls.
    if (runtime.settings.cloud && isErasingDue(database, runtime.clock.now())) {
      await eraseLeftovers(database, runtime.clock.now(), ERASING_STEPS_IN_A_CALL);
    }
    // A section that a later source wants changed is still current for this one.
    const behind = sectionsBehind(database).filter(
      ({ id, indexed }) => source.sections.has(id) && source.sections.get(id) !== indexed,
    );
    return { behindSections: behind.map(({ id }) => id), transcriptsBehind };
  }
}

/** Cheap: nothing is opened until the first call. */
export const openSearchIndex = (runtime: Runtime, transcripts: Transcripts) => new SearchIndex(runtime, transcripts);

/** Empties the index here and in every process that shares the folder, and deletes the snapshot. */
export async function dropSearchIndex({ blobs, cacheDir }: Runtime): Promise<void> {
  for (const { name } of await Array.fromAsync(blobs.list(SNAPSHOT_PREFIX))) await blobs.delete(name);
  await startFile(cacheDir);
}
