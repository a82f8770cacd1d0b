// The one async face for work that can hold the CPU: parsing, laying out, composing and extracting.
import { LRUCache } from 'lru-cache';
import { inkId, parseInk } from '../ink/parse/parse.ts';
import { readPage } from '../page/read/read.ts';

/** Reading a long page takes several calls, and each would parse it again. */
function cached<T extends object>(parse: (text: string) => T, maxSize: number): (text: string) => Promise<T> {
  const cache = new LRUCache<string, T>({
    maxSize,
    sizeCalculation: (_, text) => text.length + 1000,
    memoMethod: parse,
  });
  return async (text) => cache.memo(text);
}

function parseInkWithId(inkml: string) {
  const ink = parseInk(inkml);
  return { ...ink, id: ink.strokes.length > 0 ? inkId(ink) : null };
}

export const compute = {
  readPage: cached(readPage, 8_000_000),
  parseInk: cached(parseInkWithId, 24_000_000),
};
