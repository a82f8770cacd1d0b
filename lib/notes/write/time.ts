// A laptop's clock can jump. Whether a write has settled is therefore judged by OneNote's clock as well as ours.
import { z } from 'zod';
import { SECOND } from '../../platform/clock.ts';
import type { Call } from '../call.ts';

/** OneNote tells its time in whole seconds, so a short span can come out below zero. */
const SKEW_ERROR_MS = 10 * SECOND;

/** Our clock's time, and how far OneNote's was ahead of it then. */
export const instantSchema = z.object({ at: z.number(), skewMs: z.number() });
export type Instant = z.infer<typeof instantSchema>;

export const instantNow = ({ runtime, graph }: Call): Instant => ({
  at: runtime.clock.now(),
  skewMs: graph.clockSkewMs(),
});

export const oneNoteTime = ({ at, skewMs }: Instant): number => at + skewMs;

/** The shorter time by the two clocks, leaving out one that has gone backwards. Ask just after a reply from OneNote. */
export function elapsedSince(call: Call, earlier: Instant): number {
  const now = instantNow(call);
  const spans = [now.at - earlier.at, oneNoteTime(now) - oneNoteTime(earlier)];
  const forwards = spans.filter((span) => span >= -SKEW_ERROR_MS);
  return forwards.length > 0 ? Math.max(0, Math.min(...forwards)) : 0;
}

/** Our clock has been set back since then. Only a reply from OneNote can tell how much time has passed. */
export const isInFuture = (call: Call, instant: Instant): boolean =>
  oneNoteTime(instant) > oneNoteTime(instantNow(call)) + SKEW_ERROR_MS;
