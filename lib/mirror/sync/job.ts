import { z } from 'zod';
import type { Session } from '../../page/model/source.ts';
import { MINUTE, SECOND, timestamp } from '../../platform/clock.ts';
import { FORMAT, readDocument } from '../../platform/documents.ts';
import { ignoring } from '../../platform/errors.ts';
import { type Job, takeLease } from '../../platform/lease.ts';
import { documentPath } from '../../platform/paths.ts';
import type { Runtime } from '../../platform/runtime.ts';
import { backlogOf, sectionsToRecheck } from '../check/coverage.ts';
import { Worker } from '../check/worker.ts';
import { indexSource } from '../index-source.ts';
import type { Mirror } from '../mirror.ts';
import { View } from '../view.ts';

/** An event function has nine minutes. The rest is for the index and the clean-up. */
const GRAPH_TIME_MS = 6 * MINUTE;
const INDEX_TIME_MS = 2 * MINUTE;
const LARGE_SKEW_MS = 30 * SECOND;

export interface RunOptions {
  /** From a terminal: no budget and no deadline, only the quota. */
  untilDone?: boolean;
  onProgress?(progress: { requests: number; remaining: number }): void;
}

export interface Run {
  view: View;
  api: Session;
  worker: Worker;
}

interface Outcome {
  /** Nothing that this job could do now is left. */
  finished: boolean;
  treeFailure: { kind: string; message: string } | undefined;
}

export type Report = NonNullable<Awaited<ReturnType<typeof runJob>>>;

/** Runs a job's Graph work under its lease and the ledger, and reports. Undefined when it is already running. */
export async function runJob(mirror: Mirror, job: Job, options: RunOptions, work: (run: Run) => Promise<Outcome>) {
  const { runtime, graph } = mirror;
  const lease = await takeLease(runtime, job);
  if (!lease) return undefined;
  try {
    const view = await View.open(mirror, 'background');
    const sectionsBefore = [...view.catalog.sections.values()];
    const budget = options.untilDone ? Infinity : runtime.settings.MIRROR_SYNC_REQUEST_BUDGET;
    const deadline = options.untilDone ? Infinity : runtime.clock.now() + GRAPH_TIME_MS;
    const allowance = { priority: 'background', deadline, expectedRequests: budget } as const;
    const { worker, requests, finished, treeFailure } = await graph.session(allowance, async (api) => {
      const proceed = () => {
        options.onProgress?.({ requests: api.requests, remaining: backlogOf(view).requests });
        return lease.keep();
      };
      const worker = new Worker(view, api, { budget, elastic: true, proceed });
      return { ...(await work({ view, api, worker })), worker, requests: api.requests };
    });
    await updateIndex(view, options);

    const { tally, failure } = worker;
    for (const { id, summary } of sectionsBefore)
      if (!view.catalog.sections.has(id)) tally.pagesDeleted += summary?.pages ?? 0;
    const advanced = tally.sections + tally.pagesUpdated + tally.pagesSkipped > 0;
    const trouble = [failure, treeFailure].find(
      (cause) => cause && cause.kind !== 'throttled' && cause.kind !== 'out-of-budget',
    );
    const skewMs = graph.clockSkewMs();
    const report = {
      requests,
      ...tally,
      finished: finished && !treeFailure,
      stoppedBy: failure?.kind === 'out-of-budget' ? 'deadline' : (failure?.kind ?? (finished ? undefined : 'budget')),
      resumesAt: failure?.retryAt ? timestamp(failure.retryAt) : undefined,
      treeFailure: treeFailure?.kind,
      stalled: trouble !== undefined && !advanced,
      remaining: backlogOf(view),
      sectionsToRecheck: sectionsToRecheck(view),
      clockSkewSeconds: Math.abs(skewMs) >= LARGE_SKEW_MS ? Math.round(skewMs / SECOND) : undefined,
    };
    const unmatchedNotebooks = treeFailure ? [] : mirror.selection.unmatched(view.catalog);
    // The log gets their number, since they are names.
    runtime.log(
      `${job}-report`,
      { ...report, unmatchedNotebooks: unmatchedNotebooks.length },
      trouble ? 'WARNING' : 'INFO',
    );
    await runtime.documents.put(statusPath(runtime, job), {
      format: FORMAT,
      at: runtime.clock.now(),
      ok: !trouble,
      ...report,
    });
    return {
      ...report,
      unmatchedNotebooks,
      problem: trouble?.message,
      canContinue: !finished && advanced && (!failure || failure.kind === 'out-of-budget'),
    };
  } finally {
    await lease.release().catch(ignoring('store-unavailable'));
  }
}

async function updateIndex(view: View, { untilDone }: RunOptions): Promise<void> {
  const { index, runtime } = view.mirror;
  await index.catchUp(indexSource(view), { deadline: untilDone ? Infinity : runtime.clock.now() + INDEX_TIME_MS });
  await index.publishSnapshot();
}

const statusPath = ({ settings }: Runtime, job: Job | 'keepalive') => documentPath(settings, 'status', job);

export const lastRun = (runtime: Runtime, job: Job | 'keepalive') =>
  readDocument(runtime.documents, statusPath(runtime, job), z.object({ at: z.number(), ok: z.boolean() }));
