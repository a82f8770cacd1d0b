import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rawRequest } from '../oauth/support.ts';
import { eventually, overHttp, ownOneNote, terminal } from '../support/cli.ts';

const isClosed = (url) =>
  rawRequest(url, {}).then(
    () => false,
    () => true,
  );
const namesOf = ({ notebooks }) => notebooks.map(({ displayName }) => displayName);

test('with no settings it serves the demo, says so, and wants its token', async (t) => {
  const server = await terminal(t).serve();
  assert.match(server.seen.stdout, /DEMO account.* at http:\/\/127\.0\.0\.1:\d+\/mcp\n/);
  assert.equal((await fetch(server.url, { method: 'POST' })).status, 401);
  assert.equal((await server.call('search_pages', { query: 'sourdough' })).matches[0].path, 'Home/Recipes');
  assert.equal((await server.stop()).status, 0);
});

test('the demo and a real account share nothing, in one data folder', async (t) => {
  const { env, simulator } = await ownOneNote(t);
  const user = terminal(t, { ...env, MIRROR_NOTEBOOKS: 'Boat' });
  const demo = await user.serve(['--demo']);
  await demo.call('create_notebook', { name: 'Pretend' });
  assert.equal((await demo.call('search_pages', { query: 'heron' })).matches.length, 1);
  assert.deepEqual(simulator.requests, []);

  const real = await user.serve();
  assert.deepEqual(namesOf(await real.call('list_notebooks')), ['Boat']);
  assert.deepEqual((await real.call('search_pages', { query: 'heron' })).matches, []);
  assert.deepEqual((await demo.call('search_pages', { query: 'tiller' })).matches, []);
  await assert.rejects(overHttp(t, real.url, demo.authorization), { code: 401 });
  assert.ok(namesOf(await user.json(['call', 'list_notebooks', '--demo'])).includes('Pretend'));
});

test('it says when nobody is signed in, takes up a later sign-in, and syncs on its timer', async (t) => {
  const { env, account, section } = await ownOneNote(t);
  const user = terminal(t, { ...env, ONENOTE_ACCESS_TOKEN: '', ONENOTE_CLIENT_ID: 'app' });
  const server = await user.serve([], { MIRROR_SYNC_INTERVAL_MINUTES: '0.01' });
  await server.printed('stdout', /Nobody is signed in.*onenote-mcp bootstrap/);
  await server.printed('stderr', /"event":"sync-report".*"stoppedBy":"signed-out"/);
  const pagesStored = async () => (await server.call('get_status')).coverage.pagesStored;

  await user.output(['bootstrap', '--device-code']);
  // The first sweep would take in a new page too. After it, only the timer's sync can.
  await server.printed('stderr', /"event":"sweep-report".*"finished":true/);
  assert.equal(await pagesStored(), 2);
  await server.printed('stderr', /"event":"render-report","tiles":1/);

  account.addPage(section, { title: 'Moorings' });
  await eventually(async () => (await pagesStored()) === 3);
  await server.printed('stderr', /"event":"sweep-report"[\s\S]*"event":"sync-report".*"pagesUpdated":1/);
});

test('with an interval of 0, neither server asks Graph for anything by itself', async (t) => {
  const { env, simulator } = await ownOneNote(t);
  const user = terminal(t, { ...env, MIRROR_SYNC_INTERVAL_MINUTES: '0' });
  const servers = await Promise.all([user.serve(), user.stdio()]);
  for (const { call } of servers) await call('list_notebooks');
  // They have had long enough once a server that started later, on another account, has finished a sync.
  await terminal(t, (await ownOneNote(t)).env)
    .start(['stdio'])
    .printed('stderr', /"event":"sync-report"/);
  assert.deepEqual(new Set(simulator.requests.map(({ path }) => path.split('/').at(-1))), new Set(['notebooks']));
  for (const { call } of servers) assert.equal((await call('get_status')).lastSync, undefined);
});

test('a repeated signal lets a write finish, and the printed token outlives the restart', async (t) => {
  const { env, simulator, account, typed } = await ownOneNote(t);
  const user = terminal(t, { ...env, MIRROR_SYNC_INTERVAL_MINUTES: '0' });
  const server = await user.serve();
  // The write is held until the server has stopped listening.
  async function signalTwice() {
    for (const signal of ['SIGTERM', 'SIGINT']) server.child.kill(signal);
    await eventually(() => isClosed(server.url));
  }
  simulator.inject({ method: 'PATCH', before: signalTwice });
  await server.call('append_to_page', { pageId: typed.id, markdown: 'New rope' });
  assert.equal((await server.ended).status, 0);
  assert.match(account.htmlOf(typed), /New rope/);

  const again = await overHttp(t, (await user.serve()).url, server.authorization);
  assert.match((await again.call('get_page_content', { pageId: typed.id })).text, /New rope/);
});

test("two processes on one data folder fetch each page once, and see each other's writes", async (t) => {
  const { env, simulator, typed, inked } = await ownOneNote(t);
  const user = terminal(t, env);
  const [first, second] = await Promise.all([user.serve(), user.stdio(), user.output(['sync'])]);
  const fetches = simulator.requests.filter(({ path }) => path.endsWith(`${inked.id}/content`));
  assert.equal(fetches.length, 1);

  await Promise.all([
    first.call('append_to_page', { pageId: typed.id, markdown: 'Halyard' }),
    second.call('append_to_page', { pageId: typed.id, markdown: 'Shackle' }),
  ]);
  for (const { call } of [first, second]) {
    const { text } = await call('get_page_content', { pageId: typed.id });
    assert.deepEqual(text.match(/Halyard|Shackle/g).sort(), ['Halyard', 'Shackle']);
    assert.equal((await call('search_pages', { query: 'halyard shackle' })).matches.length, 1);
  }
});
