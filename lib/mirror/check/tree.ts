import pLimit from 'p-limit';
import type { Reader, Session } from '../../page/model/source.ts';
import { type Failure, isFailure } from '../../platform/errors.ts';
import { allOf, type Update } from '../store/draft.ts';
import type { Catalog, Notebook, Section } from '../store/records.ts';
import { stampTime } from '../store/settling.ts';
import type { Observation } from '../store/stamps.ts';
import { mergeGroups, mergeTree } from '../store/tree-merge.ts';
import type { View } from '../store/view.ts';
import { structureCheckedAt } from './confirmed.ts';
import type { Context } from './context.ts';
import { confirmEmpty } from './empty-replies.ts';

/** Makes one reading, and returns the update that applies the reply unless a later reading got there first. */
async function reading<T>(
  { view, source }: Context,
  locationOrNotebookId: string,
  read: () => Promise<T>,
  apply: (reply: T, observation: Observation) => Update,
) {
  const startedAt = view.moment();
  const reply = await read();
  const seenAt = view.moment();
  const skewMs = view.skewMs();
  const lastSeenAt = view.head.checkedAt[locationOrNotebookId] ?? 0;
  const update = apply(reply, { seenAt, skewMs, lastSeenAt, canLag: !source.isFolder });
  const guarded: Update = async (draft) => {
    if ((draft.head.checkedAt[locationOrNotebookId] ?? 0) > startedAt) return;
    await update(draft);
    draft.head.checkedAt[locationOrNotebookId] = startedAt;
  };
  return guarded;
}

/** Commits the readings that worked, and returns the first failure. */
async function commitAll<T>(
  view: View,
  targets: T[],
  read: (target: T) => Promise<Update>,
): Promise<Failure | undefined> {
  let failure: Failure | undefined;
  const updates = await pLimit(3).map(targets, (target) =>
    read(target).catch((error: unknown) => {
      if (!isFailure(error)) throw error;
      failure ??= error;
    }),
  );
  const succeeded = updates.filter((update) => update !== undefined);
  if (succeeded.length > 0) await view.commit(allOf(succeeded));
  return failure;
}

/** Believes a reply with no sections only if those that we knew there are gone. */
async function confirmNoSections({ view }: Context, reader: Reader, wasThere: (section: Section) => boolean) {
  const known = [...view.catalog.sections.values()].filter((section) => section.summary?.pages && wasThere(section));
  const ids = known.map(({ id }) => id);
  await confirmEmpty('sections', ids, (id) => reader.section(id).then(() => true));
}

async function readTree(reader: Reader, tryNaming: boolean) {
  try {
    const notebooks = await reader.tree({ nameNested: tryNaming });
    const namesNested = tryNaming && notebooks.every(({ groups }) => groups.every((group) => group.groups));
    return { notebooks, namesNested };
  } catch (error) {
    if (!tryNaming || !isFailure(error, 'unsupported')) throw error;
    return { notebooks: await reader.tree(), namesNested: false };
  }
}

/**
 * One request for each location not read since `since`. A failure changes nothing, and is returned. With `probe`, Graph
 * is asked to name nested groups even if it has refused before.
 */
export function checkTree(
  context: Context,
  session: Session,
  since: number,
  { probe = false } = {},
): Promise<Failure | undefined> {
  const { view } = context;
  const { locations } = context.selection;

  async function read(location: string) {
    const reader = session.at(location);
    const tree = await readTree(reader, probe || view.head.namesNested !== false);
    const isEmpty = tree.notebooks.every(({ sections, groups }) => sections.length + groups.length === 0);
    if (isEmpty)
      await confirmNoSections(context, reader, (section) => section.location === location && !!section.parentId);
    return tree;
  }

  function checkLocation(location: string): Promise<Update> {
    return reading(
      context,
      location,
      () => read(location),
      (tree, observation) => (draft) => {
        draft.head.namesNested = tree.namesNested;
        mergeTree(draft, location, locations, tree.notebooks, observation);
      },
    );
  }

  const unread = locations.filter((location) => structureCheckedAt(view, location) < since);
  return commitAll(view, unread, checkLocation);
}

/** Reads these notebooks' groups to any depth. A failure is returned. */
export function checkGroups(context: Context, session: Session, notebooks: Notebook[]): Promise<Failure | undefined> {
  const { view } = context;

  async function read({ id, location }: Notebook) {
    const reader = session.at(location);
    const groups = await reader.groups(id);
    const isInGroup = ({ parentId = '' }: Section) => view.catalog.groups.get(parentId)?.notebookId === id;
    if (groups.length === 0) await confirmNoSections(context, reader, isInGroup);
    return groups;
  }

  async function checkNotebook(notebook: Notebook): Promise<Update> {
    const { id } = notebook;
    try {
      return await reading(
        context,
        id,
        () => read(notebook),
        (groups, observation) => (draft) => mergeGroups(draft, id, groups, observation),
      );
    } catch (error) {
      if (!isFailure(error, 'forbidden', 'locked', 'invalid', 'unsupported')) throw error;
      return (draft) => draft.amendNotebook(id, { refusal: error.message });
    }
  }

  return commitAll(view, notebooks, checkNotebook);
}

function notebooksWithGroups(catalog: Catalog, nestedOnly: boolean): Set<string> {
  const groups = [...catalog.groups.values()].filter((group) => !nestedOnly || group.parentId !== group.notebookId);
  return new Set(groups.map((group) => group.notebookId));
}

/**
 * Those of the notebooks whose sections the tree request does not fully show, and that were not read since `since`.
 * `thorough` adds those where a nested group could have appeared unannounced. The longest unread come first.
 */
export function withHiddenSections(
  view: View,
  notebooks: Iterable<Notebook>,
  since: number,
  { thorough = false } = {},
): Notebook[] {
  const hiding = notebooksWithGroups(view.catalog, !thorough || view.head.namesNested === true);
  const checkedAt = ({ id }: Notebook) => structureCheckedAt(view, id);
  return [...notebooks]
    .filter(({ refusal }) => thorough || !refusal)
    .filter((notebook) => !notebook.explored || (hiding.has(notebook.id) && checkedAt(notebook) < since))
    .sort((a, b) => checkedAt(a) - checkedAt(b) || stampTime(b.stamp) - stampTime(a.stamp));
}
