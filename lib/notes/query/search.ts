import type { Match, Paging } from '../../search/index.ts';
import type { Call } from '../call.ts';
import { answer, entryOfHit, ifAny } from './answer.ts';
import { searchGaps } from './coverage.ts';
import type { Filters } from './filters.ts';

/** More would say nothing new of a long question. */
const MAX_MISSING_WORDS = 20;

function describe(call: Call, match: Match) {
  const { snippet, matchedIn, missingWords, transcript = 'outdated' } = match;
  const isRecognised = matchedIn.includes('recognised') || matchedIn.includes('alternatives');
  return {
    ...entryOfHit(call, match),
    snippet,
    missingWords: missingWords.length > 0 ? missingWords.slice(0, MAX_MISSING_WORDS) : undefined,
    modelTranscribed: matchedIn.includes('transcript') ? transcript : undefined,
    recognisedByOneNote: isRecognised || undefined,
  };
}

export async function searchPages(call: Call, search: Filters & { query: string }, { offset, limit }: Paging) {
  const { found, about } = await answer(call, search, {
    ask: (index, filter) => index.search({ ...filter, query: search.query, offset, limit }),
    gaps: searchGaps,
    withoutContent: async () => ({ leftOut: 'page content: only titles were searched' }),
  });
  return {
    about: { ...about, corrected: ifAny(found.corrected) },
    total: found.total,
    matches: found.hits.map((match) => describe(call, match)),
  };
}
