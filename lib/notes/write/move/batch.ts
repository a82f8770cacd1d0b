// A batch is the jobs that one call or one sync works on together. It holds their claims and the checks that they share.
import type { Endpoints } from '../../../graph/types.ts';
import { showPageAgain } from '../../../mirror/changes.ts';
import type { PageInfo } from '../../../page/model/source.ts';
import { SECOND } from '../../../platform/clock.ts';
import { Failure, type FailureKind, ignoring, isFailure } from '../../../platform/errors.ts';
import type { Lease } from '../../../platform/lease.ts';
import type { Call } from '../../call.ts';
import { keepClaim, tryClaim } from '../claim.ts';
import { withGraphAt } from '../graph.ts';
import { passOnFirstId } from '../page-state.ts';
import { recordFailedMove } from '../undo/record.ts';
import { isOpen, type MoveJob, type Place, readJobs, saveJob, sectionAt } from './jobs.ts';

/** From this many pages on, one listing is cheaper than a request for each. */
export const LISTING_PAYS_FROM = 3;

const STOPS_BATCH: FailureKind[] = ['throttled', 'out-of-budget', 'signed-out', 'store-unavailable'];
const MAY_PASS: FailureKind[] = ['unavailable', 'outcome-unknown', 'conflict'];
/** A job that this many batches could not advance is given up. */
const MAX_SETBACKS = 50;
/** After this many jobs have met a passing error, OneNote is taken to be down. */
const MAX_SETBACKS_IN_BATCH = 3;
/** No step starts with less time left than this. */
const STEP_MS = 4 * SECOND;

/** What a batch last knew of a source section's stamp, leaving out the moves that its own deletes caused. */
export interface StampCheck {
  stamp: string | undefined;
  /** The count of `graph.waits()` at the check, which holds for the deletes that follow it with no wait. */
  goodUntilWait?: number | undefined;
  /** By OneNote's clock. */
  lastDeleteAt?: number;
}

export class Batch {
  readonly call: Call;
  readonly jobs: MoveJob[] = [];
  /** Why the batch ended early. */
  stoppedBy: Failure | undefined;
  /** The error that took a job out of this batch. */
  readonly errors = new Map<MoveJob, Failure>();
  /** What a job is waiting for, in words for its caller. */
  readonly waits = new Map<MoveJob, string>();
  readonly justVerified = new Set<MoveJob>();
  readonly removalsTried = new Set<MoveJob>();
  /** Jobs whose originals are gone. */
  readonly finished = new Set<MoveJob>();
  readonly stampsBeforeCopy = new Map<string, string | undefined>();
  readonly stampChecks = new Map<string, StampCheck>();
  /** Each section's pages from before this batch wrote anything. */
  readonly listings = new Map<string, PageInfo[]>();
  readonly #claims = new Map<string, Lease>();
  readonly #maxRequests: number;

  constructor(call: Call, { maxRequests = Infinity } = {}) {
    this.call = call;
    this.#maxRequests = maxRequests;
  }

  /** False if another write holds the page's claim. */
  async claim(pageId: string): Promise<boolean> {
    const claim = await tryClaim(this.call, pageId);
    if (claim) this.#claims.set(pageId, claim);
    return claim !== undefined;
  }

  /** Uses a claim that the caller has waited for. */
  useClaim(pageId: string, claim: Lease): void {
    this.#claims.set(pageId, claim);
  }

