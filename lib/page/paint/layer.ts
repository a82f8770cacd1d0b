import type { Box } from '../../ink/parse/box.ts';
import type { Ink } from '../../ink/parse/parse.ts';
import { type InkLayer, renderLayer } from '../../ink/render/render.ts';
import type { Tile } from '../../ink/tiling/tiles.ts';
import { rasterise } from '../../platform/resvg.ts';

/** Premultiplied RGBA pixels, at a place in a tile. */
export interface Layer extends Box {
  data: Buffer;
}

/** A box of the page in a tile's pixels. */
export const inTile = ({ x, y, width, height }: Box, { box, scale }: Tile): Box => ({
  x: (x - box.x) * scale,
  y: (y - box.y) * scale,
  width: width * scale,
  height: height * scale,
});

export async function svgLayer(svg: string): Promise<Layer> {
  const { pixels, width, height } = await rasterise(svg);
  return { data: pixels, x: 0, y: 0, width, height };
}

export function inkLayer(ink: Ink, tile: Tile, layer: InkLayer): Layer {
  return { data: renderLayer(ink, tile, layer), x: 0, y: 0, width: tile.width, height: tile.height };
}

/**
 * Lays a layer on a canvas. `multiply` tints what is below and leaves black as it is; `white` paints only the layer's
 * shape. Layers are mostly clear, and skipping those pixels makes this several times faster than sharp's compositing.
 */
export function blend(canvas: Layer, layer: Layer, mode: 'over' | 'multiply' | 'white' = 'over'): void {
  const [below, above] = [canvas.data, layer.data];
  const [left, right] = [Math.max(0, layer.x), Math.min(canvas.width, layer.x + layer.width)];
  for (let y = Math.max(0, layer.y); y < Math.min(canvas.height, layer.y + layer.height); y++) {
    let from = 4 * ((y - layer.y) * layer.width + left - layer.x);
    for (let to = 4 * (y * canvas.width + left), end = to + 4 * (right - left); to < end; to += 4, from += 4) {
      const alpha = above[from + 3] ?? 0;
      if (alpha === 0) continue;
      const cover = below[to + 3] ?? 0;
      for (let channel = 0; channel < 4; channel++) {
        const under = below[to + channel] ?? 0;
        const over = mode === 'white' ? alpha : (above[from + channel] ?? 0);
        const shows = mode === 'multiply' ? 255 - cover + under : 255;
        below[to + channel] = (over * shows + under * (255 - alpha) + 127) / 255;
      }
    }
  }
}
