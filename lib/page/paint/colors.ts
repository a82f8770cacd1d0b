import parseColor from 'parse-css-color';

/** A page's colour in a form that is safe to put in SVG, with its lightness from 0 to 255. */
export function readColor(css: string | undefined): { css: string; lightness: number } | undefined {
  const color = css === undefined ? null : parseColor(css.toLowerCase());
  if (color?.type !== 'rgb' || color.alpha === 0) return undefined;
  const [red = 0, green = 0, blue = 0] = color.values.map((value) => Math.round(255 - color.alpha * (255 - value)));
  return { css: `rgb(${red},${green},${blue})`, lightness: 0.299 * red + 0.587 * green + 0.114 * blue };
}

/** Graph does not say that a page is dark, so text that would vanish into its background turns black or white. */
export function legibleColor(color: string | undefined, background: string | undefined): string {
  const ground = readColor(background)?.lightness ?? 255;
  const own = readColor(color);
  if (own && Math.abs(own.lightness - ground) > 45) return own.css;
  return ground < 80 ? 'white' : 'black';
}
