// For a command that works through a whole area. Filling it is a sync of that area alone, limited only by the quota.
import type { Session } from '../../page/model/source.ts';
import type { Failure } from '../../platform/errors.ts';
import { type Lease, waitForLease } from '../../platform/lease.ts';
import type { Section } from '../store/records.ts';
import { visiblePages } from '../store/summary.ts';
import { type AreaId, sectionsIn, uncheckedNotebooks } from './area.ts';
import { withSource } from './check.ts';
import { listingIsConfirmed, pageIsConfirmed } from './confirmed.ts';
import type { Context } from './context.ts';
import { backlogOf } from './coverage.ts';
import { listings, Plan, type Task, type Tasks } from './plan.ts';
import { type Survey, surveyAsStored } from './survey.ts';
import { TaskRunner } from './task-runner.ts';
import { checkGroups, checkTree } from './tree.ts';

export interface FillOptions {
  /** Called if a sync is under way, which has to finish first. */
  onWait?(): void;
  onProgress?(progress: { requests: number; remaining: number }): void;
}

export interface Filled extends Survey {
  /** What kept the tree from being read, or ended the work early. */
  failure: Failure | undefined;
}

async function* unconfirmedPages(context: Context, sections: Section[]): AsyncIterable<Task> {
  for (const section of sections) {
    for (const page of visiblePages(await context.view.manifest(section.id))) {
      if (page.copy && !page.problem && !pageIsConfirmed(context, { section, page })) yield { section, page };
    }
  }
}

/** What is left to do, most useful first. */
function workOf(context: Context, sections: Section[], tried: ReadonlySet<string>): Tasks[] {
  const plan = new Plan(context, sections, tried);
  const watched = sections.filter((each) => context.view.policy(each) === 'mirrored' && !each.summary?.problem);
  return [
    ...plan.changes(),
    ...plan.recentBackfill(),
    plan.unlisted(),
    plan.missing(),
    ...plan.retries(),
    listings(watched.filter((section) => !listingIsConfirmed(context, section))),
    unconfirmedPages(context, watched),
  ];
}

export async function fillArea(context: Context, areaId: AreaId, { onWait, onProgress }: FillOptions): Promise<Filled> {
  const { view, runtime, freshSince } = context;
  const sections = () => sectionsIn(view, areaId);
  let lease: Lease | undefined;

  async function work(session: Session): Promise<Failure | undefined> {
    async function proceed(): Promise<boolean> {
      onProgress?.({ requests: session.requests, remaining: backlogOf(context, sections()).requests });
      return (await lease?.keep()) ?? true;
    }
    const runner = new TaskRunner(context, session, { maxRequests: Infinity, elastic: true, proceed });
    let treeFailure = await checkTree(context, session, freshSince);
    treeFailure ??= await checkGroups(context, session, uncheckedNotebooks(context, areaId));
    runner.afterTree(treeFailure);
    await runner.run(() => workOf(context, sections(), runner.tried));
    return runner.failure ?? treeFailure;
  }

  try {
    lease = await waitForLease(runtime, 'sync', { onWait });
    await view.reload();
    const failure = await withSource(context, work);
    return { ...surveyAsStored(context, areaId, failure), failure };
  } finally {
    await lease?.release();
  }
}
