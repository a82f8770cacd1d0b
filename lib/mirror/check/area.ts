// An area is the part of the account that a query is about.
import type { Catalog, Notebook, Section } from '../store/records.ts';
import type { View } from '../store/view.ts';
import type { Context } from './context.ts';
import { withHiddenSections } from './tree.ts';

/** The id of a notebook, a group or a section. Left out, the area is every mirrored notebook. */
export type AreaId = string | undefined;

function isWithin(catalog: Catalog, areaId: string, id: string | undefined): boolean {
  if (id === undefined || id === areaId) return id === areaId;
  return isWithin(catalog, areaId, catalog.groups.get(id)?.parentId);
}

/** Unmirrored notebooks are too many to list for every query, so they have to be asked for. */
export function notebooksIn({ catalog, selection, offline }: View, areaId: AreaId): Notebook[] {
  const notebooks = [...catalog.notebooks.values()];
  if (!areaId) return notebooks.filter((notebook) => offline || selection.ofNotebook(notebook) !== 'unmirrored');
  const notebookId = (catalog.sections.get(areaId) ?? catalog.groups.get(areaId))?.notebookId ?? areaId;
  return notebooks.filter(({ id }) => id === notebookId);
}

export function sectionsIn(view: View, areaId: AreaId): Section[] {
  const sections = [...view.catalog.sections.values()];
  if (!areaId) return sections.filter((section) => view.offline || view.policy(section) !== 'unmirrored');
  return sections.filter(
    ({ id, notebookId, parentId }) =>
      id === areaId || notebookId === areaId || isWithin(view.catalog, areaId, parentId),
  );
}

/** Notebooks in the area that may hold sections whose stamps we have not seen lately. */
export function uncheckedNotebooks({ view, selection, freshSince }: Context, areaId: AreaId): Notebook[] {
  const hiding = withHiddenSections(view, notebooksIn(view, areaId), freshSince);
  return hiding.filter((notebook) => !notebook.explored || selection.ofNotebook(notebook) !== 'frozen');
}
