import { lookUntil } from '../../../graph/lag.ts';
import type { Batch } from './batch.ts';
import { startCopies } from './copy.ts';
import { findCopies } from './find.ts';
import { isVerified } from './jobs.ts';
import { removeOriginals } from './remove.ts';
import { verifyCopies } from './verify.ts';

/** A copy usually takes a second or two. */
const ROUNDS_AT_SECONDS = [2, 5, 8, 12, 18, 26, 35];

/** Takes the batch's jobs as far as they can go before `giveUpAt`, in rounds of every step. */
export async function advance(batch: Batch, giveUpAt = batch.call.budget.waitsUntil): Promise<void> {
  const { clock } = batch.call.runtime;
  async function round() {
    await startCopies(batch);
    await findCopies(batch);
    await verifyCopies(batch);
    await removeOriginals(batch);
  }
  const wait = { writtenAt: clock.now(), giveUpAt, lookAgainSeconds: ROUNDS_AT_SECONDS };
  await lookUntil(clock, wait, round, () => batch.active().every(isVerified));
}
