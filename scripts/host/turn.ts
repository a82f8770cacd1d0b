import type { JobOptions } from '../../lib/mirror/sync/sync.ts';

/** From a terminal, a job waits for one that is under way, and then runs until it is done. */
export const FROM_TERMINAL: JobOptions = {
  untilDone: true,
  onWait: () => console.error('Another onenote-mcp is syncing. Waiting for it to finish.'),
};
