import { type Box, between, grown, intersection, overlaps, union } from '../parse/box.ts';
import type { Ink } from '../parse/parse.ts';
import { ACROSS, DOWN, slice, splitAtGaps } from './cuts.ts';
import { clamp, type Legibility, legibilityOf } from './legibility.ts';
import { type Mark, marksOf, toMark } from './marks.ts';

export interface Tile {
  /** The part of the page that it shows. */
  box: Box;
  /** Image pixels to a page pixel. */
  scale: number;
  width: number;
  height: number;
}

// Models shrink a picture that passes either limit. A token is a square patch.
const MAX_SIDE = 1568;
const MAX_TOKENS = 1568;
const PATCH = 28;

// In image pixels.
const MARGIN = 16;
const SMALL_NOTE = 400;

const MAX_ZOOM = 8;
/** More than a tile left empty costs, so typed lines and images are cut only when nothing else will do. */
const TYPED_WEIGHT = 8;

const tallestAt = (width: number) => Math.min(MAX_SIDE, Math.floor(MAX_TOKENS / Math.ceil(width / PATCH)) * PATCH);
/** What is left of an image's side for content: the margins come off, and a pixel for rounding. */
const inner = (side: number) => side - 2 * MARGIN - 1;

function toTile(box: Box, scale: number): Tile {
  const pixels = (length: number) => Math.max(1, Math.ceil(length * scale - 1e-6));
  return { box, scale, width: pixels(box.width), height: pixels(box.height) };
}

/** The largest scale at which a picture fits what a model takes without shrinking it. */
export function fittingScale({ width, height }: { width: number; height: number }): number {
  const widths = Array.from({ length: MAX_SIDE / PATCH }, (_, index) => (index + 1) * PATCH);
  return Math.max(...widths.map((side) => Math.min(side / width, tallestAt(side) / height)));
}

/** Rows from the top down, each cut from left to right if it is too wide. */
function cutRows(marks: Mark[], { letter, best, least, most }: Legibility): { tiles: Tile[]; severs: boolean } {
  const { width, height } = union(marks);
  const enlarged = clamp(SMALL_NOTE / Math.max(width, height), best, most);
  const scale = clamp(inner(MAX_SIDE) / width, least, enlarged);
  const tileWidth = Math.min(MAX_SIDE, width * scale + 2 * MARGIN + 1);
  const rows = slice(marks, DOWN, { limit: inner(tallestAt(tileWidth)) / scale, reach: letter / 4 });
  const across = { limit: (inner(MAX_SIDE) + 0.5) / scale, reach: letter / 3 };
  const tiles = rows.flatMap((row) => {
    const cells = width > across.limit ? slice(row.marks, ACROSS, across) : [{ ...row, from: -Infinity, to: Infinity }];
    return cells.map((cell) => {
      const box = grown(union(cell.marks), MARGIN / scale);
      const [right, bottom] = [Math.min(box.x + box.width, cell.to), Math.min(box.y + box.height, row.to)];
      return toTile(between(Math.max(box.x, cell.from), Math.max(box.y, row.from), right, bottom), scale);
    });
  });
  return { tiles, severs: rows.some((row) => row.severs) };
}

/** Columns stay side by side, as a table's must, unless they are too wide for that or their lines do not line up. */
function cutBlock(marks: Mark[], legibility: Legibility): Tile[] {
  const widest = inner(MAX_SIDE) / legibility.least;
  const together = union(marks).width <= widest ? cutRows(marks, legibility) : undefined;
  if (together && !together.severs) return together.tiles;
  const columns = splitAtGaps(marks, ACROSS, 3 * legibility.letter);
  if (columns.length === 1) return (together ?? cutRows(marks, legibility)).tiles;
  // A narrow column, such as bullets or dates, stays with its neighbour.
  const groups: { marks: Mark[][]; box: Box }[] = [];
  for (const column of columns) {
    const [box, last] = [union(column), groups.at(-1)];
    const narrow = last && Math.min(last.box.width, box.width) < 12 * legibility.letter;
    if (last && narrow && union([last.box, box]).width <= widest) {
      last.marks.push(column);
      last.box = union([last.box, box]);
    } else groups.push({ marks: [column], box });
  }
  return groups.flatMap((group) => cutRows(group.marks.flat(), legibility).tiles);
}

/**
 * Cuts a page into legible tiles, in reading order.
 * `alsoCover` is typed lines and images, which are kept in view and not cut through. `region` zooms in, and
 * gives no tile if nothing is there.
 */
export function planTiles(ink: Ink, { alsoCover = [], region }: { alsoCover?: Box[]; region?: Box } = {}): Tile[] {
  const legibility = legibilityOf(ink.strokes, alsoCover.length > 0);
  let marks = [
    ...marksOf(ink.strokes, Math.min(1, legibility.best)),
    ...alsoCover.map((box) => toMark(box, TYPED_WEIGHT)),
  ];
  if (region) {
    if (![...ink.strokes.map(({ box }) => box), ...alsoCover].some((box) => overlaps(box, region))) return [];
    const scale = Math.min(MAX_ZOOM, fittingScale(region));
    if (scale >= legibility.least) return [toTile(region, scale)];
    marks = marks
      .filter((mark) => overlaps(mark, region))
      .map((mark) => toMark(intersection(mark, region), mark.weight));
  }
  // What lies more than a tile away from the rest, such as a stray point, has no say in how the rest is cut.
  let blocks = [marks];
  for (const axis of [DOWN, ACROSS, DOWN])
    blocks = blocks.flatMap((block) => splitAtGaps(block, axis, MAX_SIDE / legibility.best));
  const tiles = blocks.flatMap((block) => cutBlock(block, legibility));
  return region ? tiles.map(({ box, scale }) => toTile(intersection(box, region), scale)) : tiles;
}
