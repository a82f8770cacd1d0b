import { filled, pageId } from './arguments.ts';
import { defineTool } from './tool.ts';

export const updatePageTitle = defineTool({
  name: 'update_page_title',
  title: 'Rename a page',
  description: 'Renames a page, and returns the previous title. Use it for the title only; edit_page changes the body.',
  effect: 'sets',
  input: { pageId, newTitle: filled(2000) },
  run: async (notes, args) => ({
    data: await notes.write.renamePage(args.pageId, args.newTitle),
  }),
});
