// Cuts a page into tiles: pictures that a model reads without shrinking them.
//
// - `legibility.ts` finds the scale that the writing needs.
// - `footprints.ts` reduces the page to boxes that must be shown, and `cuts.ts` finds the gaps between them.
// - A block is ink that lies far from the rest. It is cut into rows, and a row that is too wide is cut again.

import { clamp } from '../../platform/numbers.ts';
import { type Box, between, grown, intersection, overlaps, union } from '../parse/box.ts';
import type { Ink } from '../parse/parse.ts';
import { fromTheTop, type Slice, slice, splitAtGaps, splitIntoColumns, transposed } from './cuts.ts';
import { type Footprint, footprintsOf, toFootprint } from './footprints.ts';
import { type Legibility, legibilityOf } from './legibility.ts';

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
const MARGIN = 12;
const SMALL_NOTE = 400;

/** Where rows must be cut across anyway, narrower and taller tiles can take fewer. */
const NARROWER_SIDES = [1400, 1232, 1064, 896];
/** Two cuts through the same lines meet numbers of strokes that differ by up to this factor. */
const CHANCE_MARGIN = 1.25;

const MAX_ZOOM = 8;
/** More than a tile left empty costs, so typed lines and images are cut only when nothing else will do. */
const TYPED_WEIGHT = 8;

/** What a model is billed for the tile. */
export const tokensOf = ({ width, height }: Tile): number => Math.ceil(width / PATCH) * Math.ceil(height / PATCH);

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

interface Tiling {
  tiles: Tile[];
  /** Whether a cut between rows passes through writing. */
  cutsWriting: boolean;
  /** How many strokes stand beside the cuts within rows, where lines are broken. */
  besideCuts: number;
}

/** Rows from the top down, each cut from left to right if it is wider than `widestSide` allows. */
function cutRows(sorted: Footprint[], scale: number, letter: number, widestSide: number): Tiling {
  const widest = (inner(widestSide) + 0.5) / scale;
  const sideFor = (width: number) => Math.min(widestSide, width * scale + 2 * MARGIN + 1);
  const rows = slice(sorted, { tallestAt: (width) => inner(tallestAt(sideFor(width))) / scale, reach: letter / 4 });
  const tiles: Tile[] = [];
  let besideCuts = 0;
  const addTile = (content: Box, row: Slice, left = -Infinity, right = Infinity) => {
    const { x, y, width, height } = grown(content, MARGIN / scale);
    const top = Math.max(y, row.from);
    const bottom = Math.min(y + height, row.to);
    tiles.push(toTile(between(Math.max(x, left), top, Math.min(x + width, right), bottom), scale));
  };
  for (const row of rows) {
    const content = union(row.footprints);
    if (content.width <= widest) {
      addTile(content, row);
      continue;
    }
    const sideways = fromTheTop(transposed(row.footprints));
    // With a reach of more than the space between words, a gutter is a cheaper place to cut than a line.
    for (const part of slice(sideways, { tallestAt: () => widest, reach: letter })) {
      const footprints = transposed(part.footprints);
      addTile(union(footprints), row, part.from, part.to);
      besideCuts += footprints.filter(({ x, width }) => x + width > part.to - letter).length;
    }
  }
  return { tiles, cutsWriting: rows.some((row) => row.cutsWriting), besideCuts };
}

/** Scales a column to keep its lines whole if it can, and cuts it into the fewest tiles that break no more lines. */
function cutColumn(sorted: Footprint[], { width, height }: Box, { letter, best, least, most }: Legibility): Tiling {
  const enlarged = clamp(SMALL_NOTE / Math.max(width, height), best, most);
  const scale = clamp(inner(MAX_SIDE) / width, least, enlarged);
  let chosen = cutRows(sorted, scale, letter, MAX_SIDE);
  if (width * least <= inner(MAX_SIDE)) return chosen;
  const mostBesideCuts = chosen.besideCuts * CHANCE_MARGIN;
  for (const side of NARROWER_SIDES) {
    const narrower = cutRows(sorted, scale, letter, side);
    if (narrower.tiles.length < chosen.tiles.length && narrower.besideCuts <= mostBesideCuts) chosen = narrower;
  }
  return chosen;
}

/** A narrow column, such as bullets or dates, stays with its neighbour. */
function joinNarrowColumns(columns: Footprint[][], narrow: number, widest: number) {
  const groups: { columns: Footprint[][]; box: Box }[] = [];
  for (const column of columns) {
    const box = union(column);
    const last = groups.at(-1);
    const joined = union([last?.box ?? box, box]);
    if (last && Math.min(last.box.width, box.width) < narrow && joined.width <= widest) {
      last.columns.push(column);
      last.box = joined;
    } else groups.push({ columns: [column], box });
  }
  return groups;
}

/** Columns stay side by side, as a table's must, unless they are too wide for that or their lines do not line up. */
function cutBlock(sorted: Footprint[], box: Box, legibility: Legibility): Tile[] {
  const { letter, least } = legibility;
  const widest = inner(MAX_SIDE) / least;
  const together = box.width <= widest ? cutColumn(sorted, box, legibility) : undefined;
  if (together && !together.cutsWriting) return together.tiles;
  const groups = joinNarrowColumns(splitIntoColumns(sorted, 3 * letter), 12 * letter, widest);
  if (together && groups.length === 1) return together.tiles;
  return groups.flatMap((group) => cutColumn(fromTheTop(group.columns.flat()), group.box, legibility).tiles);
}

/** What lies more than a tile away from the rest, such as a stray point, has no say in how the rest is cut. */
function cutPage(footprints: Footprint[], legibility: Legibility): Tile[] {
  const gap = MAX_SIDE / legibility.best;
  return splitAtGaps(fromTheTop(footprints), gap).flatMap((band) => {
    const box = union(band);
    const columns = box.width > gap ? splitIntoColumns(band, gap) : [band];
    if (columns.length === 1) return cutBlock(band, box, legibility);
    const blocks = columns.flatMap((column) => splitAtGaps(column, gap));
    return blocks.flatMap((block) => cutBlock(block, union(block), legibility));
  });
}

/**
 * Cuts a page into legible tiles, in reading order.
 * `alsoCover` is typed lines and images, which are kept in view and not cut through. `region` zooms in, and
 * gives no tile if nothing is there.
 */
export function planTiles(ink: Ink, { alsoCover = [], region }: { alsoCover?: Box[]; region?: Box } = {}): Tile[] {
  const legibility = legibilityOf(ink.strokes, alsoCover.length > 0);
  const typed = alsoCover.map((box) => toFootprint(box, TYPED_WEIGHT));
  const footprints = footprintsOf(ink.strokes, Math.min(1, legibility.best)).concat(typed);
  if (!region) return cutPage(footprints, legibility);

  const isInRegion = (box: Box) => overlaps(box, region);
  if (!ink.strokes.some(({ box }) => isInRegion(box)) && !alsoCover.some(isInRegion)) return [];
  const zoom = Math.min(MAX_ZOOM, fittingScale(region));
  if (zoom >= legibility.least) return [toTile(region, zoom)];
  const inside = footprints.filter(isInRegion).map((each) => toFootprint(intersection(each, region), each.weight));
  return cutPage(inside, legibility).map(({ box, scale }) => toTile(intersection(box, region), scale));
}
