import { z } from 'zod';
import { pageId, sectionId } from './arguments.ts';
import { defineTool } from './tool.ts';

const MAX_MOVES = 100;

export const movePages = defineTool({
  name: 'move_pages',
  title: 'Move many pages',
  description:
    'Files up to 100 pages in one call, each as safely as move_page. It checks every move first, and queues what time or quota leave for sync to finish.',
  effect: 'changes',
  input: {
    moves: z
      .array(z.strictObject({ pageId, sectionId }))
      .min(1)
      .refine((moves) => moves.length <= MAX_MOVES, `takes at most ${MAX_MOVES} in one call`),
  },
  run: async (notes, args) => ({ data: await notes.write.movePages(args.moves) }),
});
