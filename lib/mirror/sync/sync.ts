import { HOUR, MINUTE } from '../../platform/clock.ts';
import { mirroredSections } from '../check/coverage.ts';
import { Plan } from '../check/plan.ts';
import { checkGroups, checkTree, withHiddenSections } from '../check/tree.ts';
import { listingCost } from '../check/worker.ts';
import type { Mirror } from '../mirror.ts';
import { clearSpentMarks, hasSpentMarks } from '../store/marks.ts';
import type { Section } from '../store/records.ts';
import { type Report, type RunOptions, runJob } from './job.ts';

/** A run that continues another's work reads the tree again only if it is older than this. */
const TREE_REUSE_MS = 10 * MINUTE;

/** A small section that has stopped changing for this long has its other pages rechecked, ahead of the sweep. */
const REST_MS = HOUR;

/** Reads the tree, takes in what changed, then backfills. */
export function sync(mirror: Mirror, options: RunOptions & { continued?: boolean } = {}): Promise<Report | undefined> {
  return runJob(mirror, 'sync', options, async ({ view, api, worker }) => {
    const now = view.moment();
    if (hasSpentMarks(view.head, now)) await view.record((draft) => clearSpentMarks(draft, now));

    const since = now - (options.continued ? TREE_REUSE_MS : 0);
    let treeFailure = await checkTree(view, api, since);
    const watched = [...view.catalog.notebooks.values()].filter((notebook) => {
      const policy = mirror.selection.ofNotebook(notebook);
      return policy === 'mirrored' || (policy === 'frozen' && !notebook.explored);
    });
    // At most half the budget, so that pages make progress too.
    const hiding = withHiddenSections(view, watched, since);
    const share = hiding.slice(0, Math.max(1, worker.room / 2));
    treeFailure ??= await checkGroups(view, api, share);
    worker.afterTree(treeFailure);

    const hasRested = (section: Section) =>
      view.policy(section) === 'mirrored' &&
      listingCost(section) === 1 &&
      (section.change?.noticedAt ?? now) < now - REST_MS;
    const finished = await worker.run(() => {
      const plan = new Plan(view, mirroredSections(view), worker.tried);
      const rested = new Plan(view, mirroredSections(view).filter(hasRested), worker.tried);
      return [
        ...plan.changes(),
        ...plan.recentBackfill(),
        ...plan.retries(),
        plan.unlisted(),
        plan.missing(),
        rested.unconfirmed(),
      ];
    });
    return { finished: finished && share.length === hiding.length, treeFailure };
  });
}
