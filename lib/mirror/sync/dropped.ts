// Which notebooks the user has stopped mirroring, so that their content and history have to be erased.
import editDistance from 'damerau-levenshtein';
import { foldName } from '../../page/model/names.ts';
import type { Section } from '../store/records.ts';
import type { View } from '../store/view.ts';

/** The share of a name's letters that a misspelling of it still has right. */
const LEAST_SIMILARITY = 0.6;

/** A notebook that the settings misspell, or name as it used to be called, is not dropped: it took days to fetch. */
export function isDropped(view: View, section: Section): boolean {
  if (view.policy(section) !== 'unmirrored') return false;
  const notebook = view.catalog.notebooks.get(section.notebookId ?? '');
  const names = notebook ? [notebook.name, ...(notebook.formerNames ?? [])] : [];
  const mayMeanIt = (entry: string) =>
    names.some((name) => editDistance(foldName(entry), foldName(name)).similarity >= LEAST_SIMILARITY);
  return !view.selection.unmatched(view.catalog).some(mayMeanIt);
}
