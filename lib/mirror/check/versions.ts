// Hands the history what the mirror sees of a page.
import type { PageContent } from '../../page/model/source.ts';
import { DAY } from '../../platform/clock.ts';
import { ignoring } from '../../platform/errors.ts';
import { History } from '../history/history.ts';
import { fingerprintOf, type Sighting, sightingAt, sightingOfCopy } from '../history/sightings.ts';
import { formerPageOf, historiesLike } from '../history/user-moves.ts';
import { differs } from '../store/reconcile.ts';
import type { Copy, LocatedPage } from '../store/records.ts';
import type { Context } from './context.ts';
import { loadCopy } from './copies.ts';

/** By then a sweep has looked for the history of a page that the user moved. */
const NEWCOMER_MS = 2 * DAY;

/** The mirror's copy, if it has one. */
export async function storedSightings(context: Context, { page: { copy } }: LocatedPage): Promise<Sighting[]> {
  const content = copy && (await loadCopy(context, copy));
  return content ? [sightingOfCopy(content, copy)] : [];
}

async function compareAndKeep(context: Context, located: LocatedPage, content: PageContent, fetchedAt: number) {
  const history = new History(context);
  const [earlier] = history.whyNone(located) ? [] : await storedSightings(context, located);
  if (!earlier) return undefined;
  if ((await fingerprintOf(earlier)) === (await fingerprintOf(content))) return earlier.firstSeenAt;
  await history.add(located, [earlier, sightingAt(content, fetchedAt)]);
  return undefined;
}

/**
 * Keeps both versions when a new copy is about to replace one that reads differently. Otherwise it touches no
 * document, and returns the time since which the page has been as it is.
 */
export async function keepVersions(context: Context, located: LocatedPage, content: PageContent, copy: Copy) {
  const stored = located.page.copy;
  if (!stored) return undefined;
  if (!differs(stored, copy)) return stored.unchangedSince ?? stored.fetchedAt;
  // A page that cannot be parsed is mirrored all the same.
  return compareAndKeep(context, located, content, copy.fetchedAt).catch(ignoring('too-large', 'invalid'));
}

/** The page's versions up to `content`, which was just read, and our changes to it. */
export async function readVersions(context: Context, located: LocatedPage, content: PageContent) {
  const { runtime, view } = context;
  const history = new History(context);
  const { copy, addedAt } = located.page;
  const [stored] = await storedSightings(context, located);
  const isStored = copy && stored?.html === content.html;
  const current = { ...sightingAt(content, view.moment()), ...(isStored && { firstSeenAt: stored.firstSeenAt }) };

  const own = await history.read(located, current);
  const mayHaveMoved = own.versions.length === 1 && own.changes.length === 0 && view.moment() - addedAt < NEWCOMER_MS;
  const [former, another] = mayHaveMoved ? await historiesLike(runtime, located.page) : [];
  if (!former || another || !(await hasLeft(context, former.section.id, former.pageId))) return own;
  await history.follow(formerPageOf(former), located);
  return history.read(located, current);
}

/** A page that is still in its section was copied, not moved. */
async function hasLeft({ view }: Context, sectionId: string, pageId: string): Promise<boolean> {
  const manifest = await view.manifest(sectionId);
  return manifest?.listedAt !== undefined && !manifest.pages.has(pageId);
}
