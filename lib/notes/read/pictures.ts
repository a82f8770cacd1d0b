import { compute } from '../../compute/compute.ts';
import { overlaps } from '../../ink/parse/box.ts';
import type { Box, Ink } from '../../ink/parse/parse.ts';
import { planTiles, type Tile } from '../../ink/tiling/tiles.ts';
import type { OpenPage } from '../../mirror/session.ts';
import { inkTouchesContent } from '../../page/layout/overlap.ts';
import { counted } from '../../platform/text.ts';
import type { Call } from '../call.ts';
import { imageBudgetBytes } from './attachments.ts';
import { PageImages } from './page-images.ts';

export interface Picture {
  bytes: Buffer;
  mimeType: string;
}

/** A page cut into tiles, which are only drawn when asked for. */
export interface Pictures {
  tiles: Tile[];
  draw(tile: Tile, index: number, maxBytes: number): Promise<Picture>;
  /** Fetches the images of the first tile, and of those after it that one call can afford. Returns those tiles. */
  prepare(tiles: Tile[]): Promise<Tile[]>;
  /** What the reader should know of these tiles, once they are drawn. */
  notes(tiles: Tile[]): string[];
}

const inkAlone = (call: Call, page: OpenPage, ink: Ink): Pictures => ({
  tiles: planTiles(ink),
  draw: async (tile, index) => ({
    bytes: await call.mirror.tileImage(page.inkName, ink, tile, index),
    mimeType: 'image/png',
  }),
  prepare: async (tiles) => tiles,
  notes: () => [],
});

/** Typed content and images in their places, with the ink on top. */
export async function wholePage(call: Call, page: OpenPage, ink: Ink | undefined, region?: Box): Promise<Pictures> {
  const layout = await (await import('../../page/paint/draw.ts')).layOutPage(page.html, ink, { region });
  const { attachments } = await compute.readPage(page.html);
  const images = new PageImages(call, page, attachments);
  const caveats = ['Line wrapping of typed text is approximate.'];
  if (layout.missingGlyphs) {
    caveats.push('Some typed characters have no glyph in the fonts and show as boxes. The page text has them.');
  }
  return {
    tiles: layout.tiles,
    async prepare([first, ...further]) {
      if (!first) return [];
      await images.load(layout.imagesIn(first));
      const prepared = [first];
      for (const tile of further) {
        if (!(await images.loadIfAffordable(layout.imagesIn(tile)))) break;
        prepared.push(tile);
      }
      return prepared;
    },
    async draw(tile, _index, maxBytes) {
      const refs = layout.imagesIn(tile);
      await images.load(refs);
      const inTile = new Map([...images.bytes].filter(([ref]) => refs.includes(ref)));
      return layout.render(tile, inTile, { maxBytes });
    },
    notes: (tiles) => [...caveats, ...images.notesOn(tiles.flatMap((tile) => layout.imagesIn(tile)))],
  };
}

/**
 * The tiles that have ink, which are the ones that transcripts number. Ink that marks up text or an image means nothing
 * without it, so it is drawn on top of them.
 */
export async function picturesOfInk(call: Call, page: OpenPage, ink: Ink): Promise<Pictures> {
  if (!inkTouchesContent(page.html, ink)) return inkAlone(call, page, ink);
  const whole = await wholePage(call, page, ink);
  const inked = whole.tiles.filter((tile) => ink.strokes.some(({ box }) => overlaps(box, tile.box)));
  const leftOut = whole.tiles.length - inked.length;
  if (leftOut === 0) return whole;
  const note = `Only tiles with ink are sent and numbered here. view_page has the rest: ${counted(leftOut, 'tile')} without ink.`;
  return { ...whole, tiles: inked, notes: (tiles) => [...whole.notes(tiles), note] };
}

/** As many tiles from `first` on as the budgets allow, and at least one. */
export async function drawTiles(call: Call, pictures: Pictures, first: number) {
  const most = Math.max(1, call.runtime.settings.MCP_IMAGE_BUDGET_TILES);
  const wanted = await pictures.prepare(pictures.tiles.slice(first, first + most));
  let bytesLeft = imageBudgetBytes(call);
  const share = Math.floor(bytesLeft / wanted.length);
  const drawn = await Promise.all(wanted.map((tile, at) => pictures.draw(tile, first + at, share)));
  const images = drawn.filter((picture, at) => {
    bytesLeft -= picture.bytes.length;
    return bytesLeft >= 0 || at === 0;
  });
  const sent = wanted.slice(0, images.length);
  const tiles = sent.map(({ box }, at) => ({
    tile: first + at + 1,
    x: Math.round(box.x),
    y: Math.round(box.y),
    width: Math.round(box.width),
    height: Math.round(box.height),
  }));
  return { images, tiles, tileCount: pictures.tiles.length, notes: sent.length > 0 ? pictures.notes(sent) : [] };
}

/** Says which tiles a partial transcript lacks. One that was saved when the page had more tiles lacks all of today's. */
export function missingTileNotes(missingTiles: number[], tileCount: number): string[] {
  const isRetiled = missingTiles.some((tile) => tile > tileCount);
  const missing = isRetiled ? Array.from({ length: tileCount }, (_, index) => index + 1) : missingTiles;
  return missing.length > 0 ? [`Not transcribed yet: tiles ${missing.join(', ')}.`] : [];
}
