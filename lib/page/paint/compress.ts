import { encodePng } from '../../ink/render/png.ts';
import { quantise } from '../../ink/render/quantise.ts';
import type { Layer } from './layer.ts';
import { type Encoded, encode } from './raster.ts';

const ALL_SHADES = Uint8Array.from({ length: 256 }, (_, value) => value);
/** Only what is nearly white becomes white, so that pale ink stays. */
const FOUR_SHADES = ALL_SHADES.map((value) => (value > 225 ? 255 : value > 150 ? 195 : value > 60 ? 105 : 0));

function onWhite(data: Buffer, shades: Uint8Array): Buffer {
  const flat = Buffer.alloc(data.length, 255);
  for (let at = 0; at < data.length; at += 4) {
    const paper = 255 - (data[at + 3] ?? 0);
    if (paper === 255) continue;
    for (let channel = at; channel < at + 3; channel++) flat[channel] = shades[(data[channel] ?? 0) + paper] ?? 255;
  }
  return flat;
}

/** A small palette suits text and ink, and images need their colours. A wall of print may get only four shades. */
export async function compress(
  { data, width, height }: Layer,
  { hasImage, hasPhoto, maxBytes }: { hasImage: boolean; hasPhoto: boolean; maxBytes: number },
): Promise<Encoded> {
  const inPalette = (rgba: Buffer): Encoded => ({
    bytes: encodePng(quantise(rgba, width, height)),
    mimeType: 'image/png',
  });
  const best = hasImage
    ? await encode({ data: onWhite(data, ALL_SHADES), width, height, channels: 4 }, { maxBytes, isPhoto: hasPhoto })
    : inPalette(data);
  if (best.bytes.length <= maxBytes || hasPhoto) return best;
  const coarse = inPalette(onWhite(data, FOUR_SHADES));
  return coarse.bytes.length < best.bytes.length ? coarse : best;
}
