import { DAY } from '../../platform/clock.ts';
import type { Context, Mirrors } from '../check/context.ts';
import { mirroredSections } from '../check/coverage.ts';
import { lastTriedAt, listings, longestUnchecked, Plan, type Task } from '../check/plan.ts';
import { checkGroups, checkTree, withHiddenSections } from '../check/tree.ts';
import type { Section } from '../store/records.ts';
import { stampTime } from '../store/settling.ts';
import { eraseHistory } from './erase-history.ts';
import { collectGarbage } from './garbage.ts';
import { type JobOptions, type Report, runJob } from './job.ts';
import { noteRecentNotebooks } from './recent-notebooks.ts';

/** Six rather than seven, so that one lost night still leaves everything checked within the week. */
const NIGHTS = 6;
/** Quiet sections get at least this part of a job's budget, so that a small account is checked whole every night. */
const QUIET_SHARE = 0.25;
const RECENT_MS = 3 * DAY;

export interface SweepOptions extends JobOptions {
  includeFrozen?: boolean;
  /** When tonight's sweep began, if this job continues it. */
  since?: number;
}

function sweptSections({ view }: Context, { includeFrozen }: SweepOptions): Section[] {
  return mirroredSections(view).filter((section) => includeFrozen || view.policy(section) !== 'frozen');
}

const notListedSince = (sections: Section[], since: number): Section[] =>
  longestUnchecked(sections.filter((section) => lastTriedAt(section) < since));

/** Every section that changed lately, and then one night's share of the quiet ones. */
function tonightsListings(sections: Section[], since: number, atLeast: number): Task[][] {
  const isRecent = ({ stamp }: Section) => stampTime(stamp) > since - RECENT_MS;
  const quiet = sections.filter((section) => !isRecent(section));
  const quietLeft = notListedSince(quiet, since);
  const quietDone = quiet.length - quietLeft.length;
  const tonight = Math.max(atLeast, Math.ceil(quiet.length / NIGHTS));
  const share = Math.max(0, tonight - quietDone);
  return [listings(notListedSince(sections.filter(isRecent), since)), listings(quietLeft.slice(0, share))];
}

/** Looks for what no stamp announces: renames, hidden edits, passwords, nested groups and shared notebooks. Then collects unused blobs. */
export async function sweep(
  mirror: Mirrors,
  options: SweepOptions = {},
): Promise<(Report & { since: number }) | undefined> {
  const parts = await mirror.ofAccount();
  const since = options.since ?? parts.store.moment();
  const isFirstJob = options.since === undefined;
  const everything = Boolean(options.untilDone || options.includeFrozen);
  const leastListed = everything
    ? Infinity
    : Math.floor(parts.runtime.settings.MIRROR_SYNC_REQUEST_BUDGET * QUIET_SHARE);

  const report = await runJob(parts, 'sweep', options, async (context, session, runner) => {
    const { view, selection } = context;
    let treeFailure = await checkTree(context, session, since, { probe: true });
    if (isFirstJob) {
      const notebooks = [...view.catalog.notebooks.values()].filter(
        (notebook) => options.includeFrozen || selection.ofNotebook(notebook) !== 'frozen',
      );
      const hiding = withHiddenSections(view, notebooks, since, { thorough: true });
      const share = everything ? hiding.length : Math.max(hiding.length / NIGHTS + 1, runner.requestsLeft / 10);
      treeFailure ??= await checkGroups(context, session, hiding.slice(0, share));
      await noteRecentNotebooks(context, session);
    }
    runner.afterTree(treeFailure);

    const sections = () => sweptSections(context, options);
    const plan = () => new Plan(context, sections(), runner.tried);
    const finished = await runner.run(() => [
      ...tonightsListings(sections(), since, leastListed),
      ...plan().changes(),
      plan().unconfirmed(),
    ]);
    // Budget that tonight's share left over checks sections ahead of their turn.
    if (finished && isFirstJob)
      await runner.run(() => [...plan().changes(), listings(notListedSince(sections(), since))]);
    if (isFirstJob || finished) {
      await collectGarbage(context);
      await eraseHistory(context, session);
    }
    return { finished, treeFailure };
  });
  return report && { ...report, since };
}
