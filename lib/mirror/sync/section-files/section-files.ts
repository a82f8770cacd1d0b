// Sync's last step: downloads the section files that can teach us something, and stores their pages' extracts.
//
// - schedule.ts says which sections are due, and allowance.ts how many bytes may be spent.
// - extract.ts reads a file, with join.ts to match its pages and pairing.ts to tie their words to Graph's ink.
// - store/extracts.ts says how long what they store holds.
//
// Nothing depends on this step. Whatever fails is recorded for `get_status`, and its pages come from Graph as they would have.
import type { SectionFiles } from '../../../page/model/source.ts';
import { SECOND } from '../../../platform/clock.ts';
import { Failure, isFailure } from '../../../platform/errors.ts';
import type { Lease } from '../../../platform/lease.ts';
import { errorFields } from '../../../platform/log.ts';
import type { Context } from '../../check/context.ts';
import { allOf, type Update } from '../../store/draft.ts';
import type { Section } from '../../store/records.ts';
import {
  dailyBytes,
  isExhausted,
  largestFile,
  MB,
  readSpending,
  type Spending,
  saveSpending,
  usesSectionFiles,
} from './allowance.ts';
import { takeIn } from './extract.ts';
import { pairWithLaterCopies } from './pairing.ts';
import { dueSections, placeOf } from './schedule.ts';
import { removeLeftovers, withDownload } from './temporary.ts';

/** Even when Graph's requests have taken all of the job's time. */
const LEAST_TIME_MS = 30 * SECOND;
/** Every commit rewrites the catalog, and a crash wastes what is not committed. */
const COMMIT_EVERY = { sections: 25, ms: 20 * SECOND };
/** This many failures in a row are OneDrive's, not a few files'. */
const OUTAGE_AFTER = 6;
/** After this many, and no success, the rest of a notebook is taken to be out of reach too. */
const MISSES_IN_A_NOTEBOOK = 2;

export interface FilesReport {
  read: number;
  failed: number;
  /** Due, and left for a later sync. */
  waiting: number;
  megabytes: number;
  requests: number;
  /** Only time stopped the work. */
  hasMore: boolean;
}

function fileProblem(sectionId: string, failure: Failure, at: number, maxBytes?: number): Update {
  return async (draft) => {
    const manifest = await draft.manifest(sectionId);
    if (!manifest) return;
    const count = 1 + (manifest.file?.problem?.count ?? 0);
    manifest.file = { ...manifest.file, problem: { message: failure.message, at, count, maxBytes } };
    if (failure.kind !== 'locked') return;
    // No stamp tells of a new password. The next listing removes the pages themselves.
    for (const page of manifest.pages.values()) manifest.pages.set(page.id, { ...page, extract: undefined });
    draft.voidListing(sectionId, at);
  };
}

class Downloads {
  readonly #context: Context;
  readonly #files: SectionFiles;
  readonly #lease: Lease;
  readonly #deadline: number;
  readonly #spending: Spending;
  readonly #tally = { read: 0, failed: 0, hasMore: false };
  readonly #updates: Update[] = [];
  readonly #notebooksRead = new Set<string | undefined>();
  readonly #missesByNotebook = new Map<string | undefined, Failure[]>();
  #failuresInARow = 0;
  #hasEnded = false;

  constructor(context: Context, files: SectionFiles, lease: Lease, deadline: number, spending: Spending) {
    this.#context = context;
    this.#files = files;
    this.#lease = lease;
    this.#deadline = deadline;
    this.#spending = spending;
  }

