import { pageId, title } from './arguments.ts';
import { defineTool } from './tool.ts';

export const deletePage = defineTool({
  name: 'delete_page',
  title: 'Delete a page, reversibly',
  description:
    'Moves a page to its notebook\'s "Deleted by Claude" section, from which move_page restores it. Nothing is destroyed. Use it only when the user asks to delete the page.',
  effect: 'changes',
  input: { pageId, title: title.describe("The page's current title, as a check") },
  run: async (notes, args) => ({
    data: await notes.write.deletePage(args.pageId, args.title),
  }),
});
