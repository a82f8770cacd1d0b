// What is known of the signed-in account without asking Microsoft. Each read is cheap enough for every tool call.

import { z } from 'zod';
import { digest } from '../platform/hash.ts';
import type { Runtime } from '../platform/runtime.ts';
import { homeAccountId } from './cache.ts';
import { pastedToken } from './pasted.ts';
import { isFilesScope } from './scopes.ts';
import { readSignIns, recentSignIn, type SignIn } from './store.ts';

export interface AccountKey {
  /** An opaque digest, safe as a document id. */
  key: string;
  /**
   * `account`: the same for every sign-in and token of this account.
   * `token`: a pasted token that does not say whose it is. The same account's next token has another key.
   */
  identifies: 'account' | 'token';
}

const userClaims = z.object({ oid: z.string(), tid: z.string() });

/** The claims are not verified: they only tell the owner's own tokens apart, and Graph checks the token. */
async function keyOfPasted(token: string): Promise<AccountKey> {
  const { decodeJwt } = await import('jose/jwt/decode');
  try {
    const { oid, tid } = userClaims.parse(decodeJwt(token));
    // MSAL writes a home account id this way, so pasting a token and signing in give one key.
    return { key: digest(`${oid}.${tid}`.toLowerCase()), identifies: 'account' };
  } catch {
    return { key: digest(token), identifies: 'token' };
  }
}

export function keyOfSignIn(signIn: SignIn): string | undefined {
  const id = homeAccountId(signIn.cache);
  return id && digest(id.toLowerCase());
}

/** Undefined when nobody is signed in. A sign-in that Microsoft has ended still names its account. */
export async function accountKey(runtime: Runtime): Promise<AccountKey | undefined> {
  const token = pastedToken(runtime.settings);
  if (token !== undefined) return keyOfPasted(token);
  const signIn = await recentSignIn(runtime);
  const key = signIn && keyOfSignIn(signIn);
  return key ? { key, identifies: 'account' } : undefined;
}

/** Whether the store holds a sign-in that is certainly of another account. */
export async function hasOtherSignIn(runtime: Runtime, { key, identifies }: AccountKey): Promise<boolean> {
  if (identifies !== 'account') return false;
  const { current, previous } = await readSignIns(runtime);
  return [current, previous].some((signIn) => signIn && keyOfSignIn(signIn) !== key);
}

/** Whether `bootstrap --files` made the sign-in that is in use. False for a pasted token, whose scopes are unknown. */
export async function hasFilesScope(runtime: Runtime): Promise<boolean> {
  if (runtime.settings.ONENOTE_ACCESS_TOKEN) return false;
  const signIn = await recentSignIn(runtime);
  return signIn?.scopes.some(isFilesScope) ?? false;
}

export const machineTimeZone = (): string => new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC';

/** The zone of "today". A deployed function's own is UTC, so it takes that of the machine that signed in. */
export async function ownerTimeZone(runtime: Runtime): Promise<string> {
  const { ONENOTE_TIME_ZONE, cloud } = runtime.settings;
  if (ONENOTE_TIME_ZONE) return ONENOTE_TIME_ZONE;
  const signIn = cloud ? await recentSignIn(runtime) : undefined;
  return signIn?.timeZone ?? machineTimeZone();
}
