import { fileTypeFromBuffer } from 'file-type';

/** SVG is left out on purpose: it can name other files and addresses, so it is only ever read as text. */
const RASTER_TYPES = new Set(['png', 'apng', 'jpeg', 'gif', 'webp', 'tiff', 'avif'].map((name) => `image/${name}`));

export const isRaster = (type: string | undefined): boolean => RASTER_TYPES.has(type ?? '');

/** The media type that the content shows. A file cut off inside its header has none. */
export const sniff = (bytes: Buffer): Promise<string | undefined> =>
  fileTypeFromBuffer(bytes).then(
    (found) => found?.mime,
    () => undefined,
  );
