// Undoes a move, a delete, and the making of a page. Each of these undos is itself a move.
import { compute } from '../../../compute/compute.ts';
import type { LocatedPage, OwnChange } from '../../../mirror/session.ts';
import { pageDocument } from '../../../page/write/document.ts';
import { Failure } from '../../../platform/errors.ts';
import type { Call } from '../../call.ts';
import { fetchSettled } from '../graph.ts';
import { advance } from '../move/advance.ts';
import { Batch } from '../move/batch.ts';
import { moveToBin } from '../move/delete-page.ts';
import { moveOne, takeUpDueJobs } from '../move/move-page.ts';
import { RECORD_LOST } from './content.ts';
import { cannotUndo, type FoundChange } from './find.ts';

export async function undoMove(
  call: Call,
  pageId: string,
  change: OwnChange,
  sectionIds: { before: string; after: string },
) {
  const destination = await call.mirror.locateSection(sectionIds.before);
  async function plan() {
    const located = await call.mirror.locatePage(pageId);
    const anotherWay = `move_page can take page ${pageId} to section ${sectionIds.before}`;
    if (located.section.id !== sectionIds.after) {
      throw new Failure(
        'conflict',
        `Nothing was written: the page has been moved again since. Undo that first, or ${anotherWay}.`,
      );
    }
    if (change.wasSubpage) {
      throw cannotUndo(
        `The page was a subpage, and Microsoft's API cannot make it one again. ${anotherWay}, as an ordinary page.`,
      );
    }
    return { located, destination };
  }
  return moveOne(call, { kind: 'move', pageId, destination, undoes: change.id, plan });
}

/** The result of a move says that repeating the call removes an original that was still to go. */
export async function removeDueOriginals(call: Call): Promise<void> {
  const batch = new Batch(call);
  try {
    await takeUpDueJobs(batch);
    await advance(batch);
  } finally {
    await batch.release();
  }
}

async function contentsOf(html: string) {
  const { text, attachments } = await compute.readPage(html);
  const lines = text.split('\n').map((line) => line.replace(/\s+/g, ' ').trim());
  return { lines: lines.filter(Boolean), attachmentCount: attachments.length };
}

/** The bin must not take what the user has put on the page. */
async function refuseIfAddedTo(call: Call, located: LocatedPage, { change, changes }: FoundChange): Promise<void> {
  const { history } = call.mirror;
  const made = await history.patchOf(change);
  if (!made) throw cannotUndo(RECORD_LOST);
  const patches = await Promise.all(changes.map((each) => history.patchOf(each)));
  const sent = patches.flatMap((patch) => patch?.commands ?? []).map(({ content }) => pageDocument('', content));
  const ours = await Promise.all([made.html, ...sent].map(contentsOf));
  const ourLines = new Set(ours.flatMap(({ lines }) => lines));
  const ourAttachments = ours.reduce((sum, { attachmentCount }) => sum + attachmentCount, 0);

  const { html, ink } = await fetchSettled(call, located);
  const present = await contentsOf(html);
  const typed = present.lines.filter((line) => !ourLines.has(line));
  const inkId = ink ? (await compute.parseInk(ink)).id : null;
  const hasNewInk = inkId !== null && inkId !== made.inkId;
  if (typed.length === 0 && !hasNewInk && present.attachmentCount <= ourAttachments) return;
  const what = typed.length > 0 ? 'text' : hasNewInk ? 'handwriting' : 'a picture or file';
  throw new Failure(
    'conflict',
    `Nothing was written: the user has since added ${what} to the page, which would go to the bin with it. delete_page does that all the same.`,
    { quoted: typed.join('\n') },
  );
}

export function undoCreation(call: Call, found: FoundChange) {
  const check = (located: LocatedPage) => refuseIfAddedTo(call, located, found);
  return moveToBin(call, found.pageId, check, found.change.id);
}
