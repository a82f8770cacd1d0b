import { z } from 'zod';
import { cursor, pageId } from './arguments.ts';
import { fromCursor, toCursor } from './cursor.ts';
import { defineTool } from './tool.ts';

const MAX_COORDINATE = 1e8;
const coordinate = z.number().refine((value) => Math.abs(value) <= MAX_COORDINATE, 'is far off the page');
const length = coordinate.refine((value) => value >= 1, 'must be 1 or more');

export const viewPage = defineTool({
  name: 'view_page',
  title: 'View a page',
  description:
    'Draws a page as it looks: typed text, tables and images in place, with the ink on top. Use it when layout or annotations matter, ' +
    'or with region to zoom in on writing that is hard to read. Line wrapping is approximate.',
  effect: 'reads',
  costly: true,
  input: {
    pageId,
    region: z
      .object({ x: coordinate, y: coordinate, width: length, height: length })
      .optional()
      .describe('In page pixels, as tiles report them'),
    cursor,
  },
  async run(notes, args) {
    const page = await notes.read.viewPage(args.pageId, args.region);
    const subject = [page.version, args.region];
    const from = fromCursor(subject, args.cursor);
    const { images, ...drawn } = await page.draw(from.next);
    const tile = from.next + images.length;
    return {
      data: {
        ...page.about,
        ...drawn,
        nextCursor: tile < drawn.tileCount ? toCursor(subject, { offset: 0, next: tile }) : undefined,
      },
      images,
    };
  },
});
