import { overlaps } from '../../ink/parse/box.ts';
import type { Ink } from '../../ink/parse/parse.ts';
import type { Tile } from '../../ink/tiling/tiles.ts';
import { labelledBox } from '../layout/labels.ts';
import type { EmbedPiece, Piece } from '../layout/pieces.ts';
import { compress } from './compress.ts';
import { blend, inkLayer, type Layer, svgLayer } from './layer.ts';
import { imageLayer } from './paint-images.ts';
import { shapeMarkup } from './paint-shapes.ts';
import { textMarkup } from './paint-text.ts';
import type { Encoded } from './raster.ts';

interface Scene {
  pieces: Piece[];
  ink: Ink;
  /** An embed's attachment reference, and its bytes if it is an image that has been fetched. */
  contentOf(embed: EmbedPiece): { ref: string | undefined; bytes: Buffer | undefined };
}

async function drawEmbeds(pieces: Piece[], contentOf: Scene['contentOf'], tile: Tile) {
  const embeds = pieces.filter((piece) => piece.kind === 'embed');
  const drawn = await Promise.all(
    embeds.map(async (embed) => {
      const { ref, bytes } = contentOf(embed);
      const layer = bytes && (await imageLayer(bytes, embed.box, tile));
      return { layer, standIn: layer ? [] : labelledBox(embed, tile.box, { ref, unreadable: bytes !== undefined }) };
    }),
  );
  return { images: drawn.flatMap(({ layer }) => layer ?? []), standIns: drawn.flatMap(({ standIn }) => standIn) };
}

function pieceLayer(pieces: Piece[], tile: Tile): Promise<Layer> {
  const drawn = pieces
    .filter((piece) => piece.kind !== 'embed')
    .map((piece) => (piece.kind === 'text' ? textMarkup(piece, tile) : shapeMarkup(piece, tile)));
  const size = `width="${tile.width}" height="${tile.height}"`;
  return svgLayer(`<svg xmlns="http://www.w3.org/2000/svg" ${size}>${drawn.join('')}</svg>`);
}

export async function paint({ ink, contentOf, ...scene }: Scene, tile: Tile, maxBytes: number): Promise<Encoded> {
  const inView = ({ box }: Piece) => overlaps(box, tile.box);
  const visible = scene.pieces.filter(inView);
  const { images, standIns } = await drawEmbeds(visible, contentOf, tile);
  const pieces = [...visible, ...standIns.filter(inView)];
  const backgrounds = pieces.filter(({ kind }) => kind === 'rectangle');
  const foreground = pieces.filter(({ kind }) => kind !== 'rectangle');
  const [canvas, typed] = await Promise.all([pieceLayer(backgrounds, tile), pieceLayer(foreground, tile)]);
  const highlights = inkLayer(ink, tile, 'highlighters');
  const pens = inkLayer(ink, tile, 'pens');

  for (const image of images) blend(canvas, image);
  const hasPhoto = images.some(({ isPhoto }) => isPhoto);
  // On a photo, a stroke of any colour could be lost without a pale edge.
  if (hasPhoto) for (const x of [-1, 1]) for (const y of [-1, 1]) blend(canvas, { ...pens, x, y }, 'white');
  blend(canvas, typed);
  blend(canvas, highlights, 'multiply');
  blend(canvas, pens);
  return compress(canvas, { hasImage: images.length > 0, hasPhoto, maxBytes });
}
