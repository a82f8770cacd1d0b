import sharp, { type Sharp } from 'sharp';
import { Failure } from '../../platform/errors.ts';

const MAX_MEGAPIXELS = 80;
const JPEG_QUALITIES = [80, 60, 40];

export interface Pixels {
  data: Buffer;
  width: number;
  height: number;
  channels: 1 | 2 | 3 | 4;
}

export interface Encoded {
  bytes: Buffer;
  mimeType: 'image/png' | 'image/jpeg';
}

/** Opens sniffed raster bytes the right way up, having read no more than their header. */
export async function openRaster(bytes: Buffer, frame = 0) {
  const image = sharp(bytes, { page: frame, autoOrient: true, limitInputPixels: false, failOn: 'truncated' });
  const { autoOrient: size, pages = 1, format } = await image.metadata();
  if (size.width * size.height > MAX_MEGAPIXELS * 1e6) {
    throw new Failure(
      'too-large',
      `This image has ${size.width} × ${size.height} pixels, over the limit of ${MAX_MEGAPIXELS} megapixels. Open it in OneNote instead.`,
    );
  }
  return { image, ...size, frames: pages, isJpeg: format === 'jpeg' };
}

export async function toPixels(image: Sharp): Promise<Pixels> {
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height, channels: info.channels };
}

export const fromPixels = ({ data, ...raw }: Pixels): Sharp => sharp(data, { raw });

/** PNG if it fits, else the best JPEG that does, else the smallest JPEG that is still worth looking at. */
export async function encode(pixels: Pixels, options: { maxBytes: number; isPhoto: boolean }): Promise<Encoded> {
  if (!options.isPhoto) {
    const bytes = await fromPixels(pixels).png().toBuffer();
    if (bytes.length <= options.maxBytes) return { bytes, mimeType: 'image/png' };
  }
  let bytes: Buffer = Buffer.alloc(0);
  for (const quality of JPEG_QUALITIES) {
    bytes = await fromPixels(pixels).jpeg({ quality }).toBuffer();
    if (bytes.length <= options.maxBytes) break;
  }
  return { bytes, mimeType: 'image/jpeg' };
}
