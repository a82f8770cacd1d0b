import assert from 'node:assert/strict';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { message, modernMessage } from '../mcp/support.ts';
import { eventually, ownOneNote, terminal } from '../support/cli.ts';

const QUIET = { MIRROR_SYNC_INTERVAL_MINUTES: '0' };
const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'pipe', version: '1' } };
const INITIALIZE = JSON.stringify(message('initialize', hello, 0));
const toolCall = (id, name, args = {}) => JSON.stringify(message('tools/call', { name, arguments: args }, id));
const replies = (stdout) => stdout.split('\n').slice(0, -1).map(JSON.parse);

test('answers every piped request before it exits, and writes nothing else on stdout', async (t) => {
  const { child, ended } = terminal(t).start(['stdio', '--demo']);
  const listings = Array.from({ length: 30 }, (_, at) => JSON.stringify(message('tools/list', {}, at + 2)));
  child.stdin.end([INITIALIZE, ...listings, 'not JSON', toolCall(1, 'search_pages', { query: 'heron' })].join('\r\n'));
  const { status, stdout, stderr } = await ended;

  assert.equal(status, 0);
  const answered = replies(stdout).filter(({ result }) => result);
  assert.equal(new Set(answered.map(({ id }) => id)).size, 32);
  assert.match(answered.find(({ id }) => id === 1).result.content[0].text, /A heron stood/);
  assert.deepEqual(
    replies(stdout).flatMap(({ error }) => error?.code ?? []),
    [-32700],
  );
  assert.match(stderr, /^Demo: .*"event":"tool-call"/s);
  assert.doesNotMatch(stderr, /Warning/);
});

test('exits when stdin closes, even with background work waiting on Graph', async (t) => {
  const { env, simulator } = await ownOneNote(t);
  simulator.inject({ hang: true, times: Infinity });
  const { child, ended } = terminal(t, { ...env, GRAPH_TIMEOUT_SECONDS: '3600' }).start(['stdio']);
  await eventually(() => simulator.requests.length > 0);
  child.stdin.end();
  const { status, stdout } = await ended;
  assert.deepEqual([status, stdout], [0, '']);
});

test('leaving in the middle of a sync keeps the pages that quota was spent on', async (t) => {
  const { env, simulator, account, section } = await ownOneNote(t);
  for (let number = 0; number < 100; number++) account.addPage(section, { title: `Day ${number}` });
  const user = terminal(t, env);
  const { child, ended } = user.start(['stdio']);
  simulator.inject({ path: /content$/, skip: 5, before: () => child.stdin.end() });
  await ended;
  const fetched = simulator.requests.filter(({ path }) => path.endsWith('/content')).length;
  assert.ok(fetched < 100, `It went on to fetch ${fetched} pages`);
  assert.equal((await user.json(['call', 'get_status'])).coverage.pagesStored, fetched);
});

for (const [how, interrupt] of Object.entries({
  SIGTERM: (child) => child.kill('SIGTERM'),
  'its client going away': (child) => child.stdio.map((stream) => stream.destroy()),
})) {
  test(`finishes a write that is under way, after ${how}`, async (t) => {
    const { env, simulator, account, typed } = await ownOneNote(t);
    const { child, ended } = terminal(t, { ...env, ...QUIET }).start(['stdio']);
    simulator.inject({ delayMs: 200, before: () => interrupt(child) });
    child.stdin.write(`${INITIALIZE}\n${toolCall(1, 'append_to_page', { pageId: typed.id, markdown: 'New rope' })}\n`);
    assert.equal((await ended).status, 0);
    assert.equal(account.htmlOf(typed).split('New rope').length, 2);
  });
}

test('a message past the limit ends it with a reason', async (t) => {
  const { env } = await ownOneNote(t);
  const { child, ended } = terminal(t, { ...env, ...QUIET }).start(['stdio']);
  child.stdin.on('error', () => {}).write('x'.repeat(11 * 2 ** 20));
  const { status, stderr } = await ended;
  assert.deepEqual([status, stderr], [1, 'onenote-mcp: A message on stdin passed 10 MB.\n']);
});

test('serves each request in its own era, in whatever order a client mixes them', async (t) => {
  const { env } = await ownOneNote(t);
  const { child, ended } = terminal(t, { ...env, ...QUIET }).start(['stdio']);
  const requests = [
    modernMessage('server/discover', {}, 0),
    modernMessage('subscriptions/listen', { notifications: { toolsListChanged: true } }, 1),
    message('initialize', hello, 2),
    modernMessage('initialize', hello, 3),
    message('tools/call', { name: 'list_notebooks' }, 4),
    modernMessage('tools/call', { name: 'list_notebooks' }, 5),
  ];
  child.stdin.end(requests.map((request) => JSON.stringify(request)).join('\n'));
  const answers = replies((await ended).stdout);
  const [discovered, listened, initialized, enveloped, legacy, modern] = requests.map(
    (request) => answers.find(({ id }) => id === request.id).result,
  );
  assert.deepEqual(discovered.supportedVersions, ['2026-07-28']);
  assert.match(discovered.instructions, /OneNote/);
  assert.deepEqual([initialized.protocolVersion, enveloped.protocolVersion], ['2025-06-18', '2025-06-18']);
  assert.deepEqual([listened.resultType, legacy.resultType, modern.resultType], ['complete', undefined, 'complete']);
  for (const { content } of [legacy, modern]) assert.match(content[0].text, /"Boat"/);
});

test('a client pinned to 2026-07-28 connects and calls a tool', async (t) => {
  const { env } = terminal(t, { ...(await ownOneNote(t)).env, ...QUIET });
  const args = [join(import.meta.dirname, '../../scripts/cli.ts'), 'stdio'];
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  t.after(() => client.close());
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }));
  assert.match((await client.callTool({ name: 'list_notebooks' })).content[0].text, /"Boat"/);
});

test("--help prints a block that works from any folder, with no PATH and none of the shell's settings", async (t) => {
  const { env } = await ownOneNote(t);
  const user = terminal(t, { ...env, ...QUIET, ONENOTE_CLIENT_ID: 'app', ONENOTE_MCP_DATA_DIR: 'my "data"' });
  const help = await user.output(['stdio', '--help']);
  assert.ok(!help.includes(env.ONENOTE_ACCESS_TOKEN));
  const block = JSON.parse(help.match(/^\{.*^\}/ms)[0]).mcpServers.onenote;
  assert.equal(block.env.ONENOTE_MCP_DATA_DIR, join(realpathSync(user.cwd), 'my "data"'));

  const settings = { ...block.env, ONENOTE_ACCESS_TOKEN: env.ONENOTE_ACCESS_TOKEN };
  const { child, ended } = terminal(t, settings, { program: [block.command] }).start(block.args);
  child.stdin.end(toolCall(1, 'list_notebooks'));
  assert.match((await ended).stdout, /Boat/);
  assert.match(await user.output(['stdio', '--help', '--demo']), /"stdio",\s+"--demo"/);
});
