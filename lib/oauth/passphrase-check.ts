import pLimit, { type LimitFunction } from 'p-limit';
import { MINUTE, SECOND } from '../platform/clock.ts';
import type { Runtime } from '../platform/runtime.ts';
import { sameSecret } from './signing.ts';

export const MAX_PAUSE = 2 * SECOND;
const FIRST_PAUSE = SECOND / 4;
const FREE_ATTEMPTS = 2;
const FORGOTTEN_AFTER = 15 * MINUTE;

/** The time between two comparisons for one address, which holds it to 40 guesses a second. */
const TURN_MS = 25;

/** A quarter of the requests that the oauth function takes at once, so that one address cannot fill it. */
const MAX_WAITING_WHEN_DEPLOYED = 250;

interface Attempt {
  passphrase: string;
  address: string;
  /** Whether the sender has hung up. */
  isAbandoned(): boolean;
}

type Verdict = 'right' | 'wrong' | 'busy';

/** The attempts from one address that have no verdict yet. */
interface Queue {
  waiting: number;
  inTurn: LimitFunction;
}

// A pasted passphrase often has space around it, and keyboards compose accents differently.
const normalise = (passphrase: string) => passphrase.normalize('NFKC').trim();

/** One IPv6 subscriber holds a whole /64. */
const networkOf = (address: string) => (address.includes('.') ? address : address.split(':', 4).join(':'));

/**
 * Checks the owner's passphrase. After wrong guesses, each attempt pauses and then waits its turn before it is compared,
 * so hanging up early teaches nothing. Attempts are delayed rather than refused, because the owner may share the
 * guesser's address: on loopback or behind a tunnel, everybody does.
 */
export function passphraseCheck({ settings, clock }: Runtime): (attempt: Attempt) => Promise<Verdict> {
  const maxWaiting = settings.cloud ? MAX_WAITING_WHEN_DEPLOYED : Infinity;
  const queues = new Map<string, Queue>();
  let wrongGuesses = 0;
  let lastAttemptAt = 0;

  function compare({ passphrase }: Attempt): Verdict {
    const expected = settings.MCP_OWNER_PASSPHRASE;
    if (expected && sameSecret(normalise(passphrase), normalise(expected))) return 'right';
    wrongGuesses++;
    return 'wrong';
  }

  async function takeTurn(attempt: Attempt): Promise<Verdict> {
    // Otherwise guesses that nobody waits for would pile up in front of the owner.
    if (attempt.isAbandoned()) return 'busy';
    await clock.sleep(TURN_MS);
    return compare(attempt);
  }

  async function compareSlowly(attempt: Attempt): Promise<Verdict> {
    const network = networkOf(attempt.address);
    const queue = queues.get(network) ?? { waiting: 0, inTurn: pLimit(1) };
    if (queue.waiting >= maxWaiting) return 'busy';
    queues.set(network, queue);
    queue.waiting++;
    try {
      const pause = FIRST_PAUSE * 2 ** (wrongGuesses - FREE_ATTEMPTS);
      await clock.sleep(Math.min(MAX_PAUSE, pause));
      return await queue.inTurn(takeTurn, attempt);
    } finally {
      queue.waiting--;
      if (queue.waiting === 0) queues.delete(network);
    }
  }

  return async (attempt) => {
    if (clock.now() - lastAttemptAt > FORGOTTEN_AFTER) wrongGuesses = 0;
    lastAttemptAt = clock.now();
    return wrongGuesses < FREE_ATTEMPTS ? compare(attempt) : compareSlowly(attempt);
  };
}
