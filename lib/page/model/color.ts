import parseColor from 'parse-css-color';

/** Red, green and blue, each from 0 to 255. */
export type Rgb = [number, number, number];

/** Far past any way of writing one colour. */
const LONGEST_COLOR = 100;

function fromHsl([hue = 0, saturation = 0, lightness = 0]: number[]): number[] {
  const reach = (saturation / 100) * Math.min(lightness, 100 - lightness);
  return [0, 8, 4].map((offset) => {
    const sector = (offset + hue / 30) % 12;
    return 2.55 * (lightness - reach * Math.max(-1, Math.min(sector - 3, 9 - sector, 1)));
  });
}

/** How a CSS colour, or the colour in a `background`, looks on white. Undefined for a clear or unknown one. */
export function colorOnWhite(css: string | undefined): Rgb | undefined {
  const start = css?.slice(0, LONGEST_COLOR).toLowerCase();
  const words = start?.match(/[\w#-]+(\([^)]*\))?/g) ?? [];
  const color = words.map((word) => parseColor(word)).find(Boolean);
  if (!color || color.alpha === 0) return undefined;
  const channels = color.type === 'hsl' ? fromHsl(color.values) : color.values;
  const [red = 0, green = 0, blue = 0] = channels.map((value) => Math.round(255 - color.alpha * (255 - value)));
  return [red, green, blue];
}
