// What tools can write to OneNote.
export { createNotebook, createSection } from './containers.ts';
export { createPage } from './create.ts';
export { deletePage, movePage } from './move.ts';
export { appendToPage, editPage, renamePage, setTodo } from './patch.ts';
