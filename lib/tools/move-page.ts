import { z } from 'zod';
import { pageId, sectionId } from './arguments.ts';
import { defineTool } from './tool.ts';

export const movePage = defineTool({
  name: 'move_page',
  title: 'Move or copy a page',
  description:
    'Moves a page to another section, where it gets a new id; keepOriginal copies it. The original goes only once the copy is verified. Use it to file a page, or to restore a deleted one.',
  effect: 'changes',
  input: { pageId, sectionId, keepOriginal: z.boolean().optional() },
  run: async (notes, args) => ({
    data: await notes.write.movePage(args.pageId, args.sectionId, args.keepOriginal ?? false),
  }),
});
