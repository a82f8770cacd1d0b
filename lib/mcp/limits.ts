import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { HOUR, SECOND } from '../platform/clock.ts';
import { updateDocument } from '../platform/documents.ts';
import { Failure, ignoring } from '../platform/errors.ts';
import { digest } from '../platform/hash.ts';
import { documentPath } from '../platform/paths.ts';
import type { Runtime } from '../platform/runtime.ts';

interface Bucket {
  size: number;
  msPerToken: number;
}

// A token bucket's whole state is the time at which it will be full again.
const waitForToken = ({ size, msPerToken }: Bucket, fullAt: number, now: number) =>
  Math.max(0, Math.floor(fullAt - now - (size - 1) * msPerToken));
const afterTaking = ({ msPerToken }: Bucket, fullAt: number, now: number, count = 1) =>
  Math.max(fullAt, now) + count * msPerToken;

export const wholeSeconds = (ms: number): number => Math.ceil(ms / SECOND);

/** The first layer against a looping model: every request, for each caller, on this instance. */
export function rateLimiter({ settings, clock }: Runtime) {
  const bucket = { size: settings.MCP_RATE_LIMIT_BURST, msPerToken: SECOND / settings.MCP_RATE_LIMIT_PER_SECOND };
  const fullAt = new LRUCache<string, number>({ max: 1000 });
  return {
    /** Milliseconds until this caller may make a request. */
    wait: (subject: string) => waitForToken(bucket, fullAt.get(subject) ?? 0, clock.now()),
    charge(subject: string, count: number): void {
      fullAt.set(subject, afterTaking(bucket, fullAt.get(subject) ?? 0, clock.now(), count));
    },
  };
}

export type RateLimiter = ReturnType<typeof rateLimiter>;

const quotaSchema = z.object({ costly: z.number(), writing: z.number() });

/** The second layer, shared by all instances. It is a brake and not a lock, so it gives way when the store is down. */
export async function chargeQuota(runtime: Runtime, subject: string, kind: 'costly' | 'writing'): Promise<void> {
  const { settings, clock, documents } = runtime;
  const size = kind === 'costly' ? settings.MCP_COSTLY_CALLS_PER_HOUR : settings.MCP_WRITE_CALLS_PER_HOUR;
  const bucket = { size, msPerToken: HOUR / size };
  const charge = (fullAt = { costly: 0, writing: 0 }) => {
    const now = clock.now();
    const wait = waitForToken(bucket, fullAt[kind], now);
    if (wait === 0) return { ...fullAt, [kind]: afterTaking(bucket, fullAt[kind], now) };
    throw new Failure(
      'throttled',
      `This connection has used its quota of ${size} ${kind} calls an hour, so nothing was done. If you are ` +
        `repeating a call, stop and tell the user. Otherwise wait ${wholeSeconds(wait)} seconds and try again.`,
      { retryAt: now + wait },
    );
  };
  const path = documentPath(settings, 'quotas', digest(subject));
  await updateDocument(documents, path, quotaSchema, charge, { expiresAt: clock.now() + HOUR }).catch(
    ignoring('store-unavailable'),
  );
}
