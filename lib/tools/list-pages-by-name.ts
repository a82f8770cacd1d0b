import { NAMES, PAGING } from './arguments.ts';
import { paging } from './result.ts';
import { defineTool } from './tool.ts';

export const listPagesByName = defineTool({
  name: 'list_pages_by_name',
  title: 'List pages by section name',
  description:
    'Lists a section\'s pages, newest first. Use it when the user names the notebook and section. Names ignore case and ordering prefixes ("062 - "), and may be partial.',
  effect: 'reads',
  input: { ...NAMES, ...PAGING },
  async run(notes, args) {
    const part = paging('pages', args);
    const { pages, ...about } = await notes.read.listPagesByName(args);
    return part.ofAll(about, pages);
  },
});
