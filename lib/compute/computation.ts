import type { Limits } from '../platform/pool.ts';
import { timeSliced } from '../platform/time-slice.ts';

export interface ComputationOptions<Args extends unknown[]> extends Partial<Limits> {
  /** Input smaller than this, in characters and bytes, stays on the main thread. Aim at 20 ms for the worst input. */
  inlineBelow?: number;
  /** A further condition for staying there, on the first argument. */
  inlineIf?: (first: Args[0]) => boolean;
}

export interface Computation<Args extends unknown[] = never, Result = unknown> {
  activity: string;
  staysInline(args: unknown[]): boolean;
  limits: Limits;
  perform(args: unknown[]): Promise<Result>;
  /** Only carries the type. */
  args?: Args;
}

const DEFAULT_LIMITS: Limits = { seconds: 30, megabytes: 512, slow: false };

/**
 * A function that can run in a worker. Its arguments and result must be plain data: objects, arrays, maps, sets and
 * bytes, but no functions or instances of our classes. A Buffer arrives as a view, at any offset in a larger one.
 *
 * @param activity Begins the sentence of a refusal: "Reading this page" takes over the limit of 30 seconds.
 */
export function define<Name extends string, Module extends Record<Name, (...args: never) => unknown>>(
  activity: string,
  load: () => Promise<Module>,
  name: Name,
  { inlineBelow = 0, inlineIf = () => true, ...limits }: ComputationOptions<NoInfer<Parameters<Module[Name]>>> = {},
): Computation<Parameters<Module[Name]>, Awaited<ReturnType<Module[Name]>>> {
  return {
    activity,
    staysInline: (args) => isSmallerThan(inlineBelow, args) && inlineIf(args[0] as never),
    limits: { ...DEFAULT_LIMITS, ...limits },
    async perform(args): Promise<Awaited<ReturnType<Module[Name]>>> {
      const module = await load();
      return timeSliced(() => Reflect.apply(module[name], undefined, args));
    },
  };
}

/** Whether plain data holds fewer characters, bytes and items than `limit`. It stops looking at the limit. */
function isSmallerThan(limit: number, data: unknown): boolean {
  const pending = [data];
  let size = 0;
  while (pending.length > 0 && size < limit) {
    const value = pending.pop();
    if (typeof value === 'string') size += value.length;
    else if (ArrayBuffer.isView(value)) size += value.byteLength;
    else if (typeof value === 'object' && value !== null) {
      const items = value instanceof Map || value instanceof Set ? value.values() : Object.values(value);
      for (const item of items) {
        pending.push(item);
        size++;
      }
    }
  }
  return size < limit;
}
