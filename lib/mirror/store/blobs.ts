import { promisify } from 'node:util';
import { gunzip, gunzipSync, gzip, gzipSync } from 'node:zlib';
import type { z } from 'zod';
import { FORMAT, parseStored } from '../../platform/documents.ts';
import { digest } from '../../platform/hash.ts';
import type { Blobs } from '../../platform/ports.ts';
import { timeSliced } from '../../platform/time-slice.ts';

export const MIRROR_PREFIX = 'mirror/';
export const CONTENT_PREFIX = `${MIRROR_PREFIX}content/`;

/** Below this, a trip to the thread pool costs more than the work. */
const SMALL_BYTES = 16_384;

/** Text is stored compressed and a file as it is, so the same bytes need a name for each. */
export const contentName = (content: string | Uint8Array): Promise<string> =>
  timeSliced(() => CONTENT_PREFIX + digest(content) + (typeof content === 'string' ? '' : '.file'));

export async function putText(blobs: Blobs, name: string, text: string): Promise<void> {
  const compress = text.length < SMALL_BYTES ? gzipSync : promisify(gzip);
  await blobs.put(name, await timeSliced(() => compress(text, { level: 1 })));
}

/** A blob that fails gzip's checksum counts as missing, so that it is fetched again. */
export async function getText(blobs: Blobs, name: string): Promise<string | undefined> {
  const bytes = await blobs.get(name);
  if (!bytes) return undefined;
  try {
    return (await (bytes.length < SMALL_BYTES ? gunzipSync : promisify(gunzip))(bytes)).toString();
  } catch {
    return undefined;
  }
}

export function putRecord(blobs: Blobs, name: string, record: object): Promise<void> {
  const fields = Object.entries(record).map(([key, value]) => [
    key,
    value instanceof Map ? [...value.values()] : value,
  ]);
  return putText(blobs, name, JSON.stringify({ format: FORMAT, ...Object.fromEntries(fields) }));
}

export async function getRecord<T>(blobs: Blobs, name: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const text = await getText(blobs, name);
  return text === undefined ? undefined : parseStored(schema, JSON.parse(text));
}
