import pLimit from 'p-limit';
import type { Reader, Session } from '../../page/model/source.ts';
import { type Failure, isFailure } from '../../platform/errors.ts';
import { stampTime } from '../store/change.ts';
import type { Edit } from '../store/draft.ts';
import type { Catalog, Notebook } from '../store/records.ts';
import { mergeGroups, mergeTree, type Sighting } from '../store/tree-merge.ts';
import { inOrder, type View } from '../view.ts';
import { structureCheckedAt } from './freshness.ts';

/** Reads one scope, and returns the edit that applies the reply unless a later reading got there first. */
async function reading<T>(
  view: View,
  scope: string,
  read: () => Promise<T>,
  apply: (reply: T, sighting: Sighting) => Edit,
) {
  const startedAt = view.moment();
  const reply = await read();
  const edit = apply(reply, { seenAt: view.moment(), skewMs: view.mirror.graph.clockSkewMs() });
  const guarded: Edit = async (draft) => {
    if ((draft.head.checkedAt[scope] ?? 0) > startedAt) return;
    await edit(draft);
    draft.head.checkedAt[scope] = startedAt;
  };
  return guarded;
}

/** Records the readings that worked, and returns the first failure. */
async function recordAll(view: View, readings: (() => Promise<Edit>)[]): Promise<Failure | undefined> {
  let failure: Failure | undefined;
  const edits = await pLimit(3).map(readings, (read) =>
    read().catch((error: unknown) => {
      if (!isFailure(error)) throw error;
      failure ??= error;
    }),
  );
  const succeeded = edits.filter((edit) => edit !== undefined);
  if (succeeded.length > 0) await view.record(inOrder(succeeded));
  return failure;
}

async function readTree(endpoints: Reader, tryNaming: boolean) {
  try {
    const notebooks = await endpoints.tree({ nameNested: tryNaming });
    return {
      notebooks,
      namesNested: tryNaming && notebooks.every(({ groups }) => groups.every((group) => group.groups)),
    };
  } catch (error) {
    if (!tryNaming || !isFailure(error, 'unsupported')) throw error;
    return { notebooks: await endpoints.tree(), namesNested: false };
  }
}

/** One request for each location not read since `since`. A failure changes nothing, and is returned. */
export function checkTree(
  view: View,
  api: Session,
  since: number,
  { probe = false } = {},
): Promise<Failure | undefined> {
  const locations = view.mirror.runtime.settings.ONENOTE_LOCATIONS;
  const read = (location: string) => () =>
    reading(
      view,
      location,
      () => readTree(api.at(location), probe || view.head.namesNested !== false),
      ({ notebooks, namesNested }, sighting) =>
        (draft) => {
          draft.head.namesNested = namesNested;
          mergeTree(draft, location, locations, notebooks, sighting);
        },
    );
  return recordAll(view, locations.filter((location) => structureCheckedAt(view, location) < since).map(read));
}

/** Reads these notebooks' groups to any depth. A failure is returned. */
export function checkGroups(view: View, api: Session, notebooks: Notebook[]): Promise<Failure | undefined> {
  const read =
    ({ id, location }: Notebook) =>
    () =>
      reading(
        view,
        id,
        () => api.at(location).groups(id),
        (groups, sighting) => (draft) => mergeGroups(draft, id, groups, sighting),
      ).catch((error: unknown): Edit => {
        if (!isFailure(error, 'forbidden', 'locked', 'invalid', 'unsupported')) throw error;
        return (draft) => draft.amendNotebook(id, { refusal: error.message });
      });
  return recordAll(view, notebooks.map(read));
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

/** `Notebook/Group/Section`, for a section or a group. */
export function pathOf(catalog: Catalog, child: { name: string; parentId?: string | undefined }): string {
  const group = catalog.groups.get(child.parentId ?? '');
  const parent = group ? pathOf(catalog, group) : catalog.notebooks.get(child.parentId ?? '')?.name;
  return parent === undefined ? child.name : `${parent}/${child.name}`;
}
