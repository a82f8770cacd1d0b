// A file is never repaired or replaced under its own name, since other processes may hold it open. A new one
// appears whole under a later name, and each process moves to it at its next call.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { HOUR } from '../platform/clock.ts';
import { PRIVATE_FILE, PRIVATE_FOLDER } from '../platform/local/folder.ts';
import { replaceFile } from '../platform/local/replace.ts';
import { IndexDatabase } from './database.ts';
import { INDEX_VERSION, SCHEMA } from './schema.ts';

const PREFIX = `search-${INDEX_VERSION}-`;

export function latestFile(folder: string): string | undefined {
  mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  const name = readdirSync(folder)
    .filter((entry) => entry.startsWith(PREFIX) && entry.endsWith('.db'))
    .sort()
    .at(-1);
  return name && join(folder, name);
}

/** Windows keeps a superseded file, notes and all, while it is open. So each process tries again as it lets go. */
export function removeSuperseded(file: string): void {
  try {
    for (const suffix of ['', '-wal', '-shm']) rmSync(file + suffix, { force: true });
  } catch {
    // Another process still has it open.
  }
}

/** Lends `work` an empty private file, and removes it afterwards. */
async function withScratchFile<T>(folder: string, work: (file: string) => Promise<T>): Promise<T> {
  const file = join(folder, `search-${randomUUID()}.scratch`);
  writeFileSync(file, '', { mode: PRIVATE_FILE });
  try {
    return await work(file);
  } finally {
    await rm(file, { force: true });
  }
}

export async function withDatabase(file: string, work: (database: IndexDatabase) => void): Promise<void> {
  const database = new IndexDatabase(file);
  try {
    work(database);
  } finally {
    database.close();
  }
}

/** Makes a new index, empty or as `fill` writes it, the latest. */
export async function startFile(
  folder: string,
  fill = (file: string) =>
    withDatabase(file, (database) => database.exec(`PRAGMA auto_vacuum = INCREMENTAL; BEGIN; ${SCHEMA} COMMIT`)),
): Promise<string> {
  latestFile(folder);
  const { name, now } = await withScratchFile(folder, async (scratch) => {
    await fill(scratch);
    await withDatabase(scratch, (database) => database.exec('PRAGMA journal_mode = WAL'));
    const now = Math.floor(statSync(scratch).mtimeMs);
    const previous = Number(latestFile(folder)?.match(/(\d+)-\w+\.db$/)?.[1] ?? 0);
    const name = `${PREFIX}${Math.max(now, previous + 1)}-${randomUUID().slice(0, 8)}.db`;
    replaceFile(scratch, join(folder, name));
    return { name, now };
  });
  function isSuperseded(entry: string): boolean {
    if (!entry.includes('.scratch')) return !entry.startsWith(PREFIX) || entry < name;
    // A recent scratch file may be another process's work.
    const writtenAt = statSync(join(folder, entry), { throwIfNoEntry: false })?.mtimeMs ?? now;
    return writtenAt < now - HOUR;
  }
  const oldFiles = readdirSync(folder).filter((entry) => entry.startsWith('search-') && isSuperseded(entry));
  // Windows keeps a file that is open elsewhere: see `removeSuperseded`.
  await Promise.allSettled(oldFiles.map((entry) => rm(join(folder, entry))));
  return join(folder, name);
}
