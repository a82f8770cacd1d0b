// A section file also holds deleted text, so it is on disk only while it is read.
import { randomUUID } from 'node:crypto';
import { mkdir, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { SectionFiles, SectionPlace } from '../../../page/model/source.ts';
import { Failure } from '../../../platform/errors.ts';
import { PRIVATE_FILE, PRIVATE_FOLDER } from '../../../platform/local/folder.ts';
import type { Runtime } from '../../../platform/runtime.ts';

const folderOf = ({ cacheDir }: Runtime): string => join(cacheDir, 'downloads');

/** Removes what a killed process left behind. */
export async function removeLeftovers(runtime: Runtime): Promise<void> {
  await rm(folderOf(runtime), { recursive: true, force: true }).catch(() => {});
}

/** Downloads a section to a private file, lends `read` its path, and removes it. */
export async function withDownload<T>(
  runtime: Runtime,
  files: SectionFiles,
  { place, maxBytes }: { place: SectionPlace; maxBytes: number },
  read: (path: string) => Promise<T>,
): Promise<T> {
  const path = join(folderOf(runtime), `${randomUUID()}.one`);
  try {
    await mkdir(folderOf(runtime), { recursive: true, mode: PRIVATE_FOLDER });
    const file = await open(path, 'wx', PRIVATE_FILE);
    await files.download(place, file, maxBytes).finally(() => file.close());
    return await read(path);
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    throw new Failure('unavailable', `The section file could not be written to this disk (${code}).`, { code });
  } finally {
    await rm(path, { force: true }).catch(() => {});
  }
}
