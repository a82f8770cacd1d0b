// Reading a page's history, which may still be under the id that it had before the user moved it.
import { ignoring } from '../../platform/errors.ts';
import { History } from '../history/history.ts';
import type { PageHistory } from '../history/records.ts';
import { seenAt } from '../history/seen-pages.ts';
import { historiesLike, isNewcomer } from '../history/user-moves.ts';
import type { Context } from './context.ts';
import { readListing } from './listing.ts';
import type { OpenPage } from './page.ts';
import { seenCopies } from './versions.ts';

/** A page that is still in its section was copied, not moved. */
async function hasLeft(context: Context, { section, pageId }: PageHistory): Promise<boolean> {
  const known = context.view.catalog.sections.get(section.id);
  const listing = known && (await readListing(context, known).catch(ignoring()));
  return listing?.pages.every(({ id }) => id !== pageId) ?? false;
}

/** The page's versions up to this reading of it, and our changes to it. */
export async function readVersions(context: Context, open: OpenPage) {
  const { runtime, view } = context;
  const history = new History(context);
  const [stored] = await seenCopies(context, open);
  const current = seenAt(open, view.moment());
  if (stored?.html === open.html && open.inkName === open.page.copy?.ink) current.firstSeenAt = stored.firstSeenAt;

  const own = await history.read(open, current);
  const hasEarlierVersion = own.versions.slice(0, -1).some(({ lastSeenAt }) => lastSeenAt < open.page.addedAt);
  const beginsHere = own.changes.length === 0 && !hasEarlierVersion;
  const [former] = beginsHere && isNewcomer(view, open.page) ? await historiesLike(runtime, open.page) : [];
  const hasFollowed = former && (await hasLeft(context, former)) && (await history.followUserMove(former.pageId));
  return hasFollowed ? history.read(open, current) : own;
}
