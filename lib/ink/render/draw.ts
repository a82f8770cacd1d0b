// Draws a tile's strokes: highlighters first, then pens, each in writing order.
import { grown, overlaps } from '../parse/box.ts';
import type { Ink } from '../parse/parse.ts';
import type { Stroke } from '../parse/stroke.ts';
import { POINT_SIZE } from '../parse/stroke.ts';
import type { Tile } from '../tiling/tiles.ts';
import { type Canvas, type Nib, sweepRound, sweepShaped } from './nib.ts';
import { paintOf } from './paint.ts';
import { tracePath } from './path.ts';
import { Shades } from './shades.ts';

export type InkLayer = 'highlighters' | 'pens';

// In image pixels.
const THINNEST = 1.3;
const SMALLEST_DOT = 2.6;
/** A nib whose sides differ by less is round, which is quicker to draw. */
const UNSEEN = 0.25;
/** A sweep visits its whole bounding box, so a longer line is drawn in parts. */
const LONGEST_SWEEP = 24;

/** Some 13 m, in page pixels. No hand moves that far between two samples, so the gap is left undrawn. */
const LONGEST_STEP = 50_000;

// Used again from one stroke or tile to the next, since fresh memory costs more than drawing on it.
let path = new Float64Array(2 ** 12);
let pixels = new Uint16Array(0);
const part = new Float64Array(2 * POINT_SIZE);

function sweep(canvas: Canvas, points: Float64Array, from: number, nib: Nib): void {
  if (nib.rectangular || nib.aspect !== 1) sweepShaped(canvas, points, from, nib);
  else sweepRound(canvas, points, from);
}

/** Sweeps the stretch of the line at `from` that lies between two shares of its length. */
function sweepPart(canvas: Canvas, from: number, start: number, end: number, nib: Nib): void {
  for (let value = 0; value < POINT_SIZE; value++) {
    const first = path[from + value] as number;
    const change = (path[from + POINT_SIZE + value] as number) - first;
    part[value] = first + change * start;
    part[POINT_SIZE + value] = first + change * end;
  }
  sweep(canvas, part, 0, nib);
}

function drawLongLine(canvas: Canvas, from: number, length: number, scale: number, nib: Nib): void {
  if (length > LONGEST_STEP * scale) {
    for (const end of [0, 1]) sweepPart(canvas, from, end, end, nib);
    return;
  }
  const radius = path[from + 2] as number;
  const parts = Math.ceil(length / Math.max(LONGEST_SWEEP, 4 * radius));
  for (let index = 0; index < parts; index++) sweepPart(canvas, from, index / parts, (index + 1) / parts, nib);
}

function drawStroke(canvas: Canvas, stroke: Stroke, tile: Tile): void {
  const { points, brush, box } = stroke;
  const { scale } = tile;
  const isDot = Math.max(box.width, box.height) * scale < SMALLEST_DOT || points.length === POINT_SIZE;
  const thinnest = isDot ? SMALLEST_DOT : THINNEST;
  const nibWidth = Math.max(thinnest, brush.width * scale);
  const nibHeight = Math.max(thinnest, brush.height * scale);
  const isEven = Math.abs(nibHeight - nibWidth) < UNSEEN;
  const nib = { aspect: isEven ? 1 : nibHeight / nibWidth, rectangular: brush.rectangular };

  if (path.length < points.length + POINT_SIZE) path = new Float64Array(2 * points.length);
  const end = tracePath(path, stroke, tile, nibWidth, thinnest);
  for (let from = 0; from + POINT_SIZE < end; from += POINT_SIZE) {
    const dx = (path[from + POINT_SIZE] as number) - (path[from] as number);
    const dy = (path[from + POINT_SIZE + 1] as number) - (path[from + 1] as number);
    const length = Math.abs(dx) + Math.abs(dy);
    if (length <= LONGEST_SWEEP) sweep(canvas, path, from, nib);
    else drawLongLine(canvas, from, length, scale, nib);
  }
}

function blankCanvas({ width, height }: Tile): Canvas {
  // The encoder reads pixels in pairs.
  const stride = width + (width % 2);
  const size = stride * height;
  if (pixels.length < size) pixels = new Uint16Array(2 * size);
  else pixels.fill(0, 0, size);
  return { width, height, stride, pixels, shades: new Shades() };
}

/** The canvas is good until the next call. */
export function drawInk({ strokes }: Ink, tile: Tile, layers: InkLayer[] = ['highlighters', 'pens']): Canvas {
  const canvas = blankCanvas(tile);
  const view = grown(tile.box, SMALLEST_DOT / tile.scale);
  const visible = strokes.filter(({ box }) => overlaps(box, view));
  let lastBrush: Stroke['brush'] | undefined;
  for (const layer of layers) {
    visible.forEach((stroke) => {
      const { brush } = stroke;
      if (brush.highlighter !== (layer === 'highlighters')) return;
      if (brush !== lastBrush) canvas.shades.usePaint(paintOf(brush));
      lastBrush = brush;
      drawStroke(canvas, stroke, tile);
    });
  }
  return canvas;
}
