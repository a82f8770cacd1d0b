import { Failure } from '../platform/errors.ts';
import { digest } from '../platform/hash.ts';

/** Where a result stopped: an offset into its list or text, and the next tile or a hash of the next item. */
export interface Place {
  offset: number;
  next: number;
}

/** A cursor carries a digest of what it was made for, so that it cannot silently continue something else. */
const seal = (subject: unknown): string => digest(JSON.stringify(subject)).slice(0, 8);

export const toCursor = (subject: unknown, { offset, next }: Place): string => `${seal(subject)}-${offset}-${next}`;

function parts(cursor = '') {
  const [, sealed, offset = 0, next = 0] = /^([0-9a-f]{8})-(\d{1,9})-(\d{1,10})$/.exec(cursor.trim()) ?? [];
  return { sealed, place: { offset: Number(offset), next: Number(next) } };
}

/** For a call that needs the place in order to learn the subject. It must still check with `fromCursor`. */
export const peekAtCursor = (cursor: string | undefined): Place => parts(cursor).place;

export function fromCursor(subject: unknown, cursor: string | undefined): Place {
  if (!cursor?.trim()) return { offset: 0, next: 0 };
  const { sealed, place } = parts(cursor);
  if (sealed === seal(subject)) return place;
  throw new Failure(
    'invalid',
    sealed
      ? 'That cursor does not fit: the page has changed, or the other arguments differ from the call that returned it. Start again without a cursor.'
      : 'That is not a cursor. Pass the nextCursor of an earlier result, or start again without one.',
  );
}
