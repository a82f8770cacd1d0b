// Cold starts and peak memory of the built functions, each on the functions framework in a process of its own.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { signInInteractively } from '../../lib/msal/sign-in.ts';
import { HOUR, MINUTE, systemClock } from '../../lib/platform/clock.ts';
import { toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { REFERENCE_MIRRORED, referenceAccount, typedPage } from '../../lib/simulator/reference.ts';
import { startSimulator } from '../../lib/simulator/server.ts';
import { accessToken, rpc } from '../deploy/client.ts';
import { modernMessage } from '../mcp/support.ts';
import { cloudEnvironment } from '../support/emulators.ts';
import { publish, startFunction } from '../support/functions.ts';
import { testRuntime } from '../support/runtime.ts';
import { median, report, timed } from './report.ts';

const RUNS = 11;
const work = mkdtempSync(join(tmpdir(), 'onenote-mcp-bench-'));
const cloud = await cloudEnvironment();
const account = referenceAccount({ now: () => Date.now() - HOUR });
const [section] = account.notebooks.find(({ name }) => name === REFERENCE_MIRRORED[0]).sections;
const lines = Array.from({ length: 250 }, () => 'the quick brown fox jumps over the lazy dog and then walks home');
const typed = account.addPage(section, { title: 'Typed', html: typedPage(1) });
const inked = account.addPage(section, {
  title: 'Inked',
  html: typedPage(2),
  ink: toInkml(writeLines(lines, { x: 60, y: 200 })),
});
const simulator = await startSimulator({ account, clock: systemClock, limits: false });
const env = {
  ...(cloud?.env ?? { ONENOTE_MCP_DATA_DIR: work }),
  ONENOTE_CLIENT_ID: 'bench',
  ONENOTE_AUTHORITY: simulator.authority,
  GRAPH_BASE_URL: simulator.graphUrl,
  GRAPH_REQUESTS_PER_HOUR: '1e7',
  GRAPH_REQUESTS_PER_MINUTE: '1e7',
  // `WHOLE_ACCOUNT=1` mirrors all 13,632 pages.
  MIRROR_NOTEBOOKS: process.env.WHOLE_ACCOUNT ? '' : REFERENCE_MIRRORED.join(),
  MIRROR_SYNC_REQUEST_BUDGET: '1000',
  MCP_PUBLIC_URL: 'https://mcp.example',
  MCP_OAUTH_URL: 'https://oauth.example',
  MCP_TOKEN_SIGNING_KEY: randomBytes(32).toString('hex'),
  MCP_OWNER_PASSPHRASE: randomBytes(16).toString('hex'),
};

async function start(name, { target = name, topic = undefined } = {}) {
  const TMPDIR = mkdtempSync(join(work, name));
  const running = await startFunction({ source: `dist/functions/${name}`, target, topic, env: { ...env, TMPDIR } });
  return { ...running, name, TMPDIR };
}

const runtime = await testRuntime({ env });
await signInInteractively(runtime, { deviceCode: true, allNotebooks: false, show() {} });
await runtime.close();
const oauth = await start('oauth');
const token = await accessToken(oauth.url, env.MCP_OWNER_PASSPHRASE);
const call = (mcp, name, args) => rpc(mcp.url, token, 'tools/call', { name, arguments: args });

async function coldStart(request) {
  const began = performance.now();
  const mcp = await start('mcp');
  await request(mcp);
  const took = performance.now() - began;
  await mcp.close();
  return took;
}

const { params: envelope } = modernMessage('tools/list');
const [empty, listed, listedModern] = [[], [], []];
for (let run = 0; run < RUNS; run++) {
  empty.push(await timed(() => once(spawn(process.execPath, ['-e', ''], { env: {} }), 'exit')));
  listed.push(await coldStart((mcp) => rpc(mcp.url, token, 'tools/list')));
  listedModern.push(await coldStart((mcp) => rpc(mcp.url, token, 'tools/list', envelope)));
}
report('An empty Node process', median(empty), 'ms');
report('mcp: process start to an authenticated tools/list', median(listed), 'ms');
report('  against the empty process', median(listed) / median(empty), 'times', { atMost: 6 });
report('  the same in MCP 2026-07-28', median(listedModern) / median(empty), 'times', { atMost: 6 });

async function reportFirst(label, name, args) {
  const times = [];
  for (let run = 0; run < 3; run++) times.push(await coldStart((mcp) => call(mcp, name, args)));
  report(`mcp: process start to ${label}`, median(times), 'ms');
}

/** Files that a function writes count as its memory. The limit is read from Terraform. */
async function reportMemory(running) {
  const terraform = readFileSync('terraform/functions.tf', 'utf8');
  const [, size, unit] = terraform.match(new RegExp(`name += "${running.name}".*?memory = "(\\d+)(.)i"`, 's'));
  const files = readdirSync(running.TMPDIR, { recursive: true }).map(
    (file) => statSync(join(running.TMPDIR, file)).size,
  );
  const bytes = files.reduce((sum, each) => sum + each, await running.peakBytes());
  report(`${running.name}: peak memory, files included`, bytes / 2 ** 20, 'MiB', {
    atMost: size * (unit === 'G' ? 1024 : 1),
  });
  await running.close();
}

async function fillMirror() {
  const sync = await start('sync', { topic: 'onenote-sync' });
  const renderInk = await start('render-ink', { target: 'renderInk', topic: 'onenote-render-ink' });
  await publish(env, 'onenote-sync', {});
  await sync.logged(({ event, finished }) => event === 'sync-report' && finished, 20 * MINUTE);
  await renderInk.logged(({ strokes }) => strokes > 10_000);
  const sweep = await start('sweep', { topic: 'onenote-sweep' });
  await publish(env, 'onenote-sweep', {});
  await sweep.logged('sweep-report', 10 * MINUTE);
  for (const running of [sweep, sync, renderInk]) await reportMemory(running);
}

if (cloud) await fillMirror();
await reportFirst('a first page read', 'get_page_content', { pageId: typed.id });
await reportFirst('a first search', 'search_pages', { query: 'meeting' });

const [mcp, keepalive] = [await start('mcp'), await start('keepalive')];
await fetch(keepalive.url, { method: 'POST' });
await call(mcp, 'search_pages', { query: 'meeting' });
const heavy = ['get_page_content', 'view_page'].flatMap((name) => [name, name]);
await Promise.all(heavy.map((name) => call(mcp, name, { pageId: inked.id })));
for (const running of [mcp, oauth, keepalive]) await reportMemory(running);

await Promise.all([simulator.close(), cloud?.close()]);
rmSync(work, { recursive: true, force: true });
