import pLimit from 'p-limit';
import type { Runtime } from '../platform/runtime.ts';
import { dropSearchIndex } from '../search/index.ts';
import { allSpaces, rememberNotebooks } from './accounts/registry.ts';
import { runtimeOfSpace } from './accounts/space.ts';
import { MIRROR_PREFIX } from './store/blobs.ts';

async function resetSpace(runtime: Runtime): Promise<number> {
  // Listed first, so that whatever a running sync stores after the head has gone is left alone.
  const blobs = await Array.fromAsync(runtime.blobs.list(MIRROR_PREFIX));
  await runtime.documents.delete(runtime.settings.MIRROR_ROOT_DOC);
  await pLimit(16).map(blobs, ({ name }) => runtime.blobs.delete(name));
  await dropSearchIndex(runtime);
  return blobs.length;
}

/** Drops everything that can be fetched again, for every account, and returns how many blobs that was. */
export async function resetMirror(runtime: Runtime): Promise<number> {
  await rememberNotebooks(runtime);
  let dropped = 0;
  for (const space of await allSpaces(runtime)) dropped += await resetSpace(runtimeOfSpace(runtime, space));
  return dropped;
}
