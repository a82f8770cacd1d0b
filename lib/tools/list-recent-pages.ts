import { z } from 'zod';
import { date, name, PAGING } from './arguments.ts';
import { paging } from './result.ts';
import { defineTool } from './tool.ts';

export const listRecentPages = defineTool({
  name: 'list_recent_pages',
  title: 'List recently changed pages',
  description:
    'Lists pages across all notebooks, most recently changed first. Use it for "what changed this week". ' +
    'With untranscribedInk it lists the handwriting that still needs save_transcript: work through it, then call again without a cursor.',
  effect: 'reads',
  usesIndex: true,
  input: {
    since: date.describe('2027-01-02, a timestamp, or 7d'),
    notebookName: name.optional(),
    untranscribedInk: z.boolean().optional(),
    ...PAGING,
  },
  async run(notes, args) {
    const part = paging('pages', args, args.since ? 200 : 25);
    const { about, pages, total } = await notes.query.recentPages(args, part);
    return part.answer(about, pages, total);
  },
});
