import assert from 'node:assert/strict';
import { test } from 'node:test';
import { resetMirror } from '../../lib/mirror/reset.ts';
import { Account } from '../../lib/simulator/account.ts';
import { MINUTE } from '../../lib/simulator/clock.ts';
import { anotherUser } from '../../lib/simulator/ids.ts';
import { BRISK_QUIRKS } from '../../lib/simulator/quirks.ts';
import { startSimulator } from '../../lib/simulator/server.ts';
import { signIn } from '../msal/rig.ts';
import { ALWAYS, CONTENT, smallAccount, titles } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

const REGISTRY = 'onenoteMirror/default/accounts/all';
const fetches = ({ requests }) => requests.filter(({ path }) => CONTENT.test(path)).length;
const found = async (instance, query) => titles((await instance.call('search_pages', { query })).matches);

/** A synced world, and a second person's OneNote for the same data folder. */
async function twoPeople(t) {
  const world = await worldFor(t, { build: smallAccount });
  await world.sync();
  const account = new Account(world.clock, BRISK_QUIRKS, anotherUser('ana'));
  const page = { title: 'Chords', html: '<p>minor seventh</p>' };
  account.addPage(account.addSection(account.addNotebook('Music'), 'Piano'), page);
  const simulator = await startSimulator({ account, clock: world.clock, quirks: BRISK_QUIRKS, limits: false });
  t.after(simulator.close);
  const signedInTo = (to, kind) =>
    world.another({ GRAPH_BASE_URL: to.graphUrl, ONENOTE_ACCESS_TOKEN: to.signIn.pastedToken(kind) });
  return { world, other: simulator, signedInTo };
}

for (const kind of ['jwt', 'opaque']) {
  for (const labelled of [true, false]) {
    test(`another account's ${kind} token neither sees nor wipes ${labelled ? 'a' : 'a format 1'} mirror`, async (t) => {
      const { world, other, signedInTo } = await twoPeople(t);
      if (!labelled) await world.runtime.documents.delete(REGISTRY);
      const ana = await signedInTo(other, kind);
      assert.equal((await ana.attempt('get_page_content', { pageId: world.soup.id })).error, 'not-found');
      assert.deepEqual(await found(ana, 'barley'), []);
      await ana.sync();
      await ana.sweep();
      assert.deepEqual([await found(ana, 'seventh'), await found(ana, 'barley')], [['Chords'], []]);

      world.clock.advance(5 * MINUTE);
      const before = fetches(world.simulator);
      const owner = await signedInTo(world.simulator, kind);
      await owner.sync();
      assert.deepEqual([await found(owner, 'barley'), await found(owner, 'seventh')], [['Soup'], []]);
      assert.equal(fetches(world.simulator), before, 'nothing is fetched again');
    });
  }
}

test('a token that cannot be recognised is shown no mirror, until it can be', async (t) => {
  const { world, signedInTo } = await twoPeople(t);
  const unknown = await signedInTo(world.simulator, 'opaque');
  world.simulator.inject({ status: 503, times: ALWAYS });
  assert.equal((await unknown.attempt('get_page_content', { pageId: world.soup.id })).error, 'unavailable');
  assert.match((await unknown.call('get_status')).cause, /whose sign-in this is/);
  await assert.rejects(unknown.sync(), /whose sign-in this is/);
  world.simulator.clearFaults();
  assert.equal(await world.spent(() => unknown.sync()), 2);
  assert.equal(await world.spent(() => unknown.sync()), 1);
});

test("while OneNote is down, a format 1 mirror is closed to an account other than its sign-in's", async (t) => {
  const { world, other, signedInTo } = await twoPeople(t);
  const env = { ONENOTE_ACCESS_TOKEN: '', ONENOTE_CLIENT_ID: 'app', ONENOTE_AUTHORITY: world.simulator.authority };
  const owner = await world.another(env);
  await signIn(owner.runtime);
  await world.runtime.documents.delete(REGISTRY);
  for (const simulator of [world.simulator, other]) simulator.inject({ status: 503, times: ALWAYS });
  const read = ['get_page_content', { pageId: world.soup.id }];
  assert.equal((await (await signedInTo(other, 'jwt')).attempt(...read)).error, 'unavailable');
  assert.match((await owner.call(...read)).text, /barley/);
});

test("a reset drops every account's mirror, and each is still recognised", async (t) => {
  const { world, other, signedInTo } = await twoPeople(t);
  await (await signedInTo(other, 'opaque')).sync();
  await resetMirror(world.runtime);
  assert.deepEqual(await Array.fromAsync(world.runtime.blobs.list('')), []);
  await (await signedInTo(other, 'opaque')).sync();
  assert.equal((await world.runtime.documents.get(REGISTRY)).data.entries.length, 2);
});
