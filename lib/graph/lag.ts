// OneNote shows a write late: usually after about four seconds, and at worst after a minute and a half.
import { type Clock, SECOND } from '../platform/clock.ts';

/** When to look again, in seconds after the write. Each look costs a request. */
const LOOK_AGAIN_SECONDS = [4.5, 9, 16, 25, 35, 48, 62, 78, 92, 106, 121];

const LONGEST_PAUSE_MS = 16 * SECOND;

interface Wait {
  /** Clock time of the write. */
  writtenAt: number;
  /** No look begins after this. */
  giveUpAt: number;
  lookAgainSeconds?: number[];
}

/** The one way to wait for a write. Looks at once, then at growing intervals, and returns the last thing seen. */
export async function lookUntil<T>(
  clock: Clock,
  { writtenAt, giveUpAt, lookAgainSeconds = LOOK_AGAIN_SECONDS }: Wait,
  look: () => Promise<T>,
  isFinal: (seen: T) => boolean,
): Promise<T> {
  let seen = await look();
  for (const seconds of lookAgainSeconds) {
    const lookAt = writtenAt + seconds * SECOND;
    if (isFinal(seen) || lookAt > giveUpAt) break;
    if (lookAt <= clock.now()) continue;
    // The clock may have been set back.
    await clock.sleep(Math.min(lookAt - clock.now(), LONGEST_PAUSE_MS));
    seen = await look();
  }
  return seen;
}
