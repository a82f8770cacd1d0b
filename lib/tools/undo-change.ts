import { IGNORE_INK, id } from './arguments.ts';
import { changeAnswer } from './result.ts';
import { defineTool } from './tool.ts';

export const undoChange = defineTool({
  name: 'undo_change',
  title: 'Undo a change',
  description:
    'Reverses one of our writes to a page, by the changeId that it returned, and keeps what was typed elsewhere since. Use it to take a change back, the latest first. An undo can be undone.',
  effect: 'changes',
  input: { changeId: id, ...IGNORE_INK },
  async run(notes, { changeId, ignoreInk }) {
    const undone = await notes.write.undoChange(changeId, ignoreInk);
    return 'changes' in undone ? changeAnswer(Promise.resolve(undone)) : { data: undone };
  },
});
