import { createHmac, hash, subtle, timingSafeEqual } from 'node:crypto';
import { JOSEError } from 'jose/errors';
import { SignJWT } from 'jose/jwt/sign';
import { jwtVerify } from 'jose/jwt/verify';
import type { z } from 'zod';
import { SECOND } from '../platform/clock.ts';
import { Failure } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';

const HMAC = { name: 'HMAC', hash: 'SHA-256' };

/** Compares in a time that depends on neither secret. */
export const sameSecret = (given: string, expected: string): boolean =>
  timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', expected, 'buffer'));

export function deriveSecret({ settings }: Runtime, purpose: string): Buffer {
  if (!settings.MCP_TOKEN_SIGNING_KEY) throw new Failure('invalid', 'MCP_TOKEN_SIGNING_KEY is required.');
  return createHmac('sha256', settings.MCP_TOKEN_SIGNING_KEY).update(purpose).digest();
}

interface Signer<Claims> {
  /** Without a lifetime, the same claims always give the same text. */
  sign(claims: Claims, lifetimeSeconds?: number): Promise<string>;
  /** `undefined` for anything expired, altered, or signed for another purpose. */
  verify(token: string): Promise<Claims | undefined>;
}

/** One kind of JWT, which a client keeps for us. Each purpose has its own key, so none can pass for another. */
export function defineSigner<Claims extends object>(purpose: string, schema: z.ZodType<Claims>) {
  return (runtime: Runtime): Signer<Claims> => {
    const secret = new Uint8Array(deriveSecret(runtime, purpose));
    const key = subtle.importKey('raw', secret, HMAC, false, ['sign', 'verify']);
    return {
      async sign(claims, lifetimeSeconds) {
        const iat = Math.floor(runtime.clock.now() / SECOND);
        const times = lifetimeSeconds === undefined ? {} : { iat, exp: iat + Math.ceil(lifetimeSeconds) };
        const jwt = new SignJWT({ ...claims, ...times }).setProtectedHeader({ alg: 'HS256' });
        return jwt.sign(await key);
      },
      async verify(token) {
        try {
          const options = { algorithms: ['HS256'], currentDate: new Date(runtime.clock.now()) };
          const { payload } = await jwtVerify(token, await key, options);
          return schema.safeParse(payload).data;
        } catch (error) {
          if (error instanceof JOSEError) return undefined;
          throw error;
        }
      },
    };
  };
}
