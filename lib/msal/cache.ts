import { z } from 'zod';
import { SECOND } from '../platform/clock.ts';

// MSAL's serialised cache is the format that its libraries share across languages, so it is stable to read.
const shape = z.looseObject({
  Account: z.record(z.string(), z.looseObject({ home_account_id: z.string().optional() })).default({}),
  RefreshToken: z.record(z.string(), z.unknown()).default({}),
  AccessToken: z.record(z.string(), z.looseObject({ secret: z.string(), expires_on: z.coerce.string() })).default({}),
});

function parse(cache: string): z.infer<typeof shape> {
  try {
    return shape.parse(JSON.parse(cache));
  } catch {
    return shape.parse({});
  }
}

export interface AccessToken {
  value: string;
  expiresAt: number;
}

export function canRefresh(cache: string): boolean {
  const { Account, RefreshToken } = parse(cache);
  return Object.keys(Account).length > 0 && Object.keys(RefreshToken).length > 0;
}

/** `USER-ID.TENANT-ID`, the same for every sign-in of an account. */
export const homeAccountId = (cache: string): string | undefined =>
  Object.values(parse(cache).Account)[0]?.home_account_id;

/** A cache holds one sign-in with one set of scopes. Reading its token here saves loading MSAL on most starts. */
export function accessTokenIn(cache: string): AccessToken | undefined {
  return Object.values(parse(cache).AccessToken)
    .map((token) => ({ value: token.secret, expiresAt: Number(token.expires_on) * SECOND }))
    .sort((a, b) => b.expiresAt - a.expiresAt)[0];
}

export const withoutAccessTokens = (cache: string): string => JSON.stringify({ ...parse(cache), AccessToken: {} });
