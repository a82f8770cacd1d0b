// Computations that picture a whole page. A layout cannot leave its worker, so planning and drawing each ask for it by source.
import { isDeepStrictEqual } from 'node:util';
import { type Box, overlaps } from '../ink/parse/box.ts';
import type { Tile } from '../ink/tiling/tiles.ts';
import { inkTouchesContent } from '../page/layout/overlap.ts';
import { layOutPage, type PageView } from '../page/paint/draw.ts';
import type { Encoded } from '../page/paint/raster.ts';
import { parsedInk } from './ink.ts';

export interface PageSource {
  html: string;
  inkml: string;
  region?: Box | undefined;
}

export interface PageTile extends Tile {
  /** The references of the images that it shows. */
  images: string[];
  hasInk: boolean;
}

export interface PagePlan {
  tiles: PageTile[];
  missingGlyphs: boolean;
}

/** Drawing follows planning, and one cursor follows another, nearly always in the same worker. */
let latest: { source: PageSource; view: PageView } | undefined;

async function viewOf(source: PageSource): Promise<PageView> {
  if (latest && isDeepStrictEqual(latest.source, source)) return latest.view;
  const view = await layOutPage(source.html, parsedInk(source.inkml), { region: source.region });
  latest = { source, view };
  return view;
}

export async function planPage(source: PageSource): Promise<PagePlan> {
  const view = await viewOf(source);
  const { strokes } = parsedInk(source.inkml);
  const hasInk = (tile: Tile) => strokes.some(({ box }) => overlaps(box, tile.box));
  const tiles = view.tiles.map((tile) => ({ ...tile, images: view.imagesIn(tile), hasInk: hasInk(tile) }));
  return { tiles, missingGlyphs: view.missingGlyphs };
}

/** The page's plan if its ink marks typed content or an image, and otherwise nothing: the ink can be drawn alone. */
export async function planAnnotatedPage(source: PageSource): Promise<PagePlan | undefined> {
  return inkTouchesContent(source.html, parsedInk(source.inkml)) ? planPage(source) : undefined;
}

export async function drawPageTiles(
  source: PageSource,
  tiles: Tile[],
  images: Map<string, Buffer>,
  maxBytes: number,
): Promise<Encoded[]> {
  const view = await viewOf(source);
  return Promise.all(tiles.map((tile) => view.render(tile, images, { maxBytes })));
}
