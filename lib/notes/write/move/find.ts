// The second step of a move: learn the id of the copy, from its operation or from the destination's listing.
import { expectNewPage, SETTLE_MS } from '../../../mirror/changes.ts';
import type { PageInfo } from '../../../page/model/source.ts';
import { MINUTE, SECOND } from '../../../platform/clock.ts';
import { ignoring } from '../../../platform/errors.ts';
import { readPageState } from '../page-state.ts';
import { elapsedSince, instantNow } from '../time.ts';
import { type Batch, groupedBy, LISTING_PAYS_FROM } from './batch.ts';
import { fingerprintOf } from './compare.ts';
import { hasSameTitle, looksLikeCopy } from './copy.ts';
import { type MoveJob, type Place, readJobs } from './jobs.ts';

/** A copy that no listing has shown for this long is polled, to learn whether it failed. */
const OVERDUE_MS = 15 * SECOND;
/** Each costs a request. */
const CANDIDATES_READ = 10;
/** A copy that has run this long is taken to be dead. */
const ABANDONED_MS = 15 * MINUTE;

const ageOf = ({ call }: Batch, job: MoveJob): number => (job.request ? elapsedSince(call, job.request.sent) : 0);

const found = (batch: Batch, job: MoveJob, id: string, more: { page?: PageInfo; isGuess?: true } = {}) =>
  batch.save(job, { copy: { id, found: instantNow(batch.call), ...more } });

/** The copies that are being made in one section, and one listing of it for them all. */
class Arrivals {
  readonly #batch: Batch;
  readonly #place: Place;
  readonly #jobs: MoveJob[];
  #listing: PageInfo[] | undefined;

  constructor(batch: Batch, place: Place, jobs: MoveJob[]) {
    this.#batch = batch;
    this.#place = place;
    this.#jobs = jobs;
  }

