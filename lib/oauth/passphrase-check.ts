import { MINUTE, SECOND } from '../platform/clock.ts';
import type { Runtime } from '../platform/runtime.ts';
import { sameSecret } from './signing.ts';

export const MAX_PAUSE = 2 * SECOND;
const FIRST_PAUSE = SECOND / 4;
const FREE_ATTEMPTS = 2;
const MAX_WAITING_PER_ADDRESS = 3;
const FORGOTTEN_AFTER = 15 * MINUTE;

// A pasted passphrase often has space around it, and keyboards compose accents differently.
const normalise = (passphrase: string) => passphrase.normalize('NFKC').trim();

/** One IPv6 subscriber holds a whole /64. */
const network = (address: string) => (address.includes('.') ? address : address.split(':', 4).join(':'));

/**
 * Checks the passphrase. After wrong guesses everyone pauses before the comparison, so hanging up early teaches
 * nothing, and one address may have only a few attempts waiting. Nothing is ever locked, and nothing is stored.
 */
export function passphraseCheck({ settings, clock }: Runtime) {
  const waiting = new Map<string, number>();
  let misses = 0;
  let lastAttemptAt = 0;

  function countWaiting(source: string, change: number) {
    const count = (waiting.get(source) ?? 0) + change;
    if (count > 0) waiting.set(source, count);
    else waiting.delete(source);
  }

  return async (address: string, attempt: string): Promise<'right' | 'wrong' | 'busy'> => {
    const source = network(address);
    if ((waiting.get(source) ?? 0) >= MAX_WAITING_PER_ADDRESS) return 'busy';
    if (clock.now() - lastAttemptAt > FORGOTTEN_AFTER) misses = 0;
    lastAttemptAt = clock.now();
    if (misses >= FREE_ATTEMPTS) {
      countWaiting(source, 1);
      await clock.sleep(Math.min(MAX_PAUSE, FIRST_PAUSE * 2 ** (misses - FREE_ATTEMPTS)));
      countWaiting(source, -1);
    }
    const passphrase = settings.MCP_OWNER_PASSPHRASE;
    if (passphrase && sameSecret(normalise(attempt), normalise(passphrase))) return 'right';
    misses++;
    return 'wrong';
  };
}
