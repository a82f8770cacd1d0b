import type { Quota } from '../../../page/model/source.ts';

/** The part of the hour's quota that the queue leaves to tool calls. */
const RESERVED_SHARE = 0.1;

/** The user asked for these moves, so they do not give way to a conversation as the rest of sync does. */
export const leftForMoves = ({ leftThisHour, perHour }: Quota): number =>
  Math.max(0, Math.floor(leftThisHour - perHour * RESERVED_SHARE));
