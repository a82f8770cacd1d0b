import type { Mirror } from '../../lib/mirror/mirror.ts';
import { sweep } from '../../lib/mirror/sync/sweep.ts';
import { type JobOptions, type Report, sync as syncMirror } from '../../lib/mirror/sync/sync.ts';
import { openNotes } from '../../lib/notes/notes.ts';
import { Failure } from '../../lib/platform/errors.ts';
import { counted } from '../../lib/platform/text.ts';
import { openAccount } from '../host/demo.ts';
import { printJson } from '../host/output.ts';
import { showRequests, showStatus } from '../host/progress.ts';
import { FROM_TERMINAL } from '../host/turn.ts';

interface SyncOptions {
  demo?: boolean;
  folder?: string;
  project?: string;
  sweep?: boolean;
  sweepAll?: boolean;
  json?: boolean;
}

const TOTALS = ['requests', 'sections', 'pagesUpdated', 'pagesSkipped', 'pagesDeleted'] as const;
/** What the sweep could not read, the sync may try again. */
const FAILURES = ['sectionsFailed', 'sectionsLocked', 'pagesFailed'] as const;

async function runJobs(mirror: Mirror, options: SyncOptions): Promise<Report> {
  const perMinute = mirror.runtime.settings.GRAPH_REQUESTS_PER_MINUTE;
  const run: JobOptions = {
    ...FROM_TERMINAL,
    onProgress: (progress) => showRequests(progress, perMinute),
  };
  const swept =
    options.sweep || options.sweepAll ? await sweep(mirror, { ...run, includeFrozen: options.sweepAll }) : undefined;
  const report = await syncMirror(mirror, { ...run, continued: swept !== undefined });
  if (!report) throw new Error('A sync that waits for its turn always runs');
  if (!swept) return report;
  for (const total of TOTALS) report[total] += swept[total];
  for (const total of FAILURES) report[total] = Math.max(report[total], swept[total]);
  const { finished, stoppedBy, resumesAt, problem = report.problem } = swept;
  return finished ? report : { ...report, finished, stoppedBy, resumesAt, problem };
}

function describeFiles({ read, failed, waiting, megabytes }: NonNullable<Report['sectionFiles']>): string {
  const unread = failed + waiting > 0 ? `, ${failed} skipped, ${waiting} waiting. The status says why` : '';
  return `Section files: ${read} read (${megabytes} MB)${unread}.`;
}

function describe(report: Report, { demo, folder, project }: SyncOptions): string {
  let flag = folder ? ` --folder "${folder}"` : '';
  if (project) flag = ` --project ${project}`;
  if (demo) flag = ' --demo';
  const { remaining, unmatchedNotebooks, clockSkewSeconds, resumesAt } = report;
  const unread = [
    report.sectionsFailed && counted(report.sectionsFailed, 'section'),
    report.pagesFailed && counted(report.pagesFailed, 'page'),
  ].filter(Boolean);
  const toGo = remaining.requests > 0 ? `, with about ${counted(remaining.requests, 'request')} to go` : '';
  return [
    `${counted(report.requests, 'request')}, ${counted(report.sections, 'section')} listed.`,
    `Pages: ${report.pagesUpdated} updated, ${report.pagesSkipped} unchanged, ${report.pagesDeleted} deleted, ${report.pagesFailed} failed.`,
    report.sectionFiles && describeFiles(report.sectionFiles),
    report.sectionsLocked > 0 &&
      `Left out: ${counted(report.sectionsLocked, 'section')} locked with a password, which keeps out every app.`,
    unread.length > 0 && `${unread.join(' and ')} could not be read. \`onenote-mcp status${flag}\` says why.`,
    report.finished && !report.sectionFiles?.waiting && 'Nothing more to sync.',
    report.stoppedBy === 'throttled' &&
      `Out of Microsoft's quota${toGo}. Run this again ${resumesAt ? `after ${resumesAt}` : 'later'}, or leave \`serve\` running.`,
    unmatchedNotebooks.length > 0 && `These entries in the settings name no notebook: ${unmatchedNotebooks.join(', ')}`,
    clockSkewSeconds &&
      `This machine's clock is ${Math.abs(clockSkewSeconds)} s ${clockSkewSeconds > 0 ? 'behind' : 'ahead of'} Microsoft's.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Succeeds when it is done or out of quota. Anything else that stops it is an error, after the report. */
export async function sync(options: SyncOptions): Promise<void> {
  const runtime = await openAccount(options);
  try {
    showStatus('Reading the notebooks');
    const report = await runJobs(await openNotes(runtime).mirror(), options).finally(() => showStatus(''));
    if (options.json) printJson({ ...report, canContinue: undefined });
    else if (!report.stalled) console.log(describe(report, options));
    if (report.problem) {
      const outcome = report.stalled ? 'Nothing could be synced' : 'The sync did not finish';
      throw new Failure('unavailable', `${outcome}. ${report.problem}`);
    }
  } finally {
    await runtime.close();
  }
}
