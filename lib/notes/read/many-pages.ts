// Reads a run of pages, for as long as that is a fair use of the hour's requests.
import { CALL_TIME_MS } from '../../graph/budget.ts';
import { type Failure, isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { imageBudgetBytes } from './attachments.ts';
import { openPage } from './locate.ts';
import { type InkMode, type Reading, readingOf } from './page.ts';

/** Enough for a month of daily pages that the mirror lacks. */
const MAX_REQUESTS = 35;
const SHARE_OF_REQUESTS_LEFT = 0.25;
const PARALLEL_READS = 4;
/** Leaves time to finish the reads that are under way. */
const READING_TIME_MS = (CALL_TIME_MS * 2) / 3;

export interface WantedPage {
  id: string;
  title?: string | undefined;
}

export type PageOutcome = { reading: Reading } | { wanted: WantedPage; failure: Failure };

/** Returns a function that says how many more requests this call may spend on pages. */
export function requestAllowance({ budget, graph, runtime }: Call): () => Promise<number> {
  let allowed: number | undefined;
  const spentBefore = budget.spent;
  return async () => {
    if (runtime.clock.now() - budget.startedAt > READING_TIME_MS) return 0;
    const spent = budget.spent - spentBefore;
    // Most pages come from the mirror, and then the quota need not be read.
    if (spent === 0) return MAX_REQUESTS;
    allowed ??= Math.min(MAX_REQUESTS, Math.floor((await graph.quota()).leftThisHour * SHARE_OF_REQUESTS_LEFT));
    return allowed - spent;
  };
}

export async function readMany(call: Call, pages: WantedPage[], ink: InkMode) {
  const requestsLeft = requestAllowance(call);

  async function read(wanted: WantedPage): Promise<PageOutcome> {
    try {
      return { reading: await readingOf(call, await openPage(call, wanted.id), { ink, isBrief: true }) };
    } catch (error) {
      if (!isFailure(error)) throw error;
      return { wanted, failure: error };
    }
  }

  /** In order, a few at a time. It ends early when the requests or the time run out, but never before the first page. */
  async function* outcomes(): AsyncGenerator<PageOutcome> {
    for (let next = 0; next < pages.length; ) {
      const count = next === 0 ? 1 : Math.min(PARALLEL_READS, await requestsLeft());
      if (count <= 0) return;
      yield* await Promise.all(pages.slice(next, next + count).map(read));
      next += count;
    }
  }

  const imageBudget = { count: call.runtime.settings.MCP_IMAGE_BUDGET_TILES, bytes: imageBudgetBytes(call) };
  return { outcomes: outcomes(), imageBudget };
}
