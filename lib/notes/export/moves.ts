// A page that has left its section may live on where this run does not see it.
import type { PageRecord, StoredSection } from '../../mirror/session.ts';
import type { Call } from '../call.ts';
import { awaitsRemoval, type MoveJob, readJobs } from '../write/move/jobs.ts';
import type { DocumentEntry, Journal } from './journal.ts';
import { SHORTEST_LIMIT } from './layout.ts';
import { safeName } from './names.ts';

/** Equal for a page's title and the name of its file, however short that was cut. */
export const nameKey = (title: string): string => safeName(title, SHORTEST_LIMIT);

/** A frozen section counts only once its stamp has moved, since nothing would ever clear it. */
function mayHoldUnseenPages({ section: { summary, change }, state }: StoredSection): boolean {
  if (state === 'frozen') return (change?.noticedAt ?? 0) > (summary?.listedAt ?? 0);
  return state !== 'confirmed' && summary?.problem?.kind !== 'locked';
}

/** Returns a test of whether a document's page may have moved to a place that no file shows. It makes no request. */
export async function mayHaveMovedAway({ mirror }: Call, journal: Journal, inside: StoredSection[]) {
  const insideIds = new Set(inside.map(({ section }) => section.id));
  const outside: StoredSection[] = [];
  for (const section of mirror.catalog.sections.values()) {
    if (!insideIds.has(section.id) && mirror.isMirrored(section)) outside.push(await mirror.storedSection(section));
  }
  const frozen = inside.filter(({ state }) => state === 'frozen');
  const hasBlindSpot = [...outside, ...frozen].some(mayHoldUnseenPages);

  const pagesOf = (sections: StoredSection[]) => sections.flatMap(({ pages }) => pages.map(({ page }) => page));
  const hasFile = ({ id }: PageRecord) => journal.documents.has(id);
  const unexported = pagesOf(outside).filter((page) => !hasFile(page));
  const unexportedNames = new Set(unexported.map(({ title }) => nameKey(title)));
  const unexportedTimes = new Set(unexported.flatMap(({ created }) => created ?? []));
  const exported = [...pagesOf(inside), ...pagesOf(outside).filter(hasFile)];
  const exportedPages = new Set(exported.map(({ title, created }) => `${created} ${nameKey(title)}`));

  // A moved page has a new id. It keeps its creation time, and usually its title.
  return ({ name, created = '' }: DocumentEntry): boolean => {
    if (exportedPages.has(`${created} ${nameKey(name)}`)) return false;
    return hasBlindSpot || unexportedNames.has(nameKey(name)) || unexportedTimes.has(created);
  };
}

/** Our unfinished moves whose copy the user has removed. The mirror hides their originals until sync finds that out. */
export async function movesWithoutCopy({ mirror: { changes }, runtime }: Call): Promise<MoveJob[]> {
  async function livesOn(pageId: string | undefined): Promise<boolean> {
    if (pageId === undefined) return false;
    return (await changes.storedPage(pageId)) !== undefined || livesOn(changes.movedTo(pageId));
  }
  const found: MoveJob[] = [];
  for (const job of await readJobs(runtime)) {
    if (awaitsRemoval(job) && !(await livesOn(job.pageId))) found.push(job);
  }
  return found;
}
