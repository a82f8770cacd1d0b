import { setTimeout as sleep } from 'node:timers/promises';
import type { Mirror } from '../../lib/mirror/mirror.ts';
import { handleRenderInk, handleSweep, handleSync } from '../../lib/mirror/sync/messages.ts';
import { lastReport } from '../../lib/mirror/sync/reports.ts';
import { openCall } from '../../lib/notes/call.ts';
import { DAY, MINUTE } from '../../lib/platform/clock.ts';
import { ignoring } from '../../lib/platform/errors.ts';
import type { LocalQueue } from '../../lib/platform/local/queue.ts';
import { errorFields } from '../../lib/platform/log.ts';

/** Under the two seconds that MCP clients give a server to exit. */
const STOP_WAIT_MS = 1500;
const MOVE_CHECK_MS = MINUTE / 2;

/**
 * What Cloud Scheduler and Pub/Sub do when deployed. A laptop is often asleep at any set hour, so the sweep and the
 * keepalive run at the first tick after they are due. Returns a function that stops the work, and gives it a moment to
 * store what it has fetched.
 */
export function startBackground(mirror: Mirror, queue: LocalQueue): () => Promise<void> {
  const { runtime } = mirror;
  const isDue = async (job: 'sweep' | 'keepalive', everyMs: number) => {
    const last = await lastReport(runtime, job);
    return !last || runtime.clock.now() - last.at > (last.ok ? everyMs : everyMs / 12);
  };
  const isFolder = runtime.settings.ONENOTE_FOLDER !== undefined;
  const tick = async () => {
    // A call that arrives meanwhile joins a survey. Beside a sync it would read the same files again.
    if (isFolder) await (await openCall(mirror, 'background')).mirror.survey(undefined);
    await queue.publish('sync', {});
    await queue.idle();
    if (mirror.shutdown.signal.aborted) return;
    if (await isDue('sweep', DAY)) await queue.publish('sweep', {});
    if (!isFolder && (await isDue('keepalive', 7 * DAY)))
      await (await import('../../lib/msal/keepalive.ts')).keepAlive(runtime);
  };
  const logFailure = (error: unknown) => runtime.log('timer-failed', errorFields(error), 'WARNING');
  const safeTick = () => tick().catch(logFailure);
  // The original of a move can go after two minutes, so it need not wait for the next tick.
  const hurryMoves = async () => {
    if (await mirror.hasPressingMoves()) await queue.publish('sync', { continued: true });
  };

  queue.subscribe('sync', (message) => handleSync(mirror, message));
  queue.subscribe('sweep', (message) => handleSweep(mirror, message));
  queue.subscribe('render-ink', (message) => handleRenderInk(mirror, message));
  setInterval(safeTick, Math.min(runtime.settings.MIRROR_SYNC_INTERVAL_MINUTES * MINUTE, DAY)).unref();
  setInterval(() => hurryMoves().catch(ignoring()).catch(logFailure), MOVE_CHECK_MS).unref();
  void safeTick();
  return async () => {
    mirror.shutdown.abort();
    queue.close();
    await Promise.race([queue.idle(), sleep(STOP_WAIT_MS)]);
  };
}
