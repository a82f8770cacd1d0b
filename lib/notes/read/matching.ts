import { foldName } from '../../page/model/names.ts';
import { Failure } from '../../platform/errors.ts';
import { nearest } from '../../platform/similarity.ts';

/** From the strictest. */
const MATCH_KINDS = ['exact', 'without-prefix', 'substring'] as const;
export type MatchedBy = (typeof MATCH_KINDS)[number];

/** A write must not land on a guess, so it never matches by substring. */
export type Purpose = 'read' | 'write';

export interface Matches<T> {
  matchedBy: MatchedBy;
  found: T[];
}

/** `062 - `, `1.2 `, `03 `, `4) `. In `12 March`, `2024 Taxes` and `2027-01-02` the number is part of the name. */
const ORDERING_PREFIX =
  /^(?:\d{1,3}(?:\.\d{1,3})*\s*[-–—_.:)]+(?!\d)\s*|(?:0\d{1,2}|\d{1,3}(?:\.\d{1,3})+)\s+|\d+\s+[-–—]\s+)/;

const withoutAccents = (text: string) => text.normalize('NFD').replace(/\p{M}/gu, '');

const TESTS: Record<MatchedBy, (name: string, wanted: string) => boolean> = {
  exact: (name, wanted) => name === wanted,
  'without-prefix': (name, wanted) => wanted !== '' && name.replace(ORDERING_PREFIX, '') === wanted,
  substring: (name, wanted) => wanted !== '' && withoutAccents(name).includes(withoutAccents(wanted)),
};

/** A whole name in an earlier pool wins over one in a later pool, and any whole name over a part. */
export function matchName<T>(wanted: string, pools: T[][], nameOf: (item: T) => string, purpose: Purpose): Matches<T> {
  const folded = foldName(wanted);
  const tries: { pool: T[]; matchedBy: MatchedBy }[] = [];
  for (const pool of pools) tries.push({ pool, matchedBy: 'exact' }, { pool, matchedBy: 'without-prefix' });
  if (purpose === 'read') for (const pool of pools) tries.push({ pool, matchedBy: 'substring' });
  for (const { pool, matchedBy } of tries) {
    const found = pool.filter((item) => TESTS[matchedBy](foldName(nameOf(item)), folded));
    if (found.length > 0) return { matchedBy, found };
  }
  return { matchedBy: 'exact', found: [] };
}

export const loosest = (...kinds: MatchedBy[]): MatchedBy =>
  MATCH_KINDS.findLast((kind) => kinds.includes(kind)) ?? 'exact';

const SHOWN = 40;

/** The names to offer in place of one that was not found. */
export function suggestedNames(wanted: string, names: string[]): string[] {
  const shown = nearest(foldName(wanted), names, foldName).slice(0, SHOWN);
  return shown.map((name) => name.slice(0, 200));
}

const andMore = (total: number) => (total > SHOWN ? `, and ${total - SHOWN} more` : '');

/** The one match, or a failure that lists the neighbours or the candidates. */
export function onlyMatch<T extends { id: string }>(
  kind: string,
  wanted: string,
  { found }: Matches<T>,
  among: T[],
  label: (item: T) => string,
): T {
  const [first, second] = found;
  if (first && !second) return first;
  if (first) {
    const candidates = found.slice(0, SHOWN).map((item) => `${JSON.stringify(label(item))} (id ${item.id})`);
    throw new Failure(
      'invalid',
      `The ${kind} name ${JSON.stringify(wanted)} is ambiguous. Use a full name or an id: ${candidates.join(', ')}${andMore(found.length)}.`,
    );
  }
  const neighbours = suggestedNames(wanted, among.map(label)).map((name) => JSON.stringify(name));
  const choice =
    among.length > 0 ? `Use one of: ${neighbours.join(', ')}${andMore(among.length)}.` : 'There are none here.';
  throw new Failure('not-found', `The ${kind} ${JSON.stringify(wanted)} was not found. ${choice}`);
}
