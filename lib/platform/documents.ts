import type { z } from 'zod';
import { Failure } from './errors.ts';
import type { Documents } from './ports.ts';

/** The version of everything that we store. A change of shape raises it and comes with a migration. */
export const FORMAT = 2;

/** Parses stored JSON. Data from a later release is refused rather than misread or overwritten. */
export function parseStored<T>(schema: z.ZodType<T>, data: unknown): T {
  const format = typeof data === 'object' && data !== null && 'format' in data ? data.format : undefined;
  if (typeof format === 'number' && format > FORMAT) {
    throw new Failure('unsupported', 'The stored data was written by a newer onenote-mcp. Upgrade this one.');
  }
  return schema.parse(data);
}

export async function readDocument<T>(
  documents: Documents,
  path: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  const stored = await documents.get(path);
  return stored && parseStored(schema, stored.data);
}

const MAX_ATTEMPTS = 30;

/** Short random pauses keep contending writers from colliding again. Real time, as the contention is real. */
export async function untilUncontended<T>(attempt: () => Promise<{ value: T } | undefined>): Promise<T> {
  for (let count = 0; count < MAX_ATTEMPTS; count++) {
    const won = await attempt();
    if (won) return won.value;
    await new Promise((resolve) => setTimeout(resolve, Math.random() * Math.min(200, 2 ** count)));
  }
  throw new Failure('store-unavailable', 'The store is too busy. Try again in a moment.');
}

/**
 * Compare-and-set until it holds. `change` may run more than once, and returns `undefined` to write nothing.
 * Resolves to the document as it then stands.
 */
export function updateDocument<T extends object>(
  documents: Documents,
  path: string,
  schema: z.ZodType<T>,
  change: (current: T | undefined) => T | undefined,
  options: { expiresAt?: number } = {},
): Promise<T | undefined> {
  return untilUncontended(async () => {
    const stored = await documents.get(path);
    const current = stored && parseStored(schema, stored.data);
    const next = change(current);
    if (!next) return { value: current };
    const version = await documents.put(
      path,
      { ...next, format: FORMAT },
      { ...options, ifVersion: stored?.version ?? null },
    );
    return version ? { value: next } : undefined;
  });
}
