import { openGraph } from '../../lib/graph/graph.ts';
import { MINUTE } from '../../lib/platform/clock.ts';
import type { Runtime } from '../../lib/platform/runtime.ts';
import { openAccount, openCommandRuntime } from '../host/demo.ts';
import { checkEndpoint } from './doctor/endpoint.ts';
import { checkPacing, checkReads } from './doctor/onenote.ts';
import { Report, skip } from './doctor/report.ts';
import { checkSectionFiles } from './doctor/section-files.ts';
import { checkJobs, checkSignIn, checkStores } from './doctor/state.ts';

interface Options {
  demo?: boolean;
  project?: string;
  url?: string;
  writeTest?: string;
}

async function checkOneNote(report: Report, runtime: Runtime, writeTest: string | undefined): Promise<void> {
  const graph = openGraph(runtime);
  const minutes = writeTest === undefined ? 10 : 45;
  await graph.session({ priority: 'tool', deadline: runtime.clock.now() + minutes * MINUTE }, async (api) => {
    const found = [];
    for (const location of runtime.settings.ONENOTE_LOCATIONS) {
      found.push(await checkReads(report, api.at(location), location));
    }
    const sections = found.flatMap((inLocation) => inLocation ?? []);
    await checkSectionFiles(report, runtime, graph, sections);
    // A name could be ambiguous in a location that was not read.
    if (writeTest !== undefined && found.every((sections) => sections !== undefined)) {
      const { checkWrites } = await import('./doctor/write-test.ts');
      const lines = await checkWrites(report, runtime, found.flat(), writeTest);
      report.toPaste = lines.length > 0 ? [...lines, `Requests: ${api.requests}`] : [];
    }
  });
  await checkPacing(report, graph);
}

async function checkSetUp(report: Report, { demo, project, writeTest }: Options): Promise<void> {
  let runtime: Runtime | undefined;
  await report.check('Settings', async () => {
    // A deployment's registration is in its own settings, not in this shell's.
    runtime = await (project ? openCommandRuntime : openAccount)({ demo, project, log() {} });
    return 'Valid';
  });
  if (!runtime) return;
  try {
    const hasStore = await checkStores(report, runtime);
    const mayHaveToken = hasStore || runtime.settings.ONENOTE_ACCESS_TOKEN;
    if (demo) await report.check('Sign-in', () => skip('The demo needs none'));
    const signedIn = demo || (mayHaveToken && (await checkSignIn(report, runtime)));
    if (signedIn) await checkOneNote(report, runtime, writeTest);
    else await report.check('OneNote', () => skip('Needs a sign-in'));
    // The demo syncs by itself, and has no sign-in to keep alive.
    if (hasStore && !demo) await checkJobs(report, runtime);
  } finally {
    await runtime.close();
  }
}

export async function doctor(options: Options): Promise<void> {
  const { url, demo, project, writeTest } = options;
  const report = new Report();
  if (url !== undefined) await checkEndpoint(report, url);
  if (url === undefined || demo || project || writeTest !== undefined) await checkSetUp(report, options);
  else console.log('Add --project to check the sign-in, stores and jobs of a deployment too.');
  if (report.toPaste.length > 0) {
    console.log('\nThis part holds nothing from your notes, and can be pasted into a bug report:\n');
    console.log(['```', ...report.toPaste, '```', ''].join('\n'));
  }
  if (report.failures > 0) throw new Error(`${report.failures} of the checks failed.`);
  console.log('No check failed.');
}
