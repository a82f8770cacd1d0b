// Pseudo-relevance feedback (RM3): the words that mark out the first hits lift other matches that use them too.
import type { IndexDatabase } from '../database.ts';
import { isStopWord } from '../text/languages.ts';
import { type Word, wordsOf } from '../text/words.ts';
import { pageCounts } from '../vocabulary.ts';
import { collectionOf } from './collection.ts';

export const FEEDBACK_PAGES = 10;
const FEEDBACK_WORDS = 10;
const CHARACTERS_READ = 3000;
/** Words on a greater share of the pages say little about the subject. */
const MAX_PAGE_SHARE = 0.1;

/** The telling words of these pages, with weights that add up to 1. Each page's `weight` is how much it is trusted. */
export function feedbackWords(
  database: IndexDatabase,
  pages: { key: number; weight: number }[],
): { word: Word; weight: number }[] {
  const { size, mainLanguages } = collectionOf(database);
  const candidates = new Map<string, { word: Word; weight: number }>();
  for (const page of pages) {
    const { text } = database.one<{ text: string }>(
      "SELECT substr(concat_ws(' ', title, body, transcript, recognised), 1, ?) AS text FROM texts WHERE page = ?",
      CHARACTERS_READ,
      page.key,
    );
    const words = wordsOf(text).filter(({ form }) => form.length > 2 && !isStopWord(form, mainLanguages));
    for (const word of words) {
      const candidate = candidates.get(word.stem) ?? { word, weight: 0 };
      candidate.weight += page.weight / words.length;
      candidates.set(word.stem, candidate);
    }
  }
  const heaviest = [...candidates.values()].sort((a, b) => b.weight - a.weight).slice(0, FEEDBACK_WORDS * 10);
  const counts = pageCounts(
    database,
    heaviest.map(({ word }) => word.form),
  );
  const telling = heaviest.filter(({ word }) => (counts.get(word.form) ?? size) <= size * MAX_PAGE_SHARE);
  const chosen = telling.slice(0, FEEDBACK_WORDS);
  const total = chosen.reduce((sum, { weight }) => sum + weight, 0);
  return chosen.map(({ word, weight }) => ({ word, weight: weight / total }));
}
