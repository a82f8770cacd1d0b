// `undo_change`. An undo is an ordinary write that names the change which it reverses, so it can be undone in turn.
import type { LocatedPage, OwnChange } from '../../../mirror/session.ts';
import { tidyName } from '../../../page/model/names.ts';
import { Failure, isFailure } from '../../../platform/errors.ts';
import type { Call } from '../../call.ts';
import { identify } from '../../read/entries.ts';
import { setTitle } from '../rename.ts';
import { undoContent } from './content.ts';
import { cannotUndo, earlierUndoOf, type FoundChange, findChange, refuseIfUndone } from './find.ts';
import { removeDueOriginals, undoCreation, undoMove } from './place.ts';

function undoRename(call: Call, located: LocatedPage, { id }: OwnChange, titles: { before: string; after: string }) {
  async function check(shown: string): Promise<void> {
    await refuseIfUndone(call, id);
    if (tidyName(shown) === tidyName(titles.after) || tidyName(shown) === tidyName(titles.before)) return;
    const why = 'the page has been renamed again since. Undo that first, or use update_page_title. Its title is now:';
    throw new Failure('conflict', `Nothing was written: ${why}`, { quoted: shown });
  }
  return setTitle(call, located, titles.before, { undoes: id, check });
}

function reverse(call: Call, located: LocatedPage, found: FoundChange, ignoreInk: boolean) {
  const { change, pageId } = found;
  if (change.sectionIds) return undoMove(call, pageId, change, change.sectionIds);
  if (change.kind === 'create' || change.kind === 'copy') return undoCreation(call, found);
  if (change.titles) return undoRename(call, located, change, change.titles);
  return undoContent(call, located, change, ignoreInk);
}

async function locateChanged({ mirror }: Call, pageId: string): Promise<LocatedPage> {
  try {
    return await mirror.locatePage(pageId);
  } catch (error) {
    const moved = isFailure(error, 'not-found') && (await mirror.history.followUserMove(pageId));
    if (!moved) throw error;
    return moved;
  }
}

export async function undoChange(call: Call, changeId: string, ignoreInk = false) {
  const found = await findChange(call, changeId.toLowerCase());
  const located = await locateChanged(call, found.pageId);
  const whyNone = located.section.notebookId && call.mirror.history.whyNone(located);
  if (whyNone) throw cannotUndo(whyNone);

  const undoId = earlierUndoOf(found);
  if (undoId) {
    const wasMove = found.changes.some(({ id, sectionIds }) => id === undoId && sectionIds);
    if (wasMove) await removeDueOriginals(call);
    const note = 'That change was already undone, so it was not undone again.';
    return { undone: true, ...identify(call, located), changeId: undoId, alreadySaved: true, note };
  }
  return { undone: true, ...(await reverse(call, located, { ...found, pageId: located.page.id }, ignoreInk)) };
}
