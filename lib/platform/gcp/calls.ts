import { setTimeout as sleep } from 'node:timers/promises';
import { msLeft } from '../deadline.ts';
import { Failure, isFailure } from '../errors.ts';

/** The gRPC status codes that we act on. Cloud Storage reports HTTP statuses in the same `code` field. */
export const Status = { deadline: 4, notFound: 5, alreadyExists: 6, failedPrecondition: 9, aborted: 10 } as const;
const DENIED = [7, 16, 401, 403];
const MISSING = [Status.notFound, 404];
const PERMANENT = [...DENIED, ...MISSING, 3, Status.failedPrecondition, 400];

export const hasCode = (error: unknown, ...codes: number[]): boolean =>
  codes.includes(Number((error as { code?: unknown }).code));

const ATTEMPT_MS = 3000;
const MAX_TIMEOUTS = 2;
const PAUSES_MS = [50, 250];
const REFUSAL_MS = 3000;

interface Attempt {
  /** Call options that end a gRPC request with its attempt, so that it cannot land long afterwards. */
  options: { timeout: number; retry: null };
  /** An earlier attempt failed in a way that leaves open whether it was applied. */
  inDoubt: boolean;
  /** Restarts the attempt's timer. */
  progress(): void;
}

interface Connection<Client> {
  client: Promise<Client>;
  hasWorked: boolean;
}

/**
 * One of Google's clients, loaded on first use. Their own retries go on for minutes, so they are switched off for
 * these, which give up within seconds.
 */
export class Service<Client> {
  readonly #name: string;
  readonly #connect: () => Promise<Client>;
  readonly #disconnect: ((client: Client) => Promise<void>) | undefined;
  #connection: Connection<Client> | undefined;
  #refusingUntil = 0;

  constructor(name: string, connect: () => Promise<Client>, disconnect?: (client: Client) => Promise<void>) {
    this.#name = name;
    this.#connect = connect;
    this.#disconnect = disconnect;
  }

  async call<T>(work: (client: Client, attempt: Attempt) => Promise<T>, extraMs = 0): Promise<T> {
    // A tool call makes several requests, and must not wait out a silent service once for each.
    if (performance.now() < this.#refusingUntil) throw this.#failure({ code: Status.deadline });
    let timeouts = 0;
    let inDoubt = false;
    for (let count = 0; ; count++) {
      const timeout = Math.ceil(Math.min(ATTEMPT_MS + extraMs, msLeft()));
      if (timeout <= 0) throw this.#failure({ code: Status.deadline });
      this.#connection ??= { client: this.#connect(), hasWorked: false };
      const connection = this.#connection;
      try {
        const result = await this.#attempt(connection, work, timeout, inDoubt);
        connection.hasWorked = true;
        return result;
      } catch (error) {
        if (isFailure(error)) throw error;
        const timedOut = hasCode(error, Status.deadline);
        if (timedOut) timeouts++;
        const isSilent = timeouts === MAX_TIMEOUTS;
        if (isSilent) this.#refusingUntil = Math.max(this.#refusingUntil, performance.now() + REFUSAL_MS);
        // gRPC goes on using a connection that died silently. A new one may only be slow, so it gets a second attempt.
        if (isSilent || (timedOut && connection.hasWorked)) void this.#discard(connection);

        const pause = PAUSES_MS[count];
        if (!pause || isSilent || hasCode(error, ...PERMANENT)) throw this.#failure(error);
        inDoubt ||= !hasCode(error, Status.aborted);
        await sleep(pause * (0.5 + Math.random()));
      }
    }
  }

  /** Refuses further calls, and closes the client if it was ever needed. */
  async close(): Promise<void> {
    this.#refusingUntil = Infinity;
    if (this.#connection) await this.#discard(this.#connection);
  }

  async #discard(connection: Connection<Client>): Promise<void> {
    // Another call may have replaced it already.
    if (this.#connection !== connection) return;
    this.#connection = undefined;
    await connection.client.then(this.#disconnect).catch(() => {});
  }

  async #attempt<T>(
    connection: Connection<Client>,
    work: (client: Client, attempt: Attempt) => Promise<T>,
    timeout: number,
    inDoubt: boolean,
  ): Promise<T> {
    const client = await connection.client.catch((error: unknown) => {
      void this.#discard(connection);
      throw error;
    });
    const expiry = Promise.withResolvers<never>();
    const timer = setTimeout(() => expiry.reject({ code: Status.deadline }), timeout);
    try {
      const progress = () => {
        if (msLeft() > timeout) timer.refresh();
      };
      const attempt = { options: { timeout, retry: null }, inDoubt, progress };
      return await Promise.race([work(client, attempt), expiry.promise]);
    } finally {
      clearTimeout(timer);
    }
  }

  #failure(error: unknown): Failure {
    const { code, message } = error as { code?: unknown; message?: string };
    let advice = 'is not answering. Try again in a moment.';
    if (hasCode(error, ...MISSING)) advice = 'is not set up in this project. Run terraform apply.';
    else if (hasCode(error, ...DENIED)) advice = "refused access. Check this account's roles and that the API is on.";
    else if (hasCode(error, Status.failedPrecondition))
      advice = 'is set up wrongly. A database must be in Native mode.';
    else if (/default credentials|invalid_grant/.test(String(message))) {
      advice = 'needs Google credentials. Run: gcloud auth application-default login';
    }
    return new Failure('store-unavailable', `${this.#name} ${advice}`, { code: code?.toString(), cause: error });
  }
}
