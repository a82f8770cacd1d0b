// Reading one page.
import { compute } from '../../compute/compute.ts';
import { CALL_TIME_MS } from '../../graph/budget.ts';
import { tidyName } from '../../page/model/names.ts';
import type { PageContent } from '../../page/model/source.ts';
import { ignoring, isFailure } from '../../platform/errors.ts';
import { allOf } from '../store/draft.ts';
import { isNewPage } from '../store/pending-writes.ts';
import { pageProblem } from '../store/problems.ts';
import type { LocatedPage } from '../store/records.ts';
import { noteTitle } from '../store/updates.ts';
import { CHECK_TIME_MS, check, withSource } from './check.ts';
import { fetchedAt, pageIsConfirmed, skipsChecks } from './confirmed.ts';
import type { Context } from './context.ts';
import { loadCopy } from './copies.ts';
import { uploadCopy } from './fetch.ts';
import { behind, current, type Freshness, frozen, unchecked } from './freshness.ts';
import { type Fetched, type FetchOptions, fetchPage } from './own-writes.ts';

export interface OpenPage extends LocatedPage, PageContent {
  freshness: Freshness;
  /** The blob that holds this very ink, when there is one. */
  inkName: string | undefined;
}

export const LAGGING =
  'OneNote has accepted the last write to this page but does not show it yet. Read it again shortly.';

/** Fetches the page now, without storing it. A page that OneNote does not have, or has locked, loses its copy. */
export async function fetchNow(
  context: Context,
  located: LocatedPage,
  { withinMs, ...options }: FetchOptions & { withinMs?: number } = {},
): Promise<Fetched> {
  const startedAt = context.view.moment();
  try {
    return await withSource(context, (session) => fetchPage(context, session, located, options), { withinMs });
  } catch (error) {
    if (isFailure(error, 'not-found', 'locked'))
      await context.view.commit(pageProblem(located, { failure: error, at: startedAt }));
    throw error;
  }
}

async function storeFetched(context: Context, located: LocatedPage, fetched: Fetched, repair: boolean): Promise<void> {
  const uploaded = await uploadCopy(context, located, fetched, { repair }).catch(ignoring('store-unavailable'));
  const updates = uploaded ? [uploaded.update] : [];
  // A rename in OneNote need not move any stamp, so a fetch may be the first to show it.
  const { title } = await compute.readPage(fetched.html);
  if (title !== undefined && tidyName(title) !== tidyName(located.page.title))
    updates.push(noteTitle(located, title, fetched.fetchedAt));
  if (updates.length > 0) await context.view.commit(allOf(updates));
}

async function storedPage(context: Context, located: LocatedPage, freshnessAt: (readAt: number) => Freshness) {
  const { copy } = located.page;
  if (!copy || context.view.policy(located.section) === 'unmirrored') return undefined;
  const content = await loadCopy(context, copy);
  return content && { ...located, ...content, freshness: freshnessAt(copy.fetchedAt), inkName: copy.ink };
}

/** The page's content: from the mirror where that is confirmed, and otherwise with one request. */
export async function readPage(context: Context, target: LocatedPage): Promise<OpenPage> {
  const { view } = context;
  let located = target;
  let answer: OpenPage | undefined;
  let copyIsLost = false;

  async function relocate(): Promise<void> {
    located = (await view.findPage(located.page.id)) ?? located;
  }

  async function answerFromMirror(): Promise<boolean> {
    const isFrozen = skipsChecks(context, located.section) && fetchedAt(view, located) > 0;
    if (!isFrozen && !pageIsConfirmed(context, located)) return false;
    answer = await storedPage(context, located, isFrozen ? frozen : (readAt) => current(context, readAt));
    copyIsLost = !answer;
    return !copyIsLost;
  }

  async function answerFromSource(): Promise<undefined> {
    const hasFallback = fetchedAt(view, located) > 0 && !copyIsLost;
    const withinMs = hasFallback ? CHECK_TIME_MS : CALL_TIME_MS;
    const isAwaited = context.budget.priority !== 'background' && isNewPage(view, located.page.id, view.moment());
    const fetched = await fetchNow(context, located, { withinMs, wait: isAwaited ? 'until-readable' : 'briefly' });
    await storeFetched(context, located, fetched, copyIsLost);
    await relocate();
    const { lagging, fetchedAt: readAt, ...content } = fetched;
    const { copy } = located.page;
    const freshness = lagging ? behind(readAt, LAGGING) : current(context, readAt);
    answer = { ...located, ...content, freshness, inkName: copy?.fetchedAt === readAt ? copy.ink : undefined };
  }

  const isAnswered = () => relocate().then(answerFromMirror);
  const failure = (await answerFromMirror())
    ? undefined
    : await check(context, { key: `page ${located.page.id}`, isAnswered, run: answerFromSource });
  if (failure && !isFailure(failure, 'not-found', 'locked'))
    answer = await storedPage(context, located, (readAt) => unchecked(readAt, failure));
  if (!answer) throw failure;
  return answer;
}
