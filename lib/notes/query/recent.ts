import { Failure } from '../../platform/errors.ts';
import type { Paging } from '../../search/index.ts';
import type { Call } from '../call.ts';
import { answer, entryOfHit } from './answer.ts';
import type { Filters } from './filters.ts';

interface Recent extends Filters {
  /** Another name for `modifiedAfter`. */
  since?: string | undefined;
  order?: 'modified' | 'created' | undefined;
  untranscribedInk?: boolean | undefined;
}

const NO_CONTENT =
  'Only the mirror knows which pages have ink, and it is off, out of reach or without this notebook. ' +
  'get_page_content says whether a page needs a transcript.';

export async function recentPages(call: Call, recent: Recent, { offset, limit }: Paging) {
  const { since, modifiedAfter, order, untranscribedInk } = recent;
  if (since && modifiedAfter) throw new Failure('invalid', 'since and modifiedAfter mean the same. Pass only one.');
  const filters = { ...recent, modifiedAfter: modifiedAfter || since };
  const { found, about } = await answer(call, filters, {
    ask: (index, filter) => index.recent({ ...filter, order, untranscribedInk, offset, limit }),
    async withoutContent() {
      if (untranscribedInk) throw new Failure('unavailable', NO_CONTENT);
      return { leftOut: "edits that left a page's stamp alone" };
    },
  });
  const pages = found.hits.map((hit) => ({
    ...entryOfHit(call, hit),
    transcript: hit.transcript,
    preview: hit.preview,
  }));
  return { about, total: found.total, pages };
}
