import { setTimeout as sleep } from 'node:timers/promises';
import { serveStdio } from '../../lib/mcp/stdio.ts';
import { openHost } from '../host/host.ts';

/** Long enough for a client's handshake to be answered before background code is loaded. */
const HEAD_START_MS = 100;

export async function stdio(options: { demo?: boolean; folder?: string }): Promise<void> {
  const host = await openHost(options);
  const served = serveStdio(host.runtime, host.notes, host.stopRequested);
  await Promise.race([
    served,
    sleep(HEAD_START_MS)
      .then(host.startBackground)
      .then(() => served),
  ]);
  await host.exit();
}
