import { randomInt } from 'node:crypto';

export const MIN_PASSPHRASE_LENGTH = 20;
const MIN_UNPREDICTABLE_TRIPLES = 12;

const SEQUENCES = 'abcdefghijklmnopqrstuvwxyz 01234567890 qwertyuiop asdfghjkl zxcvbnm !@#$%^&*() password changeme';
const PREDICTABLE = `${SEQUENCES} ${[...SEQUENCES].reverse().join('')}`.split(' ');

/** Counts the distinct triples of characters that no guesser would try first, so repeats add nothing. */
export function isWeakPassphrase(passphrase: string): boolean {
  const characters = [...passphrase.toLowerCase()];
  const triples = new Set(characters.slice(2).map((_, start) => characters.slice(start, start + 3).join('')));
  const unpredictable = [...triples].filter((triple) => !PREDICTABLE.some((sequence) => sequence.includes(triple)));
  return characters.length < MIN_PASSPHRASE_LENGTH || unpredictable.length < MIN_UNPREDICTABLE_TRIPLES;
}

const UNAMBIGUOUS = 'abcdefghjkmnpqrstuvwxyz23456789';

/** About 119 bits, in groups that can be typed on a phone. */
export function generatePassphrase(): string {
  const group = () => Array.from({ length: 4 }, () => UNAMBIGUOUS[randomInt(UNAMBIGUOUS.length)]).join('');
  return Array.from({ length: 6 }, group).join('-');
}
