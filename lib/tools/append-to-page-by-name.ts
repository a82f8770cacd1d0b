import { CONTENT, contentOf, NAMES, POSITION, title } from './arguments.ts';
import { defineTool } from './tool.ts';

export const appendToPageByName = defineTool({
  name: 'append_to_page_by_name',
  title: 'Append to a named page',
  description:
    'Adds to a page, as append_to_page does. Use it when the user names the notebook, section and page. Names must be whole, and an unclear one writes nothing.',
  effect: 'adds',
  input: { ...NAMES, pageTitle: title, ...CONTENT, ...POSITION },
  run: async (notes, args) => ({
    data: await notes.write.appendToPage(args, contentOf(args), args),
  }),
});
