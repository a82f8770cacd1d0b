// Reading notebooks, groups and sections for a caller. The requests themselves are in tree.ts.
import { CALL_TIME_MS } from '../../graph/budget.ts';
import type { Container, SectionNode } from '../../page/model/source.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import { notebookOf } from '../store/catalog.ts';
import type { Notebook } from '../store/records.ts';
import { CHECK_TIME_MS, check, inAnyLocation, withSource } from './check.ts';
import { lastCheckedAt, treeCheckedAt } from './confirmed.ts';
import type { Context } from './context.ts';
import { current, type Freshness, leastCurrent, unchecked } from './freshness.ts';
import { checkGroups, checkTree, withHiddenSections } from './tree.ts';

/** Makes the tree current, or says why it is not. Throws only when there is no tree at all to answer from. */
export async function confirmTree(context: Context): Promise<Freshness> {
  const { view, fresh, freshSince } = context;
  const isAnswered = () => treeCheckedAt(view) >= freshSince;
  const withinMs = view.catalog.notebooks.size > 0 && !fresh ? CHECK_TIME_MS : CALL_TIME_MS;
  const run = () => withSource(context, (session) => checkTree(context, session, freshSince), { withinMs });
  const failure = isAnswered() ? undefined : await check(context, { key: 'tree', isAnswered, run });
  if (!failure) return current(context, treeCheckedAt(view));
  if (view.catalog.notebooks.size === 0) throw failure;
  return unchecked(lastCheckedAt(view), failure);
}

/** Makes the notebook's groups current, to any depth. */
export async function confirmGroups(context: Context, notebookId: string): Promise<Freshness> {
  const { view, fresh, freshSince } = context;
  const notebook = () => view.catalog.notebooks.get(notebookId);
  const unread = () => withHiddenSections(view, [notebook() ?? []].flat(), freshSince, { thorough: true });
  const isAnswered = () => unread().length === 0;
  const withinMs = notebook()?.explored && !fresh ? CHECK_TIME_MS : CALL_TIME_MS;
  const run = () => withSource(context, (session) => checkGroups(context, session, unread()), { withinMs });
  const failure = isAnswered() ? undefined : await check(context, { key: `groups ${notebookId}`, isAnswered, run });
  const message = failure?.message ?? notebook()?.refusal;
  if (message) return unchecked(view.head.checkedAt[notebookId] ?? 0, { message });
  return current(context, treeCheckedAt(view));
}

/** The tree request can be down for minutes, with this code, while plain lists work. */
const isTreeOutage = (error: unknown): boolean => isFailure(error) && error.code === '19999';

export interface Notebooks {
  freshness: Freshness;
  notebooks: Pick<Notebook, 'id' | 'name' | 'location'>[];
}

export async function readNotebooks(context: Context): Promise<Notebooks> {
  try {
    const freshness = await confirmTree(context);
    const known = [...context.view.catalog.notebooks.values()];
    return { freshness, notebooks: known.filter(({ location }) => context.selection.locations.includes(location)) };
  } catch (error) {
    if (!isTreeOutage(error)) throw error;
  }
  return withSource(context, async (session) => {
    const lists = context.selection.locations.map(async (location) => {
      const notebooks = await session.at(location).notebooks();
      return notebooks.map((notebook) => ({ ...notebook, location }));
    });
    return { freshness: current(context, Infinity), notebooks: (await Promise.all(lists)).flat() };
  });
}

export interface Children {
  freshness: Freshness;
  location: string;
  sections: SectionNode[];
  groups: SectionNode[];
}

/** Undefined for a container that the tree lacks: it may be new, or in a group that we have not read. */
async function childrenInTree(context: Context, container: Container): Promise<Children | undefined> {
  const { view } = context;
  let freshness = await confirmTree(context);
  const otherType = container.type === 'notebook' ? 'sectionGroup' : 'notebook';
  if (notebookOf(view.catalog, { ...container, type: otherType }))
    throw new Failure('invalid', `That id is a ${otherType}'s. Use containerType "${otherType}".`);
  if (view.catalog.sections.has(container.id))
    throw new Failure('invalid', "That id is a section's. A section holds only pages: use list_pages.");

  const notebookId = notebookOf(view.catalog, container)?.id;
  if (notebookId && container.type === 'sectionGroup')
    freshness = leastCurrent(freshness, await confirmGroups(context, notebookId));
  const notebook = notebookOf(view.catalog, container);
  if (!notebook) return undefined;
  const isInside = (child: { parentId?: string | undefined }) => child.parentId === container.id;
  const sections = [...view.catalog.sections.values()].filter(isInside);
  const groups = [...view.catalog.groups.values()].filter(isInside);
  return { freshness, location: notebook.location, sections, groups };
}

/** What a notebook or group holds, and the location that it is in. */
export async function readChildren(context: Context, container: Container): Promise<Children> {
  try {
    const children = await childrenInTree(context, container);
    if (children) return children;
  } catch (error) {
    if (!isTreeOutage(error)) throw error;
  }
  try {
    return await inAnyLocation(context, async (reader, location) => ({
      ...(await reader.children(container)),
      freshness: current(context, Infinity),
      location,
    }));
  } catch (error) {
    if (!isFailure(error, 'not-found')) throw error;
    throw new Failure(
      'not-found',
      `No ${container.type} with that id was found. list_notebooks gives ids, and list_pages_by_name takes names.`,
      error,
    );
  }
}
