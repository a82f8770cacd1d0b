// Hands the history what the mirror sees of a page.
import type { PageContent } from '../../page/model/source.ts';
import { ignoring } from '../../platform/errors.ts';
import { History } from '../history/history.ts';
import { fingerprintOf, type SeenPage, seenAt, seenCopy } from '../history/seen-pages.ts';
import { differs } from '../store/reconcile.ts';
import type { Copy, LocatedPage } from '../store/records.ts';
import type { Context } from './context.ts';
import { loadCopy } from './copies.ts';

/** The mirror's copy, if it has one. */
export async function seenCopies(context: Context, { page: { copy } }: LocatedPage): Promise<SeenPage[]> {
  const content = copy && (await loadCopy(context, copy));
  return content ? [seenCopy(content, copy)] : [];
}

async function compareAndKeep(context: Context, located: LocatedPage, content: PageContent, fetchedAt: number) {
  const history = new History(context);
  const [earlier] = history.whyNone(located) ? [] : await seenCopies(context, located);
  if (!earlier) return undefined;
  if ((await fingerprintOf(earlier)) === (await fingerprintOf(content))) return earlier.firstSeenAt;
  await history.add(located, [earlier, seenAt(content, fetchedAt)]);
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
