import { unescape as percentDecode } from 'node:querystring';
import { CHECK_TIME_MS, withGraph } from '../../mirror/check/check.ts';
import { indexSource } from '../../mirror/index-source.ts';
import type { Edit } from '../../mirror/store/draft.ts';
import type { Section } from '../../mirror/store/records.ts';
import type { Located, View } from '../../mirror/view.ts';
import type { PageInfo } from '../../page/model/source.ts';
import { Failure } from '../../platform/errors.ts';
import { inAnyLocation } from './structure.ts';

/** A section that was reached by its id. The next reading of the tree gives it a name and a place. */
export const unplaced = (id: string, location: string): Section => ({ id, name: '', location });

export const admitSection =
  ({ id, location }: Section): Edit =>
  (draft) => {
    if (!draft.catalog.sections.has(id)) draft.setSection(unplaced(id, location));
  };

/** Adds a page that no listing has shown, which also proves the section's listing out of date. */
export const admitPage =
  (section: Section, info: PageInfo, at: number): Edit =>
  async (draft) => {
    admitSection(section)(draft);
    const manifest = await draft.manifest(section.id);
    if (!manifest || manifest.pages.has(info.id)) return;
    manifest.pages.set(info.id, { ...info, addedAt: at });
    manifest.surpriseAt = at;
    draft.markDirty(section.id, at);
  };

/** The section, as far as a request needs it: with its location. */
export async function locateSection(view: View, id: string): Promise<Section> {
  const [only, ...others] = view.mirror.runtime.settings.ONENOTE_LOCATIONS;
  const known = view.catalog.sections.get(id);
  if (known) return known;
  if (only && others.length === 0) return unplaced(id, only);
  return withGraph(view, (api) =>
    inAnyLocation(view, api, async (endpoints, location) => unplaced((await endpoints.section(id)).id, location)),
  );
}

const GUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';
/** An app's link has `page-id={GUID}`. A browser's has `target(Section.one|GUID/Title|GUID/)`, the page's coming second. */
const PAGE_IN_LINK = [new RegExp(`page-id=\\{?(${GUID})`, 'i'), new RegExp(`\\|${GUID}/.{0,1000}\\|(${GUID})`, 'is')];

async function idOfLink(view: View, link: string): Promise<string> {
  const decoded = percentDecode(link);
  const linkId = PAGE_IN_LINK.map((pattern) => pattern.exec(decoded)?.[1]).find(Boolean);
  if (!linkId) {
    throw new Failure(
      'invalid',
      'That link does not name a page. Use "Copy Link to Page" in OneNote, or find the page with search_pages.',
    );
  }
  const { index } = view.mirror;
  const found = view.offline
    ? undefined
    : await index.ask(indexSource(view), { deadline: view.startedAt + CHECK_TIME_MS }, () => index.pageByLink(linkId));
  if (found?.value) return found.value;
  throw new Failure(
    'not-found',
    'No page in the mirror has that link: it may be new, deleted or not mirrored. Find it with search_pages or find_page_by_name.',
  );
}

/** Takes a page's id, or a pasted link to it. */
export async function locatePage(view: View, idOrLink: string): Promise<Located> {
  const id = /\b(onenote|https?):/i.test(idOrLink) ? await idOfLink(view, idOrLink) : idOrLink;
  const movedTo = view.head.writes.find((mark) => mark.pageId === id && mark.movedTo)?.movedTo;
  if (movedTo)
    throw new Failure(
      'not-found',
      `Not found under that id: the page was moved or deleted, and its id is now ${movedTo}.`,
    );
  const known = await view.findPage(id);
  if (known) return known;
  const located = await withGraph(view, (api) =>
    inAnyLocation(view, api, async (endpoints, location) => {
      const { sectionId = '', ...info } = await endpoints.page(id);
      return { section: unplaced(sectionId, location), page: { ...info, addedAt: view.moment() } };
    }),
  );
  await view.record(admitPage(located.section, located.page, located.page.addedAt));
  return (await view.findPage(located.page.id)) ?? located;
}
