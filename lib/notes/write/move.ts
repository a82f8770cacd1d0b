import { compute } from '../../compute/compute.ts';
import { addPage, type Fetched, removePage } from '../../mirror/changes.ts';
import { type LocatedPage, type Section, unplacedSection } from '../../mirror/session.ts';
import { foldName } from '../../page/model/names.ts';
import { Failure, ignoring, isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { BIN_NAME } from '../read/bin.ts';
import { identify } from '../read/entries.ts';
import { locatePage, locateSection } from '../read/locate.ts';
import { ensureSection } from './containers.ts';
import { Copying, earlierCopy } from './copy.ts';
import { fetchSettled, withGraphAt } from './graph.ts';
import { FILES_COMPARED, fingerprint, isFaithful } from './likeness.ts';
import { inTurn, lookPatiently } from './once.ts';

const titleOf = async ({ html }: Fetched, { page }: LocatedPage) => (await compute.readPage(html)).title ?? page.title;

/** Rethrows a failure with where things stand. */
const adding = (state: string) => (error: unknown) => {
  throw isFailure(error) ? new Failure(error.kind, `${state} ${error.message}`, error) : error;
};

/** Makes the copy, and returns it only once it has been read back equal to the original. */
function verifiedCopy(
  call: Call,
  copying: Copying,
  original: LocatedPage & Fetched,
  title: string,
  section: Section,
): Promise<LocatedPage> {
  const write = async () => {
    const copyId = await copying.copy(title);
    const matched = new Set<string>();
    const read = await lookPatiently(call, call.runtime.clock.now(), async () => {
      const content = await withGraphAt(call, section, (endpoints) => endpoints.content(copyId)).catch(
        ignoring('not-found'),
      );
      return content && (await isFaithful(call, original, { ...content, section }, matched)) ? content : undefined;
    });
    if (!read) {
      await copying.finish();
      throw new Failure(
        'conflict',
        `The copy (id ${copyId}) differs from it or cannot be read. Compare the two in OneNote, and remove the copy there.`,
      );
    }
    const { sectionId: _, ...info } = await withGraphAt(call, section, (endpoints) => endpoints.page(copyId));
    return { section, page: { ...info, title, addedAt: call.runtime.clock.now() } };
  };
  return call.mirror.changes.around({ sectionId: section.id }, write, ({ page: { addedAt: _, ...info } }) =>
    addPage(section, info),
  );
}

function removeOriginal(call: Call, { section, page }: LocatedPage, movedTo: string): Promise<void> {
  const write = () =>
    withGraphAt(call, section, async (endpoints) => {
      const remove = () => endpoints.deletePage(page.id).catch(ignoring('not-found'));
      await remove().catch(async (error: unknown) => {
        ignoring('outcome-unknown')(error);
        if (await endpoints.page(page.id).catch(ignoring('not-found'))) await remove();
      });
    });
  return call.mirror.changes.around({ sectionId: section.id, pageId: page.id }, write, () =>
    removePage({ section, page }, movedTo),
  );
}

/** Copies, verifies, and only then deletes. At every step the page exists whole in at least one place. */
async function move(call: Call, located: LocatedPage, original: Fetched, destination: Section, keepOriginal: boolean) {
  const copying = new Copying(call, located, destination);
  const title = await titleOf(original, located);
  const copy = await verifiedCopy(call, copying, { ...located, ...original }, title, destination).catch(
    adding('The original page is untouched, where it was.'),
  );
  await call.transcripts
    .follow({ fromPageId: located.page.id, toPageId: copy.page.id })
    .catch(ignoring('store-unavailable'));
  if (!keepOriginal) {
    const both = `The page was copied (new id ${copy.page.id}), but the original`;
    const now = await fetchSettled(call, located).catch(
      adding(`${both} was kept, as it could not be checked again. Repeat the call to finish.`),
    );
    if ((await fingerprint(now)) !== (await fingerprint(original))) {
      await copying.finish();
      throw new Failure('conflict', `${both} changed meanwhile, so it was kept. The copy lacks that change.`);
    }
    await removeOriginal(call, located, copy.page.id).catch(
      adding(`${both} may still be there too. Repeat the call to finish.`),
    );
  }
  await copying.finish();
  const section = call.mirror.catalog.sections.get(destination.id) ?? destination;
  const files = (await compute.readPage(original.html)).attachments.length;
  return {
    ...identify(call, { ...copy, section }),
    sectionId: destination.id,
    previousId: located.page.id,
    previousSectionId: located.section.id,
    ...(files > FILES_COMPARED && {
      note: `The copy lists all ${files} images and files. ${FILES_COMPARED} of them were also compared byte for byte.`,
    }),
  };
}

async function moveTo(call: Call, pageId: string, sectionId: string, keepOriginal: boolean) {
  const located = await locatePage(call, pageId);
  if (located.section.id === sectionId && !keepOriginal)
    throw new Failure('invalid', 'The page is already in that section.');
  const destination = await locateSection(call, sectionId);
  const moved = await inTurn(call, located.page.id, async () =>
    move(call, located, await fetchSettled(call, located, { title: true }), destination, keepOriginal),
  );
  return { [keepOriginal ? 'copied' : 'moved']: true, ...moved };
}

/** Finding the bin needs the tree anyway, so only a deeply nested section costs a request of its own. */
async function notebookIdOf(call: Call, section: Section): Promise<string | undefined> {
  if (section.notebookId) return section.notebookId;
  await call.mirror.tree({ fresh: true }).catch(ignoring('unavailable'));
  return (
    call.mirror.catalog.sections.get(section.id)?.notebookId ??
    (await withGraphAt(call, section, (endpoints) => endpoints.section(section.id))).notebookId
  );
}

async function moveToBin(call: Call, pageId: string, title: string) {
  const located = await locatePage(call, pageId);
  const { section } = located;
  return inTurn(call, located.page.id, async () => {
    const original = await fetchSettled(call, located, { title: true });
    const actual = await titleOf(original, located);
    if (foldName(actual) !== foldName(title)) {
      throw new Failure(
        'invalid',
        `Nothing was deleted: the page's title is ${JSON.stringify(actual)}. Check that this is the page you mean, and pass that title.`,
      );
    }
    const notebookId = await notebookIdOf(call, section);
    if (!notebookId)
      throw new Failure('unavailable', 'Nothing was deleted: OneNote did not say which notebook the page is in.');
    const binId = await ensureSection(call, notebookId, BIN_NAME).catch(adding('Nothing was deleted.'));
    if (binId === section.id) {
      throw new Failure(
        'invalid',
        `The page is already in "${BIN_NAME}". Only the user can destroy it, in OneNote. move_page restores it.`,
      );
    }
    const moved = await move(
      call,
      located,
      original,
      call.mirror.catalog.sections.get(binId) ?? unplacedSection(binId, section.location),
      false,
    );
    return {
      deleted: true,
      ...moved,
      path: call.mirror.pathOf({ name: BIN_NAME, parentId: notebookId }),
      restore: 'Call move_page with this id, and previousSectionId as sectionId.',
    };
  });
}

/** The original may be gone because an earlier call got that far and never answered. */
const orAlreadyDone = (call: Call, pageId: string, outcome: 'moved' | 'deleted') => async (error: unknown) => {
  const copyId = isFailure(error, 'not-found') ? await earlierCopy(call, pageId) : undefined;
  if (!copyId) throw error;
  const copy = await locatePage(call, copyId);
  return {
    [outcome]: true,
    alreadySaved: true,
    ...identify(call, copy),
    sectionId: copy.section.id,
    previousId: pageId,
  };
};

export const movePage = (call: Call, pageId: string, sectionId: string, keepOriginal: boolean) =>
  moveTo(call, pageId, sectionId, keepOriginal).catch(orAlreadyDone(call, pageId, 'moved'));

export const deletePage = (call: Call, pageId: string, title: string) =>
  moveToBin(call, pageId, title).catch(orAlreadyDone(call, pageId, 'deleted'));