  async run(sections: Section[]): Promise<FilesReport> {
    const { clock } = this.#context.runtime;
    let committedAt = clock.now();
    for (const section of sections) {
      if (!(await this.#hasTime())) this.#tally.hasMore = true;
      if (this.#hasEnded || this.#tally.hasMore) break;
      await this.#attempt(this.#context.view.latest(section));
      if (this.#updates.length < COMMIT_EVERY.sections && clock.now() - committedAt < COMMIT_EVERY.ms) continue;
      await this.#commit();
      committedAt = clock.now();
    }
    await this.#commit();
    const { requests, bytes } = this.#files.usage;
    const waiting = sections.length - this.#tally.read - this.#tally.failed;
    return { ...this.#tally, waiting, requests, megabytes: Math.ceil(bytes / MB) };
  }

  readonly #hasTime = async (): Promise<boolean> => {
    const { runtime, shutdown } = this.#context;
    return !shutdown.signal.aborted && runtime.clock.now() < this.#deadline && this.#lease.keep();
  };

  async #commit(): Promise<void> {
    const { bytes, pausedUntil } = this.#files.usage;
    await saveSpending(this.#context.runtime, { ...this.#spending, bytes: this.#spending.bytes + bytes, pausedUntil });
    if (this.#updates.length > 0) await this.#context.view.commit(allOf(this.#updates.splice(0)));
  }

  async #attempt(section: Section): Promise<void> {
    const { view, runtime } = this.#context;
    const place = placeOf(view.catalog, section);
    if (!place) return;
    const startedAt = view.moment();
    const miss = this.#missesByNotebook.get(section.notebookId)?.[MISSES_IN_A_NOTEBOOK - 1];
    if (miss && !this.#notebooksRead.has(section.notebookId)) return this.#record(section, miss, startedAt);

    const bytesLeft = dailyBytes(runtime.settings) - this.#spending.bytes - this.#files.usage.bytes;
    const maxBytes = Math.min(largestFile(runtime.settings), bytesLeft);
    let isDownloaded = false;
    try {
      const update = await withDownload(runtime, this.#files, { place, maxBytes }, (path) => {
        isDownloaded = true;
        return takeIn(this.#context, { section, path, startedAt, hasTime: this.#hasTime });
      });
      this.#updates.push(update);
      this.#notebooksRead.add(section.notebookId);
      this.#tally.read++;
      this.#failuresInARow = 0;
    } catch (error) {
      if (isFailure(error, 'store-unavailable')) throw error;
      if (isFailure(error, 'too-large') && !isDownloaded) this.#afterTooLarge(section, startedAt, maxBytes);
      else this.#afterFailure(section, startedAt, this.#asFailure(error));
    }
  }

  /** Not even a bug in reading one file may fail the sync. */
  #asFailure(error: unknown): Failure {
    if (isFailure(error)) return error;
    this.#context.runtime.log('section-file-error', errorFields(error), 'ERROR');
    return new Failure('unsupported', 'The section file could not be read. The log has the error.');
  }

  #afterTooLarge(section: Section, startedAt: number, maxBytes: number): void {
    const { settings } = this.#context.runtime;
    if (maxBytes < largestFile(settings)) {
      this.#spending.exhausted = dailyBytes(settings);
      this.#hasEnded = true;
      return;
    }
    const setting = maxBytes < dailyBytes(settings) ? 'MIRROR_SECTION_FILE_MAX_MB' : 'MIRROR_SECTION_FILES_MB_PER_DAY';
    const message = `The section file is larger than the limit of ${settings[setting]} MB (${setting}).`;
    this.#record(section, new Failure('too-large', message), startedAt, maxBytes);
  }

  #afterFailure(section: Section, startedAt: number, failure: Failure): void {
    const { read, failed } = this.#tally;
    if (failure.kind === 'out-of-budget') {
      this.#tally.hasMore = true;
      // A file that takes all the time that there is must not come first again.
      const tookAllTheTime = read + failed === 0 && !this.#context.shutdown.signal.aborted;
      if (tookAllTheTime) this.#record(section, failure, startedAt);
      return;
    }
    this.#failuresInARow++;
    const endsWork = failure.kind === 'throttled' || failure.kind === 'signed-out';
    this.#hasEnded = endsWork || this.#failuresInARow >= OUTAGE_AFTER;
    if (!endsWork) this.#record(section, failure, startedAt);
    if (failure.kind !== 'not-found' && failure.kind !== 'forbidden') return;
    const earlier = this.#missesByNotebook.get(section.notebookId) ?? [];
    this.#missesByNotebook.set(section.notebookId, [...earlier, failure]);
  }

  #record(section: Section, failure: Failure, at: number, maxBytes?: number): void {
    this.#updates.push(fileProblem(section.id, failure, at, maxBytes));
    this.#tally.failed++;
  }
}

async function downloadDue(context: Context, lease: Lease, deadline: number): Promise<FilesReport | undefined> {
  const { runtime, source, shutdown } = context;
  const sections = dueSections(context);
  if (sections.length === 0 || !(await usesSectionFiles(runtime))) return undefined;
  const spending = await readSpending(runtime);
  if (isExhausted(runtime.settings, spending) || spending.pausedUntil > runtime.clock.now())
    return { read: 0, failed: 0, waiting: sections.length, megabytes: 0, requests: 0, hasMore: false };
  const files = await source.sectionFiles?.({ deadline, signal: shutdown.signal });
  return files && new Downloads(context, files, lease, deadline, spending).run(sections);
}

/** Undefined when no file was due. */
export async function readSectionFiles(
  context: Context,
  lease: Lease,
  deadline: number,
): Promise<FilesReport | undefined> {
  await removeLeftovers(context.runtime);
  const report = await downloadDue(context, lease, Math.max(deadline, context.runtime.clock.now() + LEAST_TIME_MS));
  await pairWithLaterCopies(context);
  return report;
}
