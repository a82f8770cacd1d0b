import { z } from 'zod';
import { appendToPage } from './append-to-page.ts';
import { appendToPageByName } from './append-to-page-by-name.ts';
import { createNotebook } from './create-notebook.ts';
import { createPage } from './create-page.ts';
import { createPageByName } from './create-page-by-name.ts';
import { createSection } from './create-section.ts';
import { deletePage } from './delete-page.ts';
import { editPage } from './edit-page.ts';
import { findPageByName } from './find-page-by-name.ts';
import { getAttachment } from './get-attachment.ts';
import { getPageChanges } from './get-page-changes.ts';
import { getPageContent } from './get-page-content.ts';
import { getStatus } from './get-status.ts';
import { listNotebooks } from './list-notebooks.ts';
import { listPages } from './list-pages.ts';
import { listPagesByName } from './list-pages-by-name.ts';
import { listRecentPages } from './list-recent-pages.ts';
import { listSections } from './list-sections.ts';
import { listTodos } from './list-todos.ts';
import { movePage } from './move-page.ts';
import { movePages } from './move-pages.ts';
import { readPages } from './read-pages.ts';
import { saveTranscript } from './save-transcript.ts';
import { searchPages } from './search-pages.ts';
import { setTodo } from './set-todo.ts';
import type { Tool } from './tool.ts';
import { undoChange } from './undo-change.ts';
import { updatePageTitle } from './update-page-title.ts';
import { viewPage } from './view-page.ts';

export type { Tool };

export const TOOLS: Tool[] = [
  searchPages,
  listRecentPages,
  listTodos,
  getPageContent,
  readPages,
  viewPage,
  getAttachment,
  getPageChanges,
  listNotebooks,
  listSections,
  listPages,
  listPagesByName,
  findPageByName,
  getStatus,
  saveTranscript,
  createPage,
  createPageByName,
  appendToPage,
  appendToPageByName,
  editPage,
  setTodo,
  updatePageTitle,
  createNotebook,
  createSection,
  movePage,
  movePages,
  deletePage,
  undoChange,
];

/** A tool as `tools/list` shows it. */
export function listed({ name, title, description, annotations, input }: Tool) {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input' });
  return { name, title, description, inputSchema: { ...schema, type: 'object' as const }, annotations };
}
