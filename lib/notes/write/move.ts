import { withGraphAt } from '../../mirror/check/check.ts';
import type { Fetched } from '../../mirror/check/fetch.ts';
import { pathOf } from '../../mirror/check/tree.ts';
import type { Section } from '../../mirror/store/records.ts';
import type { Located, View } from '../../mirror/view.ts';
import { foldName } from '../../page/model/names.ts';
import { Failure, ignoring, isFailure } from '../../platform/errors.ts';
import { parsedPage } from '../parsed.ts';
import { BIN_NAME } from '../read/bin.ts';
import { fetchSettled, identify } from '../read/content.ts';
import { admitPage, locatePage, locateSection, unplaced } from '../read/locate.ts';
import { currentTree } from '../read/structure.ts';
import { ensureSection } from './containers.ts';
import { Copying, earlierCopy } from './copy.ts';
import { FILES_COMPARED, fingerprint, isFaithful } from './likeness.ts';
import { marking } from './marking.ts';
import { inTurn, lookPatiently } from './once.ts';

const titleOf = ({ html }: Fetched, { page }: Located): string => parsedPage(html).title ?? page.title;

/** Rethrows a failure with where things stand. */
const adding = (state: string) => (error: unknown) => {
  throw isFailure(error) ? new Failure(error.kind, `${state} ${error.message}`, error) : error;
};

/** Makes the copy, and returns it only once it has been read back equal to the original. */
function verifiedCopy(
  view: View,
  copying: Copying,
  original: Located & Fetched,
  title: string,
  section: Section,
): Promise<Located> {
  const write = async () => {
    const copyId = await copying.copy(title);
    const matched = new Set<string>();
    const read = await lookPatiently(view, view.mirror.runtime.clock.now(), async () => {
      const content = await withGraphAt(view, section, (endpoints) => endpoints.content(copyId)).catch(
        ignoring('not-found'),
      );
      return content && (await isFaithful(view, original, { ...content, section }, matched)) ? content : undefined;
    });
    if (!read) {
      await copying.finish();
      throw new Failure(
        'conflict',
        `The copy (id ${copyId}) differs from it or cannot be read. Compare the two in OneNote, and remove the copy there.`,
      );
    }
    const { sectionId: _, ...info } = await withGraphAt(view, section, (endpoints) => endpoints.page(copyId));
    return { section, page: { ...info, title, addedAt: view.moment() } };
  };
  return marking(view, { sectionId: section.id }, write, ({ page }) => ({
    pageId: page.id,
    title,
    edit: admitPage(section, page, page.addedAt),
  }));
}

function removeOriginal(view: View, { section, page }: Located, movedTo: string): Promise<void> {
  const write = () =>
    withGraphAt(view, section, async (endpoints) => {
      const remove = () => endpoints.deletePage(page.id).catch(ignoring('not-found'));
      await remove().catch(async (error: unknown) => {
        ignoring('outcome-unknown')(error);
        if (await endpoints.page(page.id).catch(ignoring('not-found'))) await remove();
      });
    });
  return marking(view, { sectionId: section.id, pageId: page.id }, write, () => ({
    movedTo,
    async edit(draft) {
      (await draft.manifest(section.id))?.pages.delete(page.id);
    },
  }));
}

/** Copies, verifies, and only then deletes. At every step the page exists whole in at least one place. */
async function move(view: View, located: Located, original: Fetched, destination: Section, keepOriginal: boolean) {
  const copying = new Copying(view, located, destination);
  const title = titleOf(original, located);
  const copy = await verifiedCopy(view, copying, { ...located, ...original }, title, destination).catch(
    adding('The original page is untouched, where it was.'),
  );
  await view.mirror.transcripts
    .follow({ fromPageId: located.page.id, toPageId: copy.page.id })
    .catch(ignoring('store-unavailable'));
  if (!keepOriginal) {
    const both = `The page was copied (new id ${copy.page.id}), but the original`;
    const now = await fetchSettled(view, located).catch(
      adding(`${both} was kept, as it could not be checked again. Repeat the call to finish.`),
    );
    if (fingerprint(now) !== fingerprint(original)) {
      await copying.finish();
      throw new Failure('conflict', `${both} changed meanwhile, so it was kept. The copy lacks that change.`);
    }
    await removeOriginal(view, located, copy.page.id).catch(
      adding(`${both} may still be there too. Repeat the call to finish.`),
    );
  }
  await copying.finish();
  const section = view.catalog.sections.get(destination.id) ?? destination;
  const files = parsedPage(original.html).attachments.length;
  return {
    ...identify(view, { ...copy, section }),
    sectionId: destination.id,
    previousId: located.page.id,
    previousSectionId: located.section.id,
    ...(files > FILES_COMPARED && {
      note: `The copy lists all ${files} images and files. ${FILES_COMPARED} of them were also compared byte for byte.`,
    }),
  };
}

