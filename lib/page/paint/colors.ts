import { colorOnWhite } from '../model/color.ts';

/** A page's colour in a form that is safe to put in SVG, with its lightness from 0 to 255. */
export function readColor(css: string | undefined): { css: string; lightness: number } | undefined {
  const color = colorOnWhite(css);
  if (!color) return undefined;
  const [red, green, blue] = color;
  return { css: `rgb(${red},${green},${blue})`, lightness: 0.299 * red + 0.587 * green + 0.114 * blue };
}

/** Graph does not say that a page is dark, so text that would vanish into its background turns black or white. */
export function legibleColor(color: string | undefined, background: string | undefined): string {
  const ground = readColor(background)?.lightness ?? 255;
  const own = readColor(color);
  if (own && Math.abs(own.lightness - ground) > 45) return own.css;
  return ground < 80 ? 'white' : 'black';
}
