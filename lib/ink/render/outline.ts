import { POINT_SIZE } from '../parse/trace.ts';
import type { PathWriter } from './path-writer.ts';

/** A pen's tip: its height over its width, and its shape. Each point carries its own radius, which is half the width. */
export interface Nib {
  aspect: number;
  rectangular: boolean;
}

/** How far a polygon may stray from the curve that it stands for, in px. */
const FLATNESS = 0.2;

/**
 * Writes the shape that a nib covers as it moves through `count` points of x, y and radius: out along one side of
 * the stroke and back along the other. Filling that is quicker than having the renderer stroke a line, and lets the
 * width vary.
 */
export function outline(out: PathWriter, points: Float64Array, count: number, { aspect, rectangular }: Nib): void {
  const last = (count - 1) * POINT_SIZE;
  // The nib is a circle or a square once y is divided by `aspect`. All directions are in that space.
  let inX = 0;
  let inY = 0;
  let inLength = 0;
  out.startShape();
  // One lap passes each point twice and each end once. The step before the lap only finds the first direction.
  const lap = Math.max(2 * last, 2 * POINT_SIZE);
  for (let step = -POINT_SIZE; step < lap; step += POINT_SIZE) {
    const at = last - Math.abs(last - Math.abs(step));
    const next = last - Math.abs(last - step - POINT_SIZE);
    const x = points[count > 1 ? at : 0] as number;
    const y = points[count > 1 ? at + 1 : 1] as number;
    const radius = points[count > 1 ? at + 2 : 2] as number;
    let outX = count > 1 ? (points[next] as number) - x : 0;
    let outY = count > 1 ? ((points[next + 1] as number) - y) / aspect : 0;
    const outLength = Math.sqrt(outX * outX + outY * outY);
    outX = outLength > 0 ? outX / outLength : step === 0 ? 1 : -1;
    outY = outLength > 0 ? outY / outLength : 0;

    if (step >= 0) {
      const cos = inX * outX + inY * outY;
      const sin = inX * outY - inY * outX;
      const reach = radius * Math.max(1, aspect);
      const gentle = cos > 0 && reach * (1 - cos) < 4 * FLATNESS;
      if (!rectangular && gentle && 2 * radius * Math.abs(sin) < (1 + cos) * Math.min(inLength, outLength)) {
        const mitre = radius / (1 + cos);
        out.point(x + (inY + outY) * mitre, y - (inX + outX) * mitre * aspect);
      } else if (sin < 0) {
        // Passing through the centre on the inside of a bend keeps the winding from cancelling out.
        edge(out, x, y, radius, aspect, inX, inY, rectangular);
        out.point(x, y);
        edge(out, x, y, radius, aspect, outX, outY, rectangular);
      } else {
        const turn = Math.atan2(Math.abs(sin), cos);
        const steps = Math.ceil(turn * (rectangular ? 1 : Math.sqrt(reach / (8 * FLATNESS))) + 1e-9);
        const stepCos = Math.cos(turn / steps);
        const stepSin = Math.sin(turn / steps);
        for (let turned = 0; turned <= steps; turned++) {
          edge(out, x, y, radius, aspect, inX, inY, rectangular);
          const turnedX = inX * stepCos - inY * stepSin;
          inY = inX * stepSin + inY * stepCos;
          inX = turnedX;
        }
      }
    }
    inX = outX;
    inY = outY;
    inLength = outLength;
  }
}

/** The point of the nib that lies farthest to the left of a direction. */
function edge(
  out: PathWriter,
  x: number,
  y: number,
  radius: number,
  aspect: number,
  dx: number,
  dy: number,
  rectangular: boolean,
): void {
  out.point(
    x + radius * (rectangular ? (dy < 0 ? -1 : 1) : dy),
    y - radius * aspect * (rectangular ? (dx < 0 ? -1 : 1) : dx),
  );
}
