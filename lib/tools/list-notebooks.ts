import { PAGING } from './arguments.ts';
import { paging } from './result.ts';
import { defineTool } from './tool.ts';

export const listNotebooks = defineTool({
  name: 'list_notebooks',
  title: 'List notebooks',
  description:
    'Lists the OneNote notebooks. Use it to start browsing; to find a page, search_pages is quicker. ' +
    'In every read, source "onenote" means current, while "mirror" and "best-available" may be out of date: tell the user. ' +
    'Pass nextCursor as cursor for more.',
  effect: 'reads',
  input: PAGING,
  async run(notes, args) {
    const part = paging('notebooks', args, 200);
    const { notebooks, ...about } = await notes.read.listNotebooks();
    return part.ofAll(about, notebooks);
  },
});
