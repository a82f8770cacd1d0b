import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY, HOUR, MINUTE, SECOND } from '../../lib/simulator/clock.ts';
import { MILD_QUIRKS } from '../../lib/simulator/quirks.ts';
import { ALWAYS, CONTENT, smallAccount, TREE, titles } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

const LISTED_LATE = { newPageHiddenMs: MINUTE, hiddenPagesListed: false };

async function synced(t, quirks) {
  const world = await worldFor(t, { build: smallAccount, quirks });
  await world.sync();
  world.clock.advance(HOUR);
  return world;
}

const listed = async (world, { id }) => titles((await world.call('list_pages', { sectionId: id })).pages).sort();

test('a new page that OneNote does not list yet stays in our listing, and search says that it lacks it', async (t) => {
  const world = await synced(t, LISTED_LATE);
  await world.call('create_page', { sectionId: world.recipes.id, title: 'Stew', markdown: 'turnip' });
  assert.deepEqual(await listed(world, world.recipes), ['Soup', 'Stew']);
  assert.equal((await world.call('search_pages', { query: 'turnip' })).source, 'mirror');
  world.clock.advance(3 * MINUTE);
  const { source, matches } = await world.call('search_pages', { query: 'turnip' });
  assert.deepEqual([source, titles(matches)], ['onenote', ['Stew']]);
});

test('a moved page that its new section does not list yet is not taken for deleted', async (t) => {
  const world = await synced(t);
  await world.call('move_page', { pageId: world.monday.id, sectionId: world.recipes.id });
  const soupAlone = JSON.stringify({ value: [{ id: world.soup.id, title: 'Soup' }] });
  world.simulator.inject({ path: /\/sections\/.*\/pages/, status: 200, body: soupAlone });
  assert.deepEqual(await listed(world, world.recipes), ['Monday', 'Soup']);
});

test('a section whose only page is not listed yet is not taken for a fault of OneNote', async (t) => {
  const world = await synced(t);
  const { sectionId } = await world.call('delete_page', { pageId: world.monday.id, title: 'Monday' });
  world.simulator.inject({ path: /\/sections\/.*\/pages/, status: 200, body: '{"value":[]}' });
  const { source, pages } = await world.call('list_pages', { sectionId });
  assert.deepEqual([source, titles(pages)], ['onenote', ['Monday']]);
});

test('a new page that the user deletes at once leaves the listing', async (t) => {
  const world = await synced(t);
  const { id } = await world.call('create_page', { sectionId: world.recipes.id, title: 'Stew', markdown: 'turnip' });
  await world.call('get_page_content', { pageId: id });
  world.account.deletePage(world.recipes.pages.find((page) => page.id === id));
  world.clock.advance(31 * SECOND);
  assert.deepEqual(await listed(world, world.recipes), ['Soup']);
});

test('a listing is not called current while it holds a new page that OneNote has never shown', async (t) => {
  for (const env of [{}, { MIRROR_NOTEBOOKS: 'Work' }]) {
    const world = await worldFor(t, { build: smallAccount, env });
    const sectionId = world.recipes.id;
    await world.sync();
    const { id } = await world.call('create_page', { sectionId, title: 'Stew', markdown: 'turnip' });
    world.account.deletePage(world.account.page(id));
    await world.sync();
    world.clock.advance(MINUTE);
    const early = await world.call('list_pages', { sectionId });
    assert.deepEqual([early.source, titles(early.pages)], ['mirror', ['Soup', 'Stew']]);
    assert.match(early.reason, /does not list/);
    assert.equal((await world.call('search_pages', { query: 'Stew', path: 'Home/Recipes' })).source, 'mirror');
    world.clock.advance(MINUTE + SECOND);
    const late = await world.call('list_pages', { sectionId });
    assert.deepEqual([late.source, titles(late.pages)], ['onenote', ['Soup']]);
  }
});

test('a listing is current as soon as OneNote lists our new page', async (t) => {
  const world = await synced(t, { ...LISTED_LATE, newPageHiddenMs: 10 * SECOND });
  const sectionId = world.recipes.id;
  await world.call('create_page', { sectionId, title: 'Stew', markdown: 'turnip' });
  assert.equal((await world.call('list_pages', { sectionId })).source, 'mirror');
  world.clock.advance(11 * SECOND);
  assert.equal((await world.call('list_pages', { sectionId })).source, 'onenote');
});

test("a search just after a write is current, also where the write moves the page's stamp", async (t) => {
  const world = await synced(t, MILD_QUIRKS);
  await world.call('search_pages', { query: 'barley' });
  await world.call('append_to_page', { pageId: world.soup.id, markdown: 'turnip' });
  const { source, matches, cost } = await world.costed('search_pages', { query: 'turnip' });
  assert.deepEqual([source, titles(matches), cost], ['onenote', ['Soup'], 2]);
});

