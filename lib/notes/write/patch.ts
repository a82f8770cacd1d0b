// What all writes to an existing page share. Each kind of them is a `Patch`, in a file of its own.
import { LAGGING } from '../../mirror/changes.ts';
import { changeIdOf, type LocatedPage } from '../../mirror/session.ts';
import type { Part, PatchCommand } from '../../page/model/patch.ts';
import { Failure, ignoring, isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { identify } from '../read/entries.ts';
import { withGraphAt } from './graph.ts';
import { advanceMoveOf, BEING_MOVED, refuseIfBeingMoved } from './move/guard.ts';
import { mayBeReversed, type PageState, readPageState, savePageState, withPatch } from './page-state.ts';
import { type Landed, runWrite, type Write } from './pipeline.ts';
import { instantNow } from './time.ts';
import { type Reversal, recordLanding, recordPatch } from './undo/record.ts';

export interface PlannedPatch<Evidence, Result> extends Landed<Result> {
  commands: PatchCommand[];
  /** The bytes of the pictures and files that the commands name. */
  parts?: Part[];
  evidence: Evidence;
  /** Names what it changes, to tell whether it overlaps with another. */
  lines: string[];
  reversal: Reversal;
  /** May throw a clearer failure in place of OneNote's refusal. */
  explain?(error: unknown): void;
}

export interface Patch<Evidence, Result>
  extends Pick<Write<Evidence, Result>, 'evidenceSchema' | 'isIdempotent' | 'look' | 'forRepeat'> {
  /** With `request`, equal for two calls that ask for the same thing. */
  kind: string;
  request: unknown[];
  /** Reads the page, and says what to send and what that will have done. A bare result sends nothing. */
  plan(marker: string): Promise<PlannedPatch<Evidence, Result> | { result: Result }>;
}

async function send(call: Call, { section, page }: LocatedPage, planned: PlannedPatch<unknown, unknown>) {
  try {
    await withGraphAt(call, section, (endpoints) => endpoints.patchPage(page.id, planned.commands, planned.parts));
  } catch (error) {
    planned.explain?.(error);
    throw call.mirror.changes.explainNotFound(page.id, error);
  }
}

async function patchOnce<Evidence, Result extends object>(
  call: Call,
  located: LocatedPage,
  patch: Patch<Evidence, Result>,
) {
  const { section, page } = located;
  const state: PageState = (await readPageState(call, page.id).catch(ignoring('store-unavailable'))) ?? {};
  return runWrite<Evidence, Result & { changeId?: string }>(call, {
    ...patch,
    identity: [patch.kind, state.firstId ?? page.id, ...patch.request],
    target: { sectionId: section.id, pageId: page.id },
    async prepare(marker) {
      await refuseIfBeingMoved(call, located);
      const planned = await patch.plan(marker);
      if (!('commands' in planned)) return planned;
      const written = withPatch(state, instantNow(call), marker, planned.lines);
      await savePageState(call, page.id, written).catch(ignoring('store-unavailable'));
      await recordPatch(call, located, changeIdOf(page.id, marker), planned);
      return { evidence: planned.evidence, send: () => send(call, located, planned).then(() => planned) };
    },
    async awaitReversals({ marker }) {
      if (!mayBeReversed(state, marker)) return false;
      if (call.mirror.changes.writesTo(page.id) === 'settled') return true;
      const { lagging } = await call.mirror.changes.fetchPage(located, { wait: 'until-shown', title: true });
      if (lagging) throw new Failure('unavailable', LAGGING);
      return true;
    },
    async followUp(result, marker) {
      const changeId = changeIdOf(page.id, marker);
      await recordLanding(call, located, changeId);
      return { ...result, changeId };
    },
  });
}

/** Sends one PATCH through the pipeline, and answers with the page's name and the patch's result. */
export async function patchPage<Evidence, Result extends object>(
  call: Call,
  located: LocatedPage,
  patch: Patch<Evidence, Result>,
) {
  const result = await patchOnce(call, located, patch).catch(async (error: unknown) => {
    if (!isFailure(error) || error.code !== BEING_MOVED) throw error;
    // Otherwise the page would stay closed until the next sync.
    await advanceMoveOf(call, located);
    return patchOnce(call, located, patch);
  });
  return { ...identify(call, located), ...result };
}
