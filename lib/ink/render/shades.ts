// A pixel of ink holds the number of a shade, not a colour. Shades come in ramps: one paint over one background, at
// each level of coverage from none to full. Painting then takes the higher of two levels, and blends nothing.
import type { Paint } from './paint.ts';
import type { Shade } from './palette.ts';

/** A power of two, so that a shade's lowest bits are its level. */
const LEVELS = 8;
export const FULL = LEVELS - 1;
/** A small palette takes the first that it has room for, so they spread evenly. No pixel has level 0. */
const LEVELS_BY_IMPORTANCE = [FULL, 3, 5, 1, 2, 4, 6];
const MAX_SHADES = 2 ** 16;

/** Premultiplied red, green and blue, then alpha, each from 0 to 255. */
type Rgba = readonly [number, number, number, number];
const CLEAR: Rgba = [0, 0, 0, 0];

interface Ramp {
  paint: Paint;
  background: Rgba;
}

/** Shade 0 is bare paper. */
const PAPER: Ramp = { paint: { red: 0, green: 0, blue: 0, alpha: 0 }, background: CLEAR };

const samePaint = (a: Paint, b: Paint) =>
  a.red === b.red && a.green === b.green && a.blue === b.blue && a.alpha === b.alpha;

function blended({ paint, background }: Ramp, level: number): Rgba {
  const alpha = (paint.alpha * level) / FULL;
  const mix = (over: number, under: number) => over * alpha + under * (1 - alpha);
  const [red, green, blue, cover] = background;
  return [mix(paint.red, red), mix(paint.green, green), mix(paint.blue, blue), mix(255, cover)];
}

export class Shades {
  /** The answers of `translate` for the current paint, and 0 where it has not been asked. */
  readonly translations = new Uint16Array(MAX_SHADES);
  readonly #ramps = [PAPER];
  readonly #firstShades = new Map<string, number>();
  #paint = PAPER.paint;

  get count(): number {
    return this.#ramps.length * LEVELS;
  }

  usePaint(paint: Paint): void {
    if (samePaint(paint, this.#paint)) return;
    this.#paint = paint;
    this.translations.fill(0, 0, this.count);
  }

  /** A shade of the current paint that stands for this one. Painting raises its level, or leaves the pixel alone. */
  translate(shade: number): number {
    const translated = this.#equivalentOf(shade);
    this.translations[shade] = translated;
    return translated;
  }

  rgbaOf(shade: number): Rgba {
    return blended(this.#rampOf(shade), shade % LEVELS);
  }

  /** The shades as they look on white: solid ones first, then their soft edges. */
  onWhite(): Shade[] {
    return LEVELS_BY_IMPORTANCE.flatMap((level) =>
      this.#ramps.map((ramp, index) => {
        const [red, green, blue, alpha] = blended(ramp, level);
        const onPaper = (channel: number) => Math.round(channel + 255 - alpha);
        const id = index * LEVELS + level;
        return { id, red: onPaper(red), green: onPaper(green), blue: onPaper(blue), isSolid: level === FULL };
      }),
    );
  }

  #rampOf(shade: number): Ramp {
    return this.#ramps[Math.floor(shade / LEVELS)] ?? PAPER;
  }

  #equivalentOf(shade: number): number {
    const { paint, background } = this.#rampOf(shade);
    const level = shade % LEVELS;
    // A paint does not darken itself, so the joints of a stroke and the overlaps of a highlighter stay even.
    if (samePaint(paint, this.#paint)) return shade;
    if (level === FULL) return this.#firstShadeOver(this.rgbaOf(shade));
    // Where the soft edges of two pens meet, the stronger takes the pixel.
    return this.#firstShadeOver(background) + (paint.alpha === 1 ? level : 0);
  }

  /** Finds or adds the ramp of the current paint over a background. */
  #firstShadeOver(background: Rgba): number {
    // With thousands of colours in a tile, the ramps that are left are kept for paints on paper.
    const isCrowded = this.count >= MAX_SHADES / 2;
    const ramp = { paint: this.#paint, background: isCrowded ? CLEAR : background };
    const { red, green, blue, alpha } = ramp.paint;
    const key = `${red},${green},${blue},${alpha} ${ramp.background}`;
    const known = this.#firstShades.get(key);
    if (known !== undefined) return known;
    if (this.count < MAX_SHADES) this.#ramps.push(ramp);
    const first = this.count - LEVELS;
    this.#firstShades.set(key, first);
    return first;
  }
}
