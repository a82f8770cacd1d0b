// Fetching a page that may not show our own last write yet, or that OneNote may still deny having.
import { compute } from '../../compute/compute.ts';
import { lookUntil } from '../../graph/lag.ts';
import { hasAnyMarker } from '../../page/model/marker.ts';
import { tidyName } from '../../page/model/names.ts';
import type { PageContent, Session } from '../../page/model/source.ts';
import { SECOND } from '../../platform/clock.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import { agesFrom, isNewPage, titleAfterWrites, unsettledWrites } from '../store/pending-writes.ts';
import type { LocatedPage, PageRecord, PendingWrite } from '../store/records.ts';
import type { View } from '../store/view.ts';
import type { Context } from './context.ts';

export interface Fetched extends PageContent {
  fetchedAt: number;
  /** OneNote still shows the page as it was before our last write. */
  lagging: boolean;
}

export interface FetchOptions {
  /**
   * `briefly` waits the few seconds that a write usually takes to show. `until-shown` waits as long as the call can,
   * and `until-readable` does so only for a new page.
   */
  wait?: 'never' | 'briefly' | 'until-readable' | 'until-shown';
  /** Our last rename has to show too. */
  title?: boolean;
}

const USUAL_LAG_MS = 9 * SECOND;
const NEW_PAGE_RETRY_MS = 5 * SECOND;
const NEW_PAGE = 'new-page';

/** Changes whenever what a reader sees does, and not when only generated ids do. */
export const visibleHash = ({ markdown }: { markdown: string }): string => digest(markdown);

/** A page that differs from before the write may only be showing an earlier change, ours or the user's. */
async function showsEdit({ before, lines, marker, finishedAt = 0 }: PendingWrite, page: PageRecord, html: string) {
  if (marker && html.includes(marker)) return true;
  if (visibleHash(await compute.readPage(html)) === before) return false;
  // Only a fetch that showed the write is stored, so whatever has happened to its text came later.
  const hasShown = (page.copy?.fetchedAt ?? 0) > finishedAt;
  if (hasShown) return true;
  if (marker && hasAnyMarker(html)) return false;
  const outcome = lines ? await compute.editOutcome(lines, html) : 'unknown';
  return marker ? outcome === 'applied' : outcome !== 'not-applied';
}

/** Whether the page shows our last write to its content, and with `title` our last rename too. */
async function showsOwnWrites(view: View, page: PageRecord, readAt: number, html: string, title: boolean) {
  const shown = title ? (await compute.readPage(html)).title : undefined;
  if (shown !== undefined && tidyName(titleAfterWrites(view, page.id, readAt, shown)) !== tidyName(shown)) return false;
  const edit = unsettledWrites(view, page.id, readAt).findLast((write) => write.before);
  return !edit || showsEdit(edit, page, html);
}

/** A page that we have just made or copied answers "not found" for up to a minute. Any other error is returned as it is. */
export function explainNotFound({ view, runtime }: Context, pageId: string, error: unknown): unknown {
  if (!isFailure(error, 'not-found') || !isNewPage(view, pageId, view.moment())) return error;
  return new Failure(
    'unavailable',
    'OneNote has made this page, but can take a minute or two before it can be read or changed. Try again shortly.',
    { code: NEW_PAGE, retryAt: runtime.clock.now() + NEW_PAGE_RETRY_MS },
  );
}

export async function fetchPage(
  context: Context,
  session: Session,
  { section, page }: LocatedPage,
  { wait = 'briefly', title = false }: FetchOptions = {},
): Promise<Fetched> {
  const { view, runtime, budget } = context;

  async function look(): Promise<Fetched | Failure> {
    const fetchedAt = view.moment();
    try {
      const content = await session.at(section.location).content(page.id);
      const lagging = !(await showsOwnWrites(view, page, fetchedAt, content.html, title));
      return { ...content, fetchedAt, lagging };
    } catch (error) {
      const explained = explainNotFound(context, page.id, error);
      if (isFailure(explained) && explained.code === NEW_PAGE) return explained;
      throw error;
    }
  }

  const lastWrite = unsettledWrites(view, page.id, view.moment()).at(-1);
  const msSinceWrite = Math.max(0, view.moment() - (lastWrite ? agesFrom(view, lastWrite) : 0));
  const writtenAt = runtime.clock.now() - msSinceWrite;
  const giveUpAt = wait === 'briefly' ? writtenAt + USUAL_LAG_MS : budget.waitsUntil;
  function isFinal(seen: Fetched | Failure): boolean {
    if (wait === 'never') return true;
    return !isFailure(seen) && (!seen.lagging || wait === 'until-readable');
  }

  const seen = await lookUntil(runtime.clock, { writtenAt, giveUpAt }, look, isFinal);
  if (isFailure(seen)) throw seen;
  return seen;
}
