// A section's pages exactly as the mirror holds them, each with how far it can be trusted. Nothing here asks OneNote.
import { inForce } from '../store/extracts.ts';
import type { LocatedPage, Section } from '../store/records.ts';
import { visiblePages } from '../store/summary.ts';
import { fetchedAt, listedAt, listingIsConfirmed, pageIsConfirmed, skipsChecks } from './confirmed.ts';
import type { Context } from './context.ts';
import { loadCopy } from './copies.ts';
import { behind, current } from './freshness.ts';
import type { OpenPage } from './page.ts';

/** What is frozen was whole when it was read, and is not checked. */
export type StoredState = 'confirmed' | 'frozen' | 'unconfirmed' | 'missing';

export interface StoredPage extends LocatedPage {
  /** A page that is known only from a section file on the drive has no copy, and so is missing. */
  state: StoredState;
  /** Changes whenever the content or the recognised words do. */
  version: string;
}

export interface StoredSection {
  section: Section;
  /** Of the list of pages. */
  state: StoredState;
  pages: StoredPage[];
}

function stateOfPage(context: Context, located: LocatedPage): StoredState {
  if (!located.page.copy) return 'missing';
  if (pageIsConfirmed(context, located)) return 'confirmed';
  return skipsChecks(context, located.section) && fetchedAt(context.view, located) > 0 ? 'frozen' : 'unconfirmed';
}

function stateOfListing(context: Context, section: Section): StoredState {
  if (!section.summary?.listedAt) return 'missing';
  if (section.summary.problem) return 'unconfirmed';
  if (listingIsConfirmed(context, section)) return 'confirmed';
  return skipsChecks(context, section) && listedAt(context.view, section) > 0 ? 'frozen' : 'unconfirmed';
}

export async function storedSection(context: Context, target: Section): Promise<StoredSection> {
  const manifest = await context.view.manifest(target.id);
  const section = context.view.latest(target);
  const pages = visiblePages(manifest).map((page) => {
    const { html, ink, recognised = inForce(page, manifest?.listedUnder).recognised } = page.copy ?? {};
    const state = stateOfPage(context, { section, page });
    return { section, page, state, version: [html, ink, recognised].join() };
  });
  return { section, state: manifest ? stateOfListing(context, section) : 'missing', pages };
}

/** The page's copy. Undefined if it has none, or if the store has lost it. */
export async function storedCopy(context: Context, located: LocatedPage): Promise<OpenPage | undefined> {
  const { section, page } = located;
  // Its callers read each page once, and would only fill the cache.
  const content = page.copy && (await loadCopy(context, page.copy, { skipsCache: true }));
  if (!page.copy || !content) return undefined;
  const { fetchedAt: readAt, ink: inkName } = page.copy;
  const isConfirmed = pageIsConfirmed(context, located);
  const freshness = isConfirmed ? current(context, readAt) : behind(readAt, 'This was not checked against OneNote.');
  return { section, page, ...content, freshness, inkName };
}
