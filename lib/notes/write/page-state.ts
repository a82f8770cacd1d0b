// What our writes remember about one page. Unlike the mirror, it is never reset.
import { z } from 'zod';
import { DAY } from '../../platform/clock.ts';
import { FORMAT, readDocument } from '../../platform/documents.ts';
import { digest } from '../../platform/hash.ts';
import { documentPath } from '../../platform/paths.ts';
import type { Call } from '../call.ts';
import { REMEMBERED_DAYS } from './attempts.ts';
import { type MoveJob, moveJobSchema } from './move/jobs.ts';
import { type Instant, instantSchema } from './time.ts';

const PATCHES_KEPT = 20;

const pageStateSchema = z.object({
  /** When we last sent it a PATCH. */
  lastWrite: instantSchema.optional(),
  /** Our last few, oldest first. */
  patches: z.array(z.object({ marker: z.string(), lines: z.array(z.string()) })).optional(),
  /** The id that it had before we first moved it. A write repeated after a move is still the same write. */
  firstId: z.string().optional(),
  /** The finished job that moved it away. */
  move: moveJobSchema.optional(),
});

export type PageState = z.infer<typeof pageStateSchema>;

const pathOf = ({ runtime }: Call, pageId: string) => documentPath(runtime.settings, 'pageWrites', digest(pageId));

export async function readPageState(call: Call, pageId: string): Promise<PageState> {
  return (await readDocument(call.runtime.documents, pathOf(call, pageId), pageStateSchema)) ?? {};
}

export async function savePageState(call: Call, pageId: string, state: PageState): Promise<void> {
  const { documents, clock } = call.runtime;
  const expiresAt = clock.now() + REMEMBERED_DAYS * DAY;
  await documents.put(pathOf(call, pageId), { ...state, format: FORMAT }, { expiresAt });
}

/** `lines` names what the PATCH changes. */
export const withPatch = (state: PageState, lastWrite: Instant, marker: string, lines: string[]): PageState => ({
  ...state,
  lastWrite,
  patches: [...(state.patches ?? []), { marker, lines }].slice(-PATCHES_KEPT),
});

/** Whether a later PATCH of ours changed some of the same lines as this one. Of one that is forgotten, any may have. */
export function mayBeReversed({ patches = [] }: PageState, marker: string): boolean {
  const index = patches.findLastIndex((patch) => patch.marker === marker);
  const ownLines = patches[index]?.lines;
  return patches.slice(index + 1).some(({ lines }) => !ownLines || lines.some((line) => ownLines.includes(line)));
}

/** From now on, a write that is repeated under the copy's id finds its attempt on the original. */
export async function passOnFirstId(call: Call, { kind, pageId }: MoveJob, copyId: string): Promise<void> {
  if (kind === 'copy') return;
  const { firstId = pageId } = await readPageState(call, pageId);
  await savePageState(call, copyId, { ...(await readPageState(call, copyId)), firstId });
}
