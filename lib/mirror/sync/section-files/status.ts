// The section files' part of `get_status`.
import { DAY, timestamp } from '../../../platform/clock.ts';
import type { Context } from '../../check/context.ts';
import { mirroredSections } from '../../check/coverage.ts';
import { pathOf } from '../../store/catalog.ts';
import type { Section } from '../../store/records.ts';
import { isExhausted, MB, readSpending, usesSectionFiles } from './allowance.ts';
import { dueSections } from './schedule.ts';

const SECTIONS_NAMED = 30;

/** Undefined when they are not in use. */
export async function sectionFilesStatus(context: Context) {
  const { view, runtime } = context;
  if (!(await usesSectionFiles(runtime))) return undefined;
  const spending = await readSpending(runtime);
  const sections = mirroredSections(view);
  const files = sections.flatMap(({ summary }) => summary?.file ?? []);
  const total = (count: 'standingIn' | 'withWords' | 'unmatched') =>
    files.reduce((sum, file) => sum + (file[count] ?? 0), 0);
  const waiting = dueSections(context).filter(({ summary }) => !summary?.file?.problem);

  const causes = new Map<Section, string>();
  for (const section of sections) {
    const { problem, readAt, lacking } = section.summary?.file ?? {};
    // A later download that failed stops mattering once Graph has sent what it was for.
    if (problem && (!readAt || lacking)) causes.set(section, problem.message);
  }
  if (isExhausted(runtime.settings, spending)) {
    const budget = `${runtime.settings.MIRROR_SECTION_FILES_MB_PER_DAY} MB (MIRROR_SECTION_FILES_MB_PER_DAY)`;
    const cause = `It waits until ${timestamp((spending.day + 1) * DAY)}, as the day's budget of ${budget} is spent.`;
    for (const section of waiting) causes.set(section, cause);
  }
  const skipped = [...causes]
    .slice(0, SECTIONS_NAMED)
    .map(([section, cause]) => ({ path: pathOf(view.catalog, section), cause }));

  return {
    sectionsRead: files.filter(({ readAt }) => readAt).length,
    sectionsWaiting: waiting.length,
    pagesOnlyFromFiles: total('standingIn'),
    pagesWithRecognisedInk: total('withWords'),
    pagesNotMatched: total('unmatched') || undefined,
    megabytesToday: Number((spending.bytes / MB).toFixed(1)),
    throttledUntil: spending.pausedUntil > runtime.clock.now() ? timestamp(spending.pausedUntil) : undefined,
    sectionsSkipped: causes.size || undefined,
    skipped: skipped.length > 0 ? skipped : undefined,
  };
}
