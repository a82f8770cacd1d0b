// A page as pictures. layout/ places its pieces, ink/ cuts the page into tiles, and paint.ts draws one tile as layers.
import { setImmediate } from 'node:timers/promises';
import { type Box, overlaps } from '../../ink/parse/box.ts';
import type { Ink } from '../../ink/parse/parse.ts';
import { planTiles, type Tile } from '../../ink/tiling/tiles.ts';
import { layOut } from '../layout/flow.ts';
import { titlePieces } from '../layout/labels.ts';
import type { EmbedPiece, Piece } from '../layout/pieces.ts';
import { attachmentsOf } from '../model/attachments.ts';
import { parsePage } from '../model/parse.ts';
import { titleOf } from '../read/read.ts';
import type { Encoded } from './raster.ts';

export interface PageView {
  tiles: Tile[];
  /** Whether any character in the tiles is drawn as a placeholder. */
  missingGlyphs: boolean;
  /** The references of the images that a tile shows. */
  imagesIn(tile: Tile): string[];
  /** An image that is not among `images` is drawn as a labelled box. `maxBytes` is met where legibility allows. */
  render(tile: Tile, images: ReadonlyMap<string, Buffer>, options?: { maxBytes?: number }): Promise<Encoded>;
}

/** Four of these are 700 KB in base64. */
const TILE_BYTES = 131_000;
const NO_INK: Ink = { strokes: [], bounds: undefined, damage: undefined };

/** Lines and rows touch. Without a gap between them, the tiles would have nowhere to end. */
function toCover({ kind, box }: Piece): Box {
  const air = kind === 'text' || kind === 'rectangle' ? 1.5 : 0;
  return { ...box, y: box.y + air, height: box.height - 2 * air };
}

/** Places a page's content and cuts it into tiles. Nothing is drawn until a tile is asked for. */
export async function layOutPage(
  html: string,
  ink: Ink = NO_INK,
  { region }: { region?: Box } = {},
): Promise<PageView> {
  const document = parsePage(html);
  await setImmediate();
  const content = layOut(document);
  await setImmediate();
  const pieces = [
    ...titlePieces(
      titleOf(document) ?? '',
      content.map(({ box }) => box),
      ink,
    ),
    ...content,
  ];
  const tiles = planTiles(ink, { alsoCover: pieces.map(toCover), region });
  const attachments = attachmentsOf(document);
  const embeds = pieces.filter((piece) => piece.kind === 'embed');

  return {
    tiles,
    missingGlyphs: pieces.some(
      (piece) => piece.kind === 'text' && piece.line.missingGlyphs && (!region || overlaps(piece.box, region)),
    ),
    imagesIn: (tile) =>
      embeds.flatMap(({ element, box }) => {
        const attachment = attachments.get(element);
        return attachment?.kind === 'image' && overlaps(box, tile.box) ? attachment.ref : [];
      }),
    async render(tile, images, { maxBytes = TILE_BYTES } = {}) {
      const contentOf = ({ element }: EmbedPiece) => {
        const { ref, kind } = attachments.get(element) ?? {};
        return { ref, bytes: ref && kind === 'image' ? images.get(ref) : undefined };
      };
      const { paint } = await import('./paint.ts');
      return paint({ pieces, ink, contentOf }, tile, maxBytes);
    },
  };
}
