import type { Endpoints } from '../../graph/types.ts';
import { CALL_TIME_MS, CHECK_TIME_MS, check, withGraph } from '../../mirror/check/check.ts';
import { lastCheckedAt, treeCheckedAt } from '../../mirror/check/freshness.ts';
import { checkGroups, checkTree, withHiddenSections } from '../../mirror/check/tree.ts';
import type { Notebook } from '../../mirror/store/records.ts';
import type { View } from '../../mirror/view.ts';
import type { Container, Session } from '../../page/model/source.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import { behind, checkFailed, current, type Source, weakest } from '../source.ts';

/** Makes the tree current, or says why it is not. Throws only when there is no tree at all to answer from. */
export async function currentTree(view: View): Promise<Source> {
  const isSettled = () => treeCheckedAt(view) >= view.floor;
  const withinMs = view.catalog.notebooks.size > 0 ? CHECK_TIME_MS : CALL_TIME_MS;
  const run = () => withGraph(view, (api) => checkTree(view, api, view.floor), { withinMs });
  const failure = isSettled() ? undefined : await check(view, { key: 'tree', isSettled, run });
  if (!failure) return current(view, treeCheckedAt(view));
  if (view.catalog.notebooks.size === 0) throw failure;
  return behind(lastCheckedAt(view), checkFailed(failure));
}

/** Makes the notebook's groups current, to any depth. */
export async function currentGroups(view: View, notebookId: string): Promise<Source> {
  const unread = () =>
    withHiddenSections(view, [view.catalog.notebooks.get(notebookId) ?? []].flat(), view.floor, { thorough: true });
  const isSettled = () => unread().length === 0;
  const withinMs = view.catalog.notebooks.get(notebookId)?.explored && !view.live ? CHECK_TIME_MS : CALL_TIME_MS;
  const run = () => withGraph(view, (api) => checkGroups(view, api, unread()), { withinMs });
  const failure = isSettled() ? undefined : await check(view, { key: `groups ${notebookId}`, isSettled, run });
  const cause = failure?.message ?? view.catalog.notebooks.get(notebookId)?.refusal;
  return cause
    ? behind(view.head.checkedAt[notebookId] ?? 0, checkFailed({ message: cause }))
    : current(view, treeCheckedAt(view));
}

/** An id does not say which location it belongs to, so each is asked in turn. */
export async function inAnyLocation<T>(
  view: View,
  api: Session<Endpoints>,
  ask: (endpoints: Endpoints, location: string) => Promise<T>,
): Promise<T> {
  let refusal: unknown;
  for (const location of view.mirror.runtime.settings.ONENOTE_LOCATIONS) {
    try {
      return await ask(api.at(location), location);
    } catch (error) {
      if (!isFailure(error, 'not-found', 'invalid', 'forbidden')) throw error;
      refusal ??= error;
    }
  }
  throw refusal;
}

/** Graph's `$expand` can be down for minutes while its plain lists work. */
async function orWithoutExpand<T extends Source>(
  view: View,
  fromTree: Promise<T>,
  plainly: (api: Session<Endpoints>) => Promise<T>,
): Promise<T> {
  const outcome = await fromTree.catch((error: unknown) => {
    if (!isFailure(error) || error.code !== '19999') throw error;
  });
  return outcome ?? withGraph(view, plainly);
}

const named = ({ id, name }: { id: string; name: string }) => ({ id, displayName: name });
const collator = new Intl.Collator('en', { numeric: true });
const byName = <T extends { name: string }>(items: Iterable<T>): T[] =>
  [...items].sort((a, b) => collator.compare(a.name, b.name));

export function listNotebooks(view: View) {
  const describe = (notebooks: Iterable<Pick<Notebook, 'id' | 'name' | 'location'>>) =>
    byName(notebooks).map((notebook) => ({
      ...named(notebook),
      ...(notebook.location !== 'me' && { location: notebook.location }),
    }));
  const fromTree = currentTree(view).then((source) => ({
    ...source,
    notebooks: describe(view.catalog.notebooks.values()),
  }));
  return orWithoutExpand(view, fromTree, async (api) => {
    const lists = view.mirror.runtime.settings.ONENOTE_LOCATIONS.map(async (location) =>
      (await api.at(location).notebooks()).map((notebook) => ({ ...notebook, location })),
    );
    return { source: 'onenote' as const, notebooks: describe((await Promise.all(lists)).flat()) };
  });
}

type Children = Awaited<ReturnType<Endpoints['children']>>;

const describeChildren = ({ sections, groups }: Children) => [
  ...byName(sections).map((section) => ({ type: 'section', ...named(section) })),
  ...byName(groups).map((group) => ({ type: 'sectionGroup', ...named(group) })),
];

export const notebookOf = ({ catalog }: View, { type, id }: Container): Notebook | undefined =>
  catalog.notebooks.get(type === 'notebook' ? id : (catalog.groups.get(id)?.notebookId ?? ''));

/** What a notebook or group holds, and the location that it is in. */
export function listChildren(view: View, container: Container) {
  const plainly = (api: Session<Endpoints>) =>
    inAnyLocation(view, api, async (endpoints, location) => ({
      source: 'onenote' as const,
      location,
      children: describeChildren(await endpoints.children(container)),
    }));
  const fromTree = async (): Promise<Source & Omit<Awaited<ReturnType<typeof plainly>>, 'source'>> => {
    let source = await currentTree(view);
    const other = container.type === 'notebook' ? 'sectionGroup' : 'notebook';
    if (notebookOf(view, { ...container, type: other }))
      throw new Failure('invalid', `That id is a ${other}'s. Use containerType "${other}".`);
    if (view.catalog.sections.has(container.id))
      throw new Failure('invalid', "That id is a section's. A section holds only pages: use list_pages.");
    const notebookId = notebookOf(view, container)?.id;
    if (notebookId && container.type === 'sectionGroup')
      source = weakest(source, await currentGroups(view, notebookId));
    const notebook = notebookOf(view, container);
    // It may be new, or in a group that we have not read.
    if (!notebook) {
      return withGraph(view, plainly).catch((error: unknown) => {
        if (!isFailure(error, 'not-found')) throw error;
        throw new Failure(
          'not-found',
          `No ${container.type} with that id was found. list_notebooks gives ids, and list_pages_by_name takes names.`,
          error,
        );
      });
    }
    const inside = <T extends { parentId?: string | undefined }>(all: Map<string, T>) =>
      [...all.values()].filter((child) => child.parentId === container.id);
    const children = describeChildren({ sections: inside(view.catalog.sections), groups: inside(view.catalog.groups) });
    return { ...source, location: notebook.location, children };
  };
  return orWithoutExpand(view, fromTree(), plainly);
}
