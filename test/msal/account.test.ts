import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hasFilesScope, ownerTimeZone } from '../../lib/msal/account.ts';
import { signInInteractively } from '../../lib/msal/sign-in.ts';
import { Account } from '../../lib/simulator/account.ts';
import { ManualClock } from '../../lib/simulator/clock.ts';
import { anotherUser } from '../../lib/simulator/ids.ts';
import { startSimulator } from '../../lib/simulator/server.ts';
import { rig } from '../graph/rig.ts';
import { signedIn, signedOut, signIn } from './rig.ts';

test('an account has one key, however it signs in, and an opaque token says that it names only itself', async (t) => {
  const { graph, runtime, simulator, another } = await signedOut(t);
  assert.equal(await graph.accountKey(), undefined);
  await signIn(runtime);
  const stored = await graph.accountKey();
  assert.equal(stored.identifies, 'account');
  await signIn(runtime);
  assert.deepEqual(await graph.accountKey(), stored);

  const keyOf = async (token) => (await another({ ONENOTE_ACCESS_TOKEN: token })).graph.accountKey();
  assert.deepEqual(await keyOf(`Bearer ${simulator.signIn.pastedToken('jwt')}`), stored);
  const opaque = await keyOf(simulator.signIn.pastedToken('opaque'));
  assert.equal(opaque.identifies, 'token');
  assert.notEqual(opaque.key, (await keyOf(simulator.signIn.pastedToken('opaque'))).key);
  assert.equal(simulator.requests.length, 0);
});

test("another account's sign-in is noticed, and work for the first is not given its token", async (t) => {
  const { graph, runtime, clock, another, tool, read } = await signedIn(t, { clock: new ManualClock(Date.now()) });
  const first = await graph.accountKey();
  await tool(read, { accountKey: first.key });
  const { reads } = runtime.counts;
  await graph.accountKey();
  assert.equal(runtime.counts.reads, reads);

  const second = await startSimulator({ account: new Account(clock, {}, anotherUser('ana')) });
  t.after(second.close);
  await signIn((await another({ ONENOTE_AUTHORITY: second.authority })).runtime);
  clock.advance(31_000);
  assert.notEqual((await graph.accountKey()).key, first.key);
  await assert.rejects(tool(read, { accountKey: first.key }), { code: 'account-changed' });
});

test('the sign-in remembers its Files scope and its time zone', async (t) => {
  const { runtime } = await signedIn(t);
  assert.equal(await hasFilesScope(runtime), false);
  process.env.TZ = 'Pacific/Auckland';
  await signInInteractively(runtime, { deviceCode: true, files: true, show() {} });
  process.env.TZ = 'UTC';
  assert.equal(await hasFilesScope(runtime), true);

  const zoneWith = (more) => ownerTimeZone({ ...runtime, settings: { ...runtime.settings, ...more } });
  assert.equal(await zoneWith({}), 'UTC');
  assert.equal(await zoneWith({ cloud: true }), 'Pacific/Auckland');
  assert.equal(await zoneWith({ cloud: true, ONENOTE_TIME_ZONE: 'Asia/Tokyo' }), 'Asia/Tokyo');
});

test("a shared notebook is named among the recent ones, and read at its owner's location", async (t) => {
  const location = "users/Ana.O'Neil_x.com#EXT#@contoso.com";
  const { account, tool, runtime } = await rig(t, { env: { ONENOTE_LOCATIONS: `me, ${location}` } });
  assert.deepEqual(runtime.settings.ONENOTE_LOCATIONS, ['me', location]);
  const section = account.addSection(account.addNotebook('Shared', { location }), 'Plans');
  const picture = account.addResource(Buffer.from('bytes'), 'image/png');
  const page = account.addPage(section, { title: 'Plan', html: `<img src="${picture}" />` });

  await tool(async (me, api) => {
    const names = (notebooks) => notebooks.map(({ name }) => name);
    assert.deepEqual(names(await me.tree()), ['Notebook']);
    assert.deepEqual(names(await me.recentNotebooks()), ['Notebook', 'Shared']);
    const owner = api.at(location);
    assert.deepEqual(names(await owner.tree()), ['Shared']);
    const [, url] = /src="([^"]+)"/.exec((await owner.content(page.id)).html);
    assert.equal(String((await owner.resource(url, { maxBytes: 10 })).bytes), 'bytes');
  });
});

test('a placeholder is not passed on as a link, and pages still read while sections list as empty', async (t) => {
  const { tool, read, section } = await rig(t, { quirks: { placeholderLinks: true, sectionsListEmpty: true } });
  const { title, webUrl } = await tool(read);
  assert.deepEqual([title, webUrl], ['Page', undefined]);
  assert.deepEqual(await tool((me) => me.pages(section.id)), []);
});
