import { LRUCache } from 'lru-cache';
import { MINUTE, SECOND } from '../platform/clock.ts';
import { ignoring } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import { openGrants } from './grants.ts';

/** The last two arise only while the store is down: `was-live` when the grant was live the last time we could tell. */
export type GrantStatus = 'live' | 'revoked' | 'was-live' | 'unknown';

const CACHE_TIME = 50 * SECOND;
const CACHE_TIME_IN_OUTAGE = 15 * SECOND;
const JUST_ISSUED = 5 * MINUTE;

interface CachedStatus {
  status: GrantStatus;
  expiresAt: number;
  /** A read of the store that is under way, which concurrent calls share. */
  reading?: Promise<void>;
}

/** Caches whether each grant is live, so that revoking takes effect within a minute, at one read a minute. */
export function grantStatusCache(runtime: Runtime) {
  const { clock, log } = runtime;
  const grants = openGrants(runtime);
  const cache = new LRUCache<string, CachedStatus>({ max: 1000 });

  async function read(id: string, cached: CachedStatus): Promise<void> {
    const startedAt = clock.now();
    const isLive = await grants.isLive(id).catch(ignoring('store-unavailable'));
    if (isLive !== undefined) {
      cached.status = isLive ? 'live' : 'revoked';
      cached.expiresAt = isLive ? startedAt + CACHE_TIME : Infinity;
      return;
    }
    log('grant-check-failed', { subject: id }, 'WARNING');
    if (cached.status === 'live') cached.status = 'was-live';
    cached.expiresAt = cached.status === 'was-live' ? clock.now() + CACHE_TIME_IN_OUTAGE : 0;
  }

  return {
    isKnownRevoked: (id: string) => cache.get(id)?.status === 'revoked',

    async statusOf(id: string, tokenIssuedAt: number): Promise<GrantStatus> {
      const cached = cache.get(id) ?? { status: 'unknown', expiresAt: 0 };
      cache.set(id, cached);
      // A token is only issued for a live grant.
      const isJustIssued = clock.now() - tokenIssuedAt < JUST_ISSUED;
      if (cached.status === 'unknown' && isJustIssued) cached.status = 'was-live';
      if (clock.now() >= cached.expiresAt) {
        cached.reading ??= read(id, cached).finally(() => {
          cached.reading = undefined;
        });
        await cached.reading;
      }
      return cached.status;
    },
  };
}
