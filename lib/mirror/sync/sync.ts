import { HOUR, MINUTE } from '../../platform/clock.ts';
import type { Context, Mirrors } from '../check/context.ts';
import { mirroredSections } from '../check/coverage.ts';
import { Plan, type Tasks } from '../check/plan.ts';
import { checkGroups, checkTree, withHiddenSections } from '../check/tree.ts';
import { dropExpiredWrites, hasExpiredWrites } from '../store/pending-writes.ts';
import type { Notebook, Section } from '../store/records.ts';
import { listingCost } from '../store/summary.ts';
import { type JobOptions, type Report, runJob, type Work } from './job.ts';

export type { JobOptions, Report };

/** A sync that continues another's work reads the tree again only if it is older than this. */
const TREE_REUSE_MS = 10 * MINUTE;

/** A small section that has stopped changing for this long has its other pages rechecked, ahead of the sweep. */
const REST_MS = HOUR;

/** A frozen notebook's groups are read only until all of them are known. */
function watchedNotebooks({ view, selection }: Context): Notebook[] {
  return [...view.catalog.notebooks.values()].filter((notebook) => {
    const policy = selection.ofNotebook(notebook);
    return policy === 'mirrored' || (policy === 'frozen' && !notebook.explored);
  });
}

/** What there is to do, most useful first. */
function workOf(context: Context, tried: ReadonlySet<string>): Tasks[] {
  const { view, openedAt } = context;
  const hasRested = (section: Section) =>
    view.policy(section) === 'mirrored' &&
    listingCost(section) === 1 &&
    (section.change?.noticedAt ?? openedAt) < openedAt - REST_MS;
  const sections = mirroredSections(view);
  const plan = new Plan(context, sections, tried);
  const rested = new Plan(context, sections.filter(hasRested), tried);
  return [
    ...plan.changes(),
    ...plan.recentBackfill(),
    ...plan.retries(),
    plan.unlisted(),
    plan.missing(),
    rested.unconfirmed(),
  ];
}

/** Finishes stored moves, reads the tree, takes in what changed, backfills, then indexes attached files. */
export async function sync(
  mirror: Mirrors,
  options: JobOptions & { continued?: boolean } = {},
): Promise<Report | undefined> {
  const work: Work = async (context, session, runner) => {
    const { view } = context;
    const now = view.moment();
    const since = now - (options.continued ? TREE_REUSE_MS : 0);
    let treeFailure = await checkTree(context, session, since);
    // Only after a reply do we know whether our clock has jumped.
    if (hasExpiredWrites(view, now)) await view.commit((draft) => dropExpiredWrites(draft, now));

    const hiding = withHiddenSections(view, watchedNotebooks(context), since);
    // At most half the budget, so that pages make progress too.
    const readNow = hiding.slice(0, Math.max(1, runner.requestsLeft / 2));
    treeFailure ??= await checkGroups(context, session, readNow);
    runner.afterTree(treeFailure);

    const finished = await runner.run(() => workOf(context, runner.tried));
    return { finished: finished && readNow.length === hiding.length, treeFailure };
  };
  return runJob(await mirror.ofAccount(), 'sync', options, work, mirror.advanceMoves);
}
