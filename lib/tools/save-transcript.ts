import { z } from 'zod';
import { Failure } from '../platform/errors.ts';
import { filled, id } from './arguments.ts';
import { defineTool } from './tool.ts';

const MAX_PAGES = 50;

const page = z.strictObject({ pageId: filled(4000), inkId: id, text: z.string() });

export const saveTranscript = defineTool({
  name: 'save_transcript',
  title: 'Save handwriting transcripts',
  description:
    "Saves your transcript of a page's handwriting, which makes it searchable. OneNote itself is not changed. " +
    "Use it after reading ink that has no current transcript; inkId is the page's ink.id. Leave out typed text under the ink. Write checkboxes as - [ ] and - [x]. " +
    'Give the whole text, or one tile at a time with tile, or several whole pages as pages.',
  effect: 'stores',
  input: {
    ...page.partial().shape,
    tile: z.number().optional().describe('From 1'),
    pages: z.array(page).max(MAX_PAGES).optional(),
  },
  async run(notes, { pages = [], pageId, inkId, text, tile }) {
    const isSingle = pageId !== undefined && inkId !== undefined && text !== undefined;
    if (isSingle && pages.length === 0) return { data: await notes.read.saveTranscript({ pageId, inkId, text, tile }) };
    if (pages.length > 0 && !pageId && !inkId && !text && !tile)
      return { data: await notes.read.saveTranscripts(pages) };
    throw new Failure('invalid', 'Give either pageId, inkId and text, or pages alone. Nothing was saved.');
  },
});
