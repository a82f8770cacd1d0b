import { promisify } from 'node:util';
import { constants, crc32, deflate } from 'node:zlib';
import type { Color } from './paint.ts';
import { BINS, choosePalette, shadesOf } from './palette.ts';

// Ink on paper has few colours, so a palette PNG is a fraction of the size of resvg's own, and quicker to make.

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
/** Four of these fit 700 KB of base64. */
const TARGET_BYTES = 130_000;
/**
 * A crowded tile gives up shades at the edges of its strokes, a step at a time, until it is small enough. A step is not
 * tried if the tile has too many changes of colour for it to succeed.
 */
const STEPS = [
  { spacing: 36, mostChanges: 190_000 },
  { spacing: 110, mostChanges: 235_000 },
  { spacing: 240, mostChanges: Infinity },
] as const;

function chunk(type: string, data: Uint8Array): Buffer {
  const bytes = Buffer.alloc(data.length + 12);
  bytes.writeUInt32BE(data.length);
  bytes.write(type, 4);
  bytes.set(data, 8);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), data.length + 8);
  return bytes;
}

/**
 * Lays a row of pixels on white and adds them to `totals`. Each inked pixel's column and bin are stored from
 * `pixels[count]` on, over pixels already read, so that later passes skip the paper. Returns the new count.
 */
function binRow(pixels: Int32Array, start: number, width: number, totals: Int32Array, count: number): number {
  for (let column = 0; column < width; column++) {
    const pixel = pixels[start + column] as number;
    if (pixel === 0 || pixel === -1) continue;
    const paper = 255 - (pixel >>> 24);
    const red = (pixel & 255) + paper;
    const green = ((pixel >> 8) & 255) + paper;
    const blue = ((pixel >> 16) & 255) + paper;
    const bin = ((red & 240) << 4) | (green & 240) | ((blue & 240) >> 4);
    (totals[4 * bin] as number)++;
    (totals[4 * bin + 1] as number) += red;
    (totals[4 * bin + 2] as number) += green;
    (totals[4 * bin + 3] as number) += blue;
    pixels[count++] = column * BINS + bin;
  }
  return count;
}

/** How many inked pixels differ from the one on their left. */
function changesIn(entries: Int32Array): number {
  let changes = 0;
  for (let at = 1; at < entries.length; at++) if (entries[at] !== (entries[at - 1] as number) + BINS) changes++;
  return changes;
}

function packRow(entries: Int32Array, indexOfBin: Uint8Array, depth: number, rows: Uint8Array, start: number): void {
  for (let at = 0; at < entries.length; at++) {
    const entry = entries[at] as number;
    const bit = (entry >> 12) * depth;
    (rows[start + (bit >> 3)] as number) |= (indexOfBin[entry & (BINS - 1)] as number) << (8 - depth - (bit & 7));
  }
}

/** Encodes premultiplied RGBA, which it overwrites, as a PNG on white. `solids` are colours to keep exactly. */
export async function encodePng(rgba: Buffer, width: number, height: number, solids: Color[] = []): Promise<Buffer> {
  const pixels = new Int32Array(rgba.buffer, rgba.byteOffset, width * height);
  const totals = new Int32Array(4 * BINS);
  const inkedRows: Int32Array[] = [];
  let count = 0;
  for (let row = 0; row < height; row++) {
    const end = binRow(pixels, row * width, width, totals, count);
    inkedRows.push(pixels.subarray(count, end));
    count = end;
  }
  const shades = shadesOf(totals);
  let png = SIGNATURE;
  const changes = count > STEPS[0].mostChanges ? changesIn(pixels.subarray(0, count)) : count;
  for (const { spacing } of STEPS.filter(({ mostChanges }) => changes <= mostChanges)) {
    const { colors, indexOfBin } = choosePalette(shades, solids, spacing);
    const depth = colors.length <= 16 ? 4 : 8;
    // Each row starts with a filter byte, left at 0.
    const stride = 1 + Math.ceil((width * depth) / 8);
    const rows = new Uint8Array(stride * height);
    inkedRows.forEach((entries, row) => void packRow(entries, indexOfBin, depth, rows, row * stride + 1));
    const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, depth, 3, 0, 0, 0]);
    header.writeUInt32BE(width, 0);
    header.writeUInt32BE(height, 4);
    png = Buffer.concat([
      SIGNATURE,
      chunk('IHDR', header),
      chunk('PLTE', Buffer.from(colors.flatMap(({ red, green, blue }) => [red, green, blue]))),
      chunk('IDAT', await promisify(deflate)(rows, { strategy: constants.Z_RLE, chunkSize: 2 ** 17 })),
      chunk('IEND', Buffer.alloc(0)),
    ]);
    if (png.length <= TARGET_BYTES) break;
  }
  return png;
}
