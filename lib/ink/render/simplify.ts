import { POINT_SIZE } from '../parse/trace.ts';

/**
 * Ramer-Douglas-Peucker, in place, over `count` points of x, y and nib radius, so that a swell of pressure survives
 * as a bend does. Returns how many points are left.
 */
export function simplify(points: Float64Array, count: number, tolerance: number): number {
  const last = (count - 1) * POINT_SIZE;
  const ends: number[] = [];
  let kept = POINT_SIZE;
  let start = 0;
  while (start < last) {
    // Short spans keep the worst case linear.
    const end = ends.at(-1) ?? Math.min(last, start + 128 * POINT_SIZE);
    const x = points[start] as number;
    const y = points[start + 1] as number;
    const radius = points[start + 2] as number;
    const dx = (points[end] as number) - x;
    const dy = (points[end + 1] as number) - y;
    const swell = (points[end + 2] as number) - radius;
    const inverseLength = 1 / (dx * dx + dy * dy + 1e-12);
    let worst = tolerance * tolerance;
    let farthest = 0;
    for (let at = start + POINT_SIZE; at < end; at += POINT_SIZE) {
      const px = (points[at] as number) - x;
      const py = (points[at + 1] as number) - y;
      let along = (px * dx + py * dy) * inverseLength;
      if (along < 0) along = 0;
      if (along > 1) along = 1;
      const offX = px - along * dx;
      const offY = py - along * dy;
      const offRadius = (points[at + 2] as number) - radius - along * swell;
      const error = offX * offX + offY * offY + offRadius * offRadius;
      if (error > worst) {
        worst = error;
        farthest = at;
      }
    }
    if (farthest > 0) {
      if (ends.length === 0) ends.push(end);
      ends.push(farthest);
    } else {
      points[kept++] = points[end] as number;
      points[kept++] = points[end + 1] as number;
      points[kept++] = points[end + 2] as number;
      start = end;
      ends.pop();
    }
  }
  return kept / POINT_SIZE;
}
