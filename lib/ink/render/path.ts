// Turns a stroke's samples into the few straight lines that are worth drawing in a tile.
import { nibFactor, POINT_SIZE, type Stroke } from '../parse/stroke.ts';
import type { Tile } from '../tiling/tiles.ts';

// In image pixels.
/** How far a sample may lie from the line that replaces it. */
const TOLERANCE = 0.4;
/** A thick line hides more: this share of its width. */
const THICK_TOLERANCE = 1 / 64;
/** A stylus sends many samples. Those this close to the start of a line say little of its direction. */
const SHORTEST_LINE = 0.6;
/** A longer step is a line of its own, since it may lead to a stray point. */
const LONGEST_JOINED = 1000;

/**
 * Writes x, y and nib radius to `path`, in the tile's pixels, for the ends of the stroke and each place where it bends
 * or swells. That is at least two points, and at most one more than the stroke has. Returns how many numbers it wrote.
 */
export function tracePath(path: Float64Array, stroke: Stroke, tile: Tile, nibWidth: number, thinnest: number): number {
  const { points, pressed } = stroke;
  const { scale } = tile;
  // Whole numbers become the centres of pixels.
  const originX = tile.box.x + 0.5 / scale;
  const originY = tile.box.y + 0.5 / scale;
  const tolerance = Math.max(TOLERANCE, nibWidth * THICK_TOLERANCE);
  let length = 0;
  // The line that is growing: where it starts, its direction once it has one, and how far it has come.
  let startX = Infinity;
  let startY = Infinity;
  let startRadius = Infinity;
  let headingX = 0;
  let headingY = 0;
  let progress = 0;

  for (let at = 0; at < points.length; at += POINT_SIZE) {
    const x = ((points[at] as number) - originX) * scale;
    const y = ((points[at + 1] as number) - originY) * scale;
    const width = pressed ? nibWidth * nibFactor(points[at + 2] as number) : nibWidth;
    let radius = width / 2;
    if (width < thinnest) radius = thinnest / 2;

    if (at === 0) {
      startX = x;
      startY = y;
      startRadius = radius;
      path[length++] = x;
      path[length++] = y;
      path[length++] = radius;
    }
    const ahead = (x - startX) * headingX + (y - startY) * headingY;
    const aside = (x - startX) * headingY - (y - startY) * headingX;
    const strays = Math.abs(aside) > tolerance || ahead < progress - tolerance || ahead > LONGEST_JOINED;
    if (at > 0 && (strays || Math.abs(radius - startRadius) > tolerance)) {
      // The sample before this one ends the line, and starts the next.
      startX = path[length++] as number;
      startY = path[length++] as number;
      startRadius = path[length++] as number;
      headingX = 0;
      headingY = 0;
      progress = 0;
    } else if (ahead > progress) progress = ahead;

    if (progress === 0) {
      const dx = x - startX;
      const dy = y - startY;
      const distance = Math.sqrt(dx * dx + dy * dy);
      if (distance >= SHORTEST_LINE) {
        headingX = dx / distance;
        headingY = dy / distance;
        progress = distance;
      }
    }
    path[length] = x;
    path[length + 1] = y;
    path[length + 2] = radius;
  }
  return length + POINT_SIZE;
}
