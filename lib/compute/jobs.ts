// Every job, one entry each: what it does, the module, the exported function, and how it differs from the defaults.
import { job } from './job.ts';

const PAGE = { inlineBelow: 100_000 };
const INK = { inlineBelow: 1_000_000 };
/** Markdown makes far more elements for its length than a page's HTML holds. */
const NEW_CONTENT = { inlineBelow: 8_000 };
const EDIT = { inlineBelow: 30_000 };
/** Characters, or references to them, for which further fonts may have to be loaded. That takes a while. */
const BEYOND_LATIN = /[^\0-\u024f\u2010-\u2026\u20ac\ufffc]|&#(?:x[\da-f]{3}|\d{3})/i;
const PICTURE = {
  ...INK,
  inlineIf: ({ html }: { html: string }) => html.length < 20_000 && !BEYOND_LATIN.test(html),
};

export const jobs = {
  // Reading
  readPage: job('Reading this page', () => import('../page/read/read.ts'), 'readPage', PAGE),
  trimmedHtml: job('Reading this page', () => import('../page/read/read.ts'), 'trimmedHtml', PAGE),
  parseInk: job("Reading this page's ink", () => import('./ink.ts'), 'summariseInk', INK),

  // Pictures
  planInkTiles: job("Laying out this page's ink", () => import('./ink.ts'), 'planInkTiles', INK),
  drawInkTiles: job("Drawing this page's ink", () => import('./ink.ts'), 'drawInkTiles', INK),
  planPage: job('Laying out this page', () => import('./pictures.ts'), 'planPage', PICTURE),
  planAnnotatedPage: job('Laying out this page', () => import('./pictures.ts'), 'planAnnotatedPage', PICTURE),
  drawPageTiles: job('Drawing this page', () => import('./pictures.ts'), 'drawPageTiles', PICTURE),

  // Writing
  composeFragment: job(
    'Converting this content',
    () => import('../page/write/compose.ts'),
    'composeFragment',
    NEW_CONTENT,
  ),
  markFragment: job('Converting this content', () => import('../page/write/compose.ts'), 'markFragment', PAGE),
  hasMarker: job('Reading this page', () => import('../page/write/compose.ts'), 'hasMarker', PAGE),
  contentFingerprint: job('Reading this page', () => import('../page/read/compare.ts'), 'contentFingerprint', PAGE),
  planAppend: job('Planning this append', () => import('../page/edit/append.ts'), 'planAppend', PAGE),
  planEdits: job('Planning these edits', () => import('../page/edit/edit.ts'), 'planEdits', EDIT),
  editOutcome: job('Reading this page', () => import('../page/edit/evidence.ts'), 'editOutcome', PAGE),
  evidenceOfPatch: job('Planning this append', () => import('../page/edit/evidence.ts'), 'evidenceOfPatch', PAGE),
  planTodo: job('Finding this to-do', () => import('../page/edit/edit.ts'), 'planTodo', PAGE),
  refuseToMoveMarkedText: job(
    'Finding the text that ink marks',
    () => import('../page/edit/marked-text.ts'),
    'refuseToMoveMarkedText',
    EDIT,
  ),
  mediaIn: job('Converting this content', () => import('../page/write/parts.ts'), 'mediaIn', PAGE),
  documentWithParts: job('Converting this content', () => import('../page/write/parts.ts'), 'documentWithParts', PAGE),
  commandsWithParts: job('Converting this content', () => import('../page/write/parts.ts'), 'commandsWithParts', PAGE),
  attachmentsToCarry: job('Reading this page', () => import('../page/write/parts.ts'), 'attachmentsToCarry', PAGE),
  dataToUpload: job('Preparing this picture or file', () => import('../page/paint/upload.ts'), 'dataToUpload'),
  pictureToUpload: job('Preparing this picture', () => import('../page/paint/upload.ts'), 'pictureToUpload'),

  // Attachments
  openAttachment: job('Opening this file', () => import('../attachments/open.ts'), 'openAttachment'),
  attachmentText: job('Reading this file', () => import('../attachments/open.ts'), 'attachmentText', { slow: true }),

  // Section files
  listFilePages: job('Reading this section', () => import('./section-files.ts'), 'listFilePages', { seconds: 120 }),
  readFilePage: job('Reading this page', () => import('./section-files.ts'), 'readFilePage'),
  readPageTexts: job('Reading this section', () => import('./section-files.ts'), 'readPageTexts', { seconds: 120 }),
  readEmbeddedFile: job('Reading this file', () => import('./section-files.ts'), 'readEmbeddedFile'),

  // Search

  // History and export
  planUndo: job('Planning this undo', () => import('../page/edit/undo/undo.ts'), 'planUndo', EDIT),
  diffPages: job('Comparing these versions', () => import('../page/read/diff.ts'), 'diffPages', EDIT),
  strokeIds: job("Reading this page's ink", () => import('./ink.ts'), 'strokeIds', INK),
  referencesOf: job('Reading this page', () => import('../page/read/portable.ts'), 'referencesOf', PAGE),
  portableMarkdown: job('Reading this page', () => import('../page/read/portable.ts'), 'portableMarkdown', PAGE),
};

export type JobName = keyof typeof jobs;
