import { type Box, between, grown, union } from '../parse/box.ts';
import type { Stroke } from '../parse/stroke.ts';
import { POINT_SIZE } from '../parse/trace.ts';

/** Something that the tiles must show. */
export interface Mark extends Box {
  /** How much it matters not to cut through it, where a letter is 1. */
  weight: number;
}

/** A stroke that spans more image pixels than this both ways is mostly empty space. */
const LARGEST_WHOLE = 600;
/** About a metre. Of a straight line longer than this, only the ends call for a tile. */
const LONGEST_FOLLOWED = 4000;
const CELL = 200;

export const toMark = ({ x, y, width, height }: Box, weight: number): Mark => ({ x, y, width, height, weight });

/** Adds a sprawling stroke to a grid that holds, for each cell, the box of what passes through it. */
function addPieces(cells: Map<string, Box>, { points, brush }: Stroke): void {
  const reach = Math.max(brush.width, brush.height, 1);
  const add = (x0: number, y0: number, x1: number, y1: number) => {
    const key = `${Math.floor(x1 / CELL)} ${Math.floor(y1 / CELL)}`;
    const piece = grown(between(Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)), reach);
    cells.set(key, union([piece, cells.get(key) ?? piece]));
  };
  for (let at = 0; at < points.length; at += POINT_SIZE) {
    const x = points[at] as number;
    const y = points[at + 1] as number;
    const dx = (points[at - POINT_SIZE] ?? x) - x;
    const dy = (points[at - POINT_SIZE + 1] ?? y) - y;
    const length = Math.hypot(dx, dy);
    if (length === 0 || length > LONGEST_FOLLOWED) add(x, y, x, y);
    else {
      const steps = Math.ceil(length / CELL);
      for (let step = 0; step < steps; step++) {
        add(
          x + (dx * (step + 1)) / steps,
          y + (dy * (step + 1)) / steps,
          x + (dx * step) / steps,
          y + (dy * step) / steps,
        );
      }
    }
  }
}

/** A stroke is one mark, unless it sprawls. Highlighting gives way to writing. */
export function marksOf(strokes: Stroke[], scale: number): Mark[] {
  const sprawls = ({ box: { width, height } }: Stroke) =>
    Math.min(width, height) * scale > LARGEST_WHOLE || Math.max(width, height) * scale > LONGEST_FOLLOWED;
  const cells = new Map<string, Box>();
  for (const stroke of strokes.filter(sprawls)) addPieces(cells, stroke);
  return strokes
    .filter((stroke) => !sprawls(stroke))
    .map(({ box, brush }) => toMark(box, brush.highlighter ? 1 / 8 : 1))
    .concat([...cells.values()].map((piece) => toMark(piece, 0)));
}
