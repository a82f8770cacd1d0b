// Reduces any picture to shades, so that typed text can be encoded as ink is.
import type { Shade } from './palette.ts';
import type { ShadedPicture } from './png.ts';

/** Colours are binned by the top four bits of the red, green and blue that they take away from white. */
const BINS = 4096;
/** For each bin: a count of pixels, and their sums of red, green and blue. */
const TOTALS = 4;
/** A shade with this share of the ink is a colour in its own right, and not a soft edge. */
const SOLID_SHARE = 0.05;

function binRow(row: Int32Array, bins: Uint16Array, totals: Int32Array): void {
  for (let column = 0; column < row.length; column++) {
    const pixel = row[column] as number;
    if (pixel === 0 || pixel === -1) continue;
    const paper = 255 - (pixel >>> 24);
    const red = (pixel & 255) + paper;
    const green = ((pixel >> 8) & 255) + paper;
    const blue = ((pixel >> 16) & 255) + paper;
    const bin = ((~red & 240) << 4) | (~green & 240) | ((~blue & 240) >> 4);
    (totals[TOTALS * bin] as number)++;
    (totals[TOTALS * bin + 1] as number) += red;
    (totals[TOTALS * bin + 2] as number) += green;
    (totals[TOTALS * bin + 3] as number) += blue;
    bins[column] = bin;
  }
}

/** The mean colour of each bin that is used, commonest first. Bin 0 is white. */
function shadesOf(totals: Int32Array): Shade[] {
  const countOf = (bin: number) => totals[TOTALS * bin] ?? 0;
  const used: number[] = [];
  for (let bin = 1; bin < BINS; bin++) if (countOf(bin) > 0) used.push(bin);
  used.sort((a, b) => countOf(b) - countOf(a));
  const inked = used.reduce((sum, bin) => sum + countOf(bin), 0);
  return used.map((bin) => {
    const mean = (offset: number) => Math.round((totals[TOTALS * bin + offset] ?? 0) / countOf(bin));
    return { id: bin, red: mean(1), green: mean(2), blue: mean(3), isSolid: countOf(bin) > SOLID_SHARE * inked };
  });
}

/** Lays premultiplied RGBA on white. */
export function quantise(rgba: Buffer, width: number, height: number): ShadedPicture {
  const stride = width + (width % 2);
  const pixels = new Uint16Array(stride * height);
  const totals = new Int32Array(TOTALS * BINS);
  for (let row = 0; row < height; row++) {
    const colors = new Int32Array(rgba.buffer, rgba.byteOffset + 4 * row * width, width);
    binRow(colors, pixels.subarray(row * stride), totals);
  }
  return { width, height, stride, pixels, shades: shadesOf(totals) };
}
