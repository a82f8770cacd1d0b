// What fills the mirror: a section's listing, and the copy of a fetched page.

import { compute } from '../../compute/compute.ts';
import type { Reader, Session } from '../../page/model/source.ts';
import { ignoring } from '../../platform/errors.ts';
import { contentName, putText } from '../store/blobs.ts';
import type { Update } from '../store/draft.ts';
import { isNewPage, mayBeUnlisted } from '../store/pending-writes.ts';
import { differs, type ListedPage, type Listing, reconcileSection, storeCopy } from '../store/reconcile.ts';
import type { Copy, LocatedPage, Section } from '../store/records.ts';
import { visiblePages } from '../store/summary.ts';
import type { Context } from './context.ts';
import { confirmEmpty } from './empty-replies.ts';
import type { Fetched } from './own-writes.ts';
import { keepDeparted, keepVersions } from './versions.ts';

async function isInSection(reader: Reader, pageId: string, section: Section): Promise<boolean> {
  const { sectionId = section.id } = await reader.page(pageId);
  return sectionId === section.id;
}

/** The section's pages, or only its newest. An empty listing is believed only once a known page proves to be gone. */
export async function listPages({ view }: Context, session: Session, section: Section, newest?: number) {
  const reader = session.at(section.location);
  const startedAt = view.moment();
  const pages = await reader.pages(section.id, { newest });
  if (pages.length === 0) {
    const known = visiblePages(await view.manifest(section.id)).map(({ id }) => id);
    const expected = known.filter((id) => !mayBeUnlisted(view, id, startedAt));
    await confirmEmpty('pages', expected, (id) => isInSection(reader, id, section));
  }
  return pages;
}

/** The pages that we have just made or moved there, which may still exist although the listing lacks them. */
async function unlistedArrivals({ view }: Context, session: Session, section: Section, listing: Listing) {
  const { pages, startedAt } = listing;
  const listed = new Set(pages.map(({ id }) => id));
  const stored = visiblePages(await view.manifest(section.id));
  const lacking = stored.filter(({ id }) => !listed.has(id) && mayBeUnlisted(view, id, startedAt));
  const arrivals: ListedPage[] = [];
  for (const { id, title, stamp, copy } of lacking) {
    // "Not found" means deleted only for a page that OneNote has shown.
    const wasNeverShown = !copy && isNewPage(view, id, startedAt);
    if (wasNeverShown) arrivals.push({ id, title, stamp, isPresumed: true });
    else if (await isInSection(session.at(section.location), id, section).catch(ignoring('not-found')))
      arrivals.push({ id, title, stamp });
  }
  return arrivals;
}

/** Lists the section, and returns the update that stores the result. */
export async function listSection(
  context: Context,
  session: Session,
  section: Section,
  newest?: number,
): Promise<Update> {
  const { view, openedAt } = context;
  const startedAt = view.moment();
  const pages = await listPages(context, session, section, newest);
  const listing = { pages, startedAt, seenAt: view.moment(), openedAt, whole: newest === undefined };
  const arrivals = listing.whole ? await unlistedArrivals(context, session, section, listing) : [];
  if (listing.whole) await keepDeparted(context, section, [...pages, ...arrivals]);
  return (draft) => reconcileSection(draft, section.id, { ...listing, pages: [...pages, ...arrivals] });
}

/**
 * Uploads a fetch's blobs and returns the update that points the page at them; undefined when it is not to be kept.
 * Blobs that the page already has are only uploaded again to `repair` them.
 */
export async function uploadCopy(context: Context, located: LocatedPage, fetched: Fetched, { repair = false } = {}) {
  const { view, runtime } = context;
  const { section, page } = located;
  if (fetched.lagging || view.offline || view.policy(section) === 'unmirrored') return undefined;
  const upload = async (text: string | undefined, name: string | undefined, storedName: string | undefined) => {
    if (text !== undefined && name && (repair || name !== storedName)) await putText(runtime.blobs, name, text);
  };
  const ink = await inkFields(fetched.ink, page.copy);
  const html = await contentName(fetched.html);
  const filesDue = html === page.copy?.html ? page.copy.filesDue : fetched.html.includes('<object');
  const copy: Copy = { html, ...ink, filesDue, fetchedAt: fetched.fetchedAt };
  const words = fetched.recognised && JSON.stringify(fetched.recognised);
  if (words) copy.recognised = await contentName(words);
  copy.unchangedSince = await keepVersions(context, located, fetched, copy);
  await Promise.all([
    upload(fetched.html, copy.html, page.copy?.html),
    upload(fetched.ink, copy.ink, page.copy?.ink),
    upload(words, copy.recognised, page.copy?.recognised),
  ]);

  const paired = page.extract?.attachments?.flatMap(({ resourceId }) => resourceId ?? []) ?? [];
  const dropped = [...Object.keys(page.downloads ?? {}), ...paired].filter(
    (resource) => !fetched.html.includes(resource),
  );
  const update: Update = (draft) => storeCopy(draft, section.id, page.id, copy, dropped);
  const hasNewInk = copy.inkId !== undefined && copy.ink !== page.copy?.ink;
  return { update, hasNewInk, differs: differs(page.copy, copy) };
}

/** Typed pages often come with an ink part that is empty, which is not worth keeping. */
async function inkFields(inkml: string | undefined, known: Copy | undefined): Promise<Pick<Copy, 'ink' | 'inkId'>> {
  if (!inkml) return {};
  const name = await contentName(inkml);
  if (name === known?.ink) return { ink: name, inkId: known.inkId };
  const { id, damage } = await compute.parseInk(inkml);
  if (id) return { ink: name, inkId: id };
  return damage ? { ink: name } : {};
}
