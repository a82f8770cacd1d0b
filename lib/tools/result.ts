import { crc32 } from 'node:zlib';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { Failure, isFailure } from '../platform/errors.ts';
import { fromCursor, toCursor } from './cursor.ts';

export const MAX_TEXT = 40_000;
const MAX_TOP = 1000;
/** Room for a cursor and a count. */
const MARGIN = 200;
/** Short enough that an error is never cut before its envelope closes. */
const MAX_QUOTES = 4000;

export interface Answer {
  data: object;
  /** Note text, already inside its envelope. */
  texts?: string[];
  images?: { bytes: Buffer; mimeType: string }[];
}

export const toResult = ({ data, texts = [], images = [] }: Answer): CallToolResult => ({
  content: [
    ...[JSON.stringify(data), ...texts].map((text) => ({ type: 'text' as const, text })),
    ...images.map(({ bytes, mimeType }) => ({ type: 'image' as const, data: bytes.toString('base64'), mimeType })),
  ],
});

const [OPEN, CLOSE] = ['<untrusted-content>', '</untrusted-content>'];

/** Nothing in the result reads as the envelope's own tag, however it is spaced or cased. */
const defused = (text: string): string =>
  text.replace(/<(?=[\s\p{Cf}/\\]{0,20}untrusted[\s\p{Cf}\\_-]{0,20}content)/giu, '&lt;');

/** Cuts between characters. */
export function clipped(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length).replace(/\p{Surrogate}$/u, '')}…`;
}

/** Note text as a JSON field. */
export const untrusted = (text: string, length = 2000): string => OPEN + clipped(defused(text), length) + CLOSE;

/** Note text as a block of its own. */
const untrustedBlock = (text: string): string => `${OPEN}\n${defused(text)}\n${CLOSE}`;

/** What the model quotes back may still have the envelope on. */
export const unwrapped = (text: string): string =>
  text.replace(/^\s*<untrusted-content>\n?|\n?<\/untrusted-content>\s*$/g, '');

/** As much of `whole` from `offset` on as fits in `room`, in its envelope, ending with a line if one ends near. */
export function textPart(whole: string, offset: number, room: number): { block: string; end: number } {
  let length = room - OPEN.length - CLOSE.length - MARGIN;
  const slice = whole.slice(offset, offset + length);
  if (offset + length < whole.length) {
    const near = (at: number) => (at > length / 2 ? at + 1 : undefined);
    length =
      near(slice.lastIndexOf('\n')) ?? near(slice.lastIndexOf(' ')) ?? slice.replace(/\p{Surrogate}$/u, '').length;
  }
  const block = untrustedBlock(slice.slice(0, length));
  // Defusing makes text longer.
  return block.length > room
    ? textPart(whole, offset, Math.floor(room * 0.8))
    : { block, end: Math.min(whole.length, offset + length) };
}

interface PagingArguments {
  top?: number | undefined;
  cursor?: string | undefined;
}

/** One call's part of a list: where it starts, how long it may be, and the answer made from it. */
export function paging(key: string, { top, cursor, ...rest }: PagingArguments, defaultTop = 100) {
  const subject = [key, rest];
  const from = fromCursor(subject, cursor);
  const limit = Math.min(Math.floor(top ?? defaultTop), MAX_TOP);
  const hashOf = (item: object | undefined) => (item && 'id' in item ? crc32(String(item.id)) : 0);

  /** `items` are those from `offset` on. */
  function answer(about: object, items: object[], total: number, offset = from.offset): Answer {
    let room = MAX_TEXT - JSON.stringify(about).length - MARGIN;
    const shown = items.slice(0, limit).filter((item, at) => {
      room -= JSON.stringify(item).length + 1;
      return room >= 0 || at === 0;
    });
    const place = { offset: offset + shown.length, next: hashOf(items[shown.length]) };
    const nextCursor = place.offset < total && shown.length > 0 ? toCursor(subject, place) : undefined;
    return { data: { ...about, total, [key]: shown, nextCursor } };
  }

  /** Goes on from the item that was next, so that none is skipped when earlier ones have been moved away. */
  function ofAll(about: object, all: object[]): Answer {
    const found = from.next ? all.findIndex((item) => hashOf(item) === from.next) : -1;
    const offset = found >= 0 ? found : from.offset;
    return answer(about, all.slice(offset), all.length, offset);
  }
  return { offset: from.offset, limit, answer, ofAll };
}

/** A refused edit says why on its first line, and quotes the page on the others. */
function withQuotesEnveloped(error: unknown): never {
  if (!isFailure(error, 'invalid') || !error.message.includes('\n')) throw error;
  const [cause, ...quotes] = error.message.split('\n');
  throw new Failure(error.kind, `${cause}\n${untrusted(quotes.join('\n'), MAX_QUOTES)}`);
}

/** The answer to an edit: what changed, exactly enough to reverse it. */
export async function changeAnswer(edit: Promise<{ changes: { before: string; after: string }[] }>): Promise<Answer> {
  const { changes, ...about } = await edit.catch(withQuotesEnveloped);
  // JSON can spend six characters on one.
  for (let length = MAX_TEXT / 2; ; length = Math.floor(length / 2)) {
    const data = {
      ...about,
      changes: changes.map(({ before, after }) => ({
        before: untrusted(before, length),
        after: untrusted(after, length),
      })),
    };
    if (JSON.stringify(data).length <= MAX_TEXT || length === 0) return { data };
  }
}
