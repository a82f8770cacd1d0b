// Undoes an edit, a tick or an append.
import { compute } from '../../../compute/compute.ts';
import type { LocatedPage, OwnChange } from '../../../mirror/session.ts';
import type { PatchCommand } from '../../../page/model/patch.ts';
import type { PageContent } from '../../../page/model/source.ts';
import { keptSource } from '../../../page/write/sources.ts';
import { Failure } from '../../../platform/errors.ts';
import { digest } from '../../../platform/hash.ts';
import { counted } from '../../../platform/text.ts';
import type { Call } from '../../call.ts';
import { rewrite } from '../edit.ts';
import { Uploads } from '../uploads.ts';
import { cannotUndo, refuseIfUndone } from './find.ts';

export const RECORD_LOST = 'The record of the page from before that change is lost, so it cannot be undone.';

/** Hands `uploads` the pictures and files that were kept with the change, and returns their earlier addresses. */
async function offerKeptFiles(call: Call, change: OwnChange, uploads: Uploads): Promise<string[]> {
  const urls: string[] = [];
  for (const { url } of change.files) {
    const file = await call.mirror.history.fileOf(change, url);
    if (!file) continue;
    uploads.provide(keptSource(urls.length), file);
    urls.push(url);
  }
  return urls;
}

async function sourcesIn(contents: string[]): Promise<Set<string>> {
  return new Set((await compute.mediaIn(contents)).map(({ source }) => source));
}

/** The page's HTML does not show that the user has edited a file or swapped a picture. Only the bytes do. */
async function refuseIfFilesChanged(
  { sentHashes }: OwnChange,
  { commands, removedMedia = [] }: { commands: PatchCommand[]; removedMedia?: string[] },
  uploads: Uploads,
): Promise<void> {
  if (!sentHashes || removedMedia.length === 0) return;
  const sentAgain = await sourcesIn(commands.map(({ content }) => content));
  const leaving = (await sourcesIn(removedMedia)).difference(sentAgain);
  const isOurs = (bytes: Buffer) => sentHashes.includes(digest(bytes));
  if (uploads.downloaded.every(({ url, bytes }) => !leaving.has(url) || isOurs(bytes))) return;
  throw new Failure(
    'conflict',
    'Nothing was written: a picture or file that the change put on the page has been changed or replaced since, and undoing would lose that. Use edit_page for the text, and leave the picture or file to the user.',
  );
}

export async function undoContent(call: Call, located: LocatedPage, change: OwnChange, ignoreInk: boolean) {
  const patch = await call.mirror.history.patchOf(change);
  if (!patch) throw cannotUndo(RECORD_LOST);
  const uploads = new Uploads(call);
  const keptUrls = await offerKeptFiles(call, change, uploads);
  let blankLinesLeft = 0;

  const planner = async (html: string) => {
    await refuseIfUndone(call, change.id);
    const plan = await compute.planUndo(html, patch, keptUrls);
    blankLinesLeft = plan.blankLinesLeft;
    return plan;
  };
  // Ink that is older than the change marks the text where the undo puts it back.
  const heedsInk = async ({ ink = '' }: PageContent) => !ignoreInk && (await compute.parseInk(ink)).id !== patch.inkId;

  const about = { kind: 'edit', undoes: change.id } as const;
  const undone = await rewrite(call, located, {
    request: about,
    about,
    planner,
    uploads,
    heedsInk,
    checkFiles: (plan) => refuseIfFilesChanged(change, plan, uploads),
    isIdempotent: false,
  });
  if (!undone.changed)
    return { ...undone, note: 'Nothing was written: the page already reads as it did before that change.' };
  if (blankLinesLeft === 0) return undone;
  return {
    ...undone,
    note: `Microsoft's API cannot remove blank lines, so the page has ${counted(blankLinesLeft, 'blank line')} more than before the change.`,
  };
}
