// The mirror's part of `get_status`. It comes from the store alone, and costs no Graph request.
import { timestamp } from '../platform/clock.ts';
import { treeCheckedAt } from './check/confirmed.ts';
import { type MirrorParts, openBackgroundContext } from './check/context.ts';
import { coverageOf, mirroredSections, sectionsToRecheck } from './check/coverage.ts';
import { progressOf } from './progress.ts';
import { pathOf, unreachableNotebooks } from './store/catalog.ts';
import type { Policy } from './store/selection.ts';
import type { View } from './store/view.ts';
import { lastReport } from './sync/reports.ts';
import { sectionFilesStatus } from './sync/section-files/status.ts';

const PROBLEMS_SHOWN = 30;

const REACHING_SHARED =
  'These were opened lately and are not read: they are shared by someone else, or have been deleted. On a work account, ' +
  'add the owner as users/ID (or the team as sites/ID or groups/ID) to ONENOTE_LOCATIONS and run bootstrap again. ' +
  'On a personal account, copy the sections into a notebook of your own, or download them and use --folder.';

async function failedPages(view: View) {
  const failed = [];
  for (const section of view.catalog.sections.values()) {
    if (!section.summary?.failed || failed.length >= PROBLEMS_SHOWN) continue;
    const path = pathOf(view.catalog, section);
    for (const { id, title, problem } of (await view.manifest(section.id))?.pages.values() ?? [])
      if (problem) failed.push({ id, title: title.slice(0, 200), path, cause: problem.message });
  }
  return failed.slice(0, PROBLEMS_SHOWN);
}

function notebookCounts({ catalog, selection }: View): Record<Policy, number> {
  const counts = { mirrored: 0, frozen: 0, unmirrored: 0 };
  for (const notebook of catalog.notebooks.values()) counts[selection.ofNotebook(notebook)]++;
  return counts;
}

/** It reads the store afresh, since a call's own view hides an outage. */
export async function mirrorStatus(mirror: MirrorParts, isSignedOut: boolean) {
  const { runtime, selection } = mirror;
  const [context, sync, sweep] = await Promise.all([
    openBackgroundContext(mirror),
    lastReport(runtime, 'sync'),
    lastReport(runtime, 'sweep'),
  ]);
  const { view } = context;
  const sections = mirroredSections(view);
  const { sectionsListed, pagesKnown, pagesStored, unreadable } = coverageOf(context, sections);
  const [sectionFiles, quota] = await Promise.all([sectionFilesStatus(context), mirror.source.quota()]);
  const progress = await progressOf(context, { isSignedOut, quota, filesWaiting: sectionFiles?.sectionsWaiting });
  const hasStarted = view.head.catalog !== undefined;
  const unmatched = hasStarted ? selection.unmatched(view.catalog) : [];
  const unreachable = unreachableNotebooks(view.head, view.catalog).slice(0, PROBLEMS_SHOWN);
  const checkedAt = treeCheckedAt(view);
  return {
    ...progress,
    coverage: { notebooks: notebookCounts(view), sections: sections.length, sectionsListed, pagesKnown, pagesStored },
    sectionFiles,
    sectionsToRecheck: sectionsToRecheck(view),
    treeCheckedAt: checkedAt ? timestamp(checkedAt) : undefined,
    lastSync: sync && { at: timestamp(sync.at), ok: sync.ok },
    lastSweep: sweep && { at: timestamp(sweep.at), ok: sweep.ok },
    unreadableSections: unreadable.slice(0, PROBLEMS_SHOWN).map((section) => ({
      id: section.id,
      path: pathOf(view.catalog, section),
      locked: section.summary?.problem?.kind === 'locked' || undefined,
      cause: section.summary?.problem?.message,
    })),
    unreachableNotebooks: unreachable.length > 0 ? { notebooks: unreachable, fix: REACHING_SHARED } : undefined,
    failedPages: await failedPages(view),
    settingsThatNameNoNotebook: unmatched.length > 0 ? unmatched : undefined,
  };
}
