import Flatbush from 'flatbush';
import { type Box, grown, overlaps } from '../../ink/parse/box.ts';
import type { Ink, Stroke } from '../../ink/parse/parse.ts';
import { POINT_SIZE } from '../../ink/parse/stroke.ts';
import { parsePage } from '../model/parse.ts';
import { layOut } from './flow.ts';

/** A line's box has air above and below its letters, which writing on the next line may reach into. */
const AIR = 3;
/** How far an underline may be below its text, or an arrow's end from its target. */
const REACH = 10;
const SHORTEST_UNDERLINE = 20;
const SHORTEST_ARROW = 60;

/** The areas in which a stroke marks whatever is there: its own, and then those at the ends of a long open one. */
export function areasMarked({ box, points }: Stroke): Box[] {
  const underlines = box.width >= SHORTEST_UNDERLINE && box.width > 4 * box.height;
  const areas = [underlines ? { ...box, y: box.y - REACH, height: box.height + REACH } : box];
  const [x0 = 0, y0 = 0, x1 = 0, y1 = 0] = [points[0], points[1], points.at(-POINT_SIZE), points.at(1 - POINT_SIZE)];
  if (Math.hypot(x1 - x0, y1 - y0) < SHORTEST_ARROW) return areas;
  const around = (x: number, y: number) => grown({ x, y, width: 0, height: 0 }, REACH);
  return [...areas, around(x0, y0), around(x1, y1)];
}

/** Whether any ink is on, round, under or pointing at typed text, a table or an image. */
export function inkTouchesContent(html: string, { strokes, bounds }: Ink): boolean {
  if (!bounds) return false;
  const inked = grown(bounds, REACH);
  const near = layOut(parsePage(html), inked.y + inked.height).filter(({ box }) => overlaps(box, inked));
  if (near.length === 0) return false;

  const index = new Flatbush(near.length);
  for (const { kind, box } of near) {
    const air = kind === 'text' ? Math.min(AIR, box.height / 4) : 0;
    index.add(box.x, box.y + air, box.x + box.width, box.y + box.height - air);
  }
  index.finish();
  const holdsContent = ({ x, y, width, height }: Box) => index.search(x, y, x + width, y + height).length > 0;
  return strokes.some((stroke) => areasMarked(stroke).some(holdsContent));
}