async function moveTo(view: View, pageId: string, sectionId: string, keepOriginal: boolean) {
  const located = await locatePage(view, pageId);
  if (located.section.id === sectionId && !keepOriginal)
    throw new Failure('invalid', 'The page is already in that section.');
  const destination = await locateSection(view, sectionId);
  const moved = await inTurn(view, located.page.id, async () =>
    move(view, located, await fetchSettled(view, located, { title: true }), destination, keepOriginal),
  );
  return { [keepOriginal ? 'copied' : 'moved']: true, ...moved };
}

/** Finding the bin needs the tree anyway, so only a deeply nested section costs a request of its own. */
async function notebookIdOf(view: View, section: Section): Promise<string | undefined> {
  if (section.notebookId) return section.notebookId;
  view.live = true;
  await currentTree(view).catch(ignoring('unavailable'));
  return (
    view.catalog.sections.get(section.id)?.notebookId ??
    (await withGraphAt(view, section, (endpoints) => endpoints.section(section.id))).notebookId
  );
}

async function moveToBin(view: View, pageId: string, title: string) {
  const located = await locatePage(view, pageId);
  const { section } = located;
  return inTurn(view, located.page.id, async () => {
    const original = await fetchSettled(view, located, { title: true });
    const actual = titleOf(original, located);
    if (foldName(actual) !== foldName(title)) {
      throw new Failure(
        'invalid',
        `Nothing was deleted: the page's title is ${JSON.stringify(actual)}. Check that this is the page you mean, and pass that title.`,
      );
    }
    const notebookId = await notebookIdOf(view, section);
    if (!notebookId)
      throw new Failure('unavailable', 'Nothing was deleted: OneNote did not say which notebook the page is in.');
    const binId = await ensureSection(view, notebookId, BIN_NAME).catch(adding('Nothing was deleted.'));
    if (binId === section.id) {
      throw new Failure(
        'invalid',
        `The page is already in "${BIN_NAME}". Only the user can destroy it, in OneNote. move_page restores it.`,
      );
    }
    const moved = await move(
      view,
      located,
      original,
      view.catalog.sections.get(binId) ?? unplaced(binId, section.location),
      false,
    );
    return {
      deleted: true,
      ...moved,
      path: pathOf(view.catalog, { name: BIN_NAME, parentId: notebookId }),
      restore: 'Call move_page with this id, and previousSectionId as sectionId.',
    };
  });
}

/** The original may be gone because an earlier call got that far and never answered. */
const orAlreadyDone = (view: View, pageId: string, outcome: 'moved' | 'deleted') => async (error: unknown) => {
  const copyId = isFailure(error, 'not-found') ? await earlierCopy(view, pageId) : undefined;
  if (!copyId) throw error;
  const copy = await locatePage(view, copyId);
  return {
    [outcome]: true,
    alreadySaved: true,
    ...identify(view, copy),
    sectionId: copy.section.id,
    previousId: pageId,
  };
};

export const movePage = (view: View, pageId: string, sectionId: string, keepOriginal: boolean) =>
  moveTo(view, pageId, sectionId, keepOriginal).catch(orAlreadyDone(view, pageId, 'moved'));

export const deletePage = (view: View, pageId: string, title: string) =>
  moveToBin(view, pageId, title).catch(orAlreadyDone(view, pageId, 'deleted'));
