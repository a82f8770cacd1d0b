import assert from 'node:assert/strict';
import { test } from 'node:test';
import { contentName } from '../../lib/mirror/store/blobs.ts';
import { dropSearchIndex } from '../../lib/search/index.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../lib/simulator/clock.ts';
import { ALWAYS, smallAccount, TREE, titles } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

async function synced(t, options = {}) {
  const world = await worldFor(t, { build: smallAccount, slow: true, ...options });
  await world.sync();
  world.clock.advance(HOUR);
  return world;
}

const search = (instance, word) => instance.call('search_pages', { query: `"${word}"` });

for (const sectionStampMoves of ['before-content', 'with-content']) {
  for (const seconds of [1, 35, 60, 89]) {
    test(`an edit arrives when sync runs ${seconds} s into its lag, and the stamp moves ${sectionStampMoves}`, async (t) => {
      const world = await synced(t, { quirks: { sectionStampMoves } });
      world.account.editPage(world.monday, { html: '<p>curlew</p>' });
      world.clock.advance(seconds * SECOND);
      await world.sync();
      world.clock.advance(15 * MINUTE);
      assert.equal((await world.sync()).pagesUpdated, 1);
      assert.deepEqual(titles((await search(world, 'curlew')).matches), ['Monday']);
    });
  }
}

test('an edit that was made offline arrives, though its stamp is old when it shows', async (t) => {
  const world = await synced(t);
  await world.sync();
  world.account.editPage(world.monday, { html: '<p>curlew</p>' });
  world.diary.modified -= 30 * MINUTE;
  world.clock.advance(SECOND);
  await world.sync();
  world.clock.advance(15 * MINUTE);
  const { source, matches } = await search(world, 'curlew');
  assert.deepEqual([source, titles(matches)], ['onenote', ['Monday']]);
});

for (const [direction, jumpMs] of Object.entries({ back: -DAY, forward: DAY })) {
  for (const editsFirst of [true, false]) {
    test(`a lagging edit arrives when the clock is set ${direction} ${editsFirst ? 'during' : 'before'} the lag`, async (t) => {
      const world = await synced(t);
      let offset = 0;
      const clock = { now: () => world.clock.now() + offset, sleep: (ms) => world.clock.sleep(ms) };
      const laptop = await world.another({}, clock);
      await laptop.sync();
      if (!editsFirst) offset = jumpMs;
      world.account.editPage(world.monday, { html: '<p>curlew</p>' });
      world.clock.advance(10 * SECOND);
      await laptop.sync();
      offset = jumpMs;
      await laptop.call('get_page_content', { pageId: world.monday.id });

      world.clock.advance(15 * MINUTE);
      const restarted = await world.another({}, clock);
      const { source, matches } = await search(restarted, 'curlew');
      assert.deepEqual([source, titles(matches)], ['onenote', ['Monday']]);
      assert.equal((await restarted.sync()).requests, 1);
    });
  }
}

test('listings that come back empty delete nothing, and coverage says so', async (t) => {
  const world = await synced(t);
  world.simulator.quirks.sectionsListEmpty = true;
  world.account.deletePage(world.monday);
  world.clock.advance(HOUR);
  assert.equal((await world.sweep()).pagesDeleted, 0);
  const { source, matches, coverage } = await search(world, 'barley');
  assert.deepEqual([source, titles(matches)], ['mirror', ['Soup']]);
  assert.match(coverage.notCovered.join(), /3 sections could not be read/);
  const listing = await world.call('list_pages', { sectionId: world.recipes.id });
  assert.deepEqual([listing.source, listing.total], ['mirror', 1]);
  assert.match(listing.reason, /lists no pages there, though it still has some/);

  world.simulator.quirks.sectionsListEmpty = false;
  world.account.deletePage(world.soup);
  world.clock.advance(HOUR);
  assert.equal((await world.sync()).pagesDeleted, 2, 'a section that really is empty is believed');
});

test('an account whose every section lists as empty from the start is not called complete', async (t) => {
  const build = (account) => {
    const notebook = account.addNotebook('Home');
    for (const name of 'ABCDE') account.addPage(account.addSection(notebook, name), { title: name });
  };
  const world = await synced(t, { build, quirks: { sectionsListEmpty: true } });
  const { source, coverage } = await search(world, 'anything');
  assert.equal(source, 'mirror');
  assert.match(coverage.notCovered.join(), /lists all sections as empty/);
});

