import { z } from 'zod';
import { filled, pageId } from './arguments.ts';
import { changeAnswer, unwrapped } from './result.ts';
import { defineTool } from './tool.ts';

export const setTodo = defineTool({
  name: 'set_todo',
  title: 'Tick or clear a checkbox',
  description:
    'Ticks or clears one checkbox, found by its text. Use it for one box; for several on a page, one edit_page call ([ ] to [x]) is five times quicker.',
  effect: 'sets',
  input: {
    pageId,
    text: filled(10_000),
    done: z.boolean(),
    occurrence: z.number().optional().describe('From 1, when several match'),
  },
  run: async (notes, { pageId, text, ...todo }) =>
    changeAnswer(notes.write.setTodo(pageId, { ...todo, text: unwrapped(text) })),
});
