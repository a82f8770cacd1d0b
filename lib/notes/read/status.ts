import { backlogOf, coverageOf, mirroredSections, sectionsToRecheck } from '../../mirror/check/coverage.ts';
import { treeCheckedAt } from '../../mirror/check/freshness.ts';
import { pathOf } from '../../mirror/check/tree.ts';
import type { Mirror } from '../../mirror/mirror.ts';
import { lastRun } from '../../mirror/sync/job.ts';
import { View } from '../../mirror/view.ts';
import { timestamp } from '../../platform/clock.ts';
import { isFailure } from '../../platform/errors.ts';
import { bootstrapCommand } from '../../platform/settings.ts';

const PROBLEMS_SHOWN = 30;
/** The share of each hour that background work may use. */
const BACKGROUND_SHARE = 0.9;

const when = (time: number | undefined) => (time ? timestamp(time) : undefined);

async function failedPages(view: View) {
  const sections = [...view.catalog.sections.values()]
    .filter(({ summary }) => summary?.failed)
    .slice(0, PROBLEMS_SHOWN);
  const lists = sections.map(async (section) =>
    [...((await view.manifest(section.id))?.pages.values() ?? [])].flatMap(({ id, title, problem }) =>
      problem ? { id, title: title.slice(0, 200), path: pathOf(view.catalog, section), cause: problem.message } : [],
    ),
  );
  return (await Promise.all(lists)).flat().slice(0, PROBLEMS_SHOWN);
}

async function mirrorStatus(mirror: Mirror) {
  const { runtime, selection } = mirror;
  const [view, sync, sweep] = await Promise.all([
    View.open(mirror, 'background'),
    lastRun(runtime, 'sync'),
    lastRun(runtime, 'sweep'),
  ]);
  const sections = mirroredSections(view);
  const held = coverageOf(view, sections);
  const backlog = backlogOf(view);
  const policies = [...view.catalog.notebooks.values()].map((notebook) => selection.ofNotebook(notebook));
  const count = (policy: string) => policies.filter((each) => each === policy).length;
  const started = view.head.catalog !== undefined;
  const unmatched = started ? selection.unmatched(view.catalog) : [];
  return {
    state: !started ? 'not synced yet' : backlog.requests > 0 ? 'syncing' : 'synced',
    coverage: {
      notebooks: { mirrored: count('mirrored'), frozen: count('frozen'), unmirrored: count('unmirrored') },
      sections: sections.length,
      sectionsListed: held.sectionsListed,
      pagesKnown: held.pagesKnown,
      pagesStored: held.pagesStored,
    },
    backlog: started
      ? {
          ...backlog,
          minutesToFinish: Math.ceil(
            (60 * backlog.requests) / (runtime.settings.GRAPH_REQUESTS_PER_HOUR * BACKGROUND_SHARE),
          ),
        }
      : undefined,
    sectionsToRecheck: sectionsToRecheck(view),
    treeCheckedAt: when(treeCheckedAt(view)),
    lastSync: sync && { at: when(sync.at), ok: sync.ok },
    lastSweep: sweep && { at: when(sweep.at), ok: sweep.ok },
    unreadableSections: held.unreadable.slice(0, PROBLEMS_SHOWN).map((section) => ({
      id: section.id,
      path: pathOf(view.catalog, section),
      cause: section.summary?.problem?.message,
    })),
    failedPages: await failedPages(view),
    ...(unmatched.length > 0 && { settingsThatNameNoNotebook: unmatched }),
  };
}

function outageStatus(error: unknown) {
  if (!isFailure(error, 'store-unavailable')) throw error;
  return { state: 'The store is out of reach, so reads go straight to OneNote.', cause: error.message };
}

/** From the store alone: it costs no Graph request. */
export async function status({ mirror }: View) {
  const { graph, runtime } = mirror;
  const [held, quota, signIn] = await Promise.all([
    mirrorStatus(mirror).catch(outageStatus),
    graph.quota(),
    graph.signInHealth(),
  ]);
  return {
    ...held,
    quota: { perHour: quota.perHour, leftThisHour: quota.leftThisHour, throttledUntil: when(quota.throttledUntil) },
    signIn: {
      state: signIn.state,
      refreshedAt: when(signIn.refreshedAt),
      ...(signIn.state === 'signed-out' && { fix: `The owner must run ${bootstrapCommand(runtime.settings)}.` }),
    },
    ...(runtime.settings.ONENOTE_READ_ONLY && { readOnly: true }),
    ...(!runtime.settings.MIRROR_READ_ENABLED && { mirrorReads: 'off' }),
  };
}
