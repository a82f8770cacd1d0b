import type { Tokens } from '../msal/tokens.ts';
import { MAX_REQUEST_BYTES } from '../page/model/patch.ts';
import type { Allowance } from '../page/model/source.ts';
import { MINUTE, SECOND } from '../platform/clock.ts';
import { Failure } from '../platform/errors.ts';
import { clamp } from '../platform/numbers.ts';
import type { Runtime } from '../platform/runtime.ts';
import { timeSliced } from '../platform/time-slice.ts';
import { exchange, type Reply } from './http.ts';
import { type Ledger, outOfTime } from './ledger/ledger.ts';
import type { Reservation } from './ledger/reservation.ts';
import { type Problem, ruleFor } from './policy.ts';
import { failureOf, mayHaveLanded, problemWith } from './problem.ts';
import { onGraph } from './urls.ts';

const MAX_DOWNLOAD_BYTES = 64 * 2 ** 20;
const MAX_REDIRECTS = 3;
const LONGEST_REQUEST_MS = 5 * MINUTE;
/** Abandoning a write leaves its outcome unknown, so it may run this far past the deadline. */
const WRITE_GRACE_MS = 3 * SECOND;
const LONGEST_RETRY_PAUSE_MS = 5 * SECOND;
/** A shorter wait for the ledger is no wait to speak of. */
const SHORTEST_WAIT_MS = SECOND / 4;
/** A slow store or sign-in is not a wait either, or nothing could be written while it lasted. This is, whatever the cause. */
const LONGEST_DELAY_MS = 15 * SECOND;

interface Call<T> {
  url: string;
  /** Left out for a read. */
  method?: 'POST' | 'PATCH' | 'DELETE';
  body?: { type: string; data: string | Buffer };
  maxBytes?: number;
  /** An error status that is an answer for this request, and so goes to `read`. */
  expectedStatus?: number;
  /** Throws where the reply is not whole, which counts as a cut-off. */
  read(reply: Reply): T;
}

/** What outlives a session. */
interface Connection {
  runtime: Runtime;
  ledger: Ledger;
  tokens: Tokens;
  /** How often a request has had to wait. */
  waits: number;
}

/**
 * A PATCH or DELETE rests on a look at the page, and Graph has no conditional write. After a wait the user may have
 * changed the page, so these are handed back to the caller, to look again.
 */
const canOverwrite = ({ method }: Call<unknown>): boolean => method === 'PATCH' || method === 'DELETE';

const heldUp = (now: number): Failure =>
  new Failure('throttled', 'Nothing was written: the write had to wait for its turn at OneNote. Try again.', {
    code: 'held-up',
    retryAt: now,
  });

function reading<T>(call: Call<T>, reply: Reply): { value: T } | Problem {
  try {
    return { value: call.read(reply) };
  } catch {
    return { fault: 'garbled' };
  }
}

/** The only way to Graph: the ledger admits every try, and the policy decides whether another follows. */
export class Session {
  requests = 0;
  readonly #connection: Connection;
  readonly #allowance: Allowance;
  readonly #reservation: Reservation;
  /** Sent, or waiting to be. */
  #claimed = 0;
  #stage: 'unused' | 'open' | 'closed' = 'unused';

  constructor(connection: Connection, allowance: Allowance) {
    this.#connection = connection;
    this.#allowance = allowance;
    this.#reservation = connection.ledger.reservations[allowance.priority];
  }

  async close(): Promise<void> {
    const wasOpen = this.#stage === 'open';
    this.#stage = 'closed';
    if (wasOpen) await this.#reservation.leave();
  }

  async send<T>(call: Call<T>): Promise<T> {
    const { runtime, tokens } = this.#connection;
    const { clock, settings } = runtime;
    const request = { isWrite: call.method !== undefined, maxBytes: call.maxBytes ?? MAX_DOWNLOAD_BYTES };
    let url = onGraph(settings, call.url);
    if (!url) throw new Failure('forbidden', 'That address is not on Microsoft Graph, so it was not fetched.');
    if (Buffer.byteLength(call.body?.data ?? '') > MAX_REQUEST_BYTES) {
      throw new Failure('too-large', ruleFor({ status: 413 }).message);
    }

    for (let retries = 0, redirects = 0, started = clock.now(); ; ) {
      const { token, hasWaited } = await this.#admit(started);
      if (hasWaited) this.#connection.waits++;
      if (hasWaited && canOverwrite(call)) {
        this.requests--;
        this.#reservation.finish(undefined);
        throw heldUp(clock.now());
      }
      const outcome: { value: T } | Problem = await this.#try(url, { ...call, ...request }, token);
      if ('value' in outcome) {
        tokens.accept(token);
        return outcome.value;
      }

      const target = onGraph(settings, outcome.location, url);
      if (target && !request.isWrite && redirects++ < MAX_REDIRECTS) {
        url = target;
        continue;
      }
      const pause = this.#pauseBeforeRetry(outcome, request.isWrite, retries++);
      const { kind } = ruleFor(outcome);
      const hopeless = kind === 'signed-out' && !tokens.reject(token);
      const needsFreshLook = kind === 'throttled' && canOverwrite(call);
      if (hopeless || needsFreshLook || pause === undefined) throw failureOf(outcome, request, runtime);
      if (pause === 0) continue;
      this.#connection.waits++;
      await clock.sleep(pause);
    }
  }

