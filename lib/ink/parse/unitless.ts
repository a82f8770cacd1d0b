// Ink that names no unit is taken for himetric, as OneNote's is. Other programs count in pixels, in shares of the
// screen or in a tablet's own steps, and as himetric their ink would be a speck or kilometres wide. That ink is
// given the size of handwriting.
import { type Box, between, union } from './box.ts';
import type { Brush, Channel, Context, Trace } from './definitions.ts';
import { TraceReader } from './trace.ts';

// In px.
const BELIEVABLE_STROKE = { least: 4, most: 400 };
const BELIEVABLE_DISTANCE = 1e6;
const USUAL_STROKE = 16;
/** Keeps a drawing of very short strokes to a page's width. */
const WIDEST_PAGE = 1200;
const SMALLEST_PAGE = 600;
const WIDEST_NIB = { pen: 3, highlighter: 20 };

/** A trace's box in px, at the full precision that its numbers have. */
function boxOf({ text, context: { format } }: Trace, reader: TraceReader): Box | undefined {
  const { values, length, channels } = reader.read(text, format);
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (let at = 0; at < length; at += channels) {
    const x = (values[at] as number) * format.x.factor;
    const y = (values[at + 1] as number) * format.y.factor;
    if (!Number.isFinite(x + y)) break;
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x);
    bottom = Math.max(bottom, y);
  }
  return left <= right ? between(left, top, right, bottom) : undefined;
}

function percentile(values: number[], share: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.round(share * (sorted.length - 1))] ?? 0;
}

/** The box of most of the ink, which a stray point does not move. */
function bulkOf(boxes: Box[]): Box {
  const lefts = boxes.map(({ x }) => x);
  const tops = boxes.map(({ y }) => y);
  const rights = boxes.map(({ x, width }) => x + width);
  const bottoms = boxes.map(({ y, height }) => y + height);
  return between(percentile(lefts, 0.1), percentile(tops, 0.1), percentile(rights, 0.9), percentile(bottoms, 0.9));
}

/** The height of a typical stroke. A flat one counts by its width, and ink that is all dots by its spread. */
function strokeSize(boxes: Box[]): number {
  const sizeOf = ({ width, height }: Box) => Math.max(height, width / 4);
  const sizes = boxes.map(sizeOf).filter((size) => size > 0);
  return sizes.length > 0 ? percentile(sizes, 0.5) : sizeOf(union(boxes));
}

function withModestNib(brush: Brush): Brush {
  const widest = WIDEST_NIB[brush.highlighter ? 'highlighter' : 'pen'];
  return { ...brush, width: Math.min(brush.width, widest), height: Math.min(brush.height, widest) };
}

/** The traces as they are if himetric is believable, and otherwise moved and scaled to the size of a page. */
export function atWritingSize(traces: Trace[]): Trace[] {
  const reader = new TraceReader();
  const boxes = traces.flatMap((trace) => boxOf(trace, reader) ?? []);
  if (boxes.length === 0) return traces;
  const size = strokeSize(boxes);
  const bulk = bulkOf(boxes);
  const hasWritingSize = size === 0 || (size >= BELIEVABLE_STROKE.least && size <= BELIEVABLE_STROKE.most);
  if (hasWritingSize && Math.hypot(bulk.x, bulk.y) < BELIEVABLE_DISTANCE) return traces;

  const byStrokes = Math.min(USUAL_STROKE / size, WIDEST_PAGE / Math.min(bulk.width, bulk.height));
  const byPage = SMALLEST_PAGE / Math.max(bulk.width, bulk.height, size);
  const scale = size > 0 ? Math.max(byStrokes, byPage) : 1;
  const scaled = ({ index, factor }: Channel, start: number) => ({
    index,
    factor: factor * scale,
    origin: start / factor,
  });
  const contexts = new Map<Context, Context>();
  return traces.map(({ text, context }) => {
    const { format, brush } = context;
    const resized = contexts.get(context) ?? {
      format: { ...format, x: scaled(format.x, bulk.x), y: scaled(format.y, bulk.y) },
      brush: withModestNib(brush),
    };
    contexts.set(context, resized);
    return { text, context: resized };
  });
}
