// Deployed, a copy of the index lies in the bucket in a few large parts, and one small object names them.
// It only saves time: whatever it lacks is read from the mirror.
import { randomUUID } from 'node:crypto';
import { type FileHandle, open, stat } from 'node:fs/promises';
import { promisify } from 'node:util';
import { constants, zstdCompress, zstdDecompress } from 'node:zlib';
import pLimit from 'p-limit';
import { z } from 'zod';
import { DAY, MINUTE } from '../platform/clock.ts';
import type { Runtime } from '../platform/runtime.ts';
import { Damage, type IndexDatabase } from './database.ts';
import { eraseLeftovers } from './erase.ts';
import { startFile, withDatabase } from './files.ts';
import { INDEX_VERSION } from './schema.ts';

export const SNAPSHOT_PREFIX = 'index/';
const POINTER = `${SNAPSHOT_PREFIX}snapshot.json`;
const PART_BYTES = 16 * 2 ** 20;
const PARALLEL_PARTS = 3;
/** Objects that a cold instance may have to read on top of the snapshot. */
const MAX_LAG = 64;
/** Longer than any function runs, so an upload that old has no owner. */
const ABANDONED_MS = 15 * MINUTE;

const pointerSchema = z.object({
  version: z.literal(INDEX_VERSION),
  id: z.string().regex(/^\d+-\w+$/),
  bytes: z
    .int()
    .positive()
    .max(2 ** 32),
});
type Pointer = z.infer<typeof pointerSchema>;

const takenAt = (id: string) => Number.parseInt(id, 10);

const isLater = ({ id }: Pointer, known: string | null) => known === null || takenAt(id) > takenAt(known);

const partsOf = ({ id, bytes }: Pointer) =>
  Array.from({ length: Math.ceil(bytes / PART_BYTES) }, (_, index) => ({
    name: `${SNAPSHOT_PREFIX}${id}.${index}`,
    position: index * PART_BYTES,
    length: Math.min(PART_BYTES, bytes - index * PART_BYTES),
  }));

async function readPointer({ blobs }: Runtime): Promise<Pointer | undefined> {
  const stored = await blobs.get(POINTER);
  try {
    return pointerSchema.parse(JSON.parse(String(stored)));
  } catch {
    return undefined;
  }
}

async function eachPart(
  file: string,
  pointer: Pointer,
  work: (part: ReturnType<typeof partsOf>[number], handle: FileHandle) => Promise<void>,
): Promise<void> {
  await using handle = await open(file, 'r+');
  await pLimit(PARALLEL_PARTS).map(partsOf(pointer), (part) => work(part, handle));
}

const download = ({ blobs }: Runtime, pointer: Pointer, file: string) =>
  eachPart(file, pointer, async ({ name, position, length }, handle) => {
    const packed = await blobs.get(name);
    const options = { maxOutputLength: length, chunkSize: length + 64 };
    const bytes = packed && (await promisify(zstdDecompress)(packed, options).catch(() => undefined));
    if (bytes?.length !== length) throw new Damage('SNAPSHOT');
    await handle.write(bytes, 0, length, position);
  });

const upload = ({ blobs }: Runtime, pointer: Pointer, file: string) =>
  eachPart(file, pointer, async ({ name, position, length }, handle) => {
    const { buffer } = await handle.read(Buffer.alloc(length), 0, length, position);
    const params = { [constants.ZSTD_c_compressionLevel]: 1, [constants.ZSTD_c_checksumFlag]: 1 };
    await blobs.put(name, await promisify(zstdCompress)(buffer, { params, chunkSize: 2 ** 20 }));
  });

/** Withdraws a snapshot that proved bad, so that the next sync publishes another. */
export async function retractSnapshot(runtime: Runtime, id: string): Promise<void> {
  runtime.log('index-snapshot-damaged', {}, 'WARNING');
  if ((await readPointer(runtime))?.id === id) await runtime.blobs.delete(POINTER);
}

/** Starts a new index file from the snapshot, if there is a sound one that is later than `known`. */
export async function seedFromSnapshot(
  runtime: Runtime,
  known: string | null,
): Promise<{ id: string; file: string } | undefined> {
  const pointer = await readPointer(runtime);
  if (!pointer || !isLater(pointer, known)) return undefined;
  try {
    const file = await startFile(runtime.cacheDir, async (scratch) => {
      await download(runtime, pointer, scratch);
      await withDatabase(scratch, (copy) => notePublished(copy, pointer.id));
    });
    return { id: pointer.id, file };
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    // Either it is bad, or it was replaced during the download and its successor will do.
    await retractSnapshot(runtime, pointer.id);
    return seedFromSnapshot(runtime, pointer.id);
  }
}

function notePublished(database: IndexDatabase, id: string): void {
  database.run('DELETE FROM unpublished');
  database.run('UPDATE state SET snapshot = ?, removals = 0', id);
}

async function replaceSnapshot(runtime: Runtime, database: IndexDatabase, previous?: Pointer): Promise<Pointer> {
  const time = Math.max(Math.floor(runtime.clock.now()), previous ? takenAt(previous.id) + 1 : 0);
  const id = `${time}-${randomUUID().slice(0, 8)}`;
  // A deployed instance has its file to itself, so once the log is emptied into it the file is the snapshot.
  await eraseLeftovers(database, runtime.clock.now());
  if (database.one<{ quick_check: string }>('PRAGMA quick_check(1)').quick_check !== 'ok') throw new Damage('CHECK');
  const pointer: Pointer = { version: INDEX_VERSION, id, bytes: (await stat(database.file)).size };
  await upload(runtime, pointer, database.file);
  await runtime.blobs.put(POINTER, Buffer.from(JSON.stringify(pointer)));
  notePublished(database, id);
  return pointer;
}

/** Publishes the index if the snapshot is missing, lags or has long held deleted text, and clears old ones away. */
export async function refreshSnapshot(runtime: Runtime, database: IndexDatabase): Promise<void> {
  const { blobs, clock } = runtime;
  const previous = await readPointer(runtime);
  const stored = await Array.fromAsync(blobs.list(SNAPSHOT_PREFIX), ({ name }) => name);
  const namesOf = (pointer?: Pointer) => (pointer ? partsOf(pointer).map(({ name }) => name) : []);
  const sound = previous && namesOf(previous).every((name) => stored.includes(name));
  // Another instance has published since, and what this one counted is in that snapshot.
  if (sound && isLater(previous, database.state().snapshot)) notePublished(database, previous.id);
  const { lag } = database.one<{ lag: number }>('SELECT count(*) AS lag FROM unpublished');
  const isDayOld = previous !== undefined && clock.now() - takenAt(previous.id) >= DAY;
  const holdsDeletedText = database.state().removals > 0;
  const due = !sound || lag > MAX_LAG || (holdsDeletedText && isDayOld);
  const current = due ? await replaceSnapshot(runtime, database, previous) : previous;
  for (const name of stored) {
    if (name === POINTER || namesOf(current).includes(name)) continue;
    const uploading = clock.now() - takenAt(name.slice(SNAPSHOT_PREFIX.length)) < ABANDONED_MS;
    if (!uploading || namesOf(previous).includes(name)) await blobs.delete(name);
  }
}
