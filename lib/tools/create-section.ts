import { z } from 'zod';
import { CONTAINER, name } from './arguments.ts';
import { defineTool } from './tool.ts';

export const createSection = defineTool({
  name: 'create_section',
  title: 'Create a section or group',
  description:
    'Creates a section, or a section group, in a notebook or group. Use it when pages need a new home. It cannot be renamed or removed from here.',
  effect: 'adds',
  input: { ...CONTAINER, name, kind: z.enum(['section', 'sectionGroup']).optional() },
  async run(notes, args) {
    return {
      data: await notes.write.createSection(
        { type: args.containerType, id: args.containerId },
        args.name,
        args.kind ?? 'section',
      ),
    };
  },
});
