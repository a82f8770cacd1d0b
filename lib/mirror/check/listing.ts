// Reading one section's list of pages.

import { CALL_TIME_MS } from '../../graph/budget.ts';
import { MINUTE } from '../../platform/clock.ts';
import { isFailure } from '../../platform/errors.ts';
import { allOf } from '../store/draft.ts';
import { sectionProblem } from '../store/problems.ts';
import type { PageRecord, Section } from '../store/records.ts';
import { listingCost, visiblePages } from '../store/summary.ts';
import { addSection } from '../store/updates.ts';
import { CHECK_TIME_MS, check, withSource } from './check.ts';
import { listedAt, listingIsConfirmed, skipsChecks } from './confirmed.ts';
import type { Context } from './context.ts';
import { listSection } from './fetch.ts';
import { behind, current, type Freshness, frozen, unchecked } from './freshness.ts';
import { confirmTree } from './structure.ts';

/** A rename or a new password need not move the section's stamp, so that vouches for a listing only this long. */
const LISTING_HOLDS_MS = 10 * MINUTE;
const NOT_YET_LISTED =
  'OneNote does not list a page that was just made here. It is included, though it may have been deleted since.';

export interface Listing {
  freshness: Freshness;
  pages: PageRecord[];
}

async function relist(context: Context, section: Section): Promise<undefined> {
  const { view } = context;
  const startedAt = view.moment();
  const isQuick = listedAt(view, section) > 0 && listingCost(section) === 1;
  const withinMs = isQuick ? CHECK_TIME_MS : CALL_TIME_MS;
  try {
    const update = await withSource(context, (session) => listSection(context, session, section), { withinMs });
    await view.commit(allOf([addSection(section), update]));
  } catch (error) {
    if (isFailure(error, 'locked', 'not-found') && view.catalog.sections.has(section.id))
      await view.commit(sectionProblem(section.id, { failure: error, at: startedAt }));
    throw error;
  }
}

/** The section's pages, from the mirror where that is confirmed, and otherwise from one listing. */
export async function readListing(context: Context, target: Section): Promise<Listing> {
  const { view, fresh, freshSince, openedAt } = context;
  const section = () => view.latest(target);
  const mustList = fresh || (freshSince === openedAt && listingCost(section()) === 1);
  const listedSince = mustList ? freshSince : Math.min(freshSince, openedAt - LISTING_HOLDS_MS);
  const isRecent = () => listedAt(view, section()) > 0 && listedAt(view, section()) >= listedSince;

  function isAnswered(): boolean {
    if (section().summary?.problem || !listingIsConfirmed(context, section())) return false;
    return isRecent();
  }

  async function stored(freshnessAt: (readAt: number) => Freshness): Promise<Listing | undefined> {
    const manifest = await view.manifest(target.id);
    if (!manifest?.listedAt) return undefined;
    return { freshness: freshnessAt(manifest.listedAt), pages: visiblePages(manifest) };
  }

  async function fromMirror(): Promise<Listing | undefined> {
    const wasListed = listedAt(view, section()) > 0;
    if (wasListed && skipsChecks(context, section())) return stored(frozen);
    // One reading of the tree can confirm a listing that would take many requests.
    if (isRecent() && !isAnswered() && listingCost(section()) > 1) await confirmTree(context);
    return isAnswered() ? stored((readAt) => current(context, readAt)) : undefined;
  }

  const asListed = (readAt: number) =>
    section().summary?.hasPresumed ? behind(readAt, NOT_YET_LISTED) : current(context, readAt);

  const confirmed = await fromMirror();
  if (confirmed) return confirmed;

  const failure = await check(context, { key: `list ${target.id}`, isAnswered, run: () => relist(context, section()) });
  if (isFailure(failure, 'not-found', 'locked')) throw failure;
  const checked = await stored((readAt) => (failure ? unchecked(readAt, failure) : asListed(readAt)));
  if (checked) return checked;
  if (failure) throw failure;
  // The store lost the listing between taking it and giving it back.
  return readListing(context, target);
}
