import sharp from 'sharp';
import type { Box } from '../ink/parse/box.ts';
import { fromPixels, openRaster, type Pixels, toPixels } from '../page/paint/raster.ts';
import { isFailure } from '../platform/errors.ts';
import type { OpenedAttachment, OpenOptions } from './open.ts';
import { checkPageNumber, drawTiles, type Size } from './tiles.ts';

// What the cache holds would count against the next computation's memory.
sharp.cache(false);

export async function drawImage(bytes: Buffer, options: OpenOptions): Promise<OpenedAttachment> {
  try {
    return await draw(bytes, options);
  } catch (error) {
    if (isFailure(error)) throw error;
    return { kind: 'other', reason: 'The image is damaged, or compressed in a way that cannot be read.' };
  }
}

async function draw(bytes: Buffer, options: OpenOptions): Promise<OpenedAttachment> {
  const { page = 1 } = options;
  const first = await openRaster(bytes);
  checkPageNumber(page, first.frames);
  const { image, width, height, isJpeg, frames } = page === 1 ? first : await openRaster(bytes, page - 1);

  async function drawPart({ x, y, ...part }: Box, size: Size): Promise<Pixels> {
    const isWhole = part.width === width && part.height === height;
    // Without a crop, a JPEG is shrunk while it is decoded, which is several times faster.
    const cropped = isWhole ? image.clone() : image.clone().extract({ left: x, top: y, ...part });
    const resized = cropped.resize({ ...size, fit: 'fill' });
    const rgba = await toPixels(resized.toColourspace('srgb').ensureAlpha());
    return toPixels(fromPixels(rgba).flatten({ background: isPaleCutOut(rgba) ? '#404040' : '#ffffff' }));
  }

  const drawn = await drawTiles({ width, height, isPhoto: isJpeg, draw: drawPart }, options);
  return frames > 1 ? { ...drawn, frames } : drawn;
}

/** Whether the image is nothing but pale lines on a clear ground, which would vanish on white. */
function isPaleCutOut({ data }: Pixels): boolean {
  let clear = 0;
  let dark = 0;
  for (let at = 0; at < data.length; at += 4) {
    if ((data[at + 3] ?? 0) < 128) clear++;
    else if ((data[at + 1] ?? 0) < 200) dark++;
  }
  const solid = data.length / 4 - clear;
  return clear > solid && dark < solid / 100;
}
