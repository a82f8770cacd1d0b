// Computations on ink. They take InkML and keep the strokes to themselves, since thousands of objects are slow to pass on.
import { LRUCache } from 'lru-cache';
import { inkId } from '../ink/parse/ink-id.ts';
import { type Ink, parseInk } from '../ink/parse/parse.ts';
import { renderTile } from '../ink/render/render.ts';
import { planTiles, type Tile } from '../ink/tiling/tiles.ts';

export interface InkSummary {
  /** Null if there are no strokes. */
  id: string | null;
  strokeCount: number;
  strokeBottoms: number[];
  damage: string | undefined;
}

/** One read runs several computations on the same ink. */
const recent = new LRUCache<string, Ink>({
  maxSize: 32_000_000,
  sizeCalculation: (_, inkml) => inkml.length + 1000,
  memoMethod: (inkml) => parseInk(inkml),
});

export const parsedInk = (inkml: string): Ink => recent.memo(inkml);

export function summariseInk(inkml: string): InkSummary {
  const ink = parsedInk(inkml);
  return {
    id: ink.strokes.length > 0 ? inkId(ink) : null,
    strokeCount: ink.strokes.length,
    strokeBottoms: ink.strokes.map(({ box }) => box.y + box.height),
    damage: ink.damage,
  };
}

const STROKE_ID_LENGTH = 12;

/** A short name for each stroke's geometry. */
export function strokeIds(inkml: string): string[] {
  const ink = parsedInk(inkml);
  return ink.strokes.map((stroke) => inkId({ ...ink, strokes: [stroke] }).slice(0, STROKE_ID_LENGTH));
}

export const planInkTiles = (inkml: string): Tile[] => planTiles(parsedInk(inkml));

export function drawInkTiles(inkml: string, tiles: Tile[]): Buffer[] {
  const ink = parsedInk(inkml);
  return tiles.map((tile) => renderTile(ink, tile));
}
