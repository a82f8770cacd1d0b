import { inkId, parseInk } from '../../ink/parse/parse.ts';
import { tidyName } from '../../page/model/names.ts';
import type { PageContent, Session } from '../../page/model/source.ts';
import { readPage } from '../../page/read/read.ts';
import { SECOND } from '../../platform/clock.ts';
import { ignoring } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import { contentName, putText } from '../store/blobs.ts';
import type { Edit } from '../store/draft.ts';
import { titleAfterWrites, unsettledWrites } from '../store/marks.ts';
import { differs, reconcileSection, storeCopy } from '../store/reconcile.ts';
import type { Copy, Head, Section } from '../store/records.ts';
import type { Located, View } from '../view.ts';

export interface Fetched extends PageContent {
  fetchedAt: number;
  /** OneNote still shows the page as it was before our last write. */
  lagging: boolean;
}

/** Lists the section, or only its newest pages, and returns the edit that stores the result. */
export async function listSection(view: View, api: Session, section: Section, newest?: number): Promise<Edit> {
  const startedAt = view.moment();
  const pages = await api.at(section.location).pages(section.id, { newest });
  const listing = { pages, startedAt, seenAt: view.moment(), openedAt: view.openedAt, whole: newest === undefined };
  return (draft) => reconcileSection(draft, section.id, listing);
}

/** Changes whenever what a reader sees does, and not when only generated ids do. */
export const appearance = ({ markdown }: { markdown: string }): string => digest(markdown);

/** How long after a write to look again, when OneNote does not show it at once. It usually takes about four seconds. */
export const LOOK_AGAIN_AFTER_MS = [4.5 * SECOND, 9 * SECOND];

/** Whether the page shows our last write to its content, and with `title` our last rename too. */
function showsOwnWrites(head: Head, pageId: string, readAt: number, html: string, title: boolean): boolean {
  const shown = title ? readPage(html).title : undefined;
  if (shown !== undefined && tidyName(titleAfterWrites(head, pageId, readAt, shown)) !== tidyName(shown)) return false;
  const edit = unsettledWrites(head, pageId, readAt).findLast((write) => write.before);
  return !edit || (edit.marker ? html.includes(edit.marker) : appearance(readPage(html)) !== edit.before);
}

/** Fetches a page. Unless told not to, it waits until the page shows our own last write. */
export async function fetchPage(
  view: View,
  api: Session,
  { section, page }: Located,
  { wait = true, title = false } = {},
): Promise<Fetched> {
  const { clock } = view.mirror.runtime;
  for (;;) {
    const fetchedAt = view.moment();
    const content = await api.at(section.location).content(page.id);
    if (showsOwnWrites(view.head, page.id, fetchedAt, content.html, title))
      return { ...content, fetchedAt, lagging: false };
    const elapsed = clock.now() - (unsettledWrites(view.head, page.id, fetchedAt).at(-1)?.finishedAt ?? 0);
    const next = LOOK_AGAIN_AFTER_MS.find((delay) => delay > elapsed + SECOND / 2);
    if (!wait || next === undefined) return { ...content, fetchedAt, lagging: true };
    await clock.sleep(next - elapsed);
  }
}

/**
 * Uploads a fetch's blobs and returns the edit that points the page at them; undefined when it is not to be kept.
 * Blobs that the page already has are only uploaded again to `repair` them.
 */
export async function keepPage(view: View, { section, page }: Located, fetched: Fetched, { repair = false } = {}) {
  if (fetched.lagging || view.offline || view.policy(section) === 'unmirrored') return undefined;
  const keep = async (text: string, name: string, known: string | undefined) => {
    if (repair || name !== known) await putText(view.mirror.runtime.blobs, name, text);
  };
  const copy: Copy = {
    html: contentName(fetched.html),
    ...inkFields(fetched.ink, page.copy),
    fetchedAt: fetched.fetchedAt,
  };
  await Promise.all([
    keep(fetched.html, copy.html, page.copy?.html),
    fetched.ink && copy.ink && keep(fetched.ink, copy.ink, page.copy?.ink),
  ]);
  const dropped = Object.keys(page.downloads ?? {}).filter((resource) => !fetched.html.includes(resource));
  const edit: Edit = (draft) => storeCopy(draft, section.id, page.id, copy, dropped);
  return {
    edit,
    hasNewInk: copy.inkId !== undefined && copy.ink !== page.copy?.ink,
    differs: differs(page.copy, copy),
  };
}

/** Typed pages often come with an ink part that is empty, which is not worth keeping. */
function inkFields(inkml: string | undefined, known: Copy | undefined): Pick<Copy, 'ink' | 'inkId'> {
  if (!inkml) return {};
  const name = contentName(inkml);
  if (name === known?.ink) return { ink: name, inkId: known.inkId };
  const ink = parseInk(inkml);
  if (ink.strokes.length > 0) return { ink: name, inkId: inkId(ink) };
  return ink.damage ? { ink: name } : {};
}

/** The stored content; undefined if any of it is missing or out of reach. */
export async function loadCopy(view: View, copy: Copy): Promise<PageContent | undefined> {
  const load = (name: string) => view.mirror.store.content(name).catch(ignoring('store-unavailable'));
  const [html, ink] = await Promise.all([load(copy.html), copy.ink && load(copy.ink)]);
  return html === undefined || (copy.ink && ink === undefined) ? undefined : { html, ink };
}
