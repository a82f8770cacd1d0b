import { setTimeout as sleep } from 'node:timers/promises';
import type { Mirror } from '../../lib/mirror/mirror.ts';
import { MINUTE, SECOND } from '../../lib/platform/clock.ts';
import { ignoring } from '../../lib/platform/errors.ts';
import type { Screen } from './screen.ts';
import { advice, readStatus, summary } from './status-words.ts';

/** Long enough for a sync to start, or for one to hand over to the next. */
const SETTLE_MS = SECOND;
const IDLE_MS = MINUTE / 2;

/** Keeps the status on the screen current until the server stops. */
export async function watchStatus(mirror: Mirror, screen: Screen): Promise<void> {
  let hasAdvised = false;
  while (!mirror.shutdown.signal.aborted) {
    await sleep(SETTLE_MS);
    const event = new Promise<void>((resolve) => {
      screen.onEvent = resolve;
    });
    const status = await readStatus(mirror).catch(ignoring());
    if (status) screen.showStatus(summary(status));
    const shortcuts: string[] = status && !hasAdvised ? advice(status) : [];
    if (shortcuts.length > 0) screen.print(['', ...shortcuts]);
    hasAdvised ||= shortcuts.length > 0;
    await Promise.race([event, sleep(status?.state === 'syncing' ? SETTLE_MS : IDLE_MS)]);
  }
}
