// What a reading of a section's stamp says about everything that was read there before.
import type { Section } from './records.ts';
import { SETTLE_MS, SKEW_NOISE_MS, stampTime } from './settling.ts';

/** A reading of the structure. */
export interface Observation {
  seenAt: number;
  /** When the same part of the structure was last read; 0 if never. */
  lastSeenAt: number;
  /** OneNote's clock minus our moments. */
  skewMs: number;
  /** Whether content can trail its stamp. A file's cannot. */
  canLag: boolean;
}

type StampState = Pick<Section, 'editedAt' | 'change' | 'recheckAt'>;

/** A stamp that moved or is missing voids everything read before. */
function afterMove(known: Section | undefined, datedAt: number, { seenAt, lastSeenAt }: Observation): StampState {
  const editedAt = Math.min(seenAt, datedAt);
  const change = { noticedAt: seenAt, settledAt: Math.max(seenAt, editedAt + SETTLE_MS) };
  // An edit made offline arrives long after its date, which then says nothing of when its content will show.
  const arrivedLate = known?.stamp !== undefined && editedAt > 0 && editedAt < lastSeenAt - SKEW_NOISE_MS;
  return { editedAt, change, recheckAt: arrivedLate ? seenAt + SETTLE_MS : undefined };
}

export function observeStamp(
  known: Section | undefined,
  stamp: string | undefined,
  observation: Observation,
): StampState {
  const { seenAt, skewMs } = observation;
  const datedAt = stamp === undefined ? 0 : stampTime(stamp) - skewMs;
  const hasMoved = stamp === undefined || stamp !== known?.stamp;
  if (!observation.canLag) {
    const change = hasMoved ? { noticedAt: seenAt, settledAt: seenAt } : known?.change;
    return { editedAt: hasMoved ? Math.min(seenAt, datedAt) : known?.editedAt, change, recheckAt: undefined };
  }
  if (!known?.change || hasMoved) return afterMove(known, datedAt, observation);

  const { editedAt, recheckAt } = known;
  if (recheckAt !== undefined && recheckAt <= seenAt)
    return { editedAt, change: { noticedAt: recheckAt, settledAt: recheckAt }, recheckAt: undefined };

  let { noticedAt, settledAt } = known.change;
  // A clock that is set forward must not end the wait for the content early.
  const wasCutShort = noticedAt < settledAt && datedAt <= seenAt && datedAt + SETTLE_MS > settledAt + SKEW_NOISE_MS;
  if (wasCutShort) settledAt = datedAt + SETTLE_MS;
  // Until it settles, content may still arrive, and a second edit within the stamp's second would look like none.
  if (seenAt < settledAt) noticedAt = seenAt;
  return { editedAt, change: { noticedAt, settledAt }, recheckAt };
}
