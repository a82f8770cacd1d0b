import { JOSEError, JOSENotSupported, JWKSMultipleMatchingKeys, JWKSNoMatchingKey } from 'jose/errors';
import { createRemoteJWKSet } from 'jose/jwks/remote';
import { type JWTVerifyGetKey, jwtVerify } from 'jose/jwt/verify';
import { z } from 'zod';
import { Failure } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import type { Verifier } from './access.ts';
import { knownScopes } from './scopes.ts';

const scopeClaim = z.union([z.string(), z.array(z.string()).transform((names) => names.join(' '))]).optional();
/** Entra and Okta name the claim `scp`. */
const claimsSchema = z.object({ sub: z.string(), exp: z.number(), scope: scopeClaim, scp: scopeClaim });

const BAD_TOKEN_ERRORS = [JWKSNoMatchingKey, JWKSMultipleMatchingKeys, JOSENotSupported];

/** Accepts an outside identity provider's JWTs, for the listed subjects only. */
export function identityProviderVerifier({ settings, clock, log }: Runtime): Verifier {
  const {
    AUTH_ISSUER: issuer,
    AUTH_JWKS_URL: keysUrl,
    AUTH_AUDIENCE: audience,
    AUTH_ALLOWED_SUBJECTS: subjects,
  } = settings;
  if (!issuer || !keysUrl || !audience || !subjects)
    throw new Failure('invalid', 'Set all four AUTH_ settings, or none.');
  const remoteKeys = createRemoteJWKSet(new URL(keysUrl));

  // A 401 for the provider's outage would make the client throw away a good token.
  const findKey: JWTVerifyGetKey = (header, token) =>
    remoteKeys(header, token).catch((cause: unknown) => {
      if (BAD_TOKEN_ERRORS.some((kind) => cause instanceof kind)) throw cause;
      throw new Failure('unavailable', "The identity provider's keys cannot be fetched. Try again in a moment.", {
        cause,
      });
    });

  return async (token) => {
    const options = { issuer, audience, currentDate: new Date(clock.now()), clockTolerance: 5 };
    const verified = await jwtVerify(token, findKey, options).catch((error: unknown) => {
      if (!(error instanceof JOSEError)) throw error;
    });
    const claims = claimsSchema.safeParse(verified?.payload).data;
    if (!claims) return undefined;
    if (!subjects.includes(claims.sub)) {
      log('subject-refused', {}, 'WARNING');
      throw new Failure('forbidden', "This account is not among the server's AUTH_ALLOWED_SUBJECTS.");
    }
    const scopes = knownScopes(claims.scope ?? claims.scp);
    return { subject: claims.sub, scopes, grantStatus: async () => 'live' };
  };
}
