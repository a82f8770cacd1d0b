import { resolve } from 'node:path';
import type { Settings } from '../../lib/platform/settings.ts';

/** Where the sign-in is kept, in words. */
export const storeName = ({
  cloud,
  GOOGLE_CLOUD_PROJECT,
  FIRESTORE_CACHE_DOC,
  ONENOTE_MCP_DATA_DIR,
}: Settings): string =>
  cloud
    ? `Firestore, project ${GOOGLE_CLOUD_PROJECT}, document ${FIRESTORE_CACHE_DOC}`
    : `the local data folder ${resolve(ONENOTE_MCP_DATA_DIR)}`;
