// Ink on paper has few colours. Writing its palette PNG here is several times quicker than loading sharp to do it,
// as test/bench/ink.bench.ts shows.
import { constants, crc32, deflateSync } from 'node:zlib';
import type { Color } from './paint.ts';
import { choosePalette, type Shade } from './palette.ts';

/** Each pixel is the id of a shade, or 0 for white. Rows are `stride` pixels apart, which is an even number. */
export interface ShadedPicture {
  width: number;
  height: number;
  stride: number;
  pixels: Uint16Array;
  /** The most important first. */
  shades: Shade[];
}

const SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');
const PALETTE_COLOR_TYPE = 3;
/** Four of these fit 700 KB of base64. */
const TARGET_BYTES = 130_000;
/**
 * A crowded tile gives up shades at the edges of its strokes, a step at a time, until it is small enough. A change of
 * colour takes a byte or more, so a step is not tried if the tile has too many for it to succeed.
 */
const STEPS = [
  { spacing: 36, mostChanges: TARGET_BYTES },
  { spacing: 110, mostChanges: 1.15 * TARGET_BYTES },
  { spacing: 240, mostChanges: Infinity },
];

/** Used again from one tile to the next. */
let scratch = new Uint8Array(0);

function chunk(type: string, data: Uint8Array): Buffer {
  const bytes = Buffer.alloc(data.length + 12);
  bytes.writeUInt32BE(data.length);
  bytes.write(type, 4);
  bytes.set(data, 8);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), data.length + 8);
  return bytes;
}

function toPng({ width, height }: ShadedPicture, colors: Color[], depth: number, rows: Uint8Array): Buffer {
  const header = Buffer.alloc(13);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  header.set([depth, PALETTE_COLOR_TYPE], 8);
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', header),
    chunk('PLTE', Buffer.from(colors.flatMap(({ red, green, blue }) => [red, green, blue]))),
    chunk('IDAT', deflateSync(rows, { strategy: constants.Z_RLE, chunkSize: 2 ** 17 })),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

/** Writes a row's palette indexes from `rows[start]` on. Returns how many inked pairs differ from the pair before. */
function packRow(pairs: Int32Array, indexOfShade: Uint8Array, depth: number, rows: Uint8Array, start: number): number {
  const bytesPerPair = depth >> 2;
  let changes = 0;
  let previous = 0;
  for (let at = 0; at < pairs.length; at++) {
    const pair = pairs[at] as number;
    if (pair === 0) continue;
    const left = indexOfShade[pair & 0xffff] as number;
    const right = indexOfShade[pair >>> 16] as number;
    const both = (left << depth) | right;
    changes += Number(both !== previous);
    previous = both;
    // At a depth of 4 these are the same byte, and the second write stands.
    const to = start + at * bytesPerPair;
    rows[to] = left;
    rows[to + bytesPerPair - 1] = both;
  }
  return changes;
}

function packRows({ width, height, stride, pixels }: ShadedPicture, indexOfShade: Uint8Array, depth: number) {
  // Each row starts with a filter byte, left at 0.
  const rowLength = 1 + Math.ceil((width * depth) / 8);
  const size = rowLength * height;
  if (scratch.length < size) scratch = new Uint8Array(2 * size);
  else scratch.fill(0, 0, size);
  const rows = scratch.subarray(0, size);
  let changes = 0;
  for (let row = 0; row < height; row++) {
    const pairs = new Int32Array(pixels.buffer, 2 * row * stride, stride / 2);
    changes += packRow(pairs, indexOfShade, depth, rows, row * rowLength + 1);
  }
  return { rows, changes };
}

export function encodePng(picture: ShadedPicture): Buffer {
  let png: Buffer = SIGNATURE;
  let mostSeen = 0;
  for (const { spacing, mostChanges } of STEPS) {
    if (mostSeen > mostChanges) continue;
    const { colors, indexOfShade } = choosePalette(picture.shades, spacing);
    const depth = colors.length <= 16 ? 4 : 8;
    const { rows, changes } = packRows(picture, indexOfShade, depth);
    mostSeen = Math.max(mostSeen, changes);
    if (mostSeen > mostChanges) continue;
    png = toPng(picture, colors, depth, rows);
    if (png.length <= TARGET_BYTES) break;
  }
  return png;
}
