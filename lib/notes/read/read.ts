// What tools can read: pages, lists, pictures and attachments.
export { readAttachment } from './attachments.ts';
export { findPageByName, listPages, listPagesByName } from './browse.ts';
export { type PageOutcome, readMany, type WantedPage } from './many-pages.ts';
export { type Reading, readPage, viewPage } from './page.ts';
export { saveTranscript, saveTranscripts } from './save-transcript.ts';
export { status } from './status.ts';
export { listChildren, listNotebooks } from './structure.ts';
