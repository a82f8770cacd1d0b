import type { Box } from './box.ts';
import type { Brush, Context } from './definitions.ts';
import type { TraceValues } from './trace.ts';

/** Each point is three numbers: x and y in px, and pressure from 0 to 1. */
export const POINT_SIZE = 3;

export interface Stroke {
  /** x, y and pressure for each point in turn. */
  points: Float32Array;
  brush: Brush;
  /** Whether the nib's size follows the pressure. */
  pressed: boolean;
  /** Includes the nib. */
  box: Box;
}

/** 100 km. Past it a 32-bit float cannot tell one letter from the next. */
const MAX_COORDINATE = 4e8;
const BLOCK_LENGTH = 262_144;

/** The nib's size at a pressure from 0 to 1, relative to the brush's. */
export const nibFactor = (pressure: number): number => 0.25 + 1.5 * pressure;

/** Makes strokes, whose points share large blocks of memory. */
export class StrokeMaker {
  #block = new Float32Array(0);
  #used = 0;

  /** The stroke ends before a point that is out of range, and may so have none. */
  make({ values, length, channels }: TraceValues, { format, brush }: Context): Stroke {
    const room = (length / channels) * POINT_SIZE;
    if (this.#used + room > this.#block.length) {
      this.#block = new Float32Array(Math.max(BLOCK_LENGTH, room));
      this.#used = 0;
    }
    const block = this.#block;
    const start = this.#used;
    const { x: across, y: down, pressure: force } = format;
    let end = start;
    let left = Infinity;
    let top = Infinity;
    let right = -Infinity;
    let bottom = -Infinity;
    let hardest = 0;
    for (let at = 0; at < length; at += channels) {
      let share = force ? (values[at + 2] as number) * force.factor : 0;
      if (!(share > 0)) share = 0;
      if (share > 1) share = 1;
      block[end] = ((values[at] as number) - across.origin) * across.factor;
      block[end + 1] = ((values[at + 1] as number) - down.origin) * down.factor;
      block[end + 2] = share;
      // Read back, so that the box holds the points as they were rounded.
      const x = block[end] as number;
      const y = block[end + 1] as number;
      const pressure = block[end + 2] as number;
      if (!(Math.abs(x) + Math.abs(y) < MAX_COORDINATE)) break;
      end += POINT_SIZE;
      if (x < left) left = x;
      if (x > right) right = x;
      if (y < top) top = y;
      if (y > bottom) bottom = y;
      if (pressure > hardest) hardest = pressure;
    }
    this.#used = end;
    // A mouse or a finger reports no pressure at all.
    const pressed = hardest > 0 && !brush.ignorePressure && !brush.highlighter;
    const factor = pressed ? nibFactor(hardest) : 1;
    const reachX = Math.max(0.1, (brush.width * factor) / 2);
    const reachY = Math.max(0.1, (brush.height * factor) / 2);
    const width = right - left + 2 * reachX;
    const height = bottom - top + 2 * reachY;
    const box = { x: left - reachX, y: top - reachY, width, height };
    return { points: block.subarray(start, end), brush, pressed, box };
  }
}
