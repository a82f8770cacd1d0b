import { CONTENT, contentOf, sectionId, title } from './arguments.ts';
import { defineTool } from './tool.ts';

export const createPage = defineTool({
  name: 'create_page',
  title: 'Create a page',
  description:
    'Creates a page in a section. Use it when you have its id or path. Give either markdown (preferred; "- [ ]" makes a real checkbox) or htmlFragment.',
  effect: 'adds',
  input: { sectionId, title, ...CONTENT },
  run: async (notes, args) => ({
    data: await notes.write.createPage(args.sectionId, args.title, contentOf(args)),
  }),
});
