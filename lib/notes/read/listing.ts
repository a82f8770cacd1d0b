import { CALL_TIME_MS, CHECK_TIME_MS, check, withGraph } from '../../mirror/check/check.ts';
import { listSection } from '../../mirror/check/fetch.ts';
import { listedAt, listingIsConfirmed } from '../../mirror/check/freshness.ts';
import { listingCost } from '../../mirror/check/worker.ts';
import { livePages } from '../../mirror/index-source.ts';
import { changedAt, newestFirst, stampTime } from '../../mirror/store/change.ts';
import { sectionProblem } from '../../mirror/store/problems.ts';
import type { PageRecord, Section } from '../../mirror/store/records.ts';
import { inOrder, type View } from '../../mirror/view.ts';
import { timestamp } from '../../platform/clock.ts';
import { isFailure } from '../../platform/errors.ts';
import { behind, checkFailed, current, frozen, type Source } from '../source.ts';
import { admitSection } from './locate.ts';
import { currentTree } from './structure.ts';

async function relist(view: View, section: Section): Promise<undefined> {
  const startedAt = view.moment();
  const withinMs = listedAt(view, section) > 0 && listingCost(section) === 1 ? CHECK_TIME_MS : CALL_TIME_MS;
  try {
    const edit = await withGraph(view, (api) => listSection(view, api, section), { withinMs });
    await view.record(inOrder([admitSection(section), edit]));
  } catch (error) {
    if (isFailure(error, 'locked', 'not-found') && section.name)
      await view.record(sectionProblem(section.id, { failure: error, at: startedAt }));
    throw error;
  }
}

/** The section's pages, from the mirror where that is confirmed, and otherwise from one listing. */
export async function sectionPages(view: View, target: Section): Promise<{ source: Source; pages: PageRecord[] }> {
  const section = () => view.catalog.sections.get(target.id) ?? target;
  // A rename need not move the section's stamp, so only a listing will do for a live answer.
  const mustList = view.live || (view.floor === view.openedAt && listingCost(section()) === 1);
  const isSettled = () =>
    !section().summary?.problem &&
    listingIsConfirmed(view, section()) &&
    (!mustList || listedAt(view, section()) >= view.floor);
  const stored = async (source: (readAt: number) => Source) => {
    const manifest = await view.manifest(target.id);
    return manifest?.listedAt ? { source: source(manifest.listedAt), pages: livePages(manifest) } : undefined;
  };

  const isFrozen = view.policy(section()) === 'frozen' && listedAt(view, section()) > 0 && !view.live;
  // One reading of the tree can confirm a listing that would take many.
  if (!isFrozen && !view.live && !isSettled() && listingCost(section()) > 1 && listedAt(view, section()) > 0)
    await currentTree(view);
  const answer = isFrozen ? await stored(frozen) : isSettled() ? await stored((at) => current(view, at)) : undefined;
  if (answer) return answer;

  const failure = await check(view, { key: `list ${target.id}`, isSettled, run: () => relist(view, section()) });
  if (failure?.kind === 'not-found') throw failure;
  const checked = await stored((at) => (failure ? behind(at, checkFailed(failure)) : current(view, at)));
  if (checked) return checked;
  // With no failure, the store lost the listing between taking it and giving it back.
  if (failure) throw failure;
  return sectionPages(view, target);
}

/** A page as lists show it. `changedAt` appears when we saw an edit that Graph's stamp does not show. */
export const pageEntry = (id: string, title: string, stamp: string, changed: number) => ({
  id,
  title,
  lastModifiedDateTime: stamp,
  ...(changed >= stampTime(stamp) + 2000 && { changedAt: timestamp(changed) }),
});

export const entryOf = (page: PageRecord) => pageEntry(page.id, page.title, page.stamp, changedAt(page));

export function inListOrder(pages: PageRecord[], order: 'modified' | 'notebook' = 'modified') {
  if (order === 'modified') return pages.toSorted(newestFirst).map(entryOf);
  const place = (page: PageRecord) => page.order ?? Number.MAX_SAFE_INTEGER;
  return pages.toSorted((a, b) => place(a) - place(b)).map((page) => ({ ...entryOf(page), level: page.level ?? 0 }));
}
