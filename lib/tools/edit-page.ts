import { z } from 'zod';
import { IGNORE_INK, pageId } from './arguments.ts';
import { changeAnswer } from './result.ts';
import { defineTool } from './tool.ts';

const MAX_EDITS = 100;

export const editPage = defineTool({
  name: 'edit_page',
  title: 'Edit a page',
  description:
    "Replaces typed text on a page, leaving everything else as it is. Use it to fix or reword. Each oldText must appear exactly once in the page's " +
    'Markdown, or nothing is written. The result shows the text before and after, so the edit can be reversed. Moving text that ink marks needs ignoreInk.',
  effect: 'changes',
  input: {
    pageId,
    edits: z
      .array(z.object({ oldText: z.string(), newText: z.string() }))
      .min(1)
      .refine((edits) => edits.length <= MAX_EDITS, `takes at most ${MAX_EDITS} in one call`),
    ...IGNORE_INK,
  },
  run: async (notes, args) => changeAnswer(notes.write.editPage(args.pageId, args.edits, args.ignoreInk)),
});
