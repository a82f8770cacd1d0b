import { renameSync } from 'node:fs';
import { codeOf } from './folder.ts';

const IN_USE = ['EPERM', 'EBUSY', 'EACCES'];
const PAUSES_MS = [5, 20, 50, 125, 300, 500];

/**
 * Renames a finished file into place. Windows refuses while another program has either file open, as a virus scanner
 * or a second server does for a moment. The wait blocks, since callers rely on nothing coming between their steps.
 */
export function replaceFile(staged: string, target: string): void {
  for (const pauseMs of process.platform === 'win32' ? PAUSES_MS : []) {
    try {
      renameSync(staged, target);
      return;
    } catch (error) {
      if (!IN_USE.includes(codeOf(error))) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs);
    }
  }
  renameSync(staged, target);
}
