// Encodes a page's tiles in a new process, and prints the CPU time and the bytes. Loading sharp counts; drawing does not.
// Usage: ink-encoder.mjs ours|palette|truecolour FILE
import { readFileSync } from 'node:fs';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { drawInk } from '../../lib/ink/render/draw.ts';
import { encodePng } from '../../lib/ink/render/png.ts';
import { renderLayer } from '../../lib/ink/render/render.ts';
import { planTiles } from '../../lib/ink/tiling/tiles.ts';

const [encoder, file] = process.argv.slice(2);
const ink = parseInk(readFileSync(file, 'utf8'));

/** Draws a tile, and returns the step that encodes it. */
function prepare(tile) {
  if (encoder === 'ours') {
    const canvas = drawInk(ink, tile);
    return () => encodePng({ ...canvas, shades: canvas.shades.onWhite() });
  }
  const rgba = renderLayer(ink, tile, 'pens');
  const raw = { width: tile.width, height: tile.height, channels: 4, premultiplied: true };
  const options = encoder === 'palette' ? { palette: true, colours: 16, effort: 1, dither: 0 } : {};
  return async () => {
    const { default: sharp } = await import('sharp');
    return sharp(rgba, { raw }).flatten({ background: 'white' }).png(options).toBuffer();
  };
}

let ms = 0;
let bytes = 0;
for (const tile of planTiles(ink)) {
  const encode = prepare(tile);
  const before = process.cpuUsage();
  bytes += (await encode()).length;
  const { user, system } = process.cpuUsage(before);
  ms += (user + system) / 1000;
}
console.log(JSON.stringify({ ms, bytes }));
