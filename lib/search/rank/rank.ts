// Orders the pages that match a query: by tier, then by BM25F score, then newest first. The constants are the usual
// ones of the literature, and are fitted to no collection.
import type { IndexDatabase } from '../database.ts';
import type { Query, Term } from '../text/query.ts';
import type { Word } from '../text/words.ts';
import { pageCounts } from '../vocabulary.ts';
import { collectionOf } from './collection.ts';
import { FEEDBACK_PAGES, feedbackWords } from './feedback.ts';
import type { Lookup } from './lookup.ts';
import { Postings } from './postings.ts';

/** BM25's `k1`: how soon further uses of a word stop counting. */
const SATURATION = 1.2;
/** Beside 1 for a word of the query. */
const PAIR_WEIGHT = 0.2;
const BIGRAM_WEIGHT = 0.5;
const STOP_WORD_WEIGHT = 0.2;
/** A guess at what was meant can be wrong. */
const CORRECTED_WEIGHT = 0.75;
const MAX_PAIRS = 16;
const MAX_BIGRAMS = 48;
/** A lesser word that is on a greater share of the pages would add next to nothing, and costs the most to look up. */
const MAX_PAGE_SHARE = 0.1;
/** Feedback does not move this many first hits, since one of them may be the very page that is wanted. */
const KEPT_FIRST = 3;
/** Up to this many words are keywords, all of which are wanted. More are a question, which no page need repeat. */
const MAX_KEYWORDS = 4;

/** This many words in a row are remembered from the page, not met by chance. */
const MIN_QUOTATION = 4;

const Tier = { none: 0, someWords: 1, allWords: 2, allInTitle: 3, quotation: 4, exactTitle: 5 };

class Ranking {
  readonly #database: IndexDatabase;
  readonly #scores: Float32Array;
  readonly tiers: Uint8Array;
  readonly matches: number[] = [];

  constructor(database: IndexDatabase) {
    const { size } = collectionOf(database);
    this.#database = database;
    this.#scores = new Float32Array(size);
    this.tiers = new Uint8Array(size);
  }

  scoreOf(slot: number): number {
    return this.#scores[slot] ?? 0;
  }

  add({ frequencies, pageCount }: Postings, weight: number): void {
    if (pageCount === 0) return;
    const scores = this.#scores;
    const rarity = Math.log(1 + (scores.length - pageCount + 0.5) / (pageCount + 0.5));
    for (const slot of this.matches) {
      const frequency = frequencies[slot] ?? 0;
      if (frequency > 0) scores[slot] = (scores[slot] ?? 0) + (weight * rarity * frequency) / (frequency + SATURATION);
    }
  }

