import { z } from 'zod';
import { pageId, sectionId } from './arguments.ts';
import { defineTool } from './tool.ts';

const MAX_MOVES = 100;

export const movePages = defineTool({
  name: 'move_pages',
  title: 'Move many pages',
  description:
    'Moves up to 100 pages, each as safely as move_page. Use it to file several. What time or quota do not allow is queued, and sync finishes it.',
  effect: 'changes',
  input: {
    moves: z
      .array(z.strictObject({ pageId, sectionId }))
      .min(1)
      .refine((moves) => moves.length <= MAX_MOVES, `takes at most ${MAX_MOVES} in one call`),
  },
  run: async (notes, args) => ({ data: await notes.write.movePages(args.moves) }),
});
