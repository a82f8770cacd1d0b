import type { Color } from './paint.ts';

/** One of the colours that a picture's pixels can have. */
export interface Shade extends Color {
  /** The value that those pixels hold. */
  id: number;
  /** A pen or a highlighter, and not the soft edge of one. */
  isSolid: boolean;
}

export interface Palette {
  colors: Color[];
  indexOfShade: Uint8Array;
}

const WHITE = { red: 255, green: 255, blue: 255 };
const MAX_COLORS = 256;
/** How near two solid colours may be, once half the palette is taken. */
const NOTICEABLE = 24;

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

/** White, then each shade in turn that is solid or `spacing` from those before it. The rest take the nearest. */
export function choosePalette(shades: Shade[], spacing: number): Palette {
  const colors: Color[] = [WHITE];
  const indexOfShade = new Uint8Array(2 ** 16);
  for (const shade of shades) {
    const nearest = nearestIndex(colors, shade);
    const solidSpacing = colors.length < MAX_COLORS / 2 ? 1 : NOTICEABLE;
    const isDistinct = distance(colors[nearest] as Color, shade) >= (shade.isSolid ? solidSpacing : spacing);
    const isAdded = isDistinct && colors.length < MAX_COLORS;
    indexOfShade[shade.id] = isAdded ? colors.length : nearest;
    if (isAdded) colors.push(shade);
  }
  return { colors, indexOfShade };
}
