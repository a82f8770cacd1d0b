import { type Box, between } from './box.ts';
import type { Brush } from './definitions.ts';
import { POINT_SIZE } from './trace.ts';

export interface Stroke {
  /** x, y and pressure for each point in turn. */
  points: Float32Array;
  brush: Brush;
  /** Whether the nib's size follows the pressure. */
  pressed: boolean;
  /** Includes the nib. */
  box: Box;
}

/** The nib's size at a pressure from 0 to 1, relative to the brush's. */
export const nibFactor = (pressure: number): number => 0.25 + 1.5 * pressure;

export function toStroke(points: Float32Array, brush: Brush): Stroke {
  let left = points[0] as number;
  let top = points[1] as number;
  let right = left;
  let bottom = top;
  let hardest = 0;
  for (let at = 0; at < points.length; at += POINT_SIZE) {
    const x = points[at] as number;
    const y = points[at + 1] as number;
    const pressure = points[at + 2] as number;
    if (x < left) left = x;
    if (x > right) right = x;
    if (y < top) top = y;
    if (y > bottom) bottom = y;
    if (pressure > hardest) hardest = pressure;
  }
  // A mouse or a finger reports no pressure at all.
  const pressed = hardest > 0 && !brush.ignorePressure && !brush.highlighter;
  const factor = pressed ? nibFactor(hardest) : 1;
  const reachX = Math.max(0.1, (brush.width * factor) / 2);
  const reachY = Math.max(0.1, (brush.height * factor) / 2);
  return { points, brush, pressed, box: between(left - reachX, top - reachY, right + reachX, bottom + reachY) };
}
