import type { Tokens } from '../../msal/tokens.ts';
import type { DriveAllowance, DriveUsage } from '../../page/model/source.ts';
import { MINUTE, SECOND, timestamp } from '../../platform/clock.ts';
import { Failure } from '../../platform/errors.ts';
import type { Runtime } from '../../platform/runtime.ts';
import { bootstrapCommand, isLoopback } from '../../platform/settings.ts';
import { retryTime } from '../problem.ts';
import { onGraph } from '../urls.ts';

/** Microsoft allows a user 600, and an app 625 listings. The rest is left for the user's own OneDrive. */
const REQUESTS_PER_MINUTE = 400;
const RETRY_PAUSES_MS = [500, 2 * SECOND];
/** A longer `Retry-After` ends the work, which a later sync takes up. */
const LONGEST_WAIT_MS = 30 * SECOND;
const UNSTATED_PAUSE_MS = 5 * MINUTE;

export interface DriveAccess extends DriveAllowance {
  runtime: Runtime;
  tokens: Tokens;
  /** When this process's latest drive requests were sent, oldest first. Only one sync runs at a time. */
  sentAt: number[];
}

export interface DriveReply {
  status: number;
  headers: Headers;
  /** Fails as `unavailable` when the connection drops or falls silent. */
  body: AsyncIterable<Uint8Array>;
  discard(): void;
}

export const CUT_OFF = 'cut-off';

export const cutOff = () =>
  new Failure('unavailable', 'OneDrive could not be reached, or its reply was cut off.', { code: CUT_OFF });

const outOfTime = () => new Failure('out-of-budget', 'The time for downloading section files ran out.');

export class DriveRequests {
  readonly usage: DriveUsage = { requests: 0, bytes: 0, pausedUntil: 0 };
  readonly #access: DriveAccess;

  constructor(access: DriveAccess) {
    this.#access = access;
  }

  /** A success or a redirect. The token goes with it, so the address has to be Graph's. */
  async toGraph(address: string): Promise<DriveReply> {
    const { runtime, tokens, deadline, accountKey } = this.#access;
    const url = onGraph(runtime.settings, address);
    if (!url) throw new Failure('forbidden', 'That address is not on Microsoft Graph, so it was not fetched.');
    return this.#retrying(async () => {
      const token = await tokens.get(deadline - runtime.clock.now(), accountKey);
      return this.#send(url, { authorization: `Bearer ${token}` });
    }, this.#refusalOfGraph);
  }

  /** A success or a redirect from a download address, which never gets the token. */
  async toDownloadAddress(url: URL, headers: Record<string, string>): Promise<DriveReply> {
    const isLocal = isLoopback(url) && isLoopback(new URL(this.#access.runtime.settings.GRAPH_BASE_URL));
    const isSafe = url.protocol === 'https:' || (url.protocol === 'http:' && isLocal);
    if (!isSafe) throw new Failure('unsupported', 'OneDrive gave a download address that is not HTTPS.');
    // Such an address lives for a few minutes, so any refusal calls for a new one.
    const refusal = (status: number) =>
      new Failure('unavailable', `OneDrive's download address answered ${status}.`, { code: CUT_OFF });
    return this.#retrying(() => this.#send(url, headers), refusal);
  }

  readonly #refusalOfGraph = (status: number): Failure => {
    const code = String(status);
    if (status !== 401 && status !== 403) return new Failure('not-found', `OneDrive answered ${status}.`, { code });
    const signIn = bootstrapCommand(this.#access.runtime.settings);
    const advice = `Sign in with ${signIn}, adding --files; a pasted token needs Files.Read. Another owner's notebook may stay out of reach.`;
    return new Failure('forbidden', `OneDrive refused access (${status}). ${advice}`, { code });
  };

  async #retrying(send: () => Promise<DriveReply>, refusal: (status: number) => Failure): Promise<DriveReply> {
    const { clock } = this.#access.runtime;
    for (let retries = 0; ; retries++) {
      await this.#takeTurn();
      const reply = await send();
      const { status, headers } = reply;
      if (status < 400) return reply;
      reply.discard();
      const isPassing = status === 429 || status === 408 || (status >= 500 && status !== 501);
      if (!isPassing) throw refusal(status);

      const now = clock.now();
      const askedUntil = retryTime(headers.get('retry-after') ?? undefined, now);
      this.usage.pausedUntil = askedUntil ?? (status === 429 ? now + UNSTATED_PAUSE_MS : 0);
      const pause = RETRY_PAUSES_MS[retries];
      if (pause === undefined || this.#isPausedForLong()) {
        // Some files answer 503 for good, so that counts against the file as well.
        if (status === 429) throw this.#throttled();
        throw new Failure('unavailable', `OneDrive is unavailable (${status}).`, { code: String(status) });
      }
      await clock.sleep(pause);
    }
  }

  #isPausedForLong(): boolean {
    return this.usage.pausedUntil > this.#access.runtime.clock.now() + LONGEST_WAIT_MS;
  }

  #throttled(): Failure {
    const retryAt = this.usage.pausedUntil;
    return new Failure('throttled', `OneDrive has throttled downloads until ${timestamp(retryAt)}.`, { retryAt });
  }

  async #takeTurn(): Promise<void> {
    const { runtime, sentAt, deadline, signal } = this.#access;
    const { clock } = runtime;
    if (this.#isPausedForLong()) throw this.#throttled();
    const freeAt = (sentAt.at(-REQUESTS_PER_MINUTE) ?? -Infinity) + MINUTE;
    const wait = Math.min(MINUTE, Math.max(0, freeAt - clock.now(), this.usage.pausedUntil - clock.now()));
    if (clock.now() + wait >= deadline || signal?.aborted) throw outOfTime();
    if (wait > 0) await clock.sleep(wait);
    if (sentAt.push(clock.now()) > REQUESTS_PER_MINUTE) sentAt.shift();
    this.usage.requests++;
  }

  async #send(url: URL, headers: Record<string, string>): Promise<DriveReply> {
    const { runtime, deadline, signal: shutdown } = this.#access;
    const abort = new AbortController();
    const silence = setTimeout(() => abort.abort(), runtime.settings.GRAPH_TIMEOUT_SECONDS * SECOND);
    function discard(): void {
      clearTimeout(silence);
      abort.abort();
    }
    function fail(): never {
      discard();
      throw shutdown?.aborted ? outOfTime() : cutOff();
    }
    const response = await fetch(url, {
      headers: { ...headers, 'accept-encoding': 'identity' },
      redirect: 'manual',
      signal: shutdown ? AbortSignal.any([abort.signal, shutdown]) : abort.signal,
    }).catch(fail);

    async function* body(): AsyncIterable<Uint8Array> {
      const reader = response.body?.getReader();
      try {
        while (reader) {
          const { value } = await reader.read().catch(fail);
          if (!value) return;
          if (runtime.clock.now() >= deadline) throw outOfTime();
          silence.refresh();
          yield value;
        }
      } finally {
        discard();
      }
    }
    return { status: response.status, headers: response.headers, body: body(), discard };
  }
}
