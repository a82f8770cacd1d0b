import { MINUTE, SECOND } from '../platform/clock.ts';
import { Failure, ignoring, isFailure } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import { keyOfSignIn } from './account.ts';
import { type AccessToken, accessTokenIn, canRefresh } from './cache.ts';
import { pastedToken } from './pasted.ts';
import { logAuthFailure, refreshed, requireSignIn } from './refresh.ts';
import { lastSeenSignIn, readSignIn, saveRefresh } from './store.ts';

const EARLY_REFRESH_MS = 5 * MINUTE;
const RETRY_EARLY_REFRESH_MS = 30 * SECOND;
/** How long a refresh is waited for while the old token still works. */
const EARLY_REFRESH_WAIT_MS = 3 * SECOND;
const LONGEST_WAIT_MS = 5 * MINUTE;
/** When Graph refuses even a new token, further refreshes would only hammer Microsoft. */
const REPLACEMENT_INTERVAL_MS = MINUTE;

export interface SignInHealth {
  state: 'ok' | 'pasted-token' | 'signed-out' | 'unknown';
  refreshedAt?: number;
}

export interface Tokens {
  /**
   * Gives up after `withinMs`; a refresh carries on, for the next caller. With `accountKey`, fails rather than give
   * another account's token.
   */
  get(withinMs?: number, accountKey?: string): Promise<string>;
  /** Graph answered 401 to this token. True when `get` may now find a better one. */
  reject(token: string): boolean;
  /** Graph took this token, so a later 401 is news. */
  accept(token: string): void;
  health(): Promise<SignInHealth>;
}

/** An access token, and the sign-in that it came from. */
interface IssuedToken extends AccessToken {
  signInId: string;
  accountKey: string | undefined;
}

function pastedTokens(token: string): Tokens {
  return {
    async get() {
      if (/^[!-~]+$/.test(token)) return token;
      throw new Failure('signed-out', 'ONENOTE_ACCESS_TOKEN holds characters that no token has. Copy it again, whole.');
    },
    reject: () => false,
    accept() {},
    health: async () => ({ state: 'pasted-token' }),
  };
}

/** Undefined when `ms` of real time pass first. */
function within<T>(work: Promise<T>, ms: number): Promise<T | undefined> {
  const expiry = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => expiry.resolve(undefined), Math.max(0, ms));
  return Promise.race([work, expiry.promise]).finally(() => clearTimeout(timer));
}

function storedTokens(runtime: Runtime): Tokens {
  const { clock } = runtime;
  let held: (IssuedToken & { renewAt: number }) | undefined;
  let pending: Promise<IssuedToken> | undefined;
  let rejected: string | undefined;
  let replacedAt = -Infinity;

  async function load(): Promise<IssuedToken> {
    const signIn = await requireSignIn(runtime);
    const origin = { signInId: signIn.id, accountKey: keyOfSignIn(signIn) };
    const cached = accessTokenIn(signIn.cache);
    const stored = cached && { ...cached, ...origin };
    if (stored && stored.value === rejected) {
      if (Math.abs(clock.now() - replacedAt) < REPLACEMENT_INTERVAL_MS) return stored;
    } else if (stored && stored.expiresAt > clock.now()) {
      held = { ...stored, renewAt: 0 };
      if (stored.expiresAt - clock.now() > EARLY_REFRESH_MS) return stored;
    }
    const next = await refreshed(runtime, signIn, false);
    if (stored && stored.value === rejected) replacedAt = clock.now();
    // The old refresh token stays valid, so a failure to store the new one loses nothing.
    await saveRefresh(runtime, next).catch(ignoring('store-unavailable', 'unavailable'));
    const token = accessTokenIn(next.cache);
    if (!token) throw new Failure('unavailable', 'Microsoft sent no access token. Try again in a few minutes.');
    return { ...token, ...origin };
  }

  async function renew(): Promise<IssuedToken> {
    let token: IssuedToken;
    try {
      token = await load();
    } catch (error) {
      logAuthFailure(runtime, error);
      if (!held || held.expiresAt <= clock.now() || isFailure(error, 'signed-out')) throw error;
      token = held;
    }
    const soonest = Math.min(token.expiresAt, clock.now() + RETRY_EARLY_REFRESH_MS);
    held = { ...token, renewAt: Math.max(token.expiresAt - EARLY_REFRESH_MS, soonest) };
    return token;
  }

  async function current(withinMs: number): Promise<IssuedToken> {
    const latest = lastSeenSignIn(runtime);
    if (latest && latest.id !== held?.signInId) held = undefined;
    if (held && clock.now() < held.renewAt) return held;
    pending ??= renew().finally(() => {
      pending = undefined;
    });
    const renewal = pending;
    const soon = await within(renewal, Math.min(withinMs, EARLY_REFRESH_WAIT_MS));
    if (soon) return soon;
    if (held && clock.now() < held.expiresAt) return held;
    const late = await within(renewal, Math.min(withinMs - EARLY_REFRESH_WAIT_MS, LONGEST_WAIT_MS));
    if (late) return late;
    throw new Failure('unavailable', "Microsoft's token service is slow to answer. Try again in a few minutes.");
  }

  return {
    async get(withinMs = Infinity, accountKey = undefined) {
      const token = await current(withinMs);
      if (accountKey === undefined || accountKey === token.accountKey) return token.value;
      throw new Failure('unavailable', 'Another Microsoft account was signed in just now. Try again.', {
        code: 'account-changed',
      });
    },
    reject(token) {
      if (held && held.value !== token) return true;
      held = undefined;
      rejected = token;
      return true;
    },
    accept(token) {
      if (token === held?.value) replacedAt = -Infinity;
    },
    async health() {
      try {
        const signIn = await readSignIn(runtime);
        const works = signIn && !signIn.dead && canRefresh(signIn.cache);
        return { state: works ? 'ok' : 'signed-out', refreshedAt: signIn?.refreshedAt };
      } catch (error) {
        if (isFailure(error)) return { state: 'unknown' };
        throw error;
      }
    },
  };
}

export function openTokens(runtime: Runtime): Tokens {
  const pasted = pastedToken(runtime.settings);
  return pasted === undefined ? storedTokens(runtime) : pastedTokens(pasted);
}
