import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { renderTile } from '../../lib/ink/render/render.ts';
import { toInkml } from '../../lib/simulator/handwriting.ts';

const fixturePath = (name) => join(import.meta.dirname, '../fixtures/ink', `${name}.inkml`);
export const fixture = (name) => readFileSync(fixturePath(name), 'utf8');
export const inkOf = (...strokes) => parseInk(toInkml(strokes.flat()));

export const line = (points, style = {}) => ({
  color: '#000000',
  width: 2,
  points: points.map(([x, y, pressure]) => ({ x, y, pressure })),
  ...style,
});

/** A stroke's points as [x, y] pairs, to a hundredth of a pixel. */
export const positions = ({ points }) =>
  Array.from({ length: points.length / 3 }, (_, index) =>
    [...points.subarray(3 * index, 3 * index + 2)].map((value) => Math.round(value * 100) / 100),
  );

/** A rendered tile, decoded by another library. `at` gives the [red, green, blue] at a place on the page. */
export async function picture(ink, tile) {
  const png = renderTile(ink, tile);
  const { data, info } = await sharp(png).toColourspace('srgb').raw().toBuffer({ resolveWithObject: true });
  const at = (x, y) => {
    const offset =
      3 * (Math.floor((y - tile.box.y) * tile.scale) * info.width + Math.floor((x - tile.box.x) * tile.scale));
    return [...data.subarray(offset, offset + 3)];
  };
  return { png, data, at, width: info.width, height: info.height };
}

export const isPaper = (color) => color.length === 3 && color.every((channel) => channel === 255);
