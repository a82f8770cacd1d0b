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

interface Background {
  rgba: Rgba;
  /** The first shade of each paint's ramp over it. */
  firstShades: Map<Paint, number>;
}

interface Ramp {
  paint: Paint;
  background: Background;
  /** What its full shade is to a paint laid over it. */
  covered?: Background;
}

function blended({ paint, background }: Ramp, level: number): Rgba {
  const alpha = (paint.alpha * level) / FULL;
  const mix = (over: number, under: number) => over * alpha + under * (1 - alpha);
  const under = background.rgba;
  return [mix(paint.red, under[0]), mix(paint.green, under[1]), mix(paint.blue, under[2]), mix(255, under[3])];
}

export class Shades {
  /** The answers of `translate` for the current paint, and 0 where it has not been asked. */
  readonly translations = new Uint16Array(MAX_SHADES);
  // One object for each distinct paint and background, so that they can be compared and looked up.
  readonly #paints = new Map<string, Paint>();
  readonly #backgrounds = new Map<string, Background>();
  #paint: Paint = { red: 0, green: 0, blue: 0, alpha: 0 };
  /** Shade 0 is bare paper. */
  readonly #paper: Ramp = { paint: this.#paint, background: this.#backgroundOf([0, 0, 0, 0]) };
  readonly #ramps = [this.#paper];

  get count(): number {
    return this.#ramps.length * LEVELS;
  }

  usePaint(paint: Paint): void {
    const key = Object.values(paint).join();
    this.#paint = this.#paints.get(key) ?? paint;
    this.#paints.set(key, this.#paint);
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
    return this.#ramps[Math.floor(shade / LEVELS)] ?? this.#paper;
  }

  #backgroundOf(rgba: Rgba): Background {
    const key = rgba.map(Math.round).join();
    const background = this.#backgrounds.get(key) ?? { rgba, firstShades: new Map() };
    this.#backgrounds.set(key, background);
    return background;
  }

  #equivalentOf(shade: number): number {
    const ramp = this.#rampOf(shade);
    const level = shade % LEVELS;
    // A paint does not darken itself, so the joints of a stroke and the overlaps of a highlighter stay even.
    if (ramp.paint === this.#paint) return shade;
    // Where the soft edges of two pens meet, the stronger takes the pixel.
    if (level < FULL) return this.#firstShadeOver(ramp.background) + (ramp.paint.alpha === 1 ? level : 0);
    ramp.covered ??= this.#backgroundOf(blended(ramp, FULL));
    return this.#firstShadeOver(ramp.covered);
  }

  /** Finds or adds the ramp of the current paint over a background. */
  #firstShadeOver(wanted: Background): number {
    // With thousands of colours in a tile, the ramps that are left are kept for paints on paper.
    const background = this.count < MAX_SHADES / 2 ? wanted : this.#paper.background;
    const known = background.firstShades.get(this.#paint);
    if (known !== undefined) return known;
    if (this.count < MAX_SHADES) this.#ramps.push({ paint: this.#paint, background });
    const first = this.count - LEVELS;
    background.firstShades.set(this.#paint, first);
    return first;
  }
}
