// Hands the history what the mirror sees of a page.
import pLimit from 'p-limit';
import type { PageContent, PageInfo } from '../../page/model/source.ts';
import { ignoring } from '../../platform/errors.ts';
import { History } from '../history/history.ts';
import { fingerprintOf, type SeenPage, seenAt, seenCopy } from '../history/seen-pages.ts';
import { differs } from '../store/reconcile.ts';
import type { Copy, LocatedPage, Section } from '../store/records.ts';
import { SETTLE_MS } from '../store/settling.ts';
import type { Context } from './context.ts';
import { loadCopy } from './copies.ts';

/** A tool call may be waiting for the listing that shows them gone. */
const MAX_DEPARTURES = 100;
const AT_ONCE = 16;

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

/**
 * Keeps the copies of the pages that a whole listing lacks, since the user may have moved them. The sweep hands each to
 * the page's new id, or erases it.
 */
export async function keepDeparted(context: Context, target: Section, listed: PageInfo[]): Promise<void> {
  const history = new History(context);
  const section = context.view.latest(target);
  const manifest = history.whyNone({ section }) ? undefined : await context.view.manifest(section.id);
  if (!manifest) return;
  const listedIds = new Set(listed.map(({ id }) => id));
  const departed = [...manifest.pages.values()].filter(({ id, copy }) => copy && !listedIds.has(id));
  // A twin that we knew of before the page left is a copy of it, and must not get its history.
  const unchangedUntil = Math.max(manifest.listedAt ?? 0, (section.editedAt ?? 0) - SETTLE_MS);
  await pLimit(AT_ONCE).map(departed.slice(0, MAX_DEPARTURES), async (page) => {
    const presentAt = Math.max(unchangedUntil, page.copy?.fetchedAt ?? 0);
    const seenPages = await seenCopies(context, { section, page });
    const keeping = history.keepLastVersion({ section, page }, seenPages, presentAt);
    await keeping.catch(ignoring('too-large', 'invalid', 'store-unavailable'));
  });
}
