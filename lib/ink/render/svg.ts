import { type Box, grown, overlaps } from '../parse/box.ts';
import type { Brush } from '../parse/definitions.ts';
import type { Ink } from '../parse/parse.ts';
import { nibFactor, type Stroke } from '../parse/stroke.ts';
import { POINT_SIZE } from '../parse/trace.ts';
import type { Tile } from '../tiling/tiles.ts';
import { outline } from './outline.ts';
import { paintOf } from './paint.ts';
import { PathWriter, UNITS_PER_PIXEL } from './path-writer.ts';
import { simplify } from './simplify.ts';

// In image pixels.
const THINNEST = 1.3;
const SMALLEST_DOT = 2.6;
const TOLERANCE = 0.3;

// In page pixels.
/** Some 13 m. No hand moves that far between two samples, so the gap is left undrawn. */
const LONGEST_STEP = 50_000;
/** A stroke that spans no more than this is drawn whole, and resvg clips it. */
const LARGEST_UNCLIPPED = 2000;

const STROKES_PER_PATH = 32;

/** The stretches of a stroke that may show in `view`. */
function visibleRuns(points: Float32Array, view: Box): Float32Array[] {
  const runs: Float32Array[] = [];
  let start = 0;
  let passesView = false;
  for (let at = 0; at < points.length; at += POINT_SIZE) {
    const x = points[at] as number;
    const y = points[at + 1] as number;
    const dx = (points[at + POINT_SIZE] ?? Infinity) - x;
    const dy = (points[at + POINT_SIZE + 1] ?? Infinity) - y;
    const joined = Math.abs(dx) + Math.abs(dy) <= LONGEST_STEP;
    const [width, height] = joined ? [Math.abs(dx), Math.abs(dy)] : [0, 0];
    const shows = overlaps({ x: dx < 0 ? x - width : x, y: dy < 0 ? y - height : y, width, height }, view);
    passesView ||= shows;
    if (shows && joined) continue;
    if (passesView) runs.push(points.subarray(start, at + POINT_SIZE));
    start = at + POINT_SIZE;
    passesView = false;
  }
  return runs;
}

let scratch = new Float64Array(2 ** 12);

function drawRun(out: PathWriter, points: Float32Array, stroke: Stroke, { box, scale }: Tile): void {
  const { brush, pressed } = stroke;
  const isDot = Math.max(stroke.box.width, stroke.box.height) * scale < SMALLEST_DOT || points.length === POINT_SIZE;
  const thinnest = isDot ? SMALLEST_DOT : THINNEST;
  const width = Math.max(thinnest, brush.width * scale);
  if (scratch.length < points.length) scratch = new Float64Array(points.length);
  const placed = scratch;
  let length = 0;
  let lastX = Infinity;
  let lastY = Infinity;
  for (let at = 0; at < points.length; at += POINT_SIZE) {
    const x = ((points[at] as number) - box.x) * scale;
    const y = ((points[at + 1] as number) - box.y) * scale;
    // Samples this close to the last add nothing, and a stylus sends many.
    const step = Math.abs(x - lastX) + Math.abs(y - lastY);
    if (step === 0 || (step < 2 * TOLERANCE && at + POINT_SIZE < points.length)) continue;
    placed[length++] = x;
    placed[length++] = y;
    placed[length++] = Math.max(thinnest, pressed ? width * nibFactor(points[at + 2] as number) : width) / 2;
    lastX = x;
    lastY = y;
  }
  const aspect = Math.max(thinnest, brush.height * scale) / width;
  outline(out, placed, simplify(placed, length / POINT_SIZE, TOLERANCE), { aspect, rectangular: brush.rectangular });
}

function pathStart(brush: Brush): string {
  const { red, green, blue, alpha } = paintOf(brush);
  return `<path fill="rgb(${red},${green},${blue})" fill-opacity="${alpha}" d="`;
}

function drawLayer(out: PathWriter, strokes: Stroke[], tile: Tile): void {
  strokes.forEach((stroke, index) => {
    const { points, brush, box } = stroke;
    // Neighbours share a path, which keeps a highlighter's overlaps even. A few at a time is quickest for resvg.
    if (brush !== strokes[index - 1]?.brush || (!brush.highlighter && index % STROKES_PER_PATH === 0)) {
      out.markup(`${index > 0 ? '"/>' : ''}${pathStart(brush)}`);
    }
    const reach = Math.max(brush.width, brush.height) + SMALLEST_DOT / tile.scale;
    const runs = box.width + box.height > LARGEST_UNCLIPPED ? visibleRuns(points, grown(tile.box, reach)) : [points];
    for (const run of runs) drawRun(out, run, stroke, tile);
  });
  if (strokes.length > 0) out.markup('"/>');
}

export function strokesIn({ strokes }: Ink, tile: Tile): Stroke[] {
  const view = grown(tile.box, SMALLEST_DOT / tile.scale);
  return strokes.filter(({ box }) => overlaps(box, view));
}

/** A tile's ink, or one layer of it, as an SVG document of the tile's size with no background. */
export function inkSvg(ink: Ink, tile: Tile, only?: 'highlighters' | 'pens'): Buffer {
  const { width, height } = tile;
  const visible = strokesIn(ink, tile);
  const out = new PathWriter();
  const viewBox = `0 0 ${width * UNITS_PER_PIXEL} ${height * UNITS_PER_PIXEL}`;
  out.markup(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="${viewBox}">`);
  for (const layer of only ? [only] : ['highlighters', 'pens']) {
    drawLayer(
      out,
      visible.filter(({ brush }) => brush.highlighter === (layer === 'highlighters')),
      tile,
    );
  }
  out.markup('</svg>');
  return out.bytes;
}
