// Paints the pixels that a nib passes over. Nearly all the time of drawing is spent here.
import { FULL, type Shades } from './shades.ts';

/** A picture whose pixels are shades. Each row is `stride` pixels from the one before. */
export interface Canvas {
  width: number;
  height: number;
  stride: number;
  pixels: Uint16Array;
  shades: Shades;
}

/** A pen's tip: its height over its width, and its shape. Each point carries its own radius, which is half the width. */
export interface Nib {
  aspect: number;
  rectangular: boolean;
}

/** Keeps a division by a length of zero finite. */
const TINY = 1e-9;
/** Keeps the slope of a level line within the range of whole numbers. */
const FLATTEST = 1e-4;
/** The radius of a disc that takes longer to paint again than to go round. */
const SMALLEST_SKIPPED = 2;

// These three have no branch, which at the edge of a stroke would be mispredicted half the time.
/** Holds a number between 0 and 1. */
const withinOne = (share: number) => (Math.abs(share) - Math.abs(share - 1) + 1) / 2;
/** For whole numbers. */
const lesser = (a: number, b: number) => b + ((a - b) & ((a - b) >> 31));
const greater = (a: number, b: number) => a - ((a - b) & ((a - b) >> 31));

/** Many times quicker than Math.hypot. */
const lengthOf = (x: number, y: number) => Math.sqrt(x * x + y * y);

/** Paints a pixel whose centre lies `depth` px inside the edge of the stroke. */
function paintPixel(pixels: Uint16Array, shades: Shades, at: number, depth: number): void {
  const level = lesser(FULL, ((depth + 0.5) * FULL + 0.5) | 0);
  const old = pixels[at] as number;
  const shade = shades.translations[old] || shades.translate(old);
  const painted = (shade & ~FULL) + level;
  // All ones if the level rises, and otherwise zero.
  const rises = (shade - painted) >> 31;
  pixels[at] = old ^ ((old ^ painted) & rises);
}

/**
 * Moves a round nib in a straight line. `path` has x, y and radius for each point, and the line joins the point at
 * `from` to the next. Whole numbers are the centres of pixels.
 */
export function sweepRound({ width, height, stride, pixels, shades }: Canvas, path: Float64Array, from: number): void {
  const x0 = path[from] as number;
  const y0 = path[from + 1] as number;
  const radius0 = path[from + 2] as number;
  const dx = (path[from + 3] as number) - x0;
  const dy = (path[from + 4] as number) - y0;
  const swell = (path[from + 5] as number) - radius0;
  const perLengthSquared = 1 / (dx * dx + dy * dy + TINY);
  const reach = radius0 + (swell + Math.abs(swell)) / 2 + 0.5;

  const middleX = x0 + dx / 2;
  const middleY = y0 + dy / 2;
  const halfWidth = Math.abs(dx) / 2 + reach;
  const halfHeight = Math.abs(dy) / 2 + reach;
  if (Math.abs(middleX) > width + halfWidth || Math.abs(middleY) > height + halfHeight) return;
  const left = greater(0, (middleX - halfWidth + 1) | 0);
  const right = lesser(width - 1, (middleX + halfWidth) | 0);
  const top = greater(0, (middleY - halfHeight + 1) | 0);
  const bottom = lesser(height - 1, (middleY + halfHeight) | 0);

  // In each row, only a stretch around the line is in reach.
  const length = Math.sqrt(dx * dx + dy * dy) + TINY;
  const rise = Math.abs(dy) + FLATTEST * length;
  const slope = (dx * dy) / (rise * rise);
  const halfStretch = (reach * length) / rise;
  // The line before this one filled a disc around the joint. Skipping it keeps a thick pen's cost to its new ground.
  const filled = from > 0 ? lesser(radius0 | 0, (path[from - 1] as number) | 0) - 1 : 0;

  for (let y = top; y <= bottom; y++) {
    const chordSquared = filled * filled - (y - y0) * (y - y0);
    const halfChord = filled > SMALLEST_SKIPPED && chordSquared > 0 ? Math.sqrt(chordSquared) : 0;
    const skipFrom = (x0 - halfChord + 1) | 0;
    const skipTo = (x0 + halfChord - 1) | 0;
    const crossing = x0 + (y - y0) * slope;
    const last = lesser(right, (crossing + halfStretch) | 0);
    for (let x = greater(left, (crossing - halfStretch + 1) | 0); x <= last; x++) {
      if (halfChord > 0 && x >= skipFrom && x <= skipTo) {
        x = skipTo;
        continue;
      }
      const along = withinOne(((x - x0) * dx + (y - y0) * dy) * perLengthSquared);
      const offX = x - x0 - along * dx;
      const offY = y - y0 - along * dy;
      const distance = Math.sqrt(offX * offX + offY * offY);
      paintPixel(pixels, shades, y * stride + x, radius0 + along * swell - distance);
    }
  }
}

/** As `sweepRound`, for the rarer nibs: a rectangle or an ellipse. */
export function sweepShaped(canvas: Canvas, path: Float64Array, from: number, { aspect, rectangular }: Nib): void {
  const x0 = path[from] as number;
  const y0 = path[from + 1] as number;
  const radius0 = path[from + 2] as number;
  const x1 = path[from + 3] as number;
  const y1 = path[from + 4] as number;
  const radius1 = path[from + 5] as number;
  const reachX = Math.max(radius0, radius1);
  const reachY = reachX * aspect;
  const left = Math.min(x0, x1) - reachX;
  const right = Math.max(x0, x1) + reachX;
  const top = Math.min(y0, y1) - reachY;
  const bottom = Math.max(y0, y1) + reachY;
  // With y divided by the aspect, the nib is a square or a circle.
  const dx = x1 - x0;
  const dy = (y1 - y0) / aspect;
  const lengthSquared = dx * dx + dy * dy + TINY;
  const slant = lengthOf(dx / aspect, dy);

  for (let y = Math.max(0, Math.floor(top)); y <= Math.min(canvas.height - 1, bottom + 0.5); y++) {
    for (let x = Math.max(0, Math.floor(left)); x <= Math.min(canvas.width - 1, right + 0.5); x++) {
      const fromX = x - x0;
      const fromY = (y - y0) / aspect;
      const along = withinOne((fromX * dx + fromY * dy) / lengthSquared);
      const radius = radius0 + along * (radius1 - radius0);
      let depth = Math.min(x - left, right - x, y - top, bottom - y);
      if (!rectangular) {
        const offX = fromX - along * dx;
        const offY = fromY - along * dy;
        const distance = lengthOf(offX, offY) + TINY;
        const pixelsPerUnit = distance / (lengthOf(offX, offY / aspect) + TINY);
        depth = (radius - distance) * pixelsPerUnit;
      } else if (slant > 0) {
        // A moving rectangle covers its bounding box, less the two corners beside its way.
        const sideways = Math.abs(fromX * dy - fromY * dx);
        depth = Math.min(depth, (radius * (Math.abs(dx) + Math.abs(dy)) - sideways) / slant);
      }
      paintPixel(canvas.pixels, canvas.shades, y * canvas.stride + x, depth);
    }
  }
}
