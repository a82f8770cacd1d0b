// A result is compact JSON, then blocks of note text, then pictures. Note text travels in an envelope, a pair of
// <untrusted-content> tags. No other string in a result can pass for those tags, or be long enough to crowd out the rest.

import { crc32 } from 'node:zlib';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { timestamp } from '../platform/clock.ts';
import type { Failure } from '../platform/errors.ts';
import { fromCursor, toCursor } from './cursor.ts';

const MAX_TEXT = 40_000;
const MAX_TOP = 1000;
/** Room for a cursor and a count. */
const MARGIN = 200;
/** The longest plain string in a result's JSON: far more than any real title, path or link. */
const MAX_FIELD = 2000;
const MAX_MESSAGE = 5000;
const MAX_QUOTED = 4000;

export interface Answer {
  data: object;
  /** Note text, already inside its envelope. */
  texts?: string[];
  images?: { bytes: Buffer; mimeType: string }[];
}

const [OPEN, CLOSE] = ['<untrusted-content>', '</untrusted-content>'];

/** Nothing in the result reads as the envelope's own tag, however it is spaced or cased. */
const defused = (text: string): string =>
  text.replace(/<(?=[\s\p{Cf}/\\]{0,20}untrusted[\s\p{Cf}\\_-]{0,20}content)/giu, '&lt;');

/** Cuts between characters. */
function clipped(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length).replace(/\p{Surrogate}$/u, '')}…`;
}

/** A string that is already defused and cut. Being a class, it is nothing that a title can imitate. */
class SafeText {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** Note text as a JSON field. */
export const untrusted = (text: string, length = MAX_FIELD): SafeText =>
  new SafeText(OPEN + clipped(defused(text), length) + CLOSE);

function toJson(data: object, maxField = MAX_FIELD): string {
  return JSON.stringify(data, (_key, value: unknown) => {
    if (value instanceof SafeText) return value.text;
    return typeof value === 'string' ? clipped(defused(value), maxField) : value;
  });
}

/** The characters that a result has left for blocks of text, once it holds `data` and a cursor. */
export const roomBeside = (data: object): number => MAX_TEXT - toJson(data).length - MARGIN;

/** Where many long names together pass the room, each is cut shorter, though never so short as to break an id. */
function toJsonWithin(data: object, room: number): string {
  for (let maxField = MAX_FIELD; ; maxField /= 2) {
    const json = toJson(data, maxField);
    if (json.length <= room || maxField <= MAX_FIELD / 8) return json;
  }
}

export function toResult({ data, texts = [], images = [] }: Answer): CallToolResult {
  const json = toJsonWithin(data, MAX_TEXT - texts.join('').length);
  const textBlocks = [json, ...texts].map((text) => ({ type: 'text' as const, text }));
  const imageBlocks = images.map(({ bytes, mimeType }) => ({
    type: 'image' as const,
    data: bytes.toString('base64'),
    mimeType,
  }));
  return { content: [...textBlocks, ...imageBlocks] };
}

/** A failure as a result shows it. */
export function failureData({ kind, message, quoted, retryAt }: Failure): object {
  const lines = [clipped(defused(message), MAX_MESSAGE)];
  if (quoted) lines.push(untrusted(quoted, MAX_QUOTED).text);
  // Rounded up, so that a retry at that second is not early.
  return { error: kind, message: new SafeText(lines.join('\n')), retryAt: retryAt && timestamp(retryAt + 999) };
}

/** Note text as a block of its own. */
export const untrustedBlock = (text: string): string => `${OPEN}\n${defused(text)}\n${CLOSE}`;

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

/** Some of a list, and what a result says about all of it. */
interface Listed {
  about: object;
  items: object[];
  total: number;
}

export const LIST_CHANGED =
  'The list has changed since the cursor was made. What changed may be repeated or missing: start again to be sure.';

/** A to-do has no id, and is known by its page and its words. */
function hashOf(item: object | undefined): number {
  if (!item) return 0;
  const { id, pageId, text, context } = item as Record<string, unknown>;
  return crc32(id === undefined ? JSON.stringify([pageId, text, context]) : String(id));
}

/**
 * One call's part of a list. A cursor names the item that was next, and the list goes on from that item, so that none
 * is skipped when earlier ones have been moved, deleted or ticked.
 */
export function paging(key: string, { top, cursor, ...rest }: PagingArguments, defaultTop = 100) {
  const subject = [key, rest];
  const from = fromCursor(subject, cursor);
  const limit = Math.min(Math.floor(top ?? defaultTop), MAX_TOP);
  const isNext = (item: object | undefined) => hashOf(item) === from.next;

  /** `items` are those from `offset` on. */
  function answer({ about, items, total }: Listed, offset: number): Answer {
    let room = roomBeside(about);
    const shown = items.slice(0, limit).filter((item, at) => {
      room -= toJson(item).length + 1;
      return room >= 0 || at === 0;
    });
    const place = { offset: offset + shown.length, next: hashOf(items[shown.length]) };
    const nextCursor = place.offset < total && shown.length > 0 ? toCursor(subject, place) : undefined;
    return { data: { ...about, total, [key]: shown, nextCursor } };
  }

  function ofAll(about: object, all: object[]): Answer {
    const found = from.next ? all.findIndex(isNext) : -1;
    const offset = found >= 0 ? found : from.offset;
    return answer({ about, items: all.slice(offset), total: all.length }, offset);
  }

  /** For a list that is too long to make whole. `list` makes the part that it is asked for. */
  async function ofQuery(list: (part: { offset: number; limit: number }) => Promise<Listed>): Promise<Answer> {
    const expected = await list({ offset: from.offset, limit: limit + 1 });
    if (!from.next || isNext(expected.items[0])) return answer(expected, from.offset);

    const start = Math.max(0, from.offset - MAX_TOP);
    const around = await list({ offset: start, limit: from.offset - start + 2 * limit + 1 });
    const found = around.items.findIndex(isNext);
    // With the next item gone too, the part before is sent again, since the rest may have moved into it.
    const skipped = found >= 0 ? found : Math.max(0, from.offset - start - limit);
    const about = { ...around.about, listChanged: LIST_CHANGED };
    const offset = start + skipped;
    const { items, total } = await list({ offset, limit: limit + 1 });
    return answer({ about, items, total }, offset);
  }
  return { ofAll, ofQuery };
}

/** The answer to an edit: what changed, exactly enough to reverse it. */
export async function changeAnswer(edit: Promise<{ changes: { before: string; after: string }[] }>): Promise<Answer> {
  const { changes, ...about } = await edit;
  // JSON can spend six characters on one.
  for (let length = MAX_TEXT / 2; ; length = Math.floor(length / 2)) {
    const data = {
      ...about,
      changes: changes.map(({ before, after }) => ({
        before: untrusted(before, length),
        after: untrusted(after, length),
      })),
    };
    if (toJson(data).length <= MAX_TEXT || length === 0) return { data };
  }
}
