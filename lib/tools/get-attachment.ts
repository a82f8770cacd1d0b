import { cursor, name, pageId } from './arguments.ts';
import { fromCursor, toCursor } from './cursor.ts';
import { MAX_TEXT, textPart } from './result.ts';
import { defineTool } from './tool.ts';

export const getAttachment = defineTool({
  name: 'get_attachment',
  title: 'Get an image or attachment',
  description:
    "Returns an image on a page, or the text of an attached PDF or text file. Use it when the page's Markdown refers to one that you need.",
  effect: 'reads',
  costly: true,
  input: { pageId, attachment: name.describe('As in the Markdown: image-1, file-1'), cursor },
  async run(notes, args) {
    const { about, opened } = await notes.read.readAttachment(args.pageId, args.attachment);
    if (opened.kind === 'other')
      return {
        data: {
          ...about,
          note: opened.reason ?? 'This kind of file cannot be shown. The user can open it in OneNote.',
        },
      };
    if (opened.kind === 'image')
      return {
        data: { ...about, width: opened.width, height: opened.height, frames: opened.frames },
        images: [opened],
      };
    const subject = [about.pageId, about.attachment, about.size];
    const { block, end } = textPart(
      opened.text,
      fromCursor(subject, args.cursor).offset,
      MAX_TEXT - JSON.stringify(about).length - 100,
    );
    const nextCursor = end < opened.text.length ? toCursor(subject, { offset: end, next: 0 }) : undefined;
    return { data: { ...about, pages: opened.pages, nextCursor }, texts: [block] };
  },
});
