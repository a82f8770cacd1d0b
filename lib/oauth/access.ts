import { z } from 'zod';
import { addresses } from '../http/addresses.ts';
import { SECOND } from '../platform/clock.ts';
import { ignoring } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import { type GrantStatus, grantStatusCache } from './grant-status.ts';
import { openGrants } from './grants.ts';
import { knownScopes, type Scope } from './scopes.ts';
import { defineSigner } from './signing.ts';

/** `sub` is the grant's id. */
export const accessSigner = defineSigner(
  'access',
  z.object({
    iss: z.string().optional(),
    aud: z.string(),
    sub: z.string(),
    client: z.string().optional(),
    scope: z.string(),
    jti: z.string().optional(),
    iat: z.number().optional(),
  }),
);

export interface TokenHolder {
  subject: string;
  scopes: Scope[];
  /** May read the store, so it is asked before tool calls only. */
  grantStatus(): Promise<GrantStatus>;
}

/** Who holds this bearer token, or `undefined` when it is no good. */
export type Verifier = (token: string) => Promise<TokenHolder | undefined>;

function ownVerifier(runtime: Runtime, ...otherAudiences: string[]): Verifier {
  const audiences = [addresses(runtime.settings).resource, ...otherAudiences];
  const tokens = accessSigner(runtime);
  const statuses = grantStatusCache(runtime);
  return async (token) => {
    const claims = await tokens.verify(token);
    if (!claims || !audiences.includes(claims.aud)) return undefined;
    if (statuses.isKnownRevoked(claims.sub)) return undefined;
    const grantStatus = () => statuses.statusOf(claims.sub, (claims.iat ?? 0) * SECOND);
    return { subject: claims.sub, scopes: knownScopes(claims.scope), grantStatus };
  };
}

/** Reads no document, so that connecting to a cold function does not wait for Firestore. */
export function openVerifier(runtime: Runtime): Verifier {
  if (!runtime.settings.AUTH_ISSUER) return ownVerifier(runtime);
  let loading: Promise<Verifier> | undefined;
  return async (token) => {
    loading ??= import('./identity-provider.ts').then(({ identityProviderVerifier }) =>
      identityProviderVerifier(runtime),
    );
    const verify = await loading;
    return verify(token);
  };
}

/** Only `serve` accepts this audience. It names no port, so the token outlives a change of port. */
export const LOCAL_AUDIENCE = 'onenote-mcp serve';

/** For `serve`, where a look at the grant costs microseconds, so that revoking takes effect on the next request. */
export function localVerifier(runtime: Runtime): Verifier {
  const verify = ownVerifier(runtime, LOCAL_AUDIENCE);
  const grants = openGrants(runtime);
  return async (token) => {
    const holder = await verify(token);
    if (!holder) return undefined;
    const isLive = await grants.isLive(holder.subject).catch(ignoring('store-unavailable'));
    return isLive === false ? undefined : holder;
  };
}
