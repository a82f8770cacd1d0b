// Every computation, one entry each: what it does, the module, the exported function, and how it differs from the defaults.
import { define } from './computation.ts';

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

export const computations = {
  // Reading
  readPage: define('Reading this page', () => import('../page/read/read.ts'), 'readPage', PAGE),
  trimmedHtml: define('Reading this page', () => import('../page/read/read.ts'), 'trimmedHtml', PAGE),
  parseInk: define("Reading this page's ink", () => import('./ink.ts'), 'summariseInk', INK),

  // Pictures
  planInkTiles: define("Laying out this page's ink", () => import('./ink.ts'), 'planInkTiles', INK),
  drawInkTiles: define("Drawing this page's ink", () => import('./ink.ts'), 'drawInkTiles', INK),
  planPage: define('Laying out this page', () => import('./pictures.ts'), 'planPage', PICTURE),
  planAnnotatedPage: define('Laying out this page', () => import('./pictures.ts'), 'planAnnotatedPage', PICTURE),
  drawPageTiles: define('Drawing this page', () => import('./pictures.ts'), 'drawPageTiles', PICTURE),

  // Writing
  composeFragment: define(
    'Converting this content',
    () => import('../page/write/compose.ts'),
    'composeFragment',
    NEW_CONTENT,
  ),
  markFragment: define('Converting this content', () => import('../page/write/compose.ts'), 'markFragment', PAGE),
  hasMarker: define('Reading this page', () => import('../page/write/compose.ts'), 'hasMarker', PAGE),
  contentFingerprint: define('Reading this page', () => import('../page/read/compare.ts'), 'contentFingerprint', PAGE),
  planAppend: define('Planning this append', () => import('../page/edit/append.ts'), 'planAppend', PAGE),
  planEdits: define('Planning these edits', () => import('../page/edit/edit.ts'), 'planEdits', EDIT),
  editOutcome: define('Reading this page', () => import('../page/edit/evidence.ts'), 'editOutcome', PAGE),
  evidenceOfPatch: define('Planning this append', () => import('../page/edit/evidence.ts'), 'evidenceOfPatch', PAGE),
  planTodo: define('Finding this to-do', () => import('../page/edit/edit.ts'), 'planTodo', PAGE),
  refuseToMoveMarkedText: define(
    'Finding the text that ink marks',
    () => import('../page/edit/marked-text.ts'),
    'refuseToMoveMarkedText',
    EDIT,
  ),
  mediaIn: define('Converting this content', () => import('../page/write/parts.ts'), 'mediaIn', PAGE),
  documentWithParts: define(
    'Converting this content',
    () => import('../page/write/parts.ts'),
    'documentWithParts',
    PAGE,
  ),
  commandsWithParts: define(
    'Converting this content',
    () => import('../page/write/parts.ts'),
    'commandsWithParts',
    PAGE,
  ),
  attachmentsToCarry: define('Reading this page', () => import('../page/write/parts.ts'), 'attachmentsToCarry', PAGE),
  dataToUpload: define('Preparing this picture or file', () => import('../page/paint/upload.ts'), 'dataToUpload'),
  pictureToUpload: define('Preparing this picture', () => import('../page/paint/upload.ts'), 'pictureToUpload'),

  // Attachments
  openAttachment: define('Opening this file', () => import('../attachments/open.ts'), 'openAttachment'),
  attachmentText: define('Reading this file', () => import('../attachments/open.ts'), 'attachmentText', { slow: true }),

  // Section files
  listFilePages: define('Reading this section', () => import('./section-files.ts'), 'listFilePages', { seconds: 120 }),
  readFilePage: define('Reading this page', () => import('./section-files.ts'), 'readFilePage'),
  readPageTexts: define('Reading this section', () => import('./section-files.ts'), 'readPageTexts', { seconds: 120 }),
  readEmbeddedFile: define('Reading this file', () => import('./section-files.ts'), 'readEmbeddedFile'),

  // History and export
  planUndo: define('Planning this undo', () => import('../page/edit/undo/undo.ts'), 'planUndo', EDIT),
  diffPages: define('Comparing these versions', () => import('../page/read/diff.ts'), 'diffPages', EDIT),
  strokeIds: define("Reading this page's ink", () => import('./ink.ts'), 'strokeIds', INK),
  referencesOf: define('Reading this page', () => import('../page/read/portable.ts'), 'referencesOf', PAGE),
  portableMarkdown: define('Reading this page', () => import('../page/read/portable.ts'), 'portableMarkdown', PAGE),
};

export type ComputationName = keyof typeof computations;
