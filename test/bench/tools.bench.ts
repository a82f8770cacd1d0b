// Every tool and command through real processes: over stdio, over HTTP and from the command line.
// SCALE=10 makes the account ten times the reference one. STORES picks among local, folder and emulators; at a
// SCALE over 1 the emulators, whose first sync then takes minutes, run only when named.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { MILD_QUIRKS } from '../../lib/simulator/quirks.ts';
import { REFERENCE_MIRRORED } from '../../lib/simulator/reference.ts';
import { startSimulator } from '../../lib/simulator/server.ts';
import { cloudEnvironment, OFFLINE } from '../support/emulators.ts';
import { toolsOf, UNLIMITED } from '../support/world.ts';
import { median, report, timed } from './report.ts';
import { buildAccount, folderCalls, readingCalls, writeFolder, writingCalls } from './tools-account.ts';

const CLI = join(import.meta.dirname, '../../scripts/onenote-mcp.mjs');
const WARM_RUNS = 5;
const FOLDER_SECTIONS = 20;
const scale = Number(process.env.SCALE ?? 1);
const stores = process.env.STORES?.split(',') ?? ['local', 'folder', ...(scale > 1 ? [] : ['emulators'])];

const work = mkdtempSync(join(tmpdir(), 'onenote-mcp-bench-'));
const newFolder = () => mkdtempSync(join(work, 'folder-'));
const SETTINGS = {
  ...OFFLINE,
  ...UNLIMITED,
  PORT: '0',
  MIRROR_SYNC_INTERVAL_MINUTES: '0',
  MIRROR_MAX_AGE_SECONDS: '600',
  MCP_RATE_LIMIT_BURST: '100000',
};

const command = (env, args) => promisify(execFile)(process.execPath, [CLI, ...args], { env, cwd: work });

/** Each way to reach the tools gives an MCP client, or as much of one as `toolsOf` needs. */
const CONNECT = {
  async stdio(env) {
    const client = new Client({ name: 'bench', version: '1' });
    const args = [CLI, 'stdio'];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }));
    return { client, close: () => client.close() };
  },
  async HTTP(env) {
    const server = spawn(process.execPath, [CLI, 'serve'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
    const exited = once(server, 'exit');
    const greeting = String(await once(server.stdout, 'data'));
    const [, url, authorization] = /(http:\S+) --header "Authorization: ([^"]+)"/.exec(greeting);
    const client = new Client({ name: 'bench', version: '1' });
    await client.connect(
      new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization } } }),
    );
    async function close() {
      await client.close();
      server.kill();
      await exited;
    }
    return { client, close };
  },
  async call(env) {
    async function callTool({ name, arguments: args }) {
      const { stdout } = await command(env, ['call', name, JSON.stringify(args)]);
      const [data, ...rest] = stdout.split('\n');
      return { content: [data, rest.join('\n')].map((text) => ({ type: 'text', text })) };
    }
    return { client: { callTool }, close() {} };
  },
};

/** A failure is shown and fails the benchmark, but the other figures are still taken. */
function failed(label, error) {
  console.error(`${label} FAILED: ${error.stdout ?? ''}${error.message}`);
  process.exitCode = 1;
}

/** For each call: the first time in a process, the median of the next runs, and the Graph requests of the last. */
async function timeCalls(way, env, calls, table, requestsSoFar = () => 0) {
  const { client, close } = await CONNECT[way](env);
  const tools = toolsOf(client);
  const runs = way === 'call' ? 1 : 1 + WARM_RUNS;
  for (const [label, argumentsOf, takeResult] of calls) {
    table[label] ??= {};
    const row = table[label];
    const times = [];
    let requests = 0;
    try {
      for (let run = 0; run < runs; run++) {
        const args = await argumentsOf(run, tools);
        const before = requestsSoFar();
        times.push(await timed(() => tools.call(label.split(',')[0], args).then(takeResult)));
        requests = requestsSoFar() - before;
      }
      row.requests ??= requests;
      const [first, ...warm] = times;
      row[way] = warm.length ? `${Math.round(first)} / ${median(warm).toFixed(1)}` : Math.round(first);
    } catch (error) {
      failed(`${label} (${way})`, error);
    }
  }
  await close();
}

async function timeCommand(env, label, args, runs = 1) {
  try {
    report(`${label}, whole process`, await timed(() => command(env, args), runs), 'ms');
  } catch (error) {
    failed(label, error);
  }
}

async function timeQuickCommands(env, exportPath) {
  const quick = [
    ['sync'],
    ['status'],
    ['call', 'list_notebooks'],
    ['call', 'search_pages', '{"query":"water"}'],
    ['clients'],
  ];
  for (const args of quick) await timeCommand(env, args.slice(0, 2).join(' '), args, 3);
  const exporting = ['export', newFolder(), '--path', exportPath];
  await timeCommand(env, `export --path ${exportPath}`, exporting);
  await timeCommand(env, 'export again', exporting);
}

function showTable(table) {
  console.log('First call / warm median, in ms. A `call` is a whole process.');
  console.table(table);
}

async function timeAccount(storeSettings, ways) {
  const built = buildAccount(scale);
  const simulator = await startSimulator({ account: built.account, limits: false, quirks: MILD_QUIRKS });
  const env = {
    ...SETTINGS,
    ...storeSettings,
    ONENOTE_MCP_DATA_DIR: newFolder(),
    GRAPH_BASE_URL: simulator.graphUrl,
    ONENOTE_ACCESS_TOKEN: simulator.accessToken,
    MIRROR_NOTEBOOKS: REFERENCE_MIRRORED.join(),
  };
  await timeCommand(env, 'sync from empty', ['sync']);
  report('  its requests to a loopback Graph', simulator.requests.length);
  await timeQuickCommands(env, REFERENCE_MIRRORED.at(-1));
  const table = {};
  // Reads go first, since one that follows writes also fetches what they changed.
  for (const callsOf of [readingCalls, writingCalls]) {
    for (const way of ways) await timeCalls(way, env, callsOf(built), table, () => simulator.requests.length);
  }
  showTable(table);
  await timeCommand(env, 'sync --sweep', ['sync', '--sweep']);
  await simulator.close();
}

const STORES = {
  local: () => timeAccount({}, ['stdio', 'HTTP', 'call']),
  async folder() {
    const env = { ...SETTINGS, ONENOTE_MCP_DATA_DIR: newFolder(), ONENOTE_FOLDER: newFolder() };
    const pages = writeFolder(buildAccount(1), env.ONENOTE_FOLDER, Math.ceil(FOLDER_SECTIONS * scale));
    await timeCommand(env, `sync of ${pages.toLocaleString('en')} pages from empty`, ['sync']);
    await timeQuickCommands(env, 'Files');
    const table = {};
    for (const way of ['stdio', 'HTTP', 'call']) await timeCalls(way, env, folderCalls(), table);
    showTable(table);
  },
  async emulators() {
    const cloud = await cloudEnvironment();
    if (!cloud) return;
    await timeAccount(cloud.env, ['HTTP']);
    await cloud.close();
  },
};

for (const name of stores) {
  console.log(`\n### ${name}`);
  await STORES[name]();
}
rmSync(work, { recursive: true, force: true, maxRetries: 3 });
