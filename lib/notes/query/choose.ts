// Which pages `read_pages` is to read, oldest first.
import { type Freshness, stampTime } from '../../mirror/session.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import type { Paging } from '../../search/index.ts';
import type { Call } from '../call.ts';
import { locatePage } from '../read/locate.ts';
import { requestAllowance, type WantedPage } from '../read/many-pages.ts';
import { answer } from './answer.ts';
import type { Filters } from './filters.ts';

export interface Choice {
  about: Freshness;
  total: number;
  pages: WantedPage[];
  /** Ids that led to no page. */
  unreached: { id: string; reason: string }[];
}

const NOT_LOOKED_UP = "Not looked up, to save OneNote's hourly requests. Ask for it again.";

async function byIds(call: Call, pageIds: string[], { offset, limit }: Paging): Promise<Choice> {
  const requestsLeft = requestAllowance(call);
  const found = new Map<string, WantedPage & { createdAt: number }>();
  const unreached: Choice['unreached'] = [];
  for (const id of new Set(pageIds)) {
    try {
      if ((await requestsLeft()) <= 0) throw new Failure('out-of-budget', NOT_LOOKED_UP);
      const { page } = await locatePage(call, id);
      found.set(page.id, { id: page.id, title: page.title, createdAt: stampTime(page.created ?? page.stamp) });
    } catch (error) {
      if (!isFailure(error)) throw error;
      unreached.push({ id, reason: error.message });
    }
  }
  const pages = [...found.values()].sort((a, b) => a.createdAt - b.createdAt);
  // Each page adds its own freshness. A folder's is never OneNote's, even where no page is found.
  const about = call.runtime.settings.ONENOTE_FOLDER ? await call.mirror.tree() : { source: 'onenote' as const };
  return { about, total: pages.length, pages: pages.slice(offset, offset + limit), unreached };
}

async function byFilters(call: Call, filters: Filters, { offset, limit }: Paging): Promise<Choice> {
  const { found, about } = await answer(call, filters, {
    ask: (index, filter) => index.recent({ ...filter, order: 'oldest', offset, limit }),
    skipsBin: true,
    fetchesContent: true,
    withoutContent: async () => ({}),
  });
  return { about, total: found.total, pages: found.hits, unreached: [] };
}

export async function choosePages(call: Call, request: Filters & { pageIds?: string[] | undefined }, paging: Paging) {
  const { pageIds = [], ...filters } = request;
  const hasFilter = Object.values(filters).some((value) => value?.trim());
  if (hasFilter === pageIds.length > 0) {
    throw new Failure('invalid', 'Give either pageIds, or filters such as path and createdAfter.');
  }
  return hasFilter ? byFilters(call, filters, paging) : byIds(call, pageIds, paging);
}
