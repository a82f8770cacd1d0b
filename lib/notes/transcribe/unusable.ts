// A refused or cut-off answer is paid for like any other. Counting them keeps every later run from paying again.
import { z } from 'zod';
import { readDocument, updateDocument } from '../../platform/documents.ts';
import { digest } from '../../platform/hash.ts';
import { documentPath } from '../../platform/paths.ts';
import type { Runtime } from '../../platform/runtime.ts';

/** The first may have been chance. */
const MOST_TRIES = 2;

const schema = z.object({ count: z.number() });

const pathOf = ({ settings }: Runtime, inkId: string, model: string) =>
  documentPath(settings, 'unusableAnswers', digest(`${inkId} ${model}`));

export async function isGivenUp(runtime: Runtime, inkId: string, model: string): Promise<boolean> {
  const record = await readDocument(runtime.documents, pathOf(runtime, inkId, model), schema);
  return (record?.count ?? 0) >= MOST_TRIES;
}

export async function countUnusable(runtime: Runtime, inkId: string, model: string): Promise<void> {
  const counted = (record?: { count: number }) => ({ count: (record?.count ?? 0) + 1 });
  await updateDocument(runtime.documents, pathOf(runtime, inkId, model), schema, counted);
}
