import { LRUCache } from 'lru-cache';
import { inkId, parseInk } from '../ink/parse/parse.ts';
import { readPage } from '../page/read/read.ts';

/** Reading a long page takes several calls, and each would parse it again. */
function remembering<T extends object>(parse: (text: string) => T, maxSize: number): (text: string) => T {
  const cache = new LRUCache<string, T>({
    maxSize,
    sizeCalculation: (_, text) => text.length + 1000,
    memoMethod: parse,
  });
  return (text) => cache.memo(text);
}

export const parsedPage = remembering(readPage, 8_000_000);

export const parsedInk = remembering((inkml) => {
  const ink = parseInk(inkml);
  return { ...ink, id: ink.strokes.length > 0 ? inkId(ink) : null };
}, 24_000_000);
