// From a change id to the change, and whether it may be undone.
import { isSameChange, type OwnChange } from '../../../mirror/session.ts';
import { Failure } from '../../../platform/errors.ts';
import { counted } from '../../../platform/text.ts';
import type { Call } from '../../call.ts';
import { readJobs } from '../move/jobs.ts';
import { changeIdOfJob } from './record.ts';

export interface FoundChange {
  /** The id that the page has now. */
  pageId: string;
  change: OwnChange;
  /** All of the page's, oldest first. */
  changes: OwnChange[];
}

export const cannotUndo = (why: string): Failure => new Failure('unsupported', `Nothing was written. ${why}`);

async function notOnRecord({ runtime }: Call, changeId: string): Promise<Failure> {
  const job = (await readJobs(runtime)).find((each) => changeIdOfJob(each) === changeId);
  if (job?.failure) return new Failure('invalid', `There is nothing to undo: that move failed. ${job.failure.message}`);
  if (job && job.verifiedVersion === undefined) {
    return new Failure(
      'unavailable',
      'Nothing was written: that move is still queued. Undo it once get_status no longer shows it.',
    );
  }
  const days = counted(runtime.settings.MIRROR_HISTORY_DAYS, 'day');
  return new Failure(
    'not-found',
    `Nothing was written: no change with that id is on record. The latest changes to pages of mirrored notebooks are kept for ${days}, unless the page is deleted or locked in OneNote. get_page_changes lists them.`,
  );
}

export async function findChange(call: Call, changeId: string): Promise<FoundChange> {
  if (call.runtime.settings.MIRROR_HISTORY_DAYS === 0) {
    throw cannotUndo('No change can be undone while MIRROR_HISTORY_DAYS is 0, since no earlier version is kept.');
  }
  const found = await call.mirror.history.findChange(changeId);
  if (!found) throw await notOnRecord(call, changeId);
  return found;
}

/** The id of the undo that reversed the change, if one has. Refuses a change whose undo was itself undone. */
export function earlierUndoOf({ change, changes }: FoundChange): string | undefined {
  const chain: string[] = [];
  for (
    let id = change.undoneBy;
    id;
    id = changes.find((other) => isSameChange(other.id, chain.at(-1) ?? ''))?.undoneBy
  ) {
    chain.push(id);
  }
  if (chain.length % 2 === 1 || chain.length === 0) return chain.at(-1);
  throw new Failure(
    'conflict',
    `Nothing was written: that change was already undone once, and then made again by ${chain.at(-1)}. Undo that one instead.`,
  );
}

/** For the holder of the page's claim, since another call may have undone the change meanwhile. */
export async function refuseIfUndone(call: Call, changeId: string): Promise<void> {
  const undoId = earlierUndoOf(await findChange(call, changeId));
  if (undoId) throw new Failure('conflict', `Nothing was written: that change was already undone, by ${undoId}.`);
}
