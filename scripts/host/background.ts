import { setTimeout as sleep } from 'node:timers/promises';
import type { Mirror } from '../../lib/mirror/mirror.ts';
import { SECOND } from '../../lib/platform/clock.ts';
import type { LocalQueue } from '../../lib/platform/local/queue.ts';
import { Scheduler } from './scheduler.ts';

/** Under the two seconds that MCP clients give a server to exit. */
const STOP_WAIT_MS = 1500;
/** Timers stand still while a laptop sleeps, so a long wait is made of short ones. */
const LOOK_EVERY_MS = 2 * SECOND;

/** Returns a function that stops the work, and gives it a moment to store what it has fetched. */
export function startBackground(mirror: Mirror, queue: LocalQueue): () => Promise<void> {
  const scheduler = new Scheduler(mirror, queue);
  setInterval(() => scheduler.runWhatIsDue(), Math.min(scheduler.intervalMs / 4, LOOK_EVERY_MS)).unref();
  void scheduler.runWhatIsDue();
  return async () => {
    mirror.shutdown.abort();
    queue.close();
    await Promise.race([queue.idle(), sleep(STOP_WAIT_MS)]);
  };
}
