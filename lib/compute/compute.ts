// The one async face for work that can hold the CPU: parsing, laying out, drawing, composing and extracting.
//
// A computation is a pure function listed in `computations.ts`. `compute.name(...)` runs it on the main thread when
// its input is small, and otherwise in a worker, bounded in time and memory. Nothing is loaded or started before it is needed.
import { LRUCache } from 'lru-cache';
import type { Computation } from './computation.ts';
import { type ComputationName, computations } from './computations.ts';

type Call<Of> = Of extends Computation<infer Args, infer Result> ? (...args: Args) => Promise<Result> : never;
type Calls = { [Name in ComputationName]: Call<(typeof computations)[Name]> };

async function run(name: ComputationName, args: unknown[]): Promise<unknown> {
  const { activity, staysInline, limits, perform } = computations[name];
  if (staysInline(args)) return perform(args);
  const [{ runInWorker }, { url }] = await Promise.all([import('../platform/pool.ts'), import('./worker.ts')]);
  return runInWorker({ module: url, name, args, activity, limits });
}

/** Reading a long page takes several calls, and each would work the same thing out again. Keys count towards `maxSize`. */
function cached<Input, T>(work: (input: Input) => Promise<T>, keyOf: (input: Input) => string, maxSize: number) {
  const cache = new LRUCache<string, Promise<T>>({ maxSize, sizeCalculation: (_, key) => key.length + 1000 });
  return (input: Input): Promise<T> => {
    const key = keyOf(input);
    const known = cache.get(key);
    if (known) return known;
    const result = work(input);
    cache.set(key, result);
    result.catch(() => cache.delete(key));
    return result;
  };
}

const itself = (text: string): string => text;

const names = Object.keys(computations) as ComputationName[];
const calls = Object.fromEntries(names.map((name) => [name, (...args: unknown[]) => run(name, args)])) as Calls;

export const compute = {
  ...calls,
  readPage: cached(calls.readPage, itself, 8_000_000),
  parseInk: cached(calls.parseInk, itself, 24_000_000),
  planInkTiles: cached(calls.planInkTiles, itself, 24_000_000),
  planAnnotatedPage: cached(
    calls.planAnnotatedPage,
    ({ html, inkml, region }) => `${JSON.stringify(region)}\0${html}\0${inkml}`,
    12_000_000,
  ),
};
