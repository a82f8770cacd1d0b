// `store.db` can be emptied or deleted behind our back. A new one is then started, and the owner is told what is gone.

import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { type Clock, DAY, SECOND, timestamp } from '../clock.ts';
import { FORMAT, readDocument } from '../documents.ts';
import { documentPath } from '../paths.ts';
import type { Documents } from '../ports.ts';
import type { Runtime } from '../runtime.ts';
import type { Settings } from '../settings.ts';

const REPORTED_FOR_MS = 7 * DAY;
/** Another process's first start leaves the file empty for far less than this. */
const FIRST_START_MS = 5 * SECOND;

export const STORE_LOSS =
  "The data folder's store.db was empty or missing, so a new one was started. The sign-in, connected clients and saved transcripts were in the old one. Stop the server and restore the folder from a backup, or sign in again: the notes in OneNote are safe, and sync fetches them anew.";

/** Whether the folder has been used before, and its `store.db` now holds nothing. */
export function isStoreLost(folder: string): boolean {
  const blobs = join(folder, 'blobs');
  // Asked first, since another process's first start makes its store before any blob.
  const hasBlobs = existsSync(blobs) && readdirSync(blobs).length > 0;
  const file = statSync(join(folder, 'store.db'), { throwIfNoEntry: false });
  if (!file) return hasBlobs;
  const isBeingMade = file.mtimeMs === file.birthtimeMs && Date.now() - file.mtimeMs < FIRST_START_MS;
  return file.size === 0 && (hasBlobs || !isBeingMade);
}

const lossPath = (settings: Settings) => documentPath(settings, 'status', 'store-loss');

export async function recordStoreLoss(documents: Documents, settings: Settings, clock: Clock): Promise<void> {
  await documents.put(lossPath(settings), { format: FORMAT, at: clock.now() });
}

/** What to tell the owner, for a week after the loss. */
export async function recentStoreLoss({ documents, settings, clock }: Runtime): Promise<string | undefined> {
  if (settings.cloud) return undefined;
  const loss = await readDocument(documents, lossPath(settings), z.object({ at: z.number() }));
  const isRecent = loss && clock.now() - loss.at < REPORTED_FOR_MS;
  return isRecent ? `${timestamp(loss.at)}: ${STORE_LOSS}` : undefined;
}
