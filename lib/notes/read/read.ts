// What tools can read: pages, lists, pictures and attachments.
export { readAttachment } from './attachments.ts';
export { findPageByName, listPages, listPagesByName } from './browse.ts';
export { readPageWithInk, saveTranscript, viewPage } from './page.ts';
export { status } from './status.ts';
export { listChildren, listNotebooks } from './structure.ts';
