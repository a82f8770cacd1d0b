// Which sections' files are worth downloading now. It follows from the catalog, like all of sync's work.
import type { SectionPlace } from '../../../page/model/source.ts';
import { DAY, HOUR, MINUTE } from '../../../platform/clock.ts';
import { listingIsDue } from '../../check/confirmed.ts';
import type { Context } from '../../check/context.ts';
import { mirroredSections } from '../../check/coverage.ts';
import type { FileSummary } from '../../store/extract-records.ts';
import type { Catalog, Section } from '../../store/records.ts';
import { stampTime } from '../../store/settling.ts';
import { largestFile } from './allowance.ts';

const FIRST_WAIT_MS = 15 * MINUTE;
const LONGEST_WAIT_FOR_NEWS_MS = 4 * HOUR;
/** A file that still has a page's old ink after so many downloads is left until the section changes again. */
const MAX_FRUITLESS = 4;
/** A file that was too large is seldom smaller after a change. */
const TOO_LARGE_WAIT_MS = 7 * DAY;

/** No wait after the first time, and then a doubling one. */
const backoff = (times: number, longest: number): number =>
  times < 2 ? 0 : Math.min(longest, FIRST_WAIT_MS * 2 ** (times - 2));

function canTeach(file: FileSummary, isFrozen: boolean): boolean {
  if (file.readAt === undefined) return true;
  if (isFrozen) return false;
  return (file.isChanged && file.lacking > 0) || (file.outrun > 0 && (file.fruitless ?? 0) < MAX_FRUITLESS);
}

/** When the section's file should next be downloaded; never, if that could teach us nothing. */
function downloadDueAt({ view, runtime }: Context, section: Section): number {
  const { listedAt, problem: listingProblem, pages, file } = section.summary ?? {};
  if (!listedAt || listingProblem || !pages) return Infinity;
  if (!file) return 0;
  if (!canTeach(file, view.policy(section) === 'frozen')) return Infinity;
  const { problem, readAt = 0, repeats = 0, fruitless = 0 } = file;
  if (!problem) return readAt + backoff(repeats, fruitless > 0 ? DAY : LONGEST_WAIT_FOR_NEWS_MS);
  if (problem.maxBytes === undefined) return problem.at + backoff(problem.count, DAY);
  if (problem.maxBytes < largestFile(runtime.settings)) return 0;
  return (section.editedAt ?? 0) > problem.at ? problem.at + TOO_LARGE_WAIT_MS : Infinity;
}

/** Newest first, but those that failed last, so that they hold up no others. */
export function dueSections(context: Context): Section[] {
  const { view } = context;
  const now = view.moment();
  const failures = ({ summary }: Section) => summary?.file?.problem?.count ?? 0;
  return mirroredSections(view)
    .filter((section) => downloadDueAt(context, section) <= now && !listingIsDue(view, section, now))
    .sort((a, b) => failures(a) - failures(b) || stampTime(b.stamp) - stampTime(a.stamp));
}

/** Undefined while the tree does not show where the section is. */
export function placeOf(catalog: Catalog, section: Section): SectionPlace | undefined {
  const notebook = catalog.notebooks.get(section.notebookId ?? '');
  if (!notebook || !section.parentId) return undefined;
  const groups: string[] = [];
  for (let group = catalog.groups.get(section.parentId); group; group = catalog.groups.get(group.parentId))
    groups.unshift(group.name);
  return { location: section.location, notebook, groups, section };
}
