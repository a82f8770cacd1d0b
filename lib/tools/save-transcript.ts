import { z } from 'zod';
import { id, pageId } from './arguments.ts';
import { defineTool } from './tool.ts';

export const saveTranscript = defineTool({
  name: 'save_transcript',
  title: 'Save a handwriting transcript',
  description:
    "Saves your transcript of a page's handwriting, which makes it searchable. OneNote itself is not changed. " +
    'Use it after reading ink that has no current transcript. Give the whole text, or one tile at a time with tile.',
  effect: 'stores',
  input: {
    pageId,
    inkId: id.describe('ink.id from get_page_content'),
    text: z.string(),
    tile: z.number().optional().describe('From 1'),
  },
  run: async (notes, args) => ({ data: await notes.read.saveTranscript(args) }),
});
