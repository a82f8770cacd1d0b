import assert from 'node:assert/strict';
import { test } from 'node:test';
import { keepAlive } from '../../lib/msal/keepalive.ts';
import { DEFAULT_QUIRKS, MILD_QUIRKS } from '../../lib/simulator/quirks.ts';
import { checkReads } from '../../scripts/commands/doctor/onenote.ts';
import { Report } from '../../scripts/commands/doctor/report.ts';
import { checkWrites } from '../../scripts/commands/doctor/write-test.ts';
import { cli, signedIn, signedOut } from '../msal/rig.ts';
import { freePort } from '../support/emulators.ts';
import { startFunction } from '../support/functions.ts';
import { rig, serve } from './rig.ts';

test('doctor passes a working set-up with reads alone', async (t) => {
  const { env, simulator, runtime, account, notebook } = await signedIn(t);
  account.addSection(account.addGroup(notebook, 'Group'), 'Locked', { locked: true });
  await keepAlive(runtime);
  const { status, output } = await cli(['doctor'], env);
  assert.equal(status, 0, output);
  for (const link of ['Settings', 'Store', 'Sign-in', 'Scopes', 'Section groups', 'Page content', 'Last keepalive']) {
    assert.match(output, new RegExp(`^ok +${link} `, 'm'));
  }
  assert.match(output, /ok +Stored files .*written.*deleted/);
  assert.deepEqual(await Array.fromAsync(runtime.blobs.list('doctor/')), []);
  assert.equal(simulator.signIn.counts.refresh, 2);
  assert.match(output, /warn +Last sync +It has never run. Run `onenote-mcp sync`/);
  assert.deepEqual(new Set(simulator.requests.map(({ method }) => method)), new Set(['GET']));
});

test('doctor names the fix for bad settings and for a missing sign-in', async (t) => {
  const { env } = await signedOut(t);
  const [unset, absent] = await Promise.all([cli(['doctor'], { ...env, PORT: 'x' }), cli(['doctor'], env)]);
  assert.deepEqual([unset.status, absent.status], [1, 1]);
  assert.match(unset.output, /FAIL +Settings.*PORT must be a number/s);
  assert.match(absent.output, /FAIL +Sign-in .*onenote-mcp bootstrap.*skip +OneNote/s);
});

test('the write test writes nothing when its section is ambiguous', async (t) => {
  const { env, account } = await signedIn(t);
  account.addSection(account.addNotebook('Other'), 'Section');
  const { output } = await cli(['doctor', '--write-test', 'Section'], env);
  assert.match(output, /FAIL.*2 sections match.*Other\/Section/);
  assert.equal(account.pages().length, 1);
});

/** In this process, so that its waits pass on the simulated clock. */
async function writeTest(t, { tool, runtime }) {
  t.mock.method(console, 'log', () => {});
  const report = new Report();
  const lines = await tool(async (me) =>
    checkWrites(report, runtime, await checkReads(report, me, 'me'), ' notebook/SECTION'),
  );
  return { failures: report.failures, text: lines.join('\n') };
}

test('the write test measures each kind of write on the slowest OneNote, and changes only its own page', async (t) => {
  const parts = await rig(t, { quirks: DEFAULT_QUIRKS });
  const { account, page, section, simulator } = parts;
  const before = account.htmlOf(page);
  const { failures, text } = await writeTest(t, parts);
  assert.equal(failures, 0, text);
  assert.match(text, /^Create a page: readable after 30 to 60 s.*met 20102/m);
  for (const name of ['Append', 'Replace text', 'Delete a paragraph', 'Tick a box', 'Edit a table']) {
    assert.match(text, new RegExp(`^${name}: shown after 60 to 90 s; section stamp moved, page stamp stayed`, 'm'));
  }
  assert.match(text, /^Copy: through beta.*\nMove: unlisted.*DELETE answered 404/m);
  assert.doesNotMatch(text, /Notebook|Section|Hello|example\.com|!/);
  assert.match(section.pages[1].title, /renamed & safe to delete/);
  assert.deepEqual([account.pages().length, account.htmlOf(page), simulator.breaches], [2, before, []]);
});

test('the write test reports what fails, goes on, and keeps the original of a bad copy', async (t) => {
  const parts = await rig(t, { quirks: { ...MILD_QUIRKS, copies: 'lose-images' } });
  parts.simulator.inject({ method: 'PATCH', status: 504, applied: true });
  parts.simulator.inject({ method: 'PATCH', status: 500, code: 19999 });
  const { text } = await writeTest(t, parts);
  assert.match(text, /^Append: shown at once; section stamp moved, page stamp moved; met /m);
  assert.match(text, /^Rename: FAILED: Not shown after 120 s; met 19999\nReplace text: shown at once/m);
  assert.match(text, /^Copy: FAILED: Not alike.*\nMove: FAILED: Not tried/m);
  assert.equal(parts.account.pages().length, 3);
});

test('doctor --demo names no setting', async (t) => {
  const { env } = await signedOut(t);
  const { status, output } = await cli(['doctor', '--demo'], { ONENOTE_MCP_DATA_DIR: env.ONENOTE_MCP_DATA_DIR });
  assert.equal(status, 0, output);
  assert.doesNotMatch(output, /[A-Z]+_[A-Z]+|pasted|^warn/m);
});

test('doctor --url follows discovery from mcp to oauth', async (t) => {
  const { env } = await signedOut(t);
  const ports = { mcp: await freePort(), oauth: await freePort() };
  const shared = {
    ...env,
    MCP_PUBLIC_URL: `http://127.0.0.1:${ports.mcp}`,
    MCP_OAUTH_URL: `http://127.0.0.1:${ports.oauth}`,
    MCP_TOKEN_SIGNING_KEY: '6f1c0b7e52d94a38a1e7c4d09b35f826',
    MCP_OWNER_PASSPHRASE: 'walrus pickle orbit fennel quartz',
  };
  await Promise.all(
    Object.entries(ports).map(async ([target, port]) => {
      const running = await startFunction({ source: `functions/${target}.ts`, target, env: { ...shared, PORT: port } });
      t.after(() => running.close());
    }),
  );
  const { status, output } = await cli(['doctor', '--url', `${shared.MCP_PUBLIC_URL}/mcp`], env);
  assert.equal(status, 0, output);
  assert.match(output, /ok +Endpoint.*ok +401 challenge.*ok +Resource metadata.*ok +Authorization server/s);
});

test('doctor --url fails an endpoint that is open to all, or that describes another address', async (t) => {
  const { env } = await signedOut(t);
  const metadata = { resource: 'http://127.0.0.1:1/mcp', authorization_servers: ['http://127.0.0.1:1'] };
  const { origin } = await serve(t, (_request, response) => response.end(JSON.stringify(metadata)));
  const { status, output } = await cli(['doctor', '--url', origin], env);
  assert.equal(status, 1);
  assert.match(output, /warn +Endpoint.*\/mcp\nFAIL.*without a token.*\nFAIL.*set MCP_PUBLIC_URL/);
});
