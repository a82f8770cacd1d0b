import type { Settings } from './settings.ts';

/** The collections of documents under the root document. Only the token cache is kept elsewhere. */
type Collection =
  | 'accounts'
  | 'spaces'
  | 'attempts'
  | 'grants'
  | 'graph'
  | 'history'
  | 'leases'
  | 'moves'
  | 'pageWrites'
  | 'quotas'
  | 'secrets'
  | 'status'
  | 'transcriptLog'
  | 'transcripts'
  | 'unusableAnswers';

export const collectionPath = (settings: Settings, collection: Collection): string =>
  `${settings.MIRROR_ROOT_DOC}/${collection}`;

export const documentPath = (settings: Settings, collection: Collection, id: string): string =>
  `${collectionPath(settings, collection)}/${id}`;
