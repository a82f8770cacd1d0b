// What fills the mirror: a section's listing, and the copy of a fetched page.

import { compute } from '../../compute/compute.ts';
import type { Session } from '../../page/model/source.ts';
import { contentName, putText } from '../store/blobs.ts';
import type { Update } from '../store/draft.ts';
import { differs, reconcileSection, storeCopy } from '../store/reconcile.ts';
import type { Copy, LocatedPage, Section } from '../store/records.ts';
import { visiblePages } from '../store/summary.ts';
import type { Context } from './context.ts';
import { confirmEmpty } from './empty-replies.ts';
import type { Fetched } from './own-writes.ts';
import { keepVersions } from './versions.ts';

/** The section's pages, or only its newest. An empty listing is believed only once a known page proves to be gone. */
export async function listPages({ view }: Context, session: Session, section: Section, newest?: number) {
  const reader = session.at(section.location);
  const pages = await reader.pages(section.id, { newest });
  if (pages.length === 0) {
    const known = visiblePages(await view.manifest(section.id)).map(({ id }) => id);
    await confirmEmpty('pages', known, async (id) => ((await reader.page(id)).sectionId ?? section.id) === section.id);
  }
  return pages;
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
  return (draft) => reconcileSection(draft, section.id, listing);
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
  const html = contentName(fetched.html);
  const filesDue = html === page.copy?.html ? page.copy.filesDue : fetched.html.includes('<object');
  const copy: Copy = { html, ...ink, filesDue, fetchedAt: fetched.fetchedAt };
  const words = fetched.recognised && JSON.stringify(fetched.recognised);
  if (words) copy.recognised = contentName(words);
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
  const name = contentName(inkml);
  if (name === known?.ink) return { ink: name, inkId: known.inkId };
  const { id, damage } = await compute.parseInk(inkml);
  if (id) return { ink: name, inkId: id };
  return damage ? { ink: name } : {};
}
