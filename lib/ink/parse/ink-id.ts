import { digest } from '../../platform/hash.ts';
import type { Ink } from './parse.ts';
import { POINT_SIZE } from './stroke.ts';

/** Names the strokes' geometry, whatever their ids, colours and order. Transcripts are stored under it. */
export function inkId({ strokes }: Ink): string {
  const hashes = new BigUint64Array(strokes.length);
  const halves = new Int32Array(hashes.buffer);
  strokes.forEach(({ points }, index) => {
    let low = 1;
    let high = 1;
    for (let at = 0; at < points.length; at++) {
      const isPressure = at % POINT_SIZE === 2;
      if (isPressure) continue;
      const value = Math.round((points[at] as number) * 64);
      low = Math.imul(low ^ (low >>> 15) ^ value, 0x85ebca6b);
      high = Math.imul(high ^ (high >>> 13) ^ value, 0xc2b2ae35);
    }
    halves[2 * index] = low;
    halves[2 * index + 1] = high;
  });
  return digest(new Uint8Array(hashes.sort().buffer));
}
