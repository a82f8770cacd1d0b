// The steps that every write takes: claim its target, look for an earlier attempt, prepare, record the intent, send,
// confirm if the reply leaves a doubt, and settle. A kind of write supplies `prepare` and `look`.
import type { z } from 'zod';
import { lookUntil } from '../../graph/lag.ts';
import { alreadyShown, type NamedChange, SETTLE_MS, type WriteTarget } from '../../mirror/changes.ts';
import { SECOND, timestamp } from '../../platform/clock.ts';
import { Failure, ignoring, isFailure } from '../../platform/errors.ts';
import type { Lease } from '../../platform/lease.ts';
import { hasDied, thisProcess } from '../../platform/processes.ts';
import type { Call } from '../call.ts';
import { type Attempt, AttemptRecord } from './attempts.ts';
import { keepClaim, withClaim } from './claim.ts';
import { waitOut } from './graph.ts';
import { newMarker } from './marker.ts';
import { elapsedSince, type Instant, instantNow } from './time.ts';

/** The pause before each further try of a write whose page had changed under it. */
const CONFLICT_PAUSES_MS = [0, 4.5 * SECOND];
const MAX_SENDS = 4;
/** How long the request of a process that died is taken to have gone on. */
const IN_FLIGHT_MS = 20 * SECOND;

const SAFE_TO_REPEAT = 'Repeating exactly the same call is safe: it looks first, and will not make a second copy.';

/** A write that OneNote has taken: what the caller is told, and what the mirror is. */
export interface Landed<Result> {
  result: Result;
  change: NamedChange;
}

export interface Prepared<Evidence, Result> {
  /** Stored with the intent, for `look`. Plain data, and small. */
  evidence: Evidence;
  /** Makes the one request that changes OneNote. */
  send(): Promise<Landed<Result>>;
}

/** `absent` describes one look alone, since OneNote may show the write later. */
export type LookResult<Result> = Landed<Result> | 'absent' | 'unclear';

export interface Write<Evidence, Result> {
  /** Equal for two calls that ask for the same thing. */
  identity: unknown[];
  target: WriteTarget;
  evidenceSchema: z.ZodType<Evidence>;
  /** It sets a value, so that sending it a second time cannot double anything. */
  isIdempotent?: boolean;
  /** Reads what the write builds on. It runs again after any wait. A bare result means that there is nothing to send. */
  prepare(marker: string): Promise<Prepared<Evidence, Result> | { result: Result }>;
  /** Whether OneNote shows an attempt whose outcome is unknown. */
  look(attempt: Attempt<Evidence>): Promise<LookResult<Result>>;
  /** Waits until OneNote shows our later writes that may have reversed the attempt. False if there are none. */
  awaitReversals?(attempt: Attempt<Evidence>): Promise<boolean>;
  /** What is stored of a result for a repeat, if not all of it. */
  forRepeat?(result: Result): Result;
  /** Further work on a write that has landed, during which its attempt is still remembered. */
  followUp?(result: Result, marker: string): Promise<Result>;
}

export type Written<Result> = Result & { alreadySaved?: true };

const endOf = ({ endedAt, sentAt, skewMs = 0 }: Attempt<unknown>): Instant => ({ at: endedAt ?? sentAt, skewMs });

function notShownYet(retryAt: number): Failure {
  return new Failure(
    'outcome-unknown',
    `OneNote did not confirm the write and does not show it yet, but it can take two minutes to, so it may have been saved. ${SAFE_TO_REPEAT} From ${timestamp(retryAt + SECOND)}, a repeat sends it again if it is still missing.`,
    { retryAt },
  );
}

function lookFailed(cause: unknown): never {
  if (!isFailure(cause) || cause.kind === 'not-found') throw cause;
  throw new Failure(
    'outcome-unknown',
    `OneNote did not confirm the write, and looking for it failed, so it may have been saved. ${SAFE_TO_REPEAT} The look failed with: ${cause.message}`,
    { retryAt: cause.retryAt },
  );
}

function cannotTell(): Failure {
  return new Failure(
    'outcome-unknown',
    'OneNote did not confirm this write, and it may have been saved: what OneNote shows now does not tell. It was not sent again. Read the page, and if the change is still needed, ask for it in other words.',
  );
}

/** One write on its way through the steps, under its claim. */
class Pipeline<Evidence, Result extends object> {
  readonly #call: Call;
  readonly #write: Write<Evidence, Result>;
  readonly #claim: Lease;
  readonly #record: AttemptRecord<Evidence>;

  constructor(call: Call, write: Write<Evidence, Result>, claim: Lease) {
    this.#call = call;
    this.#write = write;
    this.#claim = claim;
    this.#record = new AttemptRecord(call.runtime, write.identity, write.evidenceSchema);
  }

