import pLimit from 'p-limit';
import type { Reader, Session } from '../../page/model/source.ts';
import { type Failure, isFailure } from '../../platform/errors.ts';
import { stampTime } from '../store/change.ts';
import { allOf, type Update } from '../store/draft.ts';
import type { Catalog, Notebook } from '../store/records.ts';
import { mergeGroups, mergeTree, type Observation } from '../store/tree-merge.ts';
import type { View } from '../store/view.ts';
import { structureCheckedAt } from './confirmed.ts';
import type { Context } from './context.ts';

/** Makes one reading, and returns the update that applies the reply unless a later reading got there first. */
async function reading<T>(
  { view, source }: Context,
  locationOrNotebookId: string,
  read: () => Promise<T>,
  apply: (reply: T, observation: Observation) => Update,
) {
  const startedAt = view.moment();
  const reply = await read();
  const update = apply(reply, { seenAt: view.moment(), skewMs: source.clockSkewMs() });
  const guarded: Update = async (draft) => {
    if ((draft.head.checkedAt[locationOrNotebookId] ?? 0) > startedAt) return;
    await update(draft);
    draft.head.checkedAt[locationOrNotebookId] = startedAt;
  };
  return guarded;
}

/** Commits the readings that worked, and returns the first failure. */
async function commitAll(view: View, readings: (() => Promise<Update>)[]): Promise<Failure | undefined> {
  let failure: Failure | undefined;
  const updates = await pLimit(3).map(readings, (read) =>
    read().catch((error: unknown) => {
      if (!isFailure(error)) throw error;
      failure ??= error;
    }),
  );
  const succeeded = updates.filter((update) => update !== undefined);
  if (succeeded.length > 0) await view.commit(allOf(succeeded));
  return failure;
}

async function readTree(reader: Reader, tryNaming: boolean) {
  try {
    const notebooks = await reader.tree({ nameNested: tryNaming });
    return {
      notebooks,
      namesNested: tryNaming && notebooks.every(({ groups }) => groups.every((group) => group.groups)),
    };
  } catch (error) {
    if (!tryNaming || !isFailure(error, 'unsupported')) throw error;
    return { notebooks: await reader.tree(), namesNested: false };
  }
}

/** One request for each location not read since `since`. A failure changes nothing, and is returned. */
export function checkTree(
  context: Context,
  session: Session,
  since: number,
  { probe = false } = {},
): Promise<Failure | undefined> {
  const { view } = context;
  const { locations } = context.selection;
  const read = (location: string) => () =>
    reading(
      context,
      location,
      () => readTree(session.at(location), probe || view.head.namesNested !== false),
      ({ notebooks, namesNested }, observation) =>
        (draft) => {
          draft.head.namesNested = namesNested;
          mergeTree(draft, location, locations, notebooks, observation);
        },
    );
  return commitAll(view, locations.filter((location) => structureCheckedAt(view, location) < since).map(read));
}

/** Reads these notebooks' groups to any depth. A failure is returned. */
export function checkGroups(context: Context, session: Session, notebooks: Notebook[]): Promise<Failure | undefined> {
  const read =
    ({ id, location }: Notebook) =>
    () =>
      reading(
        context,
        id,
        () => session.at(location).groups(id),
        (groups, observation) => (draft) => mergeGroups(draft, id, groups, observation),
      ).catch((error: unknown): Update => {
        if (!isFailure(error, 'forbidden', 'locked', 'invalid', 'unsupported')) throw error;
        return (draft) => draft.amendNotebook(id, { refusal: error.message });
      });
  return commitAll(context.view, notebooks.map(read));
}

const notebooksWhere = (catalog: Catalog, nestedOnly: boolean): Set<string> =>
  new Set(
    [...catalog.groups.values()]
      .filter((group) => !nestedOnly || group.parentId !== group.notebookId)
      .map((group) => group.notebookId),
  );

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
  const hiding = notebooksWhere(view.catalog, !thorough || view.head.namesNested === true);
  return [...notebooks]
    .filter(({ refusal }) => thorough || !refusal)
    .filter(({ id, explored }) => !explored || (hiding.has(id) && structureCheckedAt(view, id) < since))
    .sort(
      (a, b) =>
        structureCheckedAt(view, a.id) - structureCheckedAt(view, b.id) || stampTime(b.stamp) - stampTime(a.stamp),
    );
}
