import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fsync,
  mkdirSync,
  openSync,
  readFileSync,
  statSync,
  unlinkSync,
  writeFile,
  writeFileSync,
} from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { HOUR } from '../clock.ts';
import type { Blobs } from '../ports.ts';
import { checkBlobName, checkBlobPrefix } from '../rules.ts';
import { codeOf, folderFailure, PRIVATE_FILE, PRIVATE_FOLDER } from './folder.ts';
import { replaceFile } from './replace.ts';

const flush = promisify(fsync);
const write = promisify(writeFile);
/** A larger write would hold the event loop. */
const MAX_QUICK_BYTES = 2 ** 20;

/** One file a blob. Each is written aside, flushed and renamed, so that no crash leaves part of one. */
export function localBlobs(folder: string): Blobs {
  const [root, staging] = [join(folder, 'blobs'), join(folder, 'staging')];
  const fileOf = (name: string) => join(root, checkBlobName(name));
  const unlessMissing = (error: unknown): undefined => {
    if (codeOf(error) !== 'ENOENT') throw folderFailure(folder, error);
  };

  async function* walk(base: string, prefix: string): ReturnType<Blobs['list']> {
    for (const entry of (await readdir(join(base, prefix), { withFileTypes: true }).catch(unlessMissing)) ?? []) {
      const name = prefix + entry.name;
      if (entry.isDirectory()) yield* walk(base, `${name}/`);
      else {
        const file = await quickly(() => statSync(join(base, name)));
        if (file) yield { name, writtenAt: file.mtimeMs };
      }
    }
  }

  let tidied = false;
  async function removeAbandoned(): Promise<void> {
    tidied = true;
    for await (const { name, writtenAt } of walk(staging, '')) {
      if (writtenAt < Date.now() - HOUR) await rm(join(staging, name), { force: true });
    }
  }

  function creatingFolder<T>(file: string, create: () => T): T {
    try {
      return create();
    } catch (error) {
      unlessMissing(error);
      mkdirSync(dirname(file), { recursive: true, mode: PRIVATE_FOLDER });
      return create();
    }
  }

  /** Most calls take microseconds, far less than a trip to the thread pool. Other work gets its turn first. */
  async function quickly<T>(call: () => T): Promise<T | undefined> {
    await nextTurn();
    try {
      return call();
    } catch (error) {
      return unlessMissing(error);
    }
  }

  return {
    async get(name) {
      const file = fileOf(name);
      return quickly(() => readFileSync(file));
    },

    async put(name, bytes) {
      const [file, staged] = [fileOf(name), join(staging, randomUUID())];
      try {
        if (!tidied) await removeAbandoned();
        const descriptor = creatingFolder(staged, () => openSync(staged, 'w', PRIVATE_FILE));
        try {
          await (bytes.length > MAX_QUICK_BYTES ? write : writeFileSync)(descriptor, bytes);
          await flush(descriptor);
        } finally {
          closeSync(descriptor);
        }
        creatingFolder(file, () => replaceFile(staged, file));
      } catch (error) {
        await rm(staged, { force: true }).catch(() => undefined);
        throw folderFailure(folder, error);
      }
    },

    async delete(name) {
      const file = fileOf(name);
      await quickly(() => unlinkSync(file));
    },

    async *list(prefix) {
      yield* walk(root, checkBlobPrefix(prefix));
    },
  };
}
