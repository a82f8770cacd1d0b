// Cuts a picture that is too long to be legible whole, and fits as many tiles as possible into a result.
import type { Box } from '../ink/parse/box.ts';
import { fittingScale } from '../ink/tiling/tiles.ts';
import { encode, fromPixels, type Pixels, toPixels } from '../page/paint/raster.ts';
import { Failure } from '../platform/errors.ts';
import { clamp } from '../platform/numbers.ts';
import type { ImageAttachment, OpenOptions } from './open.ts';

export interface Size {
  width: number;
  height: number;
}

export interface Picture extends Size {
  isPhoto: boolean;
  /** A part of the picture, opaque and scaled to `size`. */
  draw(box: Box, size: Size): Promise<Pixels>;
}

/** Up to this ratio of its sides, a picture is sent whole. */
const MAX_ASPECT = 2;
/** So is one that keeps this much of the size that its tiles would have. */
const MIN_SHRINK = 0.6;
/** The most pixels across a tile, and the fewest that can hold anything to read. */
const MAX_BREADTH = 1232;
const MIN_BREADTH = 16;
/** The pixels that neighbouring tiles share, so that a line of text on the cut is whole in one of them. */
const OVERLAP = 48;
/** A tile may take this many bytes before it is compressed harder to make room for others. */
const MIN_SHARE = 131_000;
const MIN_SIDE = 64;

function scaled({ width, height }: Size, scale: number): Size {
  const pixels = (length: number) => Math.max(1, Math.floor(length * scale + 1e-6));
  return { width: pixels(width), height: pixels(height) };
}

const transposed = ({ x, y, width, height }: Box): Box => ({ x: y, y: x, width: height, height: width });

function cut({ width, height }: Size): Box[] {
  if (width > height) return cut({ width: height, height: width }).map(transposed);
  const scale = Math.min(1, MAX_BREADTH / width);
  const isLegibleWhole = fittingScale({ width, height }) >= MIN_SHRINK * scale;
  if (isLegibleWhole || height <= MAX_ASPECT * width || width < MIN_BREADTH) return [{ x: 0, y: 0, width, height }];

  const overlap = Math.round(OVERLAP / scale);
  for (let count = 2; ; count = Math.ceil(count * 1.02)) {
    const step = Math.ceil((height - overlap) / count);
    const length = step + overlap;
    if (fittingScale({ width, height: length }) < scale) continue;
    const tops = Array.from({ length: count }, (_, index) => Math.min(index * step, height - length));
    return [...new Set(tops)].map((y) => ({ x: 0, y, width, height: length }));
  }
}

/** Aims at `share` bytes by compression, and shrinks the tile only to stay within `maxBytes`. */
async function drawTile(picture: Picture, box: Box, share: number, maxBytes: number) {
  const full = await picture.draw(box, scaled(box, Math.min(1, fittingScale(box))));
  for (let scale = 1; ; scale *= 0.75) {
    const size = scaled(full, scale);
    const pixels = await toPixels(fromPixels(full).resize({ ...size, fit: 'fill' }));
    const encoded = await encode(pixels, { maxBytes: share, isPhoto: picture.isPhoto });
    if (encoded.bytes.length <= maxBytes) return { ...encoded, ...size, box };
    if (Math.max(size.width, size.height) < MIN_SIDE) {
      throw new Failure('too-large', `No picture fits the image budget of ${maxBytes} bytes.`);
    }
  }
}

/** As many tiles from `firstTile` on as the budget allows, and at least one. */
export async function drawTiles(picture: Picture, options: OpenOptions): Promise<ImageAttachment> {
  const { maxImageBytes, maxTiles = 1, firstTile = 0 } = options;
  const boxes = cut(picture);
  const wanted = boxes.slice(firstTile, firstTile + Math.max(1, maxTiles));
  const share = clamp(maxImageBytes / wanted.length, MIN_SHARE, maxImageBytes);
  const tiles: ImageAttachment['tiles'] = [];
  let bytesLeft = maxImageBytes;
  for (const box of wanted) {
    const tile = await drawTile(picture, box, share, maxImageBytes);
    bytesLeft -= tile.bytes.length;
    if (bytesLeft < 0) break;
    tiles.push(tile);
  }
  return { kind: 'image', tiles, tileCount: boxes.length };
}

export function checkPageNumber(page: number, pages: number): void {
  if (page > pages) throw new Failure('invalid', `There is no page ${page}: the last is page ${pages}.`);
}
