// One page as a result: as much of its text and as many of its tiles as fit, and a cursor to the rest.
import type { Reading } from '../notes/read/read.ts';
import { fromCursor, toCursor } from './cursor.ts';
import { type Answer, roomBeside, textPart } from './result.ts';

/** Less room than this is not worth starting another block in. */
const MIN_PART = 2000;

/** Parts of several texts that are paged as if they were one. `from` and `end` count through them all. */
function textBlocks(texts: string[], from: number, room: number): { blocks: string[]; end: number } {
  const blocks: string[] = [];
  let textStart = 0;
  let end = from;
  let roomLeft = room;
  for (const text of texts) {
    const holdsEnd = end >= textStart && end < textStart + text.length;
    // The first text gets its block even when it is empty.
    const isFirst = from === 0 && blocks.length === 0;
    if ((holdsEnd || isFirst) && roomLeft >= MIN_PART) {
      const part = textPart(text, end - textStart, roomLeft);
      blocks.push(part.block);
      end = textStart + part.end;
      roomLeft -= part.block.length;
    }
    textStart += text.length;
  }
  return { blocks, end };
}

export async function pageAnswer(page: Reading, cursor: string | undefined): Promise<Answer> {
  const from = fromCursor(page.version, cursor);
  const { ink, images, tileCount, notes } = await page.draw(from.next);
  if (page.advice) notes.push(page.advice);
  const data = { ...page.identity, ...page.freshness, ink, notes: notes.length > 0 ? notes : undefined };

  const texts = [page.typed, ...page.handwriting];
  const { length } = texts.join('');
  // A cursor can stand at offset 0 of an empty text, which is then not sent again.
  const { blocks, end } = textBlocks(cursor && length === 0 ? [] : texts, from.offset, roomBeside(data));

  const place = { offset: end, next: from.next + images.length };
  const hasMore = place.offset < length || place.next < tileCount;
  return { data: { ...data, nextCursor: hasMore ? toCursor(page.version, place) : undefined }, texts: blocks, images };
}
