import type { Color } from './paint.ts';

/** Colours are binned by the top four bits of red, green and blue. */
export const BINS = 4096;

interface Shade extends Color {
  bin: number;
  /** How many pixels have it. */
  count: number;
}

const WHITE = { red: 255, green: 255, blue: 255, bin: BINS - 1, count: 0 };
const MAX_COLORS = 256;
const NOTICEABLE = 24;
/** A shade with this share of the ink is a pen or a highlighter, not the soft edge of one. */
const SOLID_SHARE = 0.05;

/** Each used bin's mean colour, commonest first. `totals` has each bin's count and its sums of red, green and blue. */
export function shadesOf(totals: Int32Array): Shade[] {
  const shades: Shade[] = [];
  for (let bin = 0; bin < WHITE.bin; bin++) if (totals[4 * bin]) shades.push(meanOf(totals, bin));
  return shades.sort((a, b) => b.count - a.count);
}

function meanOf(totals: Int32Array, bin: number): Shade {
  const [count = 1, red = 0, green = 0, blue = 0] = totals.subarray(4 * bin, 4 * bin + 4);
  return { red: Math.round(red / count), green: Math.round(green / count), blue: Math.round(blue / count), bin, count };
}

const distance = (a: Color, b: Color) =>
  Math.abs(a.red - b.red) + Math.abs(a.green - b.green) + Math.abs(a.blue - b.blue);

function nearestIndex(palette: Color[], color: Color): number {
  let nearest = 0;
  let least = Infinity;
  for (let index = 0; index < palette.length; index++) {
    const apart = distance(palette[index] as Color, color);
    if (apart < least) {
      least = apart;
      nearest = index;
    }
  }
  return nearest;
}

/** White, `solids`, then each shade that is common or `spacing` from those before it. The rest take the nearest. */
export function choosePalette(
  shades: Shade[],
  solids: Color[],
  spacing: number,
): { colors: Color[]; indexOfBin: Uint8Array } {
  const inked = shades.reduce((sum, { count }) => sum + count, 0);
  const colors: Color[] = [WHITE];
  for (const solid of solids) {
    if (colors.length < MAX_COLORS / 2 && colors.every((color) => distance(color, solid) > 0)) colors.push(solid);
  }
  const indexOfBin = new Uint8Array(BINS);
  for (const shade of shades) {
    const nearest = nearestIndex(colors, shade);
    const needed = shade.count > SOLID_SHARE * inked ? Math.min(spacing, NOTICEABLE) : spacing;
    const distinct = distance(colors[nearest] as Color, shade) >= needed;
    indexOfBin[shade.bin] = distinct && colors.length < MAX_COLORS ? colors.push(shade) - 1 : nearest;
  }
  return { colors, indexOfBin };
}
