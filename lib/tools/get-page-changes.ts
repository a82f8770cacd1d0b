import { cursor, date, pageId } from './arguments.ts';
import { fromCursor, toCursor } from './cursor.ts';
import { roomBeside, textPart } from './result.ts';
import { defineTool } from './tool.ts';

export const getPageChanges = defineTool({
  name: 'get_page_changes',
  title: 'See what changed on a page',
  description:
    "Gives a diff of a page's Markdown since a date, strokes added or erased, and our own writes with their changeId. Use it to see what changed. Nothing is known from before historySince.",
  effect: 'reads',
  input: { pageId, since: date.describe('Monday, 2027-01-02 or 7d'), cursor },
  async run(notes, args) {
    const { data, diff, version } = await notes.query.pageChanges(args.pageId, args.since);
    const { offset } = fromCursor(version, args.cursor);
    if (!diff) return { data };
    const { block, end } = textPart(diff, offset, roomBeside(data));
    const nextCursor = end < diff.length ? toCursor(version, { offset: end, next: 0 }) : undefined;
    return { data: { ...data, nextCursor }, texts: [block] };
  },
});
