import { z } from 'zod';
import type { ImageAttachment, TextAttachment } from '../attachments/open.ts';
import { cursor, name, pageId } from './arguments.ts';
import { fromCursor, peekAtCursor, toCursor } from './cursor.ts';
import { type Answer, roomBeside, textPart } from './result.ts';
import { defineTool } from './tool.ts';

const CANNOT_SHOW = 'This kind of file cannot be shown. The user can open it in OneNote.';

const pageNumber = z.number().refine((page) => Number.isInteger(page) && page >= 1, 'must be a whole number from 1');

function textAnswer(about: object, opened: TextAttachment, subject: unknown, offset: number): Answer {
  const { text, pages, encoding, note } = opened;
  const data = { ...about, pages, encoding, note };
  const { block, end } = textPart(text, offset, roomBeside(data));
  const nextCursor = end < text.length ? toCursor(subject, { offset: end, next: 0 }) : undefined;
  return { data: { ...data, nextCursor }, texts: [block] };
}

function imageAnswer(about: object, opened: ImageAttachment, subject: unknown, firstTile: number): Answer {
  const { tiles: images, tileCount, frames, pages, note } = opened;
  const data = { ...about, width: images[0]?.width, height: images[0]?.height, frames, pages, note };
  if (tileCount === 1) return { data, images };
  const tiles = images.map(({ box }, index) => ({ tile: firstTile + index + 1, ...box }));
  const next = firstTile + images.length;
  const nextCursor = next < tileCount ? toCursor(subject, { offset: 0, next }) : undefined;
  return { data: { ...data, tiles, tileCount, nextCursor }, images };
}

export const getAttachment = defineTool({
  name: 'get_attachment',
  title: 'Get an image or attachment',
  description:
    'Returns an image on a page, or the text of an attached PDF, Word, Excel, PowerPoint, mail or text file. ' +
    "Use it when the page's Markdown refers to one that you need.",
  effect: 'reads',
  costly: true,
  input: {
    pageId,
    attachment: name.describe('As in the Markdown: image-1, file-1'),
    page: pageNumber.optional().describe('Draws this PDF page, from 1'),
    encoding: z.string().trim().optional().describe('Of a text file, if the guess was wrong'),
    cursor,
  },
  async run(notes, args) {
    const { page } = args;
    const encoding = args.encoding || undefined;
    const firstTile = peekAtCursor(args.cursor).next;
    const { about, opened } = await notes.read.readAttachment(args.pageId, args.attachment, {
      page,
      encoding,
      firstTile,
    });
    if (opened.kind === 'other') return { data: { ...about, pages: opened.pages, note: opened.reason ?? CANNOT_SHOW } };

    const content = opened.kind === 'text' ? [opened.text.length, opened.encoding] : page;
    const subject = [about.pageId, about.attachment, about.size, content];
    const from = fromCursor(subject, args.cursor);
    if (opened.kind === 'text') return textAnswer(about, opened, subject, from.offset);
    return imageAnswer({ ...about, page }, opened, subject, from.next);
  },
});
