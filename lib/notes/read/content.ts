import { CALL_TIME_MS, CHECK_TIME_MS, check, withGraph } from '../../mirror/check/check.ts';
import { type Fetched, fetchPage, keepPage, loadCopy } from '../../mirror/check/fetch.ts';
import { fetchedAt, pageIsConfirmed } from '../../mirror/check/freshness.ts';
import { pathOf } from '../../mirror/check/tree.ts';
import type { Edit } from '../../mirror/store/draft.ts';
import { titleAfterWrites, writtenUntil } from '../../mirror/store/marks.ts';
import { pageProblem } from '../../mirror/store/problems.ts';
import { inOrder, type Located, type View } from '../../mirror/view.ts';
import { tidyName } from '../../page/model/names.ts';
import type { PageContent } from '../../page/model/source.ts';
import { Failure, ignoring, isFailure } from '../../platform/errors.ts';
import { parsedPage } from '../parsed.ts';
import { behind, checkFailed, current, frozen, type Source } from '../source.ts';
import { locatePage } from './locate.ts';

export interface OpenPage extends Located, PageContent {
  source: Source;
  /** The blob that holds this very ink, when there is one. */
  inkName: string | undefined;
}

const LAGGING = 'OneNote has accepted the last write to this page but does not show it yet. Read it again shortly.';

/** A page as results name it. */
export const identify = (view: View, { section, page }: Located) => ({
  id: page.id,
  title: page.title,
  ...(section.name && { path: pathOf(view.catalog, section) }),
  webUrl: page.webUrl,
});

/** A rename in OneNote need not move any stamp, so a fetch may be the first to show it. */
const retitle =
  ({ section, page: { id } }: Located, title: string, readAt: number): Edit =>
  async (draft) => {
    const manifest = await draft.manifest(section.id);
    const page = manifest?.pages.get(id);
    if (!page || (manifest?.listedAt ?? 0) > readAt || writtenUntil(draft.head, (mark) => mark.pageId === id) > readAt)
      return;
    manifest?.pages.set(id, { ...page, title: titleAfterWrites(draft.head, id, readAt, title) });
  };

async function keep(view: View, located: Located, fetched: Fetched, repair: boolean): Promise<void> {
  const kept = await keepPage(view, located, fetched, { repair }).catch(ignoring('store-unavailable'));
  const { title } = parsedPage(fetched.html);
  const renamed = title !== undefined && tidyName(title) !== tidyName(located.page.title);
  const edits = [kept?.edit, renamed ? retitle(located, title, fetched.fetchedAt) : undefined].filter(
    (edit) => edit !== undefined,
  );
  if (edits.length > 0) await view.record(inOrder(edits));
}

/** Fetches the page now. `store` keeps the result, which is pointless just before a write replaces it. */
export async function fetchLive(
  view: View,
  located: Located,
  { wait = true, title = false, store = true, repair = false, withinMs = CALL_TIME_MS } = {},
): Promise<Fetched> {
  const startedAt = view.moment();
  try {
    const fetched = await withGraph(view, (api) => fetchPage(view, api, located, { wait, title }), { withinMs });
    if (store) await keep(view, located, fetched, repair);
    return fetched;
  } catch (error) {
    if (isFailure(error, 'not-found')) await view.record(pageProblem(located, { failure: error, at: startedAt }));
    throw error;
  }
}

/** The page as it is now, for a write to build on. With `title`, a rename has to show too. */
export async function fetchSettled(view: View, located: Located, { title = false } = {}): Promise<Fetched> {
  const fetched = await fetchLive(view, located, { store: false, title });
  if (fetched.lagging) throw new Failure('unavailable', `Nothing was written. ${LAGGING}`);
  return fetched;
}

/** The page's content: from the mirror where that is confirmed, and otherwise with one request. */
export async function openPage(view: View, pageId: string): Promise<OpenPage> {
  let located = await locatePage(view, pageId);
  const relocate = async () => {
    located = (await view.findPage(located.page.id)) ?? located;
  };
  const stored = async (source: (readAt: number) => Source): Promise<OpenPage | undefined> => {
    const { copy } = located.page;
    const content = copy && (await loadCopy(view, copy));
    return content && { ...located, ...content, source: source(copy.fetchedAt), inkName: copy.ink };
  };
  let answer: OpenPage | undefined;
  let repair = false;
  const answerFromMirror = async () => {
    const isFrozen = view.policy(located.section) === 'frozen' && fetchedAt(view, located) > 0 && !view.live;
    if (!isFrozen && !pageIsConfirmed(view, located)) return false;
    answer = await stored(isFrozen ? frozen : (at) => current(view, at));
    repair = !answer;
    return answer !== undefined;
  };
  const run = async (): Promise<undefined> => {
    const withinMs = fetchedAt(view, located) > 0 && !repair ? CHECK_TIME_MS : CALL_TIME_MS;
    const { html, ink, lagging, fetchedAt: readAt } = await fetchLive(view, located, { repair, withinMs });
    await relocate();
    const { copy } = located.page;
    const source = lagging ? behind(readAt, LAGGING) : current(view, readAt);
    answer = { ...located, html, ink, source, inkName: copy?.fetchedAt === readAt ? copy.ink : undefined };
  };

  const isSettled = () => relocate().then(answerFromMirror);
  const failure = (await answerFromMirror())
    ? undefined
    : await check(view, { key: `page ${located.page.id}`, isSettled, run });
  if (failure && failure.kind !== 'not-found') answer = await stored((at) => behind(at, checkFailed(failure)));
  if (!answer) throw failure;
  return answer;
}
