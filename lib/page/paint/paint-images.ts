import { type Box, between, intersection } from '../../ink/parse/box.ts';
import type { Tile } from '../../ink/tiling/tiles.ts';
import { inTile, type Layer } from './layer.ts';
import { openRaster } from './raster.ts';
import { isRaster, sniff } from './sniff.ts';

/** Printouts and most screenshots are less dark than this on average, from 0 to 255. */
const DARKEST_PAPER = 55;

/** The part of an image that falls in a tile; undefined if the bytes cannot be drawn. */
export async function imageLayer(
  bytes: Buffer,
  place: Box,
  tile: Tile,
): Promise<(Layer & { isPhoto: boolean }) | undefined> {
  if (!isRaster(await sniff(bytes))) return undefined;
  const { x, y, width, height } = inTile(place, tile);
  const whole = between(Math.floor(x), Math.floor(y), Math.ceil(x + width), Math.ceil(y + height));
  const seen = intersection(whole, between(0, 0, tile.width, tile.height));
  const data = await openRaster(bytes)
    .then(({ image }) =>
      image
        .resize(whole.width, whole.height, { fit: 'fill' })
        .extract({ left: seen.x - whole.x, top: seen.y - whole.y, width: seen.width, height: seen.height })
        .toColourspace('srgb')
        .ensureAlpha()
        .raw()
        .toBuffer(),
    )
    // One damaged or oversized image must not cost the rest of the page.
    .catch(() => undefined);
  return data && { ...seen, data, isPhoto: premultiply(data) > DARKEST_PAPER };
}

/** Returns the pixels' mean darkness on white. */
function premultiply(data: Buffer): number {
  let darkness = 0;
  for (let at = 0; at < data.length; at += 4) {
    const alpha = data[at + 3] ?? 0;
    if (alpha < 255)
      for (let channel = at; channel < at + 3; channel++) data[channel] = ((data[channel] ?? 0) * alpha) / 255;
    darkness += alpha - ((data[at] ?? 0) + (data[at + 1] ?? 0) + (data[at + 2] ?? 0)) / 3;
  }
  return darkness / (data.length / 4);
}
