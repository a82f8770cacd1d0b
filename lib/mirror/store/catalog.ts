import { foldName } from '../../page/model/names.ts';
import type { Container, RecentNotebook } from '../../page/model/source.ts';
import type { Catalog, Head, Notebook, Section } from './records.ts';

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

/**
 * Recently opened notebooks that no location lists: they are shared with the user, or have been deleted. OneNote gives
 * them no id, and their links may differ from the tree's, so each listed notebook accounts for one by link or else by name.
 */
export function unreachableNotebooks({ recentNotebooks = [] }: Head, catalog: Catalog) {
  const left = [...recentNotebooks];
  const take = (matches: (recent: RecentNotebook) => boolean): boolean => {
    const at = left.findIndex(matches);
    if (at >= 0) left.splice(at, 1);
    return at >= 0;
  };
  const notebooks = [...catalog.notebooks.values()];
  const unlinked = notebooks.filter(({ webUrl }) => !webUrl || !take((recent) => recent.webUrl === webUrl));
  for (const { name } of unlinked) take((recent) => foldName(recent.name) === foldName(name));
  return left;
}

/** A section that was reached by its id. The next reading of the tree gives it a name and a place. */
export const unplacedSection = (id: string, location: string): Section => ({ id, name: '', location });
