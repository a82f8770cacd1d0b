import { Failure } from '../../platform/errors.ts';
import type { Paging } from '../../search/hits.ts';
import type { Match, SearchResult } from '../../search/search.ts';
import { titleMatches } from '../../search/titles.ts';
import type { Call } from '../call.ts';
import { answer, entryOfHit, partOf } from './answer.ts';
import { parseDate } from './dates.ts';
import type { Filters } from './filters.ts';

interface Search extends Filters {
  query: string;
  modifiedAfter?: string | undefined;
  modifiedBefore?: string | undefined;
}

export async function searchPages(call: Call, search: Search, { offset, limit }: Paging) {
  const { query, modifiedAfter, modifiedBefore } = search;
  const after = modifiedAfter ? await parseDate(modifiedAfter, call.budget.startedAt) : -Infinity;
  const before = modifiedBefore ? await parseDate(modifiedBefore, call.budget.startedAt) : Infinity;
  if (after >= before) {
    throw new Failure('invalid', 'modifiedAfter must be earlier than modifiedBefore. A bare day means its start.');
  }
  const { found, about } = await answer<SearchResult>(call, search, {
    readsInk: true,
    fromIndex: (index, sectionIds) => index.search({ query, sectionIds, after, before, offset, limit }),
    async fromListings(pages) {
      const matches = pages
        .filter((page) => page.changedAt >= after && page.changedAt < before && titleMatches(query, page.title))
        .map((page): Match => ({ ...page, snippet: page.title, matchedIn: ['title'] }));
      return {
        found: { ...partOf(matches, { offset, limit }), nearest: [] },
        leftOut: 'page content: only titles were searched',
      };
    },
  });
  const describe = (match: Match) => ({
    ...entryOfHit(call, match),
    snippet: match.snippet,
    ...(match.matchedIn.includes('transcript') && { modelTranscribed: match.transcript ?? 'outdated' }),
    webUrl: match.webUrl,
  });
  const note = found.relaxed && 'No page has these words whole. These have words that begin with them.';
  return {
    about: { ...about, note },
    total: found.total,
    matches: found.hits.map(describe),
    withSomeWords: found.nearest.map(describe),
  };
}
