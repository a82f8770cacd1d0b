// A claim is the lease on whatever a write changes. It makes writes to one page take turns across all processes.
import { MINUTE } from '../../platform/clock.ts';
import { Failure, ignoring } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import { type Lease, type LeaseName, takeLease, waitForLease } from '../../platform/lease.ts';
import type { Call } from '../call.ts';

/** Longer than a call, so that only a crashed holder's claim runs out. */
const OPTIONS = { durationMs: MINUTE, survivesOutage: true };

const nameOf = (key: string): LeaseName => `write-${digest(key)}`;

export const busy = (): Failure =>
  new Failure('unavailable', 'Nothing was written: another write to the same page is under way. Repeat the call.');

/** Undefined while another write holds it. */
export const tryClaim = (call: Call, key: string): Promise<Lease | undefined> =>
  takeLease(call.runtime, nameOf(key), OPTIONS);

/** Waits for the claim, then runs `work` on a mirror that has all that the earlier holders wrote. */
export async function withClaim<T>(call: Call, key: string, work: (claim: Lease) => Promise<T>): Promise<T> {
  let hasWaited = false;
  const onWait = () => {
    hasWaited = true;
  };
  const claim = await waitForLease(call.runtime, nameOf(key), { ...OPTIONS, giveUpAt: call.budget.waitsUntil, onWait });
  if (!claim) throw busy();
  try {
    // A mirror that is offline would forget what this call has learnt.
    if (hasWaited || !call.mirror.offline) await call.mirror.changes.reload();
    return await work(claim);
  } finally {
    await claim.release();
  }
}

/** Call it before a request that changes OneNote. */
export async function keepClaim(claim: Lease): Promise<void> {
  const isKept = await claim.keep().catch(ignoring('store-unavailable'));
  if (isKept === false) throw busy();
}