  async run(): Promise<Written<Result>> {
    const earlier = await this.#record.read();
    const earlierResult = earlier && (await this.#resume(earlier));
    if (earlierResult) return { ...earlierResult, alreadySaved: true };
    return this.#send(earlier?.marker ?? newMarker());
  }

  /** The result of an earlier call's attempt. Undefined once it is safe to send the write again. */
  async #resume(stored: Attempt<Evidence>): Promise<Result | undefined> {
    const attempt = stored.endedAt === undefined ? await this.#endOrphan(stored) : stored;
    const hasReversals = await this.#write.awaitReversals?.(attempt).catch(lookFailed);
    // A value that was set a while ago may have been changed back since.
    const isOld = elapsedSince(this.#call, endOf(attempt)) >= SETTLE_MS;
    const mayBeOutdated = this.#write.isIdempotent && (isOld || hasReversals);
    if (attempt.result && !mayBeOutdated) return this.#settle(attempt, attempt.result as Result);
    const result = await this.#confirm(attempt);
    if (!result) await this.#record.clear(attempt);
    return result;
  }

  /** We hold the claim, so the process that sent this attempt has died or lost its store. */
  async #endOrphan(attempt: Attempt<Evidence>): Promise<Attempt<Evidence>> {
    const timedOutAt = attempt.sentAt + IN_FLIGHT_MS;
    const isDead = attempt.sender !== undefined && hasDied(attempt.sender);
    const deadAt = isDead ? Math.max(attempt.sentAt, this.#call.runtime.clock.now()) : Infinity;
    const ended = { ...attempt, endedAt: Math.min(timedOutAt, deadAt) };
    await this.#record.save(ended);
    return ended;
  }

  async #send(marker: string): Promise<Result> {
    const call = this.#call;
    for (let sends = 1; ; sends++) {
      const prepared = await this.#write.prepare(marker);
      if ('result' in prepared) return prepared.result;

      await keepClaim(this.#claim);
      const { at: sentAt, skewMs } = instantNow(call);
      const attempt = { marker, sentAt, skewMs, sender: thisProcess(), evidence: prepared.evidence };
      await this.#record.save(attempt);

      const outcome = await this.#request(marker, prepared);
      const end = instantNow(call);
      const ended = { ...attempt, endedAt: end.at, skewMs: end.skewMs };
      if (!isFailure(outcome)) return this.#settle(ended, outcome.result);
      if (outcome.kind === 'outcome-unknown') return this.#confirmOwn(ended);

      await this.#record.clear(attempt);
      await this.#pauseOrThrow(outcome, sends);
    }
  }

  async #request(marker: string, prepared: Prepared<Evidence, Result>): Promise<Landed<Result> | Failure> {
    try {
      const target = { ...this.#write.target, id: marker };
      return await this.#call.mirror.changes.around(target, prepared.send, (landed) => landed.change);
    } catch (error) {
      if (isFailure(error)) return error;
      throw error;
    }
  }

  /** A write to a page that was turned away for the moment is prepared again, on a fresh look. */
  async #pauseOrThrow(refusal: Failure, sends: number): Promise<void> {
    if (this.#write.target.pageId === undefined || sends >= MAX_SENDS) throw refusal;
    const conflictPauseMs = refusal.kind === 'conflict' ? CONFLICT_PAUSES_MS[sends - 1] : undefined;
    if (conflictPauseMs !== undefined) return this.#call.runtime.clock.sleep(conflictPauseMs);
    if (!(await waitOut(this.#call, refusal))) throw refusal;
  }

  /** A call is shorter than OneNote's lag, so it never sends its own attempt again. */
  async #confirmOwn(attempt: Attempt<Evidence>): Promise<Result> {
    await this.#record.save(attempt);
    const result = await this.#confirm(attempt);
    if (!result) throw notShownYet(this.#call.runtime.clock.now());
    return result;
  }

  /** Looks for the attempt. Undefined only if it is still absent after it has had all the time to show. */
  async #confirm(attempt: Attempt<Evidence>): Promise<Result | undefined> {
    const { runtime, budget, mirror } = this.#call;
    const writtenAt = () => runtime.clock.now() - elapsedSince(this.#call, endOf(attempt));
    const wait = { writtenAt: writtenAt(), giveUpAt: budget.waitsUntil };
    const { found, hasSettled } = await lookUntil(
      runtime.clock,
      wait,
      () => this.#look(attempt),
      (seen) => seen.hasSettled || typeof seen.found === 'object',
    );
    if (typeof found === 'object') {
      await mirror.changes.report([{ ...this.#write.target, id: attempt.marker, change: alreadyShown(found.change) }]);
      return this.#settle(attempt, found.result);
    }
    if (!hasSettled) throw notShownYet(writtenAt() + SETTLE_MS);
    if (found === 'unclear' && !this.#write.isIdempotent) throw cannotTell();
    return undefined;
  }

  async #look(attempt: Attempt<Evidence>) {
    const startedAt = performance.now();
    const found = await this.#write.look(attempt).catch(lookFailed);
    const ageAtLook = elapsedSince(this.#call, endOf(attempt)) - (performance.now() - startedAt);
    return { found, hasSettled: ageAtLook >= SETTLE_MS - SECOND / 2 };
  }

  /** The attempt is forgotten only when its caller is there to hear the result. */
  async #settle(attempt: Attempt<Evidence>, landed: Result): Promise<Result> {
    const result = (await this.#write.followUp?.(landed, attempt.marker)) ?? landed;
    if (!this.#call.callerLeft?.aborted) await this.#record.clear(attempt);
    // Asked again, since the caller may have left while the record was cleared.
    if (this.#call.callerLeft?.aborted) {
      const unheard = { ...attempt, result: this.#write.forRepeat?.(result) ?? result };
      await this.#record.save(unheard).catch(ignoring('too-large'));
    }
    return result;
  }
}

/** Lands a write at most once, however often the same call is repeated after an unknown outcome. */
export function runWrite<Evidence, Result extends object>(
  call: Call,
  write: Write<Evidence, Result>,
): Promise<Written<Result>> {
  const claimKey = write.target.pageId ?? JSON.stringify(write.identity);
  return withClaim(call, claimKey, (claim) => new Pipeline(call, write, claim).run());
}
