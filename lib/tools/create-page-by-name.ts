import { CONTENT, contentOf, NAMES, title } from './arguments.ts';
import { defineTool } from './tool.ts';

export const createPageByName = defineTool({
  name: 'create_page_by_name',
  title: 'Create a page in a named section',
  description:
    'Creates a page, as create_page does. Use it when the user names the notebook and section. Names must be whole, and an unclear one writes nothing.',
  effect: 'adds',
  input: { ...NAMES, title, ...CONTENT },
  run: async (notes, args) => ({
    data: await notes.write.createPage(args, args.title, contentOf(args)),
  }),
});