test('a tree that comes back empty deletes nothing, until the sections prove to be gone', async (t) => {
  const world = await synced(t);
  world.simulator.inject({ path: TREE, status: 200, body: '{"value":[]}', times: ALWAYS });
  const { pagesDeleted, treeFailure } = await world.sync();
  assert.deepEqual([pagesDeleted, treeFailure], [0, 'unavailable']);
  for (const notebook of [world.home, world.work]) world.account.deleteNotebook(notebook);
  assert.equal((await world.sync()).pagesDeleted, 5);
});

test('a listing over ten minutes old is checked again when it is asked for, so that a rename shows', async (t) => {
  const world = await synced(t);
  const list = () => world.costed('list_pages', { sectionId: world.recipes.id });
  await list();
  world.account.editPage(world.soup, { title: 'Broth' });
  world.clock.advance(9 * MINUTE);
  await world.sync();
  assert.equal((await list()).cost, 0);
  world.clock.advance(2 * MINUTE);
  await world.sync();
  const { pages, cost } = await list();
  assert.deepEqual([titles(pages), cost], [['Broth'], 1]);
});

test('a lost blob is fetched again, and never reads as still being indexed', async (t) => {
  const build = (account) => {
    const built = smallAccount(account);
    const url = account.addResource(Buffer.from('gooseberry fool'), 'text/plain');
    const html = `<object data="${url}" data-attachment="pudding.txt" type="text/plain" />`;
    return { ...built, pudding: account.addPage(built.recipes, { title: 'Pudding', html }) };
  };
  const world = await synced(t, { build });
  await world.call('get_attachment', { pageId: world.pudding.id, attachment: 'file-1' });
  for await (const { name } of world.runtime.blobs.list('mirror/content/')) await world.runtime.blobs.delete(name);
  await dropSearchIndex(world.runtime);

  const restarted = await world.another();
  const damaged = await search(restarted, 'barley');
  assert.equal(damaged.source, 'mirror');
  assert.doesNotMatch(damaged.coverage.notCovered.join(), /still being indexed/);
  await restarted.sync();
  const { source, matches } = await search(restarted, 'gooseberry');
  assert.deepEqual([source, titles(matches)], ['onenote', ['Pudding']]);

  await world.runtime.blobs.delete(await contentName('gooseberry fool'));
  await dropSearchIndex(world.runtime);
  const again = await world.another();
  await again.sweep();
  await again.sync();
  assert.deepEqual(titles((await search(again, 'gooseberry')).matches), ['Pudding'], 'nobody had to open it');
});

test('the sweep names shared notebooks that no location reaches, until one does', async (t) => {
  const location = 'users/ana@contoso.com';
  const build = (account) => {
    for (const name of ['Team', 'Home'])
      account.addPage(account.addSection(account.addNotebook(name, { location }), 'Minutes'), { title: 'Agenda' });
    return smallAccount(account);
  };
  const world = await synced(t, { build, quirks: { workAccount: true } });
  await world.sweep();
  const { notebooks, fix } = (await world.call('get_status')).unreachableNotebooks;
  assert.deepEqual(notebooks.map(({ name }) => name).sort(), ['Home', 'Team']);
  assert.match(fix, /users\/ID.*ONENOTE_LOCATIONS/);
  assert.match((await search(world, 'agenda')).coverage.notCovered.join(), /2 shared notebooks out of reach.*Team/);

  const wider = await world.another({ ONENOTE_LOCATIONS: `me,${location}` });
  await wider.sync();
  assert.equal((await wider.call('get_status')).unreachableNotebooks, undefined);
  assert.equal((await search(wider, 'agenda')).total, 2);
});

test('a search still answers when OneNote is down and every listing has failed', async (t) => {
  const world = await synced(t);
  for (const section of world.account.sections()) world.account.touch(section);
  world.simulator.inject({ path: '/pages', status: 503, times: ALWAYS });
  await world.sync();
  world.clock.advance(HOUR);
  world.simulator.inject({ status: 503, times: ALWAYS });
  const { source, matches } = await search(world, 'barley');
  assert.deepEqual([source, titles(matches)], ['mirror', ['Soup']]);
});