const WRITES = {
  append: (pageId) => ['append_to_page', { pageId, markdown: 'turnip' }],
  edit: (pageId) => ['edit_page', { pageId, edits: [{ oldText: 'salt', newText: 'turnip' }] }],
};

for (const [kind, callFor] of Object.entries(WRITES)) {
  test(`a change that shows first is not taken for our ${kind}`, async (t) => {
    const world = await synced(t, { contentLagMs: 30 * SECOND });
    const page = world.account.addPage(world.recipes, { title: 'Stew', html: '<p>onions</p><p>stock</p><p>salt</p>' });
    await world.call(...callFor(page.id));
    const body = '<html><body><div><p>shallots</p><p>stock</p><p>salt</p></div></body></html>';
    const headers = { 'content-type': 'text/html' };
    world.simulator.inject({ method: 'GET', path: CONTENT, status: 200, body, headers, times: 3 });
    const early = await world.call('get_page_content', { pageId: page.id });
    assert.match(early.text, /shallots/);
    assert.equal(early.source, 'mirror');
    world.clock.advance(30 * SECOND);
    const late = await world.call('get_page_content', { pageId: page.id });
    assert.match(late.text, /turnip/);
    assert.equal(late.source, 'onenote');
  });
}

test('once our append has shown, the user can remove it and the page still reads as current', async (t) => {
  const world = await synced(t, MILD_QUIRKS);
  const pageId = world.soup.id;
  for (const markdown of ['turnip', 'swede']) await world.call('append_to_page', { pageId, markdown });
  await world.call('get_page_content', { pageId });
  world.account.editPage(world.soup, { html: '<p>start again</p>' });
  world.clock.advance(31 * SECOND);
  const { source, text } = await world.call('get_page_content', { pageId });
  assert.match(text, /start again/);
  assert.equal(source, 'onenote');
});

test('a search does not wait for a new page that OneNote has denied for a while', async (t) => {
  const world = await synced(t, { newPageHiddenMs: MINUTE });
  await world.call('create_page', { sectionId: world.recipes.id, title: 'Stew', markdown: 'turnip' });
  world.clock.advance(20 * SECOND);
  const startedAt = world.clock.now();
  const { source, matches } = await world.call('search_pages', { query: 'Stew' });
  assert.deepEqual([source, titles(matches), world.clock.now() - startedAt], ['mirror', ['Stew'], 0]);
});

test('a delete finds a bin that the mirror lacks, after a long wait or when the tree cannot be read', async (t) => {
  for (const isTreeDown of [false, true]) {
    const world = await synced(t, { contentLagMs: 20 * SECOND });
    await world.call('append_to_page', { pageId: world.soup.id, markdown: 'turnip' });
    const bin = world.account.addSection(world.home, 'Deleted by Claude');
    if (isTreeDown) world.simulator.inject({ path: TREE, status: 503, times: ALWAYS });
    const { sectionId } = await world.call('delete_page', { pageId: world.soup.id, title: 'Soup' });
    assert.equal(sectionId, bin.id);
    assert.equal(
      world.simulator.requests.some(({ status }) => status === 409),
      isTreeDown,
    );
  }
});

test('a clock that is set forward does not make our last edit look settled', async (t) => {
  for (const jumpMs of [3 * MINUTE, DAY]) {
    const world = await worldFor(t, { build: smallAccount, quirks: { contentLagMs: 90 * SECOND } });
    const pageId = world.monday.id;
    await world.sync();
    await world.call('append_to_page', { pageId, markdown: 'postscript' });
    const later = await world.another(
      {},
      { now: () => world.clock.now() + jumpMs, sleep: (ms) => world.clock.sleep(ms) },
    );
    await later.sync();
    assert.notEqual((await later.call('get_page_content', { pageId })).source, 'onenote');

    await later.call('update_page_title', { pageId, newTitle: 'Renamed' });
    const move = ['move_page', { pageId, sectionId: world.recipes.id }];
    assert.match(await later.refusal(...move), /does not show the last write/);
    world.clock.advance(2 * MINUTE);
    assert.match(world.account.page((await later.call(...move)).id).body, /postscript/);
  }
});

test('a process that starts after the clock was set back finishes a move, though not early', async (t) => {
  const world = await synced(t);
  world.account.touch(world.diary);
  await world.call('move_page', { pageId: world.monday.id, sectionId: world.recipes.id });
  const clock = { now: () => world.clock.now() - DAY, sleep: (ms) => world.clock.sleep(ms) };
  for (const hasOriginal of [true, false]) {
    world.clock.advance(70 * SECOND);
    await (await world.another({}, clock)).sync();
    assert.equal(world.diary.pages.includes(world.monday), hasOriginal);
  }
});
