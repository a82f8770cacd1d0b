import { z } from 'zod';
import { FILTERS, filled, name, PAGING, pageId } from './arguments.ts';
import { paging, untrusted } from './result.ts';
import { defineTool } from './tool.ts';

const MAX_HEADING = 200;
const MAX_CONTEXT = 400;

export const listTodos = defineTool({
  name: 'list_todos',
  title: 'List to-dos',
  description:
    'Lists checkboxes across all notebooks, open ones by default, each with its page, heading and context (its table row, or the lines above it in a list). ' +
    'Use it for tasks, or with tag for other tagged lines.',
  effect: 'reads',
  usesIndex: true,
  input: {
    query: filled(1000).optional().describe("Words in the text, context or heading, such as a person's name"),
    status: z.enum(['open', 'done', 'all']).optional(),
    tag: name.optional().describe('Such as important, question, idea'),
    pageId: pageId.optional(),
    ...FILTERS,
    notebookName: name.optional(),
    sectionId: name.optional(),
    ...PAGING,
  },
  async run(notes, args) {
    return paging('todos', args).ofQuery(async (part) => {
      const { about, todos, total } = await notes.query.listTodos(args, part);
      const quoted = todos.map((todo) => ({
        ...todo,
        text: untrusted(todo.text),
        heading: todo.heading && untrusted(todo.heading, MAX_HEADING),
        context: todo.context && untrusted(todo.context, MAX_CONTEXT),
      }));
      return { about, items: quoted, total };
    });
  },
});
