import { openNotes } from '../../lib/notes/notes.ts';
import { SECOND } from '../../lib/platform/clock.ts';
import { LocalQueue } from '../../lib/platform/local/queue.ts';
import { stderrLog } from '../../lib/platform/log.ts';
import type { SettingsCheck } from '../../lib/platform/settings.ts';
import { openAccount, syncedFirst } from './demo.ts';
import { Screen } from './screen.ts';

/** One Ctrl-C arrives several times through npm and the launcher, so only a later signal ends the process at once. */
export const stopRequested = () =>
  new Promise<void>((resolve) => {
    let forceFrom: number | undefined;
    const onSignal = () => {
      forceFrom ??= performance.now() + SECOND;
      if (performance.now() > forceFrom) process.exit(1);
      resolve();
    };
    process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
    // The terminal was closed.
    process.on('SIGHUP', onSignal);
  });

/** What `serve` and `stdio` share: the notes, their background work, and a signal to stop. */
export async function openHost({ demo, folder }: { demo?: boolean; folder?: string }, ...checks: SettingsCheck[]) {
  const screen = process.stderr.isTTY ? new Screen() : undefined;
  const log = screen?.log ?? stderrLog;
  const queue = new LocalQueue(log);
  const runtime = await openAccount({ demo, folder, queue, log }, ...checks);
  const notes = demo ? syncedFirst(openNotes(runtime)) : openNotes(runtime);
  let stopBackground: (() => Promise<void>) | undefined;
  return {
    runtime,
    notes,
    stopRequested: stopRequested(),
    async startBackground() {
      if (runtime.settings.MIRROR_SYNC_INTERVAL_MINUTES === 0) return;
      stopBackground = (await import('./background.ts')).startBackground(await notes.mirror(), queue);
    },
    /** At a terminal, shows the mirror's status for as long as the server runs. */
    async watchStatus() {
      if (screen) await (await import('./watch.ts')).watchStatus(await notes.mirror(), screen);
    },
    async exit(): Promise<never> {
      await stopBackground?.();
      process.exit(0);
    },
  };
}
