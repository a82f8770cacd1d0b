import { z } from 'zod';
import { date, FILTERS, name, PAGING } from './arguments.ts';
import { paging, untrusted } from './result.ts';
import { defineTool } from './tool.ts';

export const listRecentPages = defineTool({
  name: 'list_recent_pages',
  title: 'List pages by date',
  description:
    'Lists pages across all notebooks, newest first by change or by creation. Use it for "what changed this week". ' +
    'With untranscribedInk it lists the handwriting that still needs save_transcript: work through it, then call again without a cursor.',
  effect: 'reads',
  usesIndex: true,
  input: {
    since: date.describe('Same as modifiedAfter'),
    ...FILTERS,
    order: z.enum(['modified', 'created']).optional(),
    notebookName: name.optional(),
    untranscribedInk: z.boolean().optional(),
    ...PAGING,
  },
  async run(notes, args) {
    const hasStart = args.since || args.modifiedAfter || args.createdAfter;
    return paging('pages', args, hasStart ? 200 : 25).ofQuery(async (part) => {
      const { about, pages, total } = await notes.query.recentPages(args, part);
      const quoted = pages.map((page) => ({ ...page, preview: page.preview && untrusted(page.preview) }));
      return { about, items: quoted, total };
    });
  },
});
