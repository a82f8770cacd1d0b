// Each account's data has a space of its own: its own documents, blobs and index. The first account's is the root.
import { join } from 'node:path';
import { Failure } from '../../platform/errors.ts';
import { documentPath } from '../../platform/paths.ts';
import type { Blobs } from '../../platform/ports.ts';
import type { Runtime } from '../../platform/runtime.ts';

export const ROOT_SPACE = '';

function blobsUnder(blobs: Blobs, folder: string): Blobs {
  return {
    get: (name) => blobs.get(folder + name),
    put: (name, bytes) => blobs.put(folder + name, bytes),
    delete: (name) => blobs.delete(folder + name),
    async *list(prefix) {
      for await (const blob of blobs.list(folder + prefix)) yield { ...blob, name: blob.name.slice(folder.length) };
    },
  };
}

/** The runtime as the code of one account sees it, so that none of that code can reach another's data. */
export function runtimeOfSpace(runtime: Runtime, space: string): Runtime {
  if (space === ROOT_SPACE) return runtime;
  const { settings, blobs, cacheDir } = runtime;
  return {
    ...runtime,
    settings: { ...settings, MIRROR_ROOT_DOC: documentPath(settings, 'spaces', space) },
    blobs: blobsUnder(blobs, `spaces/${space}/`),
    cacheDir: join(cacheDir, space),
  };
}

/** A runtime whose store is down, which is how a call goes on while nobody knows which space is its own. */
export function runtimeWithoutStore(runtime: Runtime, cause: () => string): Runtime {
  const failure = () => new Failure('store-unavailable', cause());
  const reject = () => Promise.reject(failure());
  const list = () => ({ [Symbol.asyncIterator]: () => ({ next: reject }) });
  const port = { get: reject, put: reject, delete: reject, list };
  return { ...runtime, documents: port, blobs: port };
}
