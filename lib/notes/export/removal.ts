// Which documents have lost their page. A backup must not lose a note, so a doubt always keeps the file.
import type { Filled, StoredSection } from '../../mirror/session.ts';
import { Failure } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import type { Call } from '../call.ts';
import { isGapList } from './gaps.ts';
import type { DocumentEntry, FolderEntry, Journal } from './journal.ts';
import { mayHaveMovedAway, nameKey } from './moves.ts';

/** The part of the account that a run exports. */
export interface Area {
  id: string | undefined;
  survey: Filled;
  sections: StoredSection[];
}

/** The folder and those above it, as the journal has them. */
export function ancestry({ folders }: Journal, id: string | undefined): FolderEntry[] {
  const found: FolderEntry[] = [];
  for (let entry = folders.get(id ?? ''); entry && !found.includes(entry); entry = folders.get(entry.parentId ?? '')) {
    found.push(entry);
  }
  return found;
}

export const isWithin = (journal: Journal, id: string | undefined, areaId: string | undefined): boolean =>
  areaId === undefined || ancestry(journal, id).some((folder) => folder.id === areaId);

/** To another account, every page of an earlier export would look deleted. An account is known by its notebooks. */
export function refuseOtherOrigin({ runtime, mirror }: Call, journal: Journal, root: string): void {
  const { ONENOTE_FOLDER, ONENOTE_LOCATIONS } = runtime.settings;
  const origin = ONENOTE_FOLDER && digest(ONENOTE_FOLDER);
  const byLocation = Map.groupBy(journal.folders.values(), ({ location }) => location);
  const isStrange = (location: string) =>
    byLocation.get(location)?.every(({ id }) => !mirror.catalog.notebooks.has(id));
  const isOther = origin !== journal.origin || (!origin && ONENOTE_LOCATIONS.some(isStrange));
  if (isOther && journal.documents.size > 0) {
    const other = journal.origin ? 'another folder of section files' : 'another account';
    throw new Failure('conflict', `${root} holds an export of ${other}. Export into a new folder.`);
  }
  journal.origin = origin;
}

export interface Removals {
  due: DocumentEntry[];
  /** Gone from their section, and perhaps moved to a part that is not exported yet. */
  postponed: DocumentEntry[];
  /** Gone from their section, and perhaps moved to a part that this run does not export. */
  movedAway: DocumentEntry[];
}

/** `wanted` are the ids of the documents that the sections have now. */
export async function removalsOf(call: Call, journal: Journal, area: Area, wanted: Set<string>): Promise<Removals> {
  const { runtime, mirror } = call;
  const { survey } = area;
  const sections = new Map(area.sections.map((stored) => [stored.section.id, stored]));

  function isGone(sectionId: string): boolean {
    const stored = sections.get(sectionId);
    if (stored) return stored.state !== 'missing';
    if (mirror.catalog.sections.has(sectionId) || !isWithin(journal, sectionId, area.id)) return false;
    const { id = '', location = '' } = ancestry(journal, sectionId).at(-1) ?? {};
    const notebook = mirror.catalog.notebooks.get(id);
    return notebook ? notebook.explored && !notebook.refusal : runtime.settings.ONENOTE_LOCATIONS.includes(location);
  }

  const lacking = area.sections.flatMap(({ pages }) => pages.filter(({ state }) => state === 'missing'));
  const failedTitles = new Set(lacking.map(({ page }) => nameKey(page.title)));
  const isUnfinished =
    survey.failure !== undefined ||
    survey.looksEmptied ||
    survey.sectionsUnlisted + survey.notebooksUnchecked + survey.pagesMissing > 0;

  const removals: Removals = { due: [], postponed: [], movedAway: [] };
  const gone: DocumentEntry[] = [];
  for (const document of journal.documents.values()) {
    const { id, parentId = '', name } = document;
    if (wanted.has(id) || isGapList(id)) continue;
    const stored = sections.get(parentId);
    const isLocked = stored?.section.summary?.problem?.kind === 'locked';
    const isInDoubt = isUnfinished || stored?.state === 'unconfirmed' || failedTitles.has(nameKey(name));
    if (isLocked) removals.due.push(document);
    else if (isGone(parentId)) (isInDoubt ? removals.postponed : gone).push(document);
  }
  if (gone.length === 0) return removals;

  const mayHaveMoved = await mayHaveMovedAway(call, journal, area.sections);
  for (const document of gone) {
    const isPage = document.id !== document.parentId;
    removals[isPage && mayHaveMoved(document) ? 'movedAway' : 'due'].push(document);
  }
  return removals;
}
