// What Cloud Scheduler and Pub/Sub do when deployed. A tick is a scheduled sync. Between ticks, sync also goes on as
// soon as what stopped it has passed: the quota has returned, or somebody has signed in.
import type { Mirror } from '../../lib/mirror/mirror.ts';
import { handleRenderInk, handleSweep, handleSync } from '../../lib/mirror/sync/messages.ts';
import { lastReport } from '../../lib/mirror/sync/reports.ts';
import { announceNextSync } from '../../lib/mirror/sync/timetable.ts';
import { openCall } from '../../lib/notes/call.ts';
import { DAY, MINUTE } from '../../lib/platform/clock.ts';
import { ignoring } from '../../lib/platform/errors.ts';
import type { LocalQueue } from '../../lib/platform/local/queue.ts';
import { errorFields } from '../../lib/platform/log.ts';
import type { Runtime } from '../../lib/platform/runtime.ts';

const MOVE_CHECK_MS = MINUTE / 2;

async function isDue(runtime: Runtime, job: 'sweep' | 'keepalive', everyMs: number): Promise<boolean> {
  const last = await lastReport(runtime, job);
  return !last || runtime.clock.now() - last.at > (last.ok ? everyMs : everyMs / 12);
}

export class Scheduler {
  readonly intervalMs: number;
  readonly #mirror: Mirror;
  readonly #queue: LocalQueue;
  readonly #isFolder: boolean;
  #lastTickAt = -Infinity;
  #lastMoveCheckAt: number;
  #quotaReturnsAt = Infinity;
  #awaitsSignIn = false;

  constructor(mirror: Mirror, queue: LocalQueue) {
    const { settings, clock } = mirror.runtime;
    this.intervalMs = Math.min(settings.MIRROR_SYNC_INTERVAL_MINUTES * MINUTE, DAY);
    this.#mirror = mirror;
    this.#queue = queue;
    this.#isFolder = settings.ONENOTE_FOLDER !== undefined;
    this.#lastMoveCheckAt = clock.now();
    queue.subscribe('sync', async (message) => {
      // Somebody may sign in during a sync that has already found nobody.
      const beganSignedOut = await this.#isSignedOut().catch(ignoring());
      await handleSync(mirror, message);
      await this.#planNextSync(beganSignedOut).catch(ignoring());
    });
    queue.subscribe('sweep', (message) => handleSweep(mirror, message));
    queue.subscribe('render-ink', (message) => handleRenderInk(mirror, message));
  }

  /** Never rejects. */
  async runWhatIsDue(): Promise<void> {
    const { clock, log } = this.#mirror.runtime;
    try {
      // A clock that is set back must not hold up the next tick.
      if (Math.abs(clock.now() - this.#lastTickAt) >= this.intervalMs) await this.#tick();
      else if (await this.#hasReasonToSync()) await this.#queue.publish('sync', { continued: true });
    } catch (error) {
      log('timer-failed', errorFields(error), 'WARNING');
    }
  }

  async #hasReasonToSync(): Promise<boolean> {
    const now = this.#mirror.runtime.clock.now();
    const hasSignedIn = this.#awaitsSignIn && (await this.#mirror.graph.signInHealth()).state === 'ok';
    if (hasSignedIn || now >= this.#quotaReturnsAt) {
      this.#quotaReturnsAt = Infinity;
      return true;
    }
    // The original of a move can go after two minutes.
    if (Math.abs(now - this.#lastMoveCheckAt) < MOVE_CHECK_MS) return false;
    this.#lastMoveCheckAt = now;
    return (await this.#mirror.hasPressingMoves().catch(ignoring())) ?? false;
  }

  /** A laptop is often asleep at any set hour, so the sweep and the keepalive run at the first tick after they are due. */
  async #tick(): Promise<void> {
    const mirror = this.#mirror;
    this.#lastTickAt = mirror.runtime.clock.now();
    // A call that arrives meanwhile joins a survey. Beside a sync it would read the same files again.
    if (this.#isFolder) await (await openCall(mirror, 'background')).mirror.survey(undefined);
    await this.#queue.publish('sync', {});
    await this.#queue.idle();
    if (mirror.shutdown.signal.aborted || this.#awaitsSignIn) return;

    const { runtime } = await mirror.ofAccount();
    // The sweep must not take the requests that sync has left for questions.
    const leavesQuota = (await lastReport(runtime, 'sync'))?.stoppedBy === 'pace';
    if (!leavesQuota && (await isDue(runtime, 'sweep', DAY))) await this.#queue.publish('sweep', {});
    if (!this.#isFolder && (await isDue(mirror.runtime, 'keepalive', 7 * DAY)))
      await (await import('../../lib/msal/keepalive.ts')).keepAlive(mirror.runtime);
  }

  async #isSignedOut(): Promise<boolean> {
    if (this.#isFolder) return false;
    const { graph } = this.#mirror;
    // Calls and syncs notice another process's sign-in some seconds after it is stored.
    const isNoticed = (await graph.accountKey()) !== undefined;
    return !isNoticed || (await graph.signInHealth()).state === 'signed-out';
  }

  async #planNextSync(beganSignedOut = false): Promise<void> {
    const { runtime, source } = await this.#mirror.ofAccount();
    this.#awaitsSignIn = beganSignedOut || (await this.#isSignedOut());
    this.#quotaReturnsAt = (await source.quota()).backgroundResumesAt ?? Infinity;
    await announceNextSync(runtime, Math.min(this.#lastTickAt + this.intervalMs, this.#quotaReturnsAt));
  }
}
