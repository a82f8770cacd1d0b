import { type Box, between, grown, union } from '../parse/box.ts';
import type { Stroke } from '../parse/stroke.ts';
import { POINT_SIZE } from '../parse/stroke.ts';

/** The room that a stroke, a typed line or an image takes on the page. The tiles must show it. */
export interface Footprint extends Box {
  /** How much it matters not to cut through it, where a letter is 1. */
  weight: number;
}

/** A stroke that spans more image pixels than this both ways is mostly empty space. */
const LARGEST_WHOLE = 600;
/** About a metre. Of a straight line longer than this, only the ends call for a tile. */
const LONGEST_FOLLOWED = 4000;
const GRID_SQUARE = 200;
/** Highlighting gives way to writing. */
const HIGHLIGHTER_WEIGHT = 1 / 8;

export const toFootprint = ({ x, y, width, height }: Box, weight: number): Footprint => ({
  x,
  y,
  width,
  height,
  weight,
});

/** Adds a sprawling stroke to a grid that holds, for each square, the box of what passes through it. */
function addToGrid(grid: Map<string, Box>, { points, brush }: Stroke): void {
  const reach = Math.max(brush.width, brush.height, 1);
  const addLine = (x0: number, y0: number, x1: number, y1: number) => {
    const square = `${Math.floor(x0 / GRID_SQUARE)} ${Math.floor(y0 / GRID_SQUARE)}`;
    const line = between(Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1));
    const box = grown(line, reach);
    grid.set(square, union([box, grid.get(square) ?? box]));
  };
  for (let at = 0; at < points.length; at += POINT_SIZE) {
    const x = points[at] as number;
    const y = points[at + 1] as number;
    const dx = (points[at - POINT_SIZE] ?? x) - x;
    const dy = (points[at - POINT_SIZE + 1] ?? y) - y;
    const length = Math.hypot(dx, dy);
    if (length === 0 || length > LONGEST_FOLLOWED) {
      addLine(x, y, x, y);
      continue;
    }
    const steps = Math.ceil(length / GRID_SQUARE);
    for (let step = 0; step < steps; step++) {
      const from = step / steps;
      const to = (step + 1) / steps;
      addLine(x + dx * from, y + dy * from, x + dx * to, y + dy * to);
    }
  }
}

/** A stroke has one footprint, unless it sprawls. */
export function footprintsOf(strokes: Stroke[], scale: number): Footprint[] {
  const footprints: Footprint[] = [];
  const grid = new Map<string, Box>();
  strokes.forEach((stroke) => {
    const { box, brush } = stroke;
    const isBroad = Math.min(box.width, box.height) * scale > LARGEST_WHOLE;
    const isLong = Math.max(box.width, box.height) * scale > LONGEST_FOLLOWED;
    if (isBroad || isLong) addToGrid(grid, stroke);
    else footprints.push(toFootprint(box, brush.highlighter ? HIGHLIGHTER_WEIGHT : 1));
  });
  for (const box of grid.values()) footprints.push(toFootprint(box, 0));
  return footprints;
}
