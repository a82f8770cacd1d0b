import { NAMES, PAGING, title } from './arguments.ts';
import { paging } from './result.ts';
import { defineTool } from './tool.ts';

export const findPageByName = defineTool({
  name: 'find_page_by_name',
  title: 'Find a page by name',
  description:
    'Finds the pages with a title in a named section. Use it when the user says where the page is; otherwise use search_pages. With no match it lists the nearest titles.',
  effect: 'reads',
  input: { ...NAMES, pageTitle: title, ...PAGING },
  async run(notes, args) {
    const part = paging('matches', args, 20);
    const { matches, ...about } = await notes.read.findPageByName(args, args.pageTitle);
    return part.ofAll(about, matches);
  },
});
