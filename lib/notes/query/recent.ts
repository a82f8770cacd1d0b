import { Failure } from '../../platform/errors.ts';
import type { Paging } from '../../search/hits.ts';
import type { Call } from '../call.ts';
import { answer, entryOfHit, partOf } from './answer.ts';
import { parseDate } from './dates.ts';
import type { Filters } from './filters.ts';

interface Recent extends Filters {
  since?: string | undefined;
  untranscribedInk?: boolean | undefined;
}

const NO_CONTENT =
  'Only the mirror knows which pages have ink, and it is off, out of reach or without this notebook. ' +
  'get_page_content says whether a page needs a transcript.';

export async function recentPages(call: Call, recent: Recent, { offset, limit }: Paging) {
  const { untranscribedInk } = recent;
  const since = recent.since ? await parseDate(recent.since, call.budget.startedAt) : undefined;
  const { found, about } = await answer(call, recent, {
    fromIndex: (index, sectionIds) => index.recent({ since, untranscribedInk, sectionIds, offset, limit }),
    async fromListings(pages) {
      if (untranscribedInk) throw new Failure('unavailable', NO_CONTENT);
      const changed = pages.filter((page) => page.changedAt >= (since ?? 0));
      return { found: partOf(changed, { offset, limit }), leftOut: "edits that left a page's stamp alone" };
    },
  });
  const pages = found.hits.map((hit) => ({ ...entryOfHit(call, hit), transcript: hit.transcript }));
  return { about, total: found.total, pages };
}
