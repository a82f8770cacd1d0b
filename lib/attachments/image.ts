import { fittingScale } from '../ink/tiling/tiles.ts';
import { encode, fromPixels, openRaster, type Pixels, toPixels } from '../page/paint/raster.ts';
import { Failure, isFailure } from '../platform/errors.ts';
import type { OpenedAttachment } from './open.ts';

const MIN_SIDE = 64;

export async function openImage(bytes: Buffer, maxBytes: number): Promise<OpenedAttachment> {
  const decoded = await decode(bytes).catch((error: unknown) => {
    if (isFailure(error)) throw error;
  });
  if (!decoded) return { kind: 'other', reason: 'The image is damaged, or compressed in a way that cannot be read.' };

  const { pixels, frames, isJpeg } = decoded;
  for (let scale = 1; ; scale *= 0.75) {
    const sized = await toPixels(fromPixels(pixels).resize(scaled(pixels, scale)));
    const encoded = await encode(sized, { maxBytes, isPhoto: isJpeg });
    if (encoded.bytes.length <= maxBytes) {
      return { kind: 'image', ...encoded, width: sized.width, height: sized.height, ...(frames > 1 && { frames }) };
    }
    if (Math.max(sized.width, sized.height) < MIN_SIDE)
      throw new Failure('too-large', `No picture fits the image budget of ${maxBytes} bytes.`);
  }
}

async function decode(bytes: Buffer) {
  const { image, frames, isJpeg, ...size } = await openRaster(bytes);
  const rgba = await toPixels(
    image
      .resize(scaled(size, Math.min(1, fittingScale(size))))
      .toColourspace('srgb')
      .ensureAlpha(),
  );
  const pixels = await toPixels(fromPixels(rgba).flatten({ background: isPaleCutOut(rgba) ? '#404040' : '#ffffff' }));
  return { pixels, frames, isJpeg };
}

function scaled({ width, height }: { width: number; height: number }, scale: number) {
  const pixels = (length: number) => Math.max(1, Math.floor(length * scale + 1e-6));
  return { width: pixels(width), height: pixels(height), fit: 'fill' as const };
}

/** Whether the image is nothing but pale marks on a clear ground, which would vanish on white. */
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
