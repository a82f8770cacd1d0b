import { DAY } from '../../platform/clock.ts';
import { mirroredSections } from '../check/coverage.ts';
import { lastTriedAt, listings, longestUnchecked, Plan } from '../check/plan.ts';
import { checkGroups, checkTree, withHiddenSections } from '../check/tree.ts';
import type { Mirror } from '../mirror.ts';
import { stampTime } from '../store/change.ts';
import type { Notebook } from '../store/records.ts';
import { collectGarbage } from './collect.ts';
import { type Report, type RunOptions, runJob } from './job.ts';

/** Six rather than seven, so that one lost night still leaves everything checked within the week. */
const NIGHTS = 6;
const RECENT_MS = 3 * DAY;

export interface SweepOptions extends RunOptions {
  includeFrozen?: boolean;
  /** When tonight's sweep began, if this run continues it. */
  since?: number;
}

/** Looks for what no stamp announces: renames, hidden edits and nested groups. Then collects unused blobs. */
export function sweep(mirror: Mirror, options: SweepOptions = {}): Promise<(Report & { since: number }) | undefined> {
  const since = options.since ?? mirror.store.moment();
  const everything = options.untilDone || options.includeFrozen;
  const isSwept = (notebook: Notebook | undefined) =>
    options.includeFrozen || mirror.selection.ofNotebook(notebook) !== 'frozen';

  const running = runJob(mirror, 'sweep', options, async ({ view, api, worker }) => {
    let treeFailure = await checkTree(view, api, since, { probe: true });
    const notebooks = [...view.catalog.notebooks.values()].filter(isSwept);
    if (options.since === undefined) {
      const hiding = withHiddenSections(view, notebooks, since, { thorough: true });
      treeFailure ??= await checkGroups(
        view,
        api,
        hiding.slice(0, everything ? undefined : Math.max(hiding.length / NIGHTS + 1, worker.room / 10)),
      );
    }
    worker.afterTree(treeFailure);

    const swept = () =>
      mirroredSections(view).filter((section) => isSwept(view.catalog.notebooks.get(section.notebookId ?? '')));
    const unchecked = () => longestUnchecked(swept().filter((section) => lastTriedAt(section) < since));
    const isRecent = ({ stamp }: { stamp?: string }) => stampTime(stamp) > since - RECENT_MS;
    const finished = await worker.run(() => {
      const plan = new Plan(view, swept(), worker.tried);
      const quiet = swept().filter((section) => !isRecent(section));
      const left = unchecked().filter((section) => !isRecent(section));
      const share = everything ? left.length : Math.ceil(quiet.length / NIGHTS) - (quiet.length - left.length);
      return [
        listings(unchecked().filter(isRecent)),
        listings(left.slice(0, Math.max(0, share))),
        ...plan.changes(),
        plan.unconfirmed(),
      ];
    });
    // Budget that tonight's share left over checks sections ahead of their turn.
    if (finished && options.since === undefined) {
      await worker.run(() => [...new Plan(view, swept(), worker.tried).changes(), listings(unchecked())]);
    }
    if (options.since === undefined || finished) await collectGarbage(view);
    return { finished, treeFailure };
  });
  return running.then((report) => report && { ...report, since });
}
