// The two requests that fill the mirror: listing a section and fetching a page.

import { compute } from '../../compute/compute.ts';
import { tidyName } from '../../page/model/names.ts';
import type { PageContent, Session } from '../../page/model/source.ts';
import { SECOND } from '../../platform/clock.ts';
import { ignoring } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import { contentName, putText } from '../store/blobs.ts';
import type { Update } from '../store/draft.ts';
import { titleAfterWrites, unsettledWrites } from '../store/pending-writes.ts';
import { differs, reconcileSection, storeCopy } from '../store/reconcile.ts';
import type { Copy, Head, LocatedPage, Section } from '../store/records.ts';
import { visiblePages } from '../store/summary.ts';
import type { Context } from './context.ts';
import { confirmEmpty } from './empty-replies.ts';

export interface Fetched extends PageContent {
  fetchedAt: number;
  /** OneNote still shows the page as it was before our last write. */
  lagging: boolean;
}

/** Lists the section, or only its newest pages, and returns the update that stores the result. */
export async function listSection(
  { view, openedAt }: Context,
  session: Session,
  section: Section,
  newest?: number,
): Promise<Update> {
  const startedAt = view.moment();
  const reader = session.at(section.location);
  const pages = await reader.pages(section.id, { newest });
  if (pages.length === 0) {
    const known = visiblePages(await view.manifest(section.id)).map(({ id }) => id);
    await confirmEmpty('pages', known, async (id) => ((await reader.page(id)).sectionId ?? section.id) === section.id);
  }
  const listing = { pages, startedAt, seenAt: view.moment(), openedAt, whole: newest === undefined };
  return (draft) => reconcileSection(draft, section.id, listing);
}

/** Changes whenever what a reader sees does, and not when only generated ids do. */
export const visibleHash = ({ markdown }: { markdown: string }): string => digest(markdown);

/** How long after a write to look again, when OneNote does not show it at once. It usually takes about four seconds. */
export const LOOK_AGAIN_AFTER_MS = [4.5 * SECOND, 9 * SECOND];

/** Whether the page shows our last write to its content, and with `title` our last rename too. */
async function showsOwnWrites(head: Head, pageId: string, readAt: number, html: string, title: boolean) {
  const shown = title ? (await compute.readPage(html)).title : undefined;
  if (shown !== undefined && tidyName(titleAfterWrites(head, pageId, readAt, shown)) !== tidyName(shown)) return false;
  const edit = unsettledWrites(head, pageId, readAt).findLast((write) => write.before);
  if (!edit) return true;
  if (edit.marker) return html.includes(edit.marker);
  return visibleHash(await compute.readPage(html)) !== edit.before;
}

export interface FetchOptions {
  /** Wait a little for the page to show our own last write. */
  wait?: boolean;
  /** Our last rename has to show too. */
  title?: boolean;
}

export async function fetchPage(
  { view, runtime: { clock } }: Context,
  session: Session,
  { section, page }: LocatedPage,
  { wait = true, title = false }: FetchOptions = {},
): Promise<Fetched> {
  for (;;) {
    const fetchedAt = view.moment();
    const content = await session.at(section.location).content(page.id);
    const lagging = !(await showsOwnWrites(view.head, page.id, fetchedAt, content.html, title));
    const writtenAt = unsettledWrites(view.head, page.id, fetchedAt).at(-1)?.finishedAt ?? 0;
    const elapsed = view.moment() - writtenAt;
    const nextLook = LOOK_AGAIN_AFTER_MS.find((delay) => delay > elapsed + SECOND / 2);
    if (!lagging || !wait || nextLook === undefined) return { ...content, fetchedAt, lagging };
    await clock.sleep(nextLook - elapsed);
  }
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
  const copy: Copy = { html: contentName(fetched.html), ...ink, fetchedAt: fetched.fetchedAt };
  await Promise.all([upload(fetched.html, copy.html, page.copy?.html), upload(fetched.ink, copy.ink, page.copy?.ink)]);

  const dropped = Object.keys(page.downloads ?? {}).filter((resource) => !fetched.html.includes(resource));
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

/** The stored content; undefined if any of it is missing or out of reach. */
export async function loadCopy({ store }: Context, copy: Copy): Promise<PageContent | undefined> {
  const load = (name: string) => store.content(name).catch(ignoring('store-unavailable'));
  const [html, ink] = await Promise.all([load(copy.html), copy.ink && load(copy.ink)]);
  if (html === undefined || (copy.ink && ink === undefined)) return undefined;
  return { html, ink };
}