  /** Takes in those of the jobs that nobody else is working on, as they stand once claimed. */
  async takeUp(candidates: MoveJob[]): Promise<void> {
    const claimed = new Set<string>();
    for (const { pageId } of candidates) {
      if (!this.#claims.has(pageId) && (await this.claim(pageId))) claimed.add(pageId);
    }
    if (claimed.size === 0) return;
    const current = await readJobs(this.call.runtime);
    this.jobs.push(...current.filter((job) => claimed.has(job.pageId) && isOpen(job)));
    await this.call.mirror.changes.reload();
  }

  async release(): Promise<void> {
    await Promise.all([...this.#claims.values()].map((claim) => claim.release()));
  }

  /** The jobs that can still advance in this batch. */
  active(): MoveJob[] {
    if (this.stoppedBy) return [];
    return this.jobs.filter((job) => isOpen(job) && !this.errors.has(job) && !this.finished.has(job));
  }

  at<T>(place: Place, work: (endpoints: Endpoints) => Promise<T>): Promise<T> {
    return withGraphAt(this.call, place, work);
  }

  async list(place: Place): Promise<PageInfo[]> {
    try {
      return await this.call.mirror.changes.listPages(sectionAt(this.call, place));
    } catch (error) {
      throw isFailure(error, 'not-found') ? noSuchSection(place) : error;
    }
  }

  async firstListing(place: Place): Promise<PageInfo[]> {
    const pages = this.listings.get(place.id) ?? (await this.list(place));
    this.listings.set(place.id, pages);
    return pages;
  }

  /** Undefined where OneNote will not say. */
  async readStamp(place: Place): Promise<string | undefined> {
    const section = await this.at(place, (endpoints) => endpoints.section(place.id)).catch(ignoring('invalid'));
    return section?.stamp;
  }

  async keepClaim(job: MoveJob): Promise<void> {
    const claim = this.#claims.get(job.pageId);
    if (claim) await keepClaim(claim);
  }

  async save(job: MoveJob, progress: Partial<MoveJob>): Promise<void> {
    await this.keepClaim(job);
    await saveJob(this.call.runtime, { ...job, ...progress });
    Object.assign(job, progress);
  }

  /** Ends the job. The original stays, and shows in reads again. */
  async fail(job: MoveJob, message: string): Promise<void> {
    // The copy stays too, and the caller may well go on with that one.
    if (job.copy) await passOnFirstId(this.call, job, job.copy.id);
    await recordFailedMove(this.call, job);
    const change = showPageAgain(job.pageId);
    await this.call.mirror.changes.report([{ sectionId: job.source.id, change }]);
    await this.save(job, { failure: { message } });
  }

  /** Throws once the batch has used up its time or its requests. */
  checkRoom(): void {
    const { runtime, budget } = this.call;
    if (runtime.clock.now() + STEP_MS < budget.endsAt && budget.spent < this.#maxRequests) return;
    throw new Failure('out-of-budget', 'There was no time to finish the move in one call.');
  }

  /** Runs one step for the jobs that it concerns, and deals with its failure. Undefined if it did not run or failed. */
  async step<T>(jobs: MoveJob[], work: () => Promise<T>): Promise<T | undefined> {
    if (this.stoppedBy) return undefined;
    return this.record(jobs, () => {
      this.checkRoom();
      return work();
    });
  }

  /** A step that only stores what has been learnt, and so runs even after the batch has stopped. */
  async record<T>(jobs: MoveJob[], work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!isFailure(error)) throw error;
      await this.#handle(jobs, error).catch(ignoring('store-unavailable', 'unavailable'));
      return undefined;
    }
  }

  async #handle(jobs: MoveJob[], failure: Failure): Promise<void> {
    if (STOPS_BATCH.includes(failure.kind)) {
      this.stoppedBy = failure;
      return;
    }
    for (const job of jobs) this.errors.set(job, failure);
    const willPass = (error: Failure) => MAY_PASS.includes(error.kind);
    const passingErrors = new Set([...this.errors.values()].filter(willPass));
    if (passingErrors.size >= MAX_SETBACKS_IN_BATCH) this.stoppedBy = failure;
    for (const job of jobs) {
      const setbacks = (job.setbacks ?? 0) + 1;
      if (willPass(failure) && setbacks < MAX_SETBACKS) await this.save(job, { setbacks });
      else await this.fail(job, failure.message + (job.copy ? ` The copy (id ${job.copy.id}) stays too.` : ''));
    }
  }
}

export const noSuchSection = ({ id }: Place): Failure =>
  new Failure('not-found', `OneNote has no section with the id ${id}. Find the section with list_sections.`);

/** Jobs in groups that share a section. */
export const groupedBy = (jobs: MoveJob[], side: 'source' | 'destination'): [Place, MoveJob[]][] =>
  [...Map.groupBy(jobs, (job) => job[side].id).values()].flatMap((group) =>
    group[0] ? [[group[0][side], group]] : [],
  );
