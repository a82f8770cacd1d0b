import type { Container } from '../../page/model/source.ts';
import type { Catalog, Notebook, Section } from './records.ts';

/** `Notebook/Group/Section`, for a section or a group. */
export function pathOf(catalog: Catalog, child: { name: string; parentId?: string | undefined }): string {
  const parentId = child.parentId ?? '';
  const group = catalog.groups.get(parentId);
  const parentPath = group ? pathOf(catalog, group) : catalog.notebooks.get(parentId)?.name;
  return parentPath === undefined ? child.name : `${parentPath}/${child.name}`;
}

export function notebookOf(catalog: Catalog, { type, id }: Container): Notebook | undefined {
  const notebookId = type === 'notebook' ? id : catalog.groups.get(id)?.notebookId;
  return catalog.notebooks.get(notebookId ?? '');
}

/** A section that was reached by its id. The next reading of the tree gives it a name and a place. */
export const unplacedSection = (id: string, location: string): Section => ({ id, name: '', location });
