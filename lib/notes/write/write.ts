// Everything that changes OneNote. docs/writing.md explains the rules.
//
// - A write goes through pipeline.ts, which lands it at most once. A write to an existing page is a `Patch` (patch.ts).
// - A claim (claim.ts) makes writes to one page take turns.
// - An attempt (attempts.ts) is a write's stored intent. Its evidence tells later whether it landed.
// - A write has settled two minutes after it was sent, when OneNote shows it if it ever will.
// - A move is a stored job (move/jobs.ts), since it can outlast a call.
// - Each write to a page is recorded in its history under a change id, by which undo/ reverses it.
export { appendToPage } from './append.ts';
export { createNotebook, createSection } from './containers.ts';
export { createPage } from './create.ts';
export { editPage, setTodo } from './edit.ts';
export { deletePage } from './move/delete-page.ts';
export { movePage } from './move/move-page.ts';
export { movePages } from './move/move-pages.ts';
export { renamePage } from './rename.ts';
export { undoChange } from './undo/undo.ts';