  async find(job: MoveJob): Promise<void> {
    const operation = job.request?.operation;
    // Pages of one title are told apart by their creation time.
    const namesakes = this.#jobs.filter((other) => other !== job && hasSameTitle(other, job));
    const fits = (page: { title: string; created?: string | undefined }) =>
      hasSameTitle(page, job) && (namesakes.length === 0 || page.created === job.created);
    const mayGuess = !namesakes.some(fits) && !job.request?.mustPoll && this.#jobs.length >= LISTING_PAYS_FROM;
    if (operation && mayGuess) {
      const [page, another] = (await this.#candidates(job)).filter(fits);
      if (page && !another) return found(this.#batch, job, page.id, { page, isGuess: true });
      if (!page && ageOf(this.#batch, job) < OVERDUE_MS) return;
    }
    const wasAnswered = operation !== undefined && (await this.#poll(job, operation));
    if (!wasAnswered) await this.#findUnanswered(job);
  }

  /** False if the operation says nothing about the copy. */
  async #poll(job: MoveJob, url: string): Promise<boolean> {
    const batch = this.#batch;
    const operation = await batch.at(job.source, (at) => at.operation(url)).catch(ignoring('not-found'));
    if (operation?.status === 'running') return ageOf(batch, job) < ABANDONED_MS;
    if (operation?.status === 'failed') {
      await this.#findDespiteFailure(job, operation.code);
      return true;
    }
    if (!operation?.pageId) return false;
    await found(batch, job, operation.pageId);
    return true;
  }

  /** A copy that is reported failed may have been made all the same, and another try would then leave two. */
  async #findDespiteFailure(job: MoveJob, code = 'unknown'): Promise<void> {
    const batch = this.#batch;
    this.#listing = undefined;
    const { equal, unreadable } = await this.#compareCandidates(job);
    if (equal) return found(batch, job, equal.id, { page: equal });
    if (unreadable && ageOf(batch, job) < ABANDONED_MS) return;
    await batch.fail(job, `OneNote's copy failed (code ${code}). Try again later.`);
  }

  /** With no operation to ask, the copy is known by its content, since other pages may have its title. */
  async #findUnanswered(job: MoveJob): Promise<void> {
    const batch = this.#batch;
    const { equal, different, unreadable } = await this.#compareCandidates(job);
    if (equal) return found(batch, job, equal.id, { page: equal });
    const ageMs = ageOf(batch, job);
    if (ageMs < SETTLE_MS || (unreadable && ageMs < ABANDONED_MS)) return;

    // It is the copy of an original that has changed since, or one that lost something. Verifying will say so.
    const likely = different.find((page) => hasSameTitle(page, job) && page.created === job.created);
    const rivals = await this.#rivalsOf(job);
    if (likely && rivals.length === 0) return found(batch, job, likely.id, { page: likely });
    // A poll will tell whether it is theirs.
    if (likely && ageMs < ABANDONED_MS && rivals.some((rival) => rival.request?.operation)) return;
    if (job.request?.operation) return batch.fail(job, 'OneNote never finished the copy. Try again later.');
    batch.listings.set(this.#place.id, this.#listing ?? []);
    await batch.save(job, { request: undefined });
  }

  /** Other jobs, in any batch, that are waiting for a copy of the same title here. */
  async #rivalsOf(job: MoveJob): Promise<MoveJob[]> {
    const queued = await readJobs(this.#batch.call.runtime);
    const waiting = queued.filter((other) => other.request && !other.copy && !other.failure);
    const here = waiting.filter((other) => other.destination.id === this.#place.id && other.pageId !== job.pageId);
    return here.filter((other) => hasSameTitle(other, job));
  }

  async #compareCandidates(job: MoveJob) {
    const batch = this.#batch;
    const candidates = await this.#candidates(job);
    const titledFirst = candidates.toSorted((a, b) => Number(hasSameTitle(b, job)) - Number(hasSameTitle(a, job)));
    const different: PageInfo[] = [];
    let unreadable = false;
    let wanted: string | undefined;
    for (const page of titledFirst.slice(0, CANDIDATES_READ)) {
      const isCopyOfAnother = (await readPageState(batch.call, page.id)).firstId !== undefined;
      if (isCopyOfAnother) continue;
      const content = await batch.at(this.#place, (at) => at.content(page.id)).catch(ignoring('not-found'));
      unreadable ||= !content;
      if (!content) continue;
      wanted ??= await fingerprintOf(await batch.at(job.source, (at) => at.content(job.pageId)));
      if ((await fingerprintOf(content)) === wanted) return { equal: page, different, unreadable };
      different.push(page);
    }
    return { equal: undefined, different, unreadable };
  }

  async #candidates(job: MoveJob): Promise<PageInfo[]> {
    this.#listing ??= await this.#batch.list(this.#place);
    const knownJobs = [...(await readJobs(this.#batch.call.runtime)), ...this.#batch.jobs];
    const taken = new Set([...(job.request?.lookalikes ?? []), ...knownJobs.map((other) => other.copy?.id)]);
    return this.#listing.filter((page) => looksLikeCopy(page, job) && !taken.has(page.id));
  }
}

export async function findCopies(batch: Batch): Promise<void> {
  const waiting = batch.active().filter((job) => job.request && !job.copy);
  for (const [destination, jobs] of groupedBy(waiting, 'destination')) {
    const arrivals = new Arrivals(batch, destination, jobs);
    // A job whose reply was lost goes last, so that it cannot take another's copy.
    const answeredFirst = jobs.toSorted((a, b) => Number(!a.request?.operation) - Number(!b.request?.operation));
    for (const job of answeredFirst) {
      batch.waits.set(job, 'OneNote is still copying the page.');
      await batch.step([job], () => arrivals.find(job));
    }
  }
  const arrived = waiting.flatMap(({ copy, destination }) =>
    copy ? { sectionId: destination.id, change: expectNewPage(copy.id) } : [],
  );
  await batch.call.mirror.changes.report(arrived);
}
