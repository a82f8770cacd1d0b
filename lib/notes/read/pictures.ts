import pLimit from 'p-limit';
import { compute } from '../../compute/compute.ts';
import type { Box, Ink } from '../../ink/parse/parse.ts';
import { planTiles, type Tile } from '../../ink/tiling/tiles.ts';
import type { OpenPage } from '../../mirror/session.ts';
import { inkTouchesContent } from '../../page/layout/overlap.ts';
import { ignoring } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { imageBudgetBytes } from './attachments.ts';

/** Each costs a Graph request. */
const DOWNLOADS_PER_CALL = 6;

export interface Picture {
  bytes: Buffer;
  mimeType: string;
}

/** A page cut into tiles, which are only drawn when asked for. */
export interface Pictures {
  tiles: Tile[];
  draw(tile: Tile, index: number, maxBytes: number): Promise<Picture>;
  /** What the reader should know of the tiles drawn so far. */
  notes(): string[];
}

const inkAlone = (call: Call, page: OpenPage, ink: Ink): Pictures => ({
  tiles: planTiles(ink),
  draw: async (tile, index) => ({
    bytes: await call.mirror.tileImage(page.inkName, ink, tile, index),
    mimeType: 'image/png',
  }),
  notes: () => [],
});

/** Typed content and images in their places, with the ink on top. */
export async function wholePage(call: Call, page: OpenPage, ink: Ink | undefined, region?: Box): Promise<Pictures> {
  const layout = await (await import('../../page/paint/draw.ts')).layOutPage(page.html, ink, { region });
  const { attachments } = await compute.readPage(page.html);
  const loading = new Map<string, Promise<Buffer | undefined>>();
  const left = new Set<string>();
  const oneAtATime = pLimit(1);
  let downloads = 0;
  const load = async (ref: string) => {
    const attachment = attachments.find((each) => each.ref === ref);
    const file =
      attachment &&
      ((await call.mirror.storedFile(page, attachment)) ??
        (downloads++ < DOWNLOADS_PER_CALL
          ? await call.mirror.downloadFile(page, attachment).catch(ignoring())
          : undefined));
    if (!file) left.add(ref);
    return file?.bytes;
  };
  return {
    tiles: layout.tiles,
    async draw(tile, _index, maxBytes) {
      const images = new Map<string, Buffer>();
      // In tile order, so that the cap on downloads falls on the last tiles.
      await oneAtATime(() =>
        Promise.all(
          layout.imagesIn(tile).map(async (ref) => {
            if (!loading.has(ref)) loading.set(ref, load(ref));
            const bytes = await loading.get(ref);
            if (bytes) images.set(ref, bytes);
          }),
        ),
      );
      return layout.render(tile, images, { maxBytes });
    },
    notes: () => [
      'Line wrapping of typed text is approximate.',
      ...(layout.missingGlyphs
        ? ['Some typed characters have no glyph in the font and show as boxes. The page text has them.']
        : []),
      ...(left.size > 0
        ? [
            `Drawn as empty boxes: ${[...left].slice(0, 20).join(', ')}. A call downloads at most ${DOWNLOADS_PER_CALL} images: call again, or use get_attachment.`,
          ]
        : []),
    ],
  };
}

/** Ink that marks up text or an image means nothing without it. */
export const picturesOfInk = async (call: Call, page: OpenPage, ink: Ink): Promise<Pictures> =>
  inkTouchesContent(page.html, ink) ? wholePage(call, page, ink) : inkAlone(call, page, ink);

/** As many tiles from `first` on as the budget allows, and at least one. */
export async function drawTiles(call: Call, pictures: Pictures, first: number) {
  const wanted = pictures.tiles.slice(first, first + Math.max(1, call.runtime.settings.MCP_IMAGE_BUDGET_TILES));
  let bytesLeft = imageBudgetBytes(call);
  const share = Math.floor(bytesLeft / wanted.length);
  const drawn = await Promise.all(wanted.map((tile, at) => pictures.draw(tile, first + at, share)));
  const images = drawn.filter((picture, at) => {
    bytesLeft -= picture.bytes.length;
    return bytesLeft >= 0 || at === 0;
  });
  const tiles = wanted.slice(0, images.length).map(({ box }, at) => ({
    tile: first + at + 1,
    x: Math.round(box.x),
    y: Math.round(box.y),
    width: Math.round(box.width),
    height: Math.round(box.height),
  }));
  return { images, tiles, tileCount: pictures.tiles.length, notes: images.length > 0 ? pictures.notes() : [] };
}
