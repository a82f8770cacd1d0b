import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Clock } from '../clock.ts';
import { ignoring } from '../errors.ts';
import { errorFields, type Log } from '../log.ts';
import type { Adapters } from '../open.ts';
import type { Settings } from '../settings.ts';
import { localBlobs } from './blobs.ts';
import { Database } from './database.ts';
import { localDocuments } from './documents.ts';
import { claimFolder, folderFailure, PRIVATE_FOLDER } from './folder.ts';
import { isStoreLost, recordStoreLoss, STORE_LOSS } from './store-loss.ts';

export function openLocal(settings: Settings, clock: Clock, log: Log): Adapters {
  const folder = resolve(settings.ONENOTE_MCP_DATA_DIR);
  const cacheDir = join(folder, 'cache');
  const database = new Database(folder);
  const documents = localDocuments(database, clock);
  try {
    claimFolder(folder);
    mkdirSync(cacheDir, { recursive: true, mode: PRIVATE_FOLDER });
    if (isStoreLost(folder)) {
      log('store-lost', { message: STORE_LOSS }, 'ERROR');
      recordStoreLoss(documents, settings, clock).catch(ignoring('store-unavailable'));
    }
  } catch (error) {
    // Not fatal: reads can still fall through to OneNote, and each use of the store names the cause.
    log('data-folder-unusable', errorFields(folderFailure(folder, error)), 'ERROR');
  }
  return {
    documents,
    blobs: localBlobs(folder),
    queue: { publish: async () => {} },
    cacheDir,
    close: () => database.close(),
  };
}
