import { Failure } from '../platform/errors.ts';
import { digest } from '../platform/hash.ts';

/** Where a result stopped: an offset into its list or text, and the next tile or a hash of the next item. */
export interface Place {
  offset: number;
  next: number;
}

/** A cursor carries a digest of what it was made for, so that it cannot silently continue something else. */
const seal = (subject: unknown): string => digest(JSON.stringify(subject)).slice(0, 8);

export const encodeCursor = (subject: unknown, numbers: number[]): string => [seal(subject), ...numbers].join('-');

function parse(cursor = ''): { sealed: string | undefined; numbers: number[] } {
  const [, sealed, numbers] = /^([0-9a-f]{8})-(\d{1,10}(?:-\d{1,10}){1,5})$/.exec(cursor.trim()) ?? [];
  return { sealed, numbers: numbers?.split('-').map(Number) ?? [] };
}

/** The numbers that the cursor was made from. There are none without a cursor. */
export function decodeCursor(subject: unknown, cursor: string | undefined): number[] {
  if (!cursor?.trim()) return [];
  const { sealed, numbers } = parse(cursor);
  if (!sealed) {
    throw new Failure(
      'invalid',
      'That is not a cursor. Pass the nextCursor of an earlier result, or start again without one.',
    );
  }
  if (sealed !== seal(subject)) {
    throw new Failure(
      'invalid',
      'That cursor does not fit: the page has changed, or the other arguments differ from the call that returned it. Start again without a cursor.',
    );
  }
  return numbers;
}

const placeOf = ([offset = 0, next = 0]: number[]): Place => ({ offset, next });

export const toCursor = (subject: unknown, { offset, next }: Place): string => encodeCursor(subject, [offset, next]);

export const fromCursor = (subject: unknown, cursor: string | undefined): Place =>
  placeOf(decodeCursor(subject, cursor));

/** For a call that needs the place in order to learn the subject. It must still check with `fromCursor`. */
export const peekAtCursor = (cursor: string | undefined): Place => placeOf(parse(cursor).numbers);
