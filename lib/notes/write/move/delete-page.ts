// A delete is a move to the notebook's bin, so nothing is destroyed.
import { compute } from '../../../compute/compute.ts';
import { type LocatedPage, type Section, unplacedSection } from '../../../mirror/session.ts';
import { foldName } from '../../../page/model/names.ts';
import { Failure, ignoring, isFailure } from '../../../platform/errors.ts';
import type { Call } from '../../call.ts';
import { BIN_NAME } from '../../read/bin.ts';
import { ensureSection } from '../containers.ts';
import { fetchSettled, withGraphAt } from '../graph.ts';
import { moveOne, pageIdOf } from './move-page.ts';

async function checkTitle(call: Call, located: LocatedPage, expected: string): Promise<void> {
  const { html } = await fetchSettled(call, located, { title: true });
  const actual = (await compute.readPage(html)).title ?? located.page.title;
  if (foldName(actual) === foldName(expected)) return;
  throw new Failure(
    'invalid',
    `Nothing was deleted: the page's title is ${JSON.stringify(actual)}. Check that this is the page you mean, and pass that title.`,
  );
}

/** Finding the bin needs the tree anyway, so only a deeply nested section costs a request of its own. */
async function notebookIdOf(call: Call, section: Section): Promise<string> {
  if (section.notebookId) return section.notebookId;
  await call.mirror.tree({ fresh: true }).catch(ignoring('unavailable'));
  const placed = call.mirror.catalog.sections.get(section.id)?.notebookId;
  const notebookId = placed ?? (await withGraphAt(call, section, (at) => at.section(section.id))).notebookId;
  if (notebookId) return notebookId;
  throw new Failure('unavailable', 'Nothing was deleted: OneNote did not say which notebook the page is in.');
}

async function binFor(call: Call, section: Section, notebookId: string): Promise<Section> {
  const binId = await ensureSection(call, notebookId, BIN_NAME).catch((error: unknown) => {
    throw isFailure(error) ? new Failure(error.kind, `Nothing was deleted. ${error.message}`, error) : error;
  });
  if (binId !== section.id) return unplacedSection(binId, section.location);
  throw new Failure(
    'invalid',
    `The page is already in "${BIN_NAME}". Only the user can destroy it, in OneNote. move_page restores it.`,
  );
}

/** `check` may refuse. It is called only for a move that has not begun. */
export async function moveToBin(
  call: Call,
  pageId: string,
  check: (located: LocatedPage) => Promise<void>,
  undoes?: string,
) {
  let notebookId: string | undefined;
  async function plan() {
    const located = await call.mirror.locatePage(pageId);
    await check(located);
    notebookId = await notebookIdOf(call, located.section);
    return { located, destination: await binFor(call, located.section, notebookId) };
  }
  const moved = await moveOne(call, { kind: 'delete', pageId, plan, undoes });
  notebookId ??= call.mirror.catalog.sections.get(moved.previousSectionId ?? '')?.notebookId;
  return {
    deleted: true,
    ...moved,
    path: call.mirror.pathOf({ name: BIN_NAME, parentId: notebookId }),
    restore: 'Call move_page with this id, and previousSectionId as sectionId.',
  };
}

export async function deletePage(call: Call, idOrLink: string, title: string) {
  return moveToBin(call, await pageIdOf(call, idOrLink), (located) => checkTitle(call, located, title));
}
