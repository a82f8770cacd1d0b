import { z } from 'zod';
import { id, name, PAGING } from './arguments.ts';
import { paging, untrusted } from './result.ts';
import { defineTool } from './tool.ts';

export const listTodos = defineTool({
  name: 'list_todos',
  title: 'List to-dos',
  description:
    'Lists checkboxes across all notebooks, open ones by default, each with its page and heading. Use it for tasks, or with tag for other tagged lines.',
  effect: 'reads',
  usesIndex: true,
  input: {
    status: z.enum(['open', 'done', 'all']).optional(),
    tag: name.optional().describe('Such as important, question, idea'),
    notebookName: name.optional(),
    sectionId: id.optional(),
    ...PAGING,
  },
  async run(notes, args) {
    const part = paging('todos', args);
    const { about, todos, total } = await notes.query.listTodos({ ...args, status: args.status ?? 'open' }, part);
    const quoted = todos.map((todo) => ({
      ...todo,
      text: untrusted(todo.text),
      heading: todo.heading && untrusted(todo.heading, 200),
    }));
    return part.answer(about, quoted, total);
  },
});
