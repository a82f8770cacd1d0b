// Plans the reversal of an earlier PATCH on the page as it is now. docs/history.md says what an undo does and refuses.
//
// - A piece (pieces.ts) is an outline, paragraph, list, item, table, row or cell.
// - rebase.ts takes in what the user has typed in paragraphs that the change only shifted.
// - merge.ts compares the pieces from before the change, after it and now, and restorer.ts makes the commands.
import type { Document } from 'domhandler';
import { parsePage } from '../../model/parse.ts';
import type { PatchCommand } from '../../model/patch.ts';
import { PageContent } from '../../read/blocks.ts';
import { pageAfter } from '../apply.ts';
import { type EditPlan, markdownOf, planOf } from '../plan.ts';
import { conflict, merge } from './merge.ts';
import { elementOf, hasListsInARow, outlinesOf, type Piece, paragraphsIn } from './pieces.ts';
import { rebase } from './rebase.ts';
import { Restorer } from './restorer.ts';

export interface SentPatch {
  /** The page that the commands were sent to. */
  html: string;
  commands: PatchCommand[];
}

export interface UndoPlan extends EditPlan {
  /** The pictures and files that the commands take off the page, as HTML. */
  removedMedia: string[];
  /** How many more there will be than before the change, which Graph has no way to remove. */
  blankLinesLeft: number;
}

const NO_OUTLINE: Piece = { ...(outlinesOf(parsePage('<div></div>'))[0] as Piece), nodes: [] };

/** An append to a page with no outline makes one. */
const withOutline = (html: string): string => (/<div\b/i.test(html) ? html : html.replace('</body>', '<div></div>$&'));

const leavesOf = (piece: Piece): string[] => paragraphsIn(piece).map(({ key }) => key);

const placeOf = (outline: Piece): string | undefined => elementOf(outline)?.attribs.style;

/** The user may have moved outlines or added some. Content counts first, then place, then order. */
function sameOutline(written: Piece, index: number, outlines: Piece[]): Piece | undefined {
  const leaves = new Set(leavesOf(written));
  const scores = outlines.map((outline, at) => {
    const shared = leaves.intersection(new Set(leavesOf(outline))).size;
    const isInPlace = placeOf(outline) === placeOf(written);
    return shared + (isInPlace ? 0.6 : 0) + (at === index ? 0.3 : 0);
  });
  return outlines[scores.indexOf(Math.max(...scores))];
}

function blankLinesOf(document: Document): number {
  return new PageContent(document).blocks.filter((block) => block.kind === 'gap' && block.isLine).length;
}

/** @param keptUrls The earlier addresses of the pictures and files whose bytes were kept with the change. */
export function planUndo(html: string, sent: SentPatch, keptUrls: string[]): UndoPlan {
  const pageBefore = parsePage(withOutline(sent.html));
  const pageWritten = pageAfter(withOutline(sent.html), sent.commands);
  const pageNow = parsePage(html);
  const markdownNow = markdownOf(pageNow);
  rebase(outlinesOf(pageBefore), outlinesOf(pageWritten), outlinesOf(pageNow));
  // OneNote may show a list that was put after a like one as part of it.
  const joinsLists = hasListsInARow(outlinesOf(pageWritten)) && !hasListsInARow(outlinesOf(pageNow));
  const outlinesBefore = outlinesOf(pageBefore, { joinsLists });
  const outlinesNow = outlinesOf(pageNow, { joinsLists });

  const blankLinesNow = blankLinesOf(pageNow);
  const restorer = new Restorer(pageNow, keptUrls);
  for (const [index, after] of outlinesOf(pageWritten, { joinsLists }).entries()) {
    const before = outlinesBefore[index] ?? NO_OUTLINE;
    if (before.exactKey === after.exactKey) continue;
    const now = sameOutline(after, index, outlinesNow);
    if (!now && after.children.length > 0) throw conflict(after, undefined);
    if (now?.exactKey !== before.exactKey) merge(restorer, { before: before.children, after, now: now ?? NO_OUTLINE });
  }
  const commands = restorer.finish();
  const pageUndone = pageAfter(withOutline(html), commands);
  const addedByChange = blankLinesOf(pageWritten) - blankLinesOf(pageBefore);
  const addedByUndo = blankLinesOf(pageUndone) - blankLinesNow;
  return {
    ...planOf(commands, markdownNow, pageUndone),
    removedMedia: restorer.removedMedia,
    blankLinesLeft: Math.max(0, addedByChange + addedByUndo),
  };
}
