// One export at a time in a folder. The lock is in the folder itself, since two runs need not share a store.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../platform/errors.ts';
import { hasDied, thisProcess } from '../../platform/processes.ts';

const LOCK = /^lock-(\w*)-(\d+)$/;
const TRIES = 5;
const LONGEST_PAUSE_MS = 100;

/** The lock of another process that may still be running. Those of the dead are removed. */
function rivalLock(stateFolder: string, ownLock: string): string | undefined {
  for (const name of readdirSync(stateFolder)) {
    const [, host = '', pid] = LOCK.exec(name) ?? [];
    const lock = join(stateFolder, name);
    if (!pid || lock === ownLock) continue;
    if (!hasDied({ host, pid: Number(pid) })) return lock;
    rmSync(lock, { force: true });
  }
  return undefined;
}

/** Each run makes a lock of its own and then looks for others, so two can never both go on. Returns the release. */
export async function lockFolder(stateFolder: string): Promise<() => void> {
  const { host, pid } = thisProcess();
  const ownLock = join(stateFolder, `lock-${host}-${pid}`);
  const release = () => rmSync(ownLock, { force: true });
  for (let tries = 1; ; tries++) {
    release();
    writeFileSync(ownLock, '', { flag: 'wx' });
    const rival = rivalLock(stateFolder, ownLock);
    if (!rival) return release;
    release();
    if (tries === TRIES) {
      throw new Failure('conflict', `Another export is writing to this folder. If none is running, delete ${rival}.`);
    }
    // Two that start together see each other, and both step back.
    await sleep(Math.random() * LONGEST_PAUSE_MS);
  }
}
