import { SECOND } from '../../lib/platform/clock.ts';
import type { Runtime } from '../../lib/platform/runtime.ts';

/** Runs a job that gives undefined while another process holds its lease, waiting for its turn. */
export async function inTurn<T>({ clock }: Runtime, job: () => Promise<T | undefined>): Promise<T> {
  for (let tries = 0; ; tries++) {
    const result = await job();
    if (result) return result;
    if (tries === 0) console.error('Another onenote-mcp is syncing. Waiting for it to finish.');
    await clock.sleep(SECOND / 4);
  }
}
