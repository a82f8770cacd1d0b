// Turns the bytes of a picture into one of the types that OneNote takes.
import { unescape as decodeEscapes } from 'node:querystring';
import { Failure } from '../../platform/errors.ts';
import type { Upload } from '../write/parts.ts';
import { isPictureType } from '../write/sources.ts';
import { encode, openRaster, toPixels } from './raster.ts';
import { isRaster, sniff } from './sniff.ts';

/** A converted picture that would be larger than this as a PNG becomes a JPEG. */
const LARGEST_PNG_BYTES = 1_000_000;

const unusable = (cause: string): Failure => new Failure('invalid', `Nothing was written. ${cause}`);

function bytesOfDataAddress(address: string): Upload {
  const [header = '', type = ''] = /^data:([\w.+-]+\/[\w.+-]+)?[^,]{0,200},/i.exec(address) ?? [];
  const data = address.slice(header.length);
  const isBase64 = /;\s*base64,$/i.test(header);
  const text = data.replace(/(?:%[\da-f]{2})+/gi, (escaped) => decodeEscapes(escaped));
  if (!header || (isBase64 && /[^\w\s+/=-]/.test(text)))
    throw unusable('A data: address is malformed, or its base64 is damaged or cut short.');
  const bytes = Buffer.from(text, isBase64 ? 'base64' : 'utf8');
  if (bytes.length === 0) throw unusable('A data: address is empty.');
  return { bytes, type: type.toLowerCase() || 'text/plain' };
}

async function converted(bytes: Buffer, type: string): Promise<Upload> {
  const { image } = await openRaster(bytes);
  const pixels = await toPixels(image);
  if (isPictureType(type)) return { bytes, type };
  const encoded = await encode(pixels, { maxBytes: LARGEST_PNG_BYTES, isPhoto: false });
  return { bytes: encoded.bytes, type: encoded.mimeType };
}

/** The bytes decide what it is, whatever type it was given. Every pixel is decoded, since models make base64 up. */
export async function pictureToUpload({ bytes, type: declared }: Upload): Promise<Upload> {
  const type = (await sniff(bytes)) ?? '';
  if (type === 'image/bmp') return { bytes, type };
  if (isRaster(type)) {
    return converted(bytes, type).catch((error: unknown) => {
      throw error instanceof Failure ? error : unusable(`A picture (${type}) is damaged or cut short. Draw it as SVG.`);
    });
  }
  if (declared === 'image/svg+xml' || ((!type || type.endsWith('xml')) && bytes.includes('<svg'))) {
    const { rasteriseSvg } = await import('./svg.ts');
    return rasteriseSvg(bytes.toString());
  }
  throw unusable(
    `A picture's bytes are ${type || 'not those of any picture'}. Send PNG, JPEG, GIF, BMP, TIFF, WebP or SVG.`,
  );
}

export async function dataToUpload(address: string, isPicture: boolean): Promise<Upload> {
  const upload = bytesOfDataAddress(address);
  return isPicture ? pictureToUpload(upload) : upload;
}
