// The one async face for work that can hold the CPU: parsing, laying out, drawing, composing and extracting.
//
// A computation is a pure function listed in `computations.ts`. `compute.name(...)` runs it on the main thread when its input is
// small, and otherwise in a worker, bounded in time and memory. Nothing is loaded or started before it is needed.
import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Computation } from './computation.ts';
import { type ComputationName, computations } from './computations.ts';

type Call<Of> = Of extends Computation<infer Args, infer Result> ? (...args: Args) => Promise<Result> : never;
type Calls = { [Name in ComputationName]: Call<(typeof computations)[Name]> };

const MAX_MS_BETWEEN_YIELDS = 20;
let lastYield = 0;

/** Many small computations in a row would otherwise hold the event loop as one large computation does. */
async function yieldIfDue(): Promise<void> {
  if (performance.now() - lastYield < MAX_MS_BETWEEN_YIELDS) return;
  await setImmediate();
  lastYield = performance.now();
}

async function run(name: ComputationName, args: unknown[]): Promise<unknown> {
  const { activity, staysInline, limits, perform } = computations[name];
  if (staysInline(args)) {
    await yieldIfDue();
    return perform(args);
  }
  const [{ runInWorker }, { url }] = await Promise.all([import('../platform/pool.ts'), import('./worker.ts')]);
  return runInWorker({ module: url, name, args, activity, limits });
}

/** Reading a long page takes several calls, and each would parse it again. */
function cached<T>(parse: (text: string) => Promise<T>, maxSize: number): (text: string) => Promise<T> {
  const cache = new LRUCache<string, Promise<T>>({
    maxSize,
    sizeCalculation: (_, text) => text.length + 1000,
    memoMethod: (text) =>
      parse(text).catch((error: unknown) => {
        cache.delete(text);
        throw error;
      }),
  });
  return (text) => cache.memo(text);
}

const names = Object.keys(computations) as ComputationName[];
const calls = Object.fromEntries(names.map((name) => [name, (...args: unknown[]) => run(name, args)])) as Calls;

export const compute = {
  ...calls,
  readPage: cached(calls.readPage, 8_000_000),
  parseInk: cached(calls.parseInk, 24_000_000),
};
