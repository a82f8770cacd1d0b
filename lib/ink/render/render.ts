// Draws a tile of ink.
//
// - `path.ts` reduces a stroke's samples to a few straight lines, and `nib.ts` moves the pen's nib along each.
// - A canvas's pixels are shades (`shades.ts`): a paint, how much of the pixel it covers, and what lies under it.
// - `png.ts` gives the shades a palette and writes the file.
import type { Ink } from '../parse/parse.ts';
import type { Tile } from '../tiling/tiles.ts';
import { drawInk, type InkLayer } from './draw.ts';
import { encodePng } from './png.ts';

export type { InkLayer } from './draw.ts';

/** A PNG on white. */
export function renderTile(ink: Ink, tile: Tile): Buffer {
  const canvas = drawInk(ink, tile);
  return encodePng({ ...canvas, shades: canvas.shades.onWhite() });
}

/** One layer of a tile's ink as premultiplied RGBA, to lay over other things. */
export function renderLayer(ink: Ink, tile: Tile, layer: InkLayer): Buffer {
  const { width, height, stride, pixels, shades } = drawInk(ink, tile, [layer]);
  const channels = Array.from({ length: shades.count }, (_, shade) => shades.rgbaOf(shade)).flat();
  const colors = new Int32Array(Uint8ClampedArray.from(channels).buffer);
  const rgba = new Int32Array(width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const shade = pixels[y * stride + x] as number;
      if (shade !== 0) rgba[y * width + x] = colors[shade] as number;
    }
  }
  return Buffer.from(rgba.buffer);
}
