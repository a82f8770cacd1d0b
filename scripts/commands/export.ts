import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { type ExportReport, exportNotes, groupGaps } from '../../lib/notes/export/export.ts';
import { openNotes } from '../../lib/notes/notes.ts';
import { timestamp } from '../../lib/platform/clock.ts';
import { Failure } from '../../lib/platform/errors.ts';
import { counted } from '../../lib/platform/text.ts';
import { openAccount, syncedFirst } from '../host/demo.ts';
import { listed } from '../host/lists.ts';
import { showProgress, showRequests, showStatus } from '../host/progress.ts';
import { FROM_TERMINAL } from '../host/turn.ts';

interface Options {
  path?: string;
  demo?: boolean;
  folder?: string;
  project?: string;
}

/** Tells a script that the files are sound, and that another run has more to add. */
const UNFINISHED = 2;
const PAGES_PER_REDRAW = 20;

const isUnfinished = ({ gaps, stoppedBy }: ExportReport) =>
  stoppedBy !== undefined || gaps.some((gap) => gap.isPassing);

function verdict(report: ExportReport): string {
  const { gaps, stoppedBy } = report;
  if (!isUnfinished(report)) return gaps.length > 0 ? 'Everything else is exported.' : 'The export is complete.';
  if (stoppedBy?.kind !== 'throttled')
    return `The export is not finished. ${stoppedBy?.message ?? 'Run this again to go on.'}`;
  const when = stoppedBy.retryAt ? `after ${timestamp(stoppedBy.retryAt)}` : 'later';
  return `The export is not finished: out of Microsoft's quota. Run this again ${when}.`;
}

function describe(report: ExportReport, dir: string): string {
  const { pages, gaps, gapList, editedFiles, freshness } = report;
  const { written, unchanged, removed } = pages;
  const total = counted(written + unchanged, 'page');
  const lines = [`${total} in ${dir}: ${written} written, ${unchanged} unchanged, ${removed} removed.`];
  if (freshness.filesSavedAt)
    lines.push(`The newest section file is from ${freshness.filesSavedAt}. OneNote may have later changes.`);
  if (editedFiles.length > 0) lines.push(listed(`Files left as you changed them: ${editedFiles.length}`, editedFiles));
  for (const group of groupGaps(gaps)) lines.push(listed(group.heading, group.lines));
  if (gapList) lines.push(`The whole list is in ${join(dir, gapList)}`);
  return [...lines, verdict(report)].join('\n');
}

export async function exportCommand(dir: string, options: Options): Promise<void> {
  if (!dir.trim()) throw new Failure('invalid', 'Name the folder to export into.');
  // V8 otherwise grows its space for short-lived objects as the pages go by, which doubles the memory of a long export.
  setFlagsFromString('--semi-space-growth-factor=1');
  const { path, ...account } = options;
  const runtime = await openAccount(account);
  try {
    showStatus('Reading the notebooks');
    const notes = options.demo ? syncedFirst(openNotes(runtime)) : openNotes(runtime);
    const report = await exportNotes(await notes.mirror(), dir, {
      path,
      onWait: FROM_TERMINAL.onWait,
      onProgress(progress) {
        if (runtime.settings.ONENOTE_FOLDER)
          showStatus(`Reading the section files: about ${progress.remaining} pages to go`);
        else showRequests(progress, runtime.settings.GRAPH_REQUESTS_PER_MINUTE);
      },
      onPage(done, total) {
        const isDue = total < 1000 || done % PAGES_PER_REDRAW === 0;
        if (isDue) showProgress(done, total, `${done} of ${counted(total, 'page')}`);
      },
    }).finally(() => showStatus(''));
    console.log(describe(report, dir));
    if (isUnfinished(report)) process.exitCode = UNFINISHED;
  } finally {
    await runtime.close();
  }
}
