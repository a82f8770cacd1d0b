import { CONTAINER, PAGING } from './arguments.ts';
import { paging } from './result.ts';
import { defineTool } from './tool.ts';

export const listSections = defineTool({
  name: 'list_sections',
  title: 'List sections',
  description:
    'Lists the sections and section groups directly inside a notebook or a section group. Use it to browse, or to get a section id.',
  effect: 'reads',
  input: { ...CONTAINER, ...PAGING },
  async run(notes, args) {
    const part = paging('children', args, 200);
    const {
      children,
      location: _,
      ...about
    } = await notes.read.listChildren({ type: args.containerType, id: args.containerId });
    return part.ofAll(about, children);
  },
});
