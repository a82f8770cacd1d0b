import { name } from './arguments.ts';
import { defineTool } from './tool.ts';

export const createNotebook = defineTool({
  name: 'create_notebook',
  title: 'Create a notebook',
  description:
    'Creates an empty notebook. Use it only when the user asks for one: it cannot be renamed or removed from here.',
  effect: 'adds',
  input: { name },
  run: async (notes, args) => ({
    data: await notes.write.createNotebook(args.name),
  }),
});
