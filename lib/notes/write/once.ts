import type { z } from 'zod';
import { CALL_TIME_MS } from '../../graph/budget.ts';
import { LOOK_AGAIN_AFTER_MS } from '../../mirror/changes.ts';
import { SECOND } from '../../platform/clock.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import { hasDied, thisProcess } from '../../platform/processes.ts';
import type { Runtime } from '../../platform/runtime.ts';
import type { Call } from '../call.ts';
import { type Attempt, attemptRecord } from './attempts.ts';
import { newMarker } from './marker.ts';

const MAX_SENDS = 2;
/** Any later, and there would be no time to look for the write. */
const LAST_SEND_MS = CALL_TIME_MS - 10 * SECOND;
const SAFE_TO_REPEAT = 'Repeating exactly the same call is safe: it looks first, and will not make a second copy.';

export interface Write<Evidence, Result> {
  /** Equal for two calls that ask for the same thing. */
  call: unknown[];
  evidence: z.ZodType<Evidence>;
  /** Does the write, calling `sending` just before the request that changes OneNote. */
  send(marker: string, sending: (evidence: Evidence) => Promise<void>): Promise<Result>;
  /** The result, if OneNote shows that the attempt landed. */
  look(attempt: Attempt<Evidence>): Promise<Result | undefined>;
}

/** Looks at once, and again until whatever happened at `since` has had time to show. */
export async function lookPatiently<T>(
  call: Call,
  since: number,
  look: () => Promise<T | undefined>,
): Promise<T | undefined> {
  const { clock } = call.runtime;
  for (;;) {
    const lookedAt = clock.now();
    const found = await look();
    const next = LOOK_AGAIN_AFTER_MS.map((delay) => since + delay).find((time) => time > lookedAt + SECOND / 2);
    if (found !== undefined || next === undefined) return found;
    await clock.sleep(Math.max(0, next - clock.now()));
  }
}

function lookFor<Evidence, Result>(call: Call, write: Write<Evidence, Result>, attempt: Attempt<Evidence>) {
  const timesOutAt = attempt.sentAt + Math.min(call.runtime.settings.GRAPH_TIMEOUT_SECONDS, 20) * SECOND;
  // A request does not outlive its process.
  const isOrphan = attempt.sender && hasDied(attempt.sender);
  const endedAt = attempt.endedAt ?? Math.min(timesOutAt, isOrphan ? call.budget.startedAt : Infinity);
  return lookPatiently(call, endedAt, () => write.look(attempt)).catch((error: unknown) => {
    if (!isFailure(error) || error.kind === 'not-found') throw error;
    throw new Failure(
      'outcome-unknown',
      `OneNote did not confirm the write, and looking for it failed, so it may have been saved. ${SAFE_TO_REPEAT} The look failed with: ${error.message}`,
    );
  });
}

/** Lands a write at most once. When its outcome is unknown, it looks before it sends again, in this call or a repeat of it. */
export async function once<Evidence, Result extends object>(
  call: Call,
  write: Write<Evidence, Result>,
): Promise<Result & { alreadySaved?: true }> {
  const { clock } = call.runtime;
  const record = attemptRecord(call.runtime, write.call, write.evidence);
  let open = await record.read();
  const marker = open?.marker ?? newMarker();
  for (let sends = 0; ; sends++) {
    const found = open && (await lookFor(call, write, open));
    if (open && found) {
      await record.clear(open);
      return sends === 0 ? { ...found, alreadySaved: true } : found;
    }
    if (sends >= MAX_SENDS || (sends > 0 && clock.now() > call.budget.startedAt + LAST_SEND_MS)) {
      throw new Failure(
        'outcome-unknown',
        `OneNote failed while taking the write. It does not show on the page, though it may have been saved and appear later. ${SAFE_TO_REPEAT}`,
      );
    }
    let sent: Attempt<Evidence> | undefined;
    try {
      const result = await write.send(marker, (evidence) => {
        sent = { marker, sentAt: clock.now(), sender: thisProcess(), evidence };
        return record.save(sent);
      });
      if (sent) await record.clear(sent);
      return result;
    } catch (error) {
      if (sent && isFailure(error, 'outcome-unknown')) {
        open = { ...sent, endedAt: clock.now() };
        await record.save(open);
        continue;
      }
      // This send was turned away, which settles nothing about an earlier one.
      if (sent) await (open ? record.save(open) : record.clear(sent));
      throw error;
    }
  }
}

const turns = new WeakMap<Runtime, Map<string, Promise<unknown>>>();

/** Writes to one thing wait for each other in this process, since each builds on what the last one left. */
export async function inTurn<T>(call: Call, key: string, write: () => Promise<T>): Promise<T> {
  const queue = turns.get(call.runtime) ?? new Map<string, Promise<unknown>>();
  turns.set(call.runtime, queue);
  const earlier = queue.get(key);
  const afterWaiting = async () => {
    if (call.runtime.clock.now() > call.budget.startedAt + LAST_SEND_MS) {
      throw new Failure(
        'unavailable',
        'Nothing was written: this call waited too long behind earlier writes to the same page. Repeat it.',
      );
    }
    await call.mirror.changes.reload();
    return write();
  };
  const mine = earlier ? earlier.then(afterWaiting) : write();
  const done = mine.catch(() => undefined);
  queue.set(key, done);
  try {
    return await mine;
  } finally {
    if (queue.get(key) === done) queue.delete(key);
  }
}
