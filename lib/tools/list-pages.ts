import { z } from 'zod';
import { PAGING, sectionId } from './arguments.ts';
import { paging } from './result.ts';
import { defineTool } from './tool.ts';

export const listPages = defineTool({
  name: 'list_pages',
  title: 'List pages',
  description:
    "Lists a section's pages, newest first. Use it when you have a section's id or path. order \"notebook\" gives OneNote's own order, with each subpage's level.",
  effect: 'reads',
  input: { sectionId, order: z.enum(['modified', 'notebook']).optional(), ...PAGING },
  async run(notes, args) {
    const part = paging('pages', args);
    const { pages, ...about } = await notes.read.listPages(args.sectionId, args.order);
    return part.ofAll(about, pages);
  },
});
