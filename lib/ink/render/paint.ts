import { clamp } from '../../platform/numbers.ts';
import type { Brush } from '../parse/definitions.ts';

export interface Color {
  red: number;
  green: number;
  blue: number;
}

export interface Paint extends Color {
  /** From 0 to 1. */
  alpha: number;
}

/** The lightest that ink may be on white paper, from 0 to 255. */
const LIGHTEST = { pen: 150, highlighter: 238 };

/** A brush's colour and opacity. Pale ink, written on a dark page, is darkened until it shows on white. */
export function paintOf({ color, opacity, highlighter }: Brush): Paint {
  const alpha = highlighter ? clamp(opacity, 0.25, 0.5) : Math.max(0.5, opacity);
  const rgb = Number.parseInt(color.slice(1), 16);
  const red = rgb >> 16;
  const green = (rgb >> 8) & 255;
  const blue = rgb & 255;
  const lightness = 0.299 * red + 0.587 * green + 0.114 * blue;
  const whiteness = Math.min(red, green, blue) / 255;
  const allowed = 255 - (255 - LIGHTEST[highlighter ? 'highlighter' : 'pen']) / alpha;
  // A strong hue makes a band visible however light it is. A pen with no hue to stand out by is darkened further.
  const shows = lightness <= allowed || (highlighter && whiteness < 0.8);
  const wanted = highlighter ? allowed : allowed * (1 - 0.4 * whiteness);
  const dim = (channel: number) => Math.round(shows ? channel : (channel * wanted) / lightness);
  return { red: dim(red), green: dim(green), blue: dim(blue), alpha };
}
