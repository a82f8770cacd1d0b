import { CONTENT, contentOf, POSITION, pageId } from './arguments.ts';
import { defineTool } from './tool.ts';

export const appendToPage = defineTool({
  name: 'append_to_page',
  title: 'Append to a page',
  description:
    'Adds content at the end of a page, below any handwriting, or at its start. Use it to add without changing what is there. Give either markdown or htmlFragment. ' +
    'Any write takes `<svg>` as a picture, and copies `![](PAGE_ID/image-1)` or `[name](PAGE_ID/file-1)` from a page.',
  effect: 'adds',
  input: { pageId, ...CONTENT, ...POSITION },
  run: async (notes, args) => ({
    data: await notes.write.appendToPage(args.pageId, contentOf(args), args),
  }),
});