  #pauseBeforeRetry(problem: Problem, isWrite: boolean, retries: number): number | undefined {
    const rule = ruleFor(problem);
    const planned = rule.retries?.[retries];
    if (planned === undefined || mayHaveLanded(rule, isWrite)) return undefined;
    // A throttle is waited out in the ledger, with everybody else.
    const asked = problem.retryAt !== undefined && rule.kind !== 'throttled';
    const pause = asked ? Number(problem.retryAt) - this.#connection.runtime.clock.now() : planned;
    return pause <= LONGEST_RETRY_PAUSE_MS && this.#hasRoom(pause) ? pause : undefined;
  }

  #hasRoom(afterMs: number): boolean {
    const { maxRequests = Infinity, deadline } = this.#allowance;
    const inTime = this.#connection.runtime.clock.now() + afterMs < deadline;
    return inTime && this.#stage !== 'closed' && this.#claimed + 1 <= maxRequests;
  }

  /** Resolves to the token, once one more request may be sent. */
  async #admit(since: number): Promise<{ token: string; hasWaited: boolean }> {
    const { ledger, tokens, runtime } = this.#connection;
    if (runtime.clock.now() >= this.#allowance.deadline) throw outOfTime();
    if (!this.#hasRoom(0)) {
      throw new Failure('out-of-budget', 'This operation has made all the OneNote requests that it may. Try again.');
    }
    if (this.#stage === 'unused') this.#reservation.enter();
    this.#stage = 'open';
    this.#claimed++;
    const askedAt = runtime.clock.now();
    try {
      const token = await tokens.get(this.#allowance.deadline - runtime.clock.now(), this.#allowance.accountKey);
      const wasDenied = await ledger.admit(this.#allowance, this.#claimed, since);
      this.requests++;
      const delayMs = runtime.clock.now() - askedAt;
      return { token, hasWaited: delayMs >= (wasDenied ? SHORTEST_WAIT_MS : LONGEST_DELAY_MS) };
    } catch (error) {
      this.#claimed--;
      throw error;
    }
  }

  async #try<T>(url: URL, call: Call<T> & { maxBytes: number }, token: string): Promise<{ value: T } | Problem> {
    const { runtime, ledger } = this.#connection;
    const { clock, settings } = runtime;
    const { method, body, maxBytes } = call;
    const sentAt = clock.now();
    const timeLeft = this.#allowance.deadline - sentAt + (method ? WRITE_GRACE_MS : 0);
    let gotThrough = false;
    try {
      const reply = await exchange(url, {
        method: method ?? 'GET',
        headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': body.type }) },
        body: body?.data,
        maxBytes,
        silenceMs: settings.GRAPH_TIMEOUT_SECONDS * SECOND,
        totalMs: clamp(timeLeft, 1, LONGEST_REQUEST_MS),
      });
      if (reply === 'overdue' && !method && timeLeft < LONGEST_REQUEST_MS) throw outOfTime();
      if (typeof reply !== 'string') {
        gotThrough = true;
        ledger.noteReply(reply.headers.date, Math.max(0, clock.now() - sentAt));
        if (reply.status < 300 || reply.status === call.expectedStatus)
          return await timeSliced(() => reading(call, reply));
      }
      const problem = problemWith(reply, clock.now());
      const rule = ruleFor(problem);
      if (rule.kind !== 'throttled' || rule.pauseMs) return problem;
      gotThrough = false;
      // Before the slot is freed, or the next request would run into the same throttle.
      return { ...problem, retryAt: await ledger.pause(problem.retryAt) };
    } finally {
      this.#reservation.finish(gotThrough ? sentAt : undefined);
    }
  }
}
