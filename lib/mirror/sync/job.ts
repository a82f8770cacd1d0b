// What sync and the sweep share: a lease, a share of the quota, the index afterwards, and a report.
import type { Session } from '../../page/model/source.ts';
import { MINUTE, SECOND, timestamp } from '../../platform/clock.ts';
import { type Failure, isFailure } from '../../platform/errors.ts';
import { type Lease, takeLease, waitForLease } from '../../platform/lease.ts';
import {
  type Context,
  type MirrorParts,
  type Mirrors,
  type MovesProgress,
  openBackgroundContext,
} from '../check/context.ts';
import { backlogOf, sectionsToRecheck } from '../check/coverage.ts';
import { updateIndex } from '../check/indexing.ts';
import { TaskRunner } from '../check/task-runner.ts';
import { indexAttachments } from './attachments.ts';
import { FULL_PACE, paceOf } from './pace.ts';
import { saveReport } from './reports.ts';
import { type FilesReport, readSectionFiles } from './section-files/section-files.ts';

/** An event function has nine minutes. The rest is for the index and the clean-up. */
const GRAPH_TIME_MS = 6 * MINUTE;
const INDEX_TIME_MS = 2 * MINUTE;
const LARGE_SKEW_MS = 30 * SECOND;

export interface JobOptions {
  /** From a terminal: no budget and no deadline, only the quota. */
  untilDone?: boolean;
  /** Wait for a run that is under way instead of giving up, and call this when the wait begins. */
  onWait?(): void;
  onProgress?(progress: { requests: number; remaining: number }): void;
}

interface Limits {
  maxRequests: number;
  deadline: number;
  /** Whether the budget may be passed, so that some work gets done. */
  elastic: boolean;
}

const NO_MOVES: MovesProgress = { requests: 0, canContinue: false };

interface Outcome {
  /** Nothing that this job could do now is left. */
  finished: boolean;
  treeFailure: Failure | undefined;
}

export type Work = (context: Context, session: Session, runner: TaskRunner) => Promise<Outcome>;

export type Report = Awaited<ReturnType<typeof report>>;

/** Runs a job's work under its lease and the ledger, and reports. Undefined when it is already running. */
export async function runJob(
  mirror: MirrorParts,
  name: 'sync' | 'sweep',
  options: JobOptions,
  work: Work,
  advanceMoves?: Mirrors['advanceMoves'],
): Promise<Report | undefined> {
  const { onWait } = options;
  const lease = await (onWait ? waitForLease(mirror.runtime, name, { onWait }) : takeLease(mirror.runtime, name));
  if (!lease) return undefined;
  try {
    const { settings, clock } = mirror.runtime;
    const maxRequests = options.untilDone ? Infinity : settings.MIRROR_SYNC_REQUEST_BUDGET;
    const deadline = options.untilDone ? Infinity : clock.now() + GRAPH_TIME_MS;
    const moves = (await advanceMoves?.(maxRequests)) ?? NO_MOVES;
    const context = await openBackgroundContext(mirror);
    const pace = async () => (name === 'sync' && !options.untilDone ? paceOf(context) : FULL_PACE);
    const allowed = Math.min(maxRequests - moves.requests, (await pace()).maxRequests);
    const limits = { maxRequests: Math.max(1, allowed), deadline, elastic: true };
    const sectionsBefore = [...context.view.catalog.sections.values()];
    const done = await spendQuota(context, lease, { ...options, ...limits }, work);
    const files = name === 'sync' ? await readSectionFiles(context, lease, deadline) : undefined;
    if (name === 'sync' && done.finished) await addAttachments(context, lease, { ...options, ...limits }, done);
    await updateIndex(context, options.untilDone ? Infinity : clock.now() + INDEX_TIME_MS);
    for (const { id, summary } of sectionsBefore)
      if (!context.view.catalog.sections.has(id)) done.runner.tally.pagesDeleted += summary?.pages ?? 0;
    const isResting = !moves.canContinue && (await pace()).isResting;
    return await report(context, name, { ...done, isResting }, moves, files);
  } finally {
    await lease.release();
  }
}

function spendQuota(context: Context, lease: Lease, options: JobOptions & Limits, work: Work) {
  const { maxRequests, deadline, elastic, onProgress } = options;
  return context.source.session(
    { priority: 'background', deadline, expectedRequests: maxRequests },
    async (session) => {
      const proceed = () => {
        onProgress?.({ requests: session.requests, remaining: backlogOf(context).requests });
        return lease.keep();
      };
      const runner = new TaskRunner(context, session, { maxRequests, elastic, proceed });
      const outcome = await work(context, session, runner);
      return { ...outcome, runner, requests: session.requests };
    },
  );
}

type Done = Awaited<ReturnType<typeof spendQuota>>;

/** It follows the section files, which give most attachments for nothing. */
async function addAttachments(context: Context, lease: Lease, options: JobOptions & Limits, done: Done): Promise<void> {
  if (done.runner.failure) return;
  const left = { ...options, maxRequests: Math.max(1, options.maxRequests - done.requests), elastic: false };
  const more = await spendQuota(context, lease, left, async (_, session, runner) => ({
    finished: await indexAttachments(context, session, runner),
    treeFailure: undefined,
  }));
  done.finished = more.finished;
  done.requests += more.requests;
  done.runner.tally.attachments += more.runner.tally.attachments;
}

function stopCause(failure: Failure | undefined, finished: boolean, isResting: boolean): string | undefined {
  if (failure) return failure.kind === 'out-of-budget' ? 'deadline' : failure.kind;
  if (finished) return undefined;
  return isResting ? 'pace' : 'budget';
}

async function report(
  context: Context,
  name: 'sync' | 'sweep',
  done: Done & { isResting: boolean },
  moves: MovesProgress,
  sectionFiles: FilesReport | undefined,
) {
  const { runtime, source, selection, view } = context;
  const { treeFailure } = done;
  const finished = done.finished && !moves.canContinue;
  const requests = done.requests + moves.requests;
  const { tally, failure } = done.runner;
  const advanced =
    tally.sections + tally.pagesUpdated + tally.pagesSkipped + tally.attachments > 0 || moves.canContinue;
  const trouble = [failure, treeFailure].find((cause) => cause && !isFailure(cause, 'throttled', 'out-of-budget'));
  const skewMs = source.clockSkewMs();
  const figures = {
    requests,
    ...tally,
    finished: finished && !treeFailure,
    stoppedBy: stopCause(failure, finished, done.isResting),
    resumesAt: failure?.retryAt ? timestamp(failure.retryAt) : undefined,
    treeFailure: treeFailure?.kind,
    stalled: trouble !== undefined && !advanced,
    remaining: backlogOf(context),
    sectionFiles,
    sectionsToRecheck: sectionsToRecheck(view),
    clockSkewSeconds: Math.abs(skewMs) >= LARGE_SKEW_MS ? Math.round(skewMs / SECOND) : undefined,
  };
  const unmatchedNotebooks = treeFailure ? [] : selection.unmatched(view.catalog);
  // The log gets their number, since they are names.
  const logged = { ...figures, unmatchedNotebooks: unmatchedNotebooks.length };
  runtime.log(`${name}-report`, logged, trouble ? 'WARNING' : 'INFO');
  await saveReport(runtime, name, !trouble, figures);
  const canContinue = !finished && !done.isResting && advanced && (!failure || failure.kind === 'out-of-budget');
  const hasMoreFiles = sectionFiles?.hasMore === true && sectionFiles.read > 0;
  return { ...figures, unmatchedNotebooks, problem: trouble?.message, canContinue: canContinue || hasMoreFiles };
}