  addTerm(term: Term, weight: number): void {
    this.add(new Postings(this.#database, [term]), weight);
  }

  /** The slots of the `count` best matches, best first. */
  best(count: number): number[] {
    const { tiers } = this;
    const compare = (a: number, b: number) =>
      (tiers[b] ?? 0) - (tiers[a] ?? 0) || this.scoreOf(b) - this.scoreOf(a) || a - b;
    // Sorting every match would take longer than finding them, so only those that can still make it are kept.
    let kept: number[] = [];
    let worst: number | undefined;
    for (const slot of this.matches) {
      if (worst !== undefined && compare(slot, worst) > 0) continue;
      kept.push(slot);
      if (kept.length < 2 * count) continue;
      kept = kept.sort(compare).slice(0, count);
      worst = kept.at(-1);
    }
    return kept.sort(compare).slice(0, count);
  }
}

function tierOf(slot: number, { clauses, whole }: Lookup, queryLength: number, titleLength = 0): number {
  let present = 0;
  let inTitle = 0;
  for (const { postings, required } of clauses) {
    if (postings.frequencies[slot]) present++;
    else if (required) return Tier.none;
    inTitle += postings.inTitle[slot] ?? 0;
  }
  const isAllInTitle = inTitle === clauses.length;
  const hasWhole = Boolean(whole?.frequencies[slot]);
  if (isAllInTitle && titleLength === queryLength) return Tier.exactTitle;
  if (hasWhole && queryLength >= MIN_QUOTATION) return Tier.quotation;
  if (isAllInTitle) return Tier.allInTitle;
  if (hasWhole) return Tier.allWords;
  if (present === clauses.length && present <= MAX_KEYWORDS) return Tier.allWords;
  return present > 0 ? Tier.someWords : Tier.none;
}

function uncommon(database: IndexDatabase, words: Word[]): Word[] {
  if (words.length === 0) return [];
  const mostPages = Math.max(1, collectionOf(database).size * MAX_PAGE_SHARE);
  const forms = words.map((word) => word.form);
  const counts = pageCounts(database, forms);
  return words.filter((word) => (counts.get(word.form) ?? Infinity) <= mostPages);
}

function scoreQuery(database: IndexDatabase, ranking: Ranking, query: Query, { clauses, whole }: Lookup): void {
  for (const { postings, isCorrected } of clauses) ranking.add(postings, isCorrected ? CORRECTED_WEIGHT : 1);
  // The index does not count a phrase's uses, so those of its words stand in.
  const phrases = clauses.flatMap(({ terms }) => terms).filter(({ words }) => words.length > 1);
  const phraseWords = phrases.flatMap(({ words }) => words);
  for (const word of uncommon(database, phraseWords)) ranking.addTerm({ words: [word] }, PAIR_WEIGHT);
  for (const word of uncommon(database, query.stopWords)) ranking.addTerm({ words: [word] }, STOP_WORD_WEIGHT);

  if (whole) ranking.add(whole, 1);
  // A query of two words is itself the only pair.
  if (query.whole?.words.length === 2) return;
  const telling = new Set(
    uncommon(
      database,
      query.pairs.flatMap(({ words }) => words),
    ),
  );
  const pairs = query.pairs.filter(({ words }) => words.some((word) => telling.has(word)));
  for (const pair of pairs.slice(0, MAX_PAIRS)) ranking.addTerm(pair, PAIR_WEIGHT);
  for (const bigram of query.bigrams.slice(0, MAX_BIGRAMS)) ranking.addTerm({ words: [bigram] }, BIGRAM_WEIGHT);
}

/** The feedback words together weigh as much as the query's own. */
function bestWithFeedback(database: IndexDatabase, ranking: Ranking, queryWeight: number, count: number): number[] {
  const { keys } = collectionOf(database);
  const first = ranking.best(FEEDBACK_PAGES);
  const topScore = ranking.scoreOf(first[0] ?? 0);
  // A BM25 score is a logarithm of odds.
  const pages = first.map((slot) => ({ key: keys[slot] ?? 0, weight: Math.exp(ranking.scoreOf(slot) - topScore) }));
  for (const { word, weight } of feedbackWords(database, pages))
    ranking.addTerm({ words: [word] }, weight * queryWeight);
  const inOrder = new Set([...first.slice(0, KEPT_FIRST), ...ranking.best(count)]);
  return [...inOrder].slice(0, count);
}

/** How many of the `candidates` match, and the slots of the `count` best. */
export function rank(
  database: IndexDatabase,
  query: Query,
  lookup: Lookup,
  { candidates, count }: { candidates: Iterable<number>; count: number },
): { total: number; slots: number[] } {
  const { titleLengths } = collectionOf(database);
  const queryLength = (query.whole ?? query.clauses[0]?.terms[0])?.words.length ?? 0;
  const ranking = new Ranking(database);
  let bestTier = Tier.none;
  for (const slot of candidates) {
    const tier = tierOf(slot, lookup, queryLength, titleLengths[slot]);
    if (tier === Tier.none) continue;
    ranking.tiers[slot] = tier;
    ranking.matches.push(slot);
    bestTier = Math.max(bestTier, tier);
  }
  if (ranking.matches.length === 0) return { total: 0, slots: [] };
  scoreQuery(database, ranking, query, lookup);
  const total = ranking.matches.length;
  const isOpenQuestion = bestTier === Tier.someWords && total > FEEDBACK_PAGES;
  const slots = isOpenQuestion
    ? bestWithFeedback(database, ranking, lookup.clauses.length, count)
    : ranking.best(count);
  return { total, slots };
}
