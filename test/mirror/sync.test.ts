import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handleRenderInk, handleSweep, handleSync } from '../../lib/mirror/sync/messages.ts';
import { takeLease } from '../../lib/platform/lease.ts';
import { LocalQueue } from '../../lib/platform/local/queue.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../lib/simulator/clock.ts';
import { ALWAYS, CONTENT, inkOf, listingOf, smallAccount, TREE, titles } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

/** With a maximum age of a year, reads show what sync stored and nothing that they fetched themselves. */
const TRUSTING = { MIRROR_MAX_AGE_SECONDS: String(365 * 24 * 3600) };

/** Longer than OneNote takes to show an edit. */
const SETTLED = 3 * MINUTE;

async function synced(t, options = {}) {
  const world = await worldFor(t, { build: smallAccount, ...options, env: { ...TRUSTING, ...options.env } });
  await world.sync();
  world.clock.advance(MINUTE);
  return {
    ...world,
    /** Lets the last change settle, syncs, and moves on. */
    async resync(job = world.sync) {
      world.clock.advance(SETTLED);
      const report = await job();
      world.clock.advance(MINUTE);
      return report;
    },
    async found(query) {
      const { matches, cost } = await world.costed('search_pages', { query });
      const own = world.simulator.requests.slice(-cost || Infinity);
      assert.ok(!own.some(({ path }) => path.endsWith('/pages')), 'sync left a listing undone');
      return titles(matches);
    },
    blobs: async (prefix) =>
      (await Array.fromAsync(world.runtime.blobs.list(`mirror/${prefix}/`))).map(({ name }) => name),
  };
}

test('a first sync stores every page at one request each, and a quiet one costs one request', async (t) => {
  const world = await worldFor(t, { build: smallAccount, quirks: { treeNamesNestedGroups: true } });
  const first = await world.sync();
  assert.deepEqual([first.requests, first.pagesUpdated, first.finished], [1 + 3 + 5, 5, true]);
  world.clock.advance(HOUR);
  const reads = world.runtime.counts.reads;
  assert.equal((await world.sync()).requests, 1);
  assert.ok(world.runtime.counts.reads - reads <= 10);
});

test('a failed, partial or cut-off listing or download deletes nothing and stores nothing', async (t) => {
  for (const fault of [{ status: 503 }, { cut: 'mid-body' }, { cut: 'silently' }, { status: 200, body: '{}' }]) {
    const world = await synced(t);
    world.account.editPage(world.monday, { html: '<p>saw a kingfisher</p>' });
    world.account.editPage(world.sketch, { ink: inkOf('newer ink') });
    world.simulator.inject({ ...fault, path: listingOf(world.diary), times: ALWAYS });
    assert.equal((await world.resync()).sectionsFailed, 1);
    assert.equal((await world.call('list_pages', { sectionId: world.diary.id })).pages.length, 3);

    world.simulator.clearFaults();
    world.simulator.inject({ ...fault, path: CONTENT, times: ALWAYS });
    assert.equal((await world.resync()).pagesFailed, 2, JSON.stringify(fault));
    const stale = await world.call('get_page_content', { pageId: world.monday.id });
    assert.deepEqual([stale.source, stale.text.includes('heron')], ['mirror', true]);

    world.simulator.clearFaults();
    assert.equal((await world.resync()).pagesUpdated, 2);
    assert.deepEqual(await world.found('kingfisher'), ['Monday']);
  }
});

test('a listing of many batches that fails part way deletes nothing', async (t) => {
  const build = (account) => {
    const big = account.addSection(account.addNotebook('Big'), 'Big');
    for (let page = 0; page < 230; page++) account.addPage(big, { title: `Page ${page}`, html: '<p>x</p>' });
    return { big };
  };
  const world = await synced(t, { build });
  world.account.deletePage(world.account.pages()[0]);
  world.simulator.inject({ path: listingOf(world.big), skip: 1, status: 503, times: ALWAYS });
  assert.equal((await world.resync()).pagesDeleted, 0);
  world.simulator.clearFaults();
  assert.equal((await world.resync()).pagesDeleted, 1);
  assert.equal((await world.call('list_pages', { sectionId: world.big.id })).total, 229);
});

test('changed pages that a run had no budget for are fetched by the next, with no second listing', async (t) => {
  const world = await synced(t, { env: { MIRROR_SYNC_REQUEST_BUDGET: '3' } });
  for (const page of [world.monday, world.tuesday, world.sketch])
    world.account.editPage(page, { html: '<p>otter</p>' });
  const first = await world.resync(() => world.sync({}));
  assert.deepEqual([first.requests, first.pagesUpdated, first.finished], [3, 1, false]);
  const second = await world.resync(() => world.sync({}));
  assert.deepEqual([second.sections, second.pagesUpdated, second.finished], [0, 2, true]);
});

test('every run makes progress on the smallest budget, and a busy section starves no other', async (t) => {
  const world = await synced(t, { env: { MIRROR_SYNC_REQUEST_BUDGET: '1' } });
  world.account.editPage(world.soup, { html: '<p>nettles</p>' });
  for (let run = 0; run < 5; run++) {
    world.account.editPage(world.monday, { html: `<p>edit ${run}</p>` });
    const { sections, pagesUpdated } = await world.resync(() => world.sync({}));
    assert.equal(sections + pagesUpdated, 1);
  }
  assert.equal(await world.spent(() => world.call('get_page_content', { pageId: world.soup.id })), 0);
  assert.deepEqual((await world.call('search_pages', { query: 'nettles' })).total, 1);
});

test('a failed tree read deletes nothing, does not stop page work, and is not reported as fresh', async (t) => {
  const world = await worldFor(t, { build: smallAccount, env: { MIRROR_SYNC_REQUEST_BUDGET: '6' } });
  await world.sync({});
  world.clock.advance(HOUR);
  world.simulator.inject({ path: TREE, status: 503, times: ALWAYS });
  const report = await world.sync();
  assert.deepEqual([report.treeFailure, report.finished, report.remaining.pages], ['unavailable', false, 0]);
  const { source, notebooks, reason } = await world.call('list_notebooks');
  assert.deepEqual([source, notebooks.length], ['mirror', 2]);
  assert.match(reason, /could not be checked/);
  assert.equal((await world.call('search_pages', { query: 'barley' })).source, 'mirror');
});

test('an edit that leaves the page stamp alone arrives, and counts as recent', async (t) => {
  const world = await synced(t);
  world.account.editPage(world.soup, { html: '<p>fennel</p>' }, { silent: true });
  world.account.editPage(world.tuesday, { html: '<p>hail</p>' }, { silent: true });
  const report = await world.resync();
  assert.deepEqual(
    [report.pagesUpdated, report.pagesSkipped],
    [2, 1],
    'the search goes newest first, and stops at the edit',
  );
  assert.deepEqual(titles((await world.call('list_recent_pages', { since: '1h' })).pages), ['Soup', 'Tuesday']);
  assert.equal((await world.resync()).requests, 1);
});

test('an ink-only edit arrives', async (t) => {
  const world = await synced(t);
  const before = await world.call('get_page_content', { pageId: world.sketch.id });
  world.account.editPage(world.sketch, { ink: inkOf('hello ink', 'and more') }, { silent: true });
  await world.resync();
  const after = await world.costed('get_page_content', { pageId: world.sketch.id });
  assert.equal(after.cost, 0);
  assert.ok(after.ink.strokeCount > before.ink.strokeCount);
  assert.notDeepEqual(after.images, before.images);
});

test('the sweep finds a rename, and a hidden edit beside a visible one', async (t) => {
  const world = await synced(t);
  world.account.editPage(world.soup, { title: 'Broth' });
  world.account.editPage(world.tuesday, { html: '<p>hail</p>' });
  world.account.editPage(world.monday, { html: '<p>curlew</p>' }, { silent: true });
  assert.equal((await world.resync()).pagesUpdated, 1);
  assert.equal((await world.resync(world.sweep)).pagesUpdated, 2);
  assert.deepEqual([await world.found('broth'), await world.found('curlew')], [['Broth'], ['Monday']]);
});

test('a second edit within the same second as the first arrives', async (t) => {
  const world = await synced(t);
  for (const word of ['plover', 'dunlin']) {
    world.account.editPage(world.monday, { html: `<p>${word}</p>` });
    await world.sync();
    assert.deepEqual(await world.found(word), ['Monday']);
  }
});

test('page moves, section moves and section renames arrive', async (t) => {
  const world = await synced(t);
  const { account } = world;
  account.movePage(world.monday, world.recipes);
  account.moveSection(world.diary, account.addGroup(account.addGroup(world.home, 'Old'), 'Older'));
  account.renameSection(account.moveSection(world.plans, world.home), 'Schemes');
  await world.resync();
  const { pages } = await world.call('list_recent_pages');
  assert.deepEqual(pages.map(({ path, title }) => `${path}/${title}`).sort(), [
    'Home/Old/Older/Diary/Sketch',
    'Home/Old/Older/Diary/Tuesday',
    'Home/Recipes/Monday',
    'Home/Recipes/Soup',
    'Home/Schemes/Launch',
  ]);
});

for (const treeNamesNestedGroups of [true, false]) {
  test(`sections in nested groups are found and watched (Graph ${treeNamesNestedGroups ? 'names' : 'hides'} them)`, async (t) => {
    const world = await synced(t, { quirks: { treeNamesNestedGroups } });
    const { account } = world;
    const deep = account.addSection(
      account.addGroup(account.addGroup(account.addGroup(world.projects, 'B'), 'C'), 'D'),
      'Deep',
    );
    const page = account.addPage(deep, { title: 'Buried', html: '<p>amber</p>' });
    await world.resync(world.sweep);
    await world.resync();
    assert.deepEqual(await world.found('amber'), ['Buried']);
    account.editPage(page, { html: '<p>jet</p>' });
    assert.equal((await world.resync()).pagesUpdated, 1);
  });
}

test('a deleted page, section or notebook leaves the mirror, the index and the blobs', async (t) => {
  const world = await synced(t);
  await handleRenderInk(world.mirror, { pageId: world.sketch.id });
  assert.deepEqual([(await world.blobs('content')).length, (await world.blobs('tiles')).length], [6, 1]);
  world.account.deletePage(world.sketch);
  world.account.deleteSection(world.recipes);
  world.account.deleteNotebook(world.work);
  assert.equal((await world.resync()).pagesDeleted, 3);
  assert.deepEqual(titles((await world.call('list_recent_pages')).pages), ['Monday', 'Tuesday']);
  assert.match(await world.refusal('get_page_content', { pageId: world.soup.id }), /not found/i);
  await world.resync(world.sweep);
  const counts = await Promise.all(
    ['content', 'tiles', 'sections', 'catalogs'].map(async (kind) => (await world.blobs(kind)).length),
  );
  assert.deepEqual(counts, [2, 0, 1, 1]);
});

test('locked sections and broken pages are recorded with their cause and hold up nothing else', async (t) => {
  const build = (account) => {
    const built = smallAccount(account);
    account.addPage(account.addSection(built.home, 'Secret', { locked: true }), { title: 'Hidden' });
    const broken = Array.from({ length: 12 }, (_, index) => account.addPage(built.diary, { title: `Broken ${index}` }));
    account.addPage(built.diary, { title: 'Scrawl', html: '<p>legible part</p>', ink: '<ink><trace>1 2, x' });
    return { ...built, broken };
  };
  const world = await worldFor(t, { build });
  for (const page of world.broken) world.simulator.inject({ path: page.id, status: 504, times: ALWAYS });
  const report = await world.sync();
  assert.deepEqual(
    [report.pagesUpdated, report.pagesFailed, report.sectionsFailed, report.sectionsLocked],
    [6, 12, 0, 1],
  );
  const { unreadableSections, failedPages } = await world.call('get_status');
  assert.deepEqual(
    unreadableSections.map(({ path }) => path),
    ['Home/Secret'],
  );
  assert.match(unreadableSections[0].cause, /password/);
  assert.match(failedPages[0].cause, /504/);
  await world.sync();
  await world.sync();
  assert.equal((await world.sync()).requests, 1, 'a lasting fault stops costing requests');
});

test('an expired lease holder cannot release or overwrite its successor', async (t) => {
  const world = await synced(t);
  const expired = await takeLease(world.runtime, 'sync');
  assert.equal(await world.spent(async () => assert.equal(await world.sync(), undefined)), 0);
  world.clock.advance(10 * MINUTE);
  const successor = await takeLease(world.runtime, 'sync');
  assert.equal(await expired.keep(), false);
  await expired.release();
  assert.equal(await takeLease(world.runtime, 'sync'), undefined);
  await successor.release();
  assert.equal((await world.sync()).finished, true);
});

test('an old render never replaces newer ink or revives a deleted page', async (t) => {
  const world = await synced(t);
  const late = { pageId: world.sketch.id };
  world.account.editPage(world.sketch, { ink: inkOf('quite different') });
  await world.resync();
  const fresh = await world.call('get_page_content', late);
  assert.equal(
    await world.spent(() => Promise.all([handleRenderInk(world.mirror, late), handleRenderInk(world.mirror, late)])),
    0,
  );
  assert.deepEqual((await world.call('get_page_content', late)).images, fresh.images);
  world.account.deletePage(world.sketch);
  await world.resync();
  await handleRenderInk(world.mirror, late);
  assert.deepEqual(await world.found('caption'), []);
});

test('a backfill continues by message, recent pages first, and malformed messages are acknowledged', async (t) => {
  const queue = new LocalQueue(() => {});
  const world = await worldFor(t, { build: smallAccount, queue, env: { MIRROR_SYNC_REQUEST_BUDGET: '3' } });
  queue.subscribe('sync', (message) => handleSync(world.mirror, message));
  await queue.publish('sync', {});
  await queue.idle();
  const fetched = world.simulator.requests.filter(({ path }) => CONTENT.test(path));
  assert.deepEqual([fetched.length, fetched.at(-1).path.includes(world.soup.id)], [5, true]);
  for (const handle of [handleSync, handleSweep, handleRenderInk]) await handle(world.mirror, 'nonsense');
  assert.equal(world.runtime.logs.filter(({ event }) => event === 'message-dropped').length, 3);
});

test('unmirrored notebooks keep their structure only, and frozen ones are filled once', async (t) => {
  const world = await synced(t, {
    env: { MIRROR_NOTEBOOKS: ' nowhere', MIRROR_FROZEN_NOTEBOOKS: 'HOME', MIRROR_MAX_AGE_SECONDS: '30' },
  });
  assert.equal((await world.call('list_notebooks')).notebooks.length, 2);
  assert.match((await world.call('get_page_content', { pageId: world.launch.id })).text, /spring/);
  assert.equal((await world.blobs('content')).length, 5);

  world.account.editPage(world.soup, { html: '<p>fennel</p>' });
  const report = await world.resync();
  assert.deepEqual([report.requests, report.unmatchedNotebooks], [1, ['nowhere']]);
  await world.resync(world.sweep);
  const old = await world.call('get_page_content', { pageId: world.soup.id });
  assert.deepEqual([old.source, old.text.includes('barley')], ['best-available', true]);
  await world.resync(() => world.sweep({ includeFrozen: true }));
  assert.match((await world.call('get_page_content', { pageId: world.soup.id })).text, /fennel/);
});

test('nightly sweeps relist every section within a week on a small budget', async (t) => {
  const build = (account) => {
    const notebook = account.addNotebook('Many');
    for (let index = 0; index < 60; index++)
      account.addPage(account.addSection(notebook, `S${index}`), { title: 'Before' });
  };
  const world = await synced(t, { build, env: { MIRROR_SYNC_REQUEST_BUDGET: '12' } });
  world.clock.advance(10 * DAY);
  const since = world.simulator.requests.length;
  for (let night = 0; night < 7; night++) {
    assert.ok((await world.sweep({})).requests <= 12);
    world.clock.advance(DAY);
  }
  assert.equal(
    new Set(
      world.simulator.requests
        .slice(since)
        .filter(({ path }) => path.endsWith('/pages'))
        .map(({ path }) => path),
    ).size,
    60,
  );
});

test('lost blobs are fetched again', async (t) => {
  for (const kind of ['content', 'sections', 'catalogs']) {
    const world = await synced(t);
    for (const name of await world.blobs(kind)) await world.runtime.blobs.delete(name);
    const restarted = await world.another();
    await restarted.sweep();
    world.clock.advance(SECOND);
    await restarted.sync();
    assert.equal((await world.blobs('content')).length, 6, kind);
    assert.deepEqual(titles((await restarted.call('search_pages', { query: 'barley' })).matches), ['Soup']);
  }
});

const longSection = (account) => {
  const long = account.addSection(account.addNotebook('Long'), 'Long');
  const page = (index) =>
    account.addPage(long, { title: `Page ${index}`, html: '<p>x</p>', modified: account.clock.now() - index * DAY });
  return { long, pages: Array.from({ length: 40 }, (_, index) => page(index + 1)) };
};

test('our own write starts no search for an edit, even when OneNote dates it later', async (t) => {
  const world = await synced(t, { build: longSection });
  await world.call('append_to_page', { pageId: world.pages[30].id, markdown: 'ours' });
  world.long.modified += 3 * SECOND;
  assert.equal((await world.resync()).requests, 3);
});

test('a second hidden edit to a page ends the search for it and counts as recent', async (t) => {
  const world = await synced(t, { build: longSection });
  world.account.editPage(world.pages[0], { html: '<p>one</p>' });
  await world.sync();
  world.clock.advance(2 * DAY);
  world.account.editPage(world.pages[0], { html: '<p>two</p>' }, { silent: true });
  world.clock.advance(SECOND);
  await world.call('get_page_content', { pageId: world.pages[0].id });
  assert.ok((await world.resync()).requests <= 3);
  assert.deepEqual(titles((await world.call('list_recent_pages', { since: '1h' })).pages), ['Page 1']);
});

test('a stamp that moved for nothing is looked into at once, and once more when it has settled', async (t) => {
  const world = await synced(t, { build: longSection });
  world.long.modified = world.clock.now();
  const fetches = async () => (await world.sync()).pagesSkipped;
  assert.deepEqual([await fetches(), await fetches()], [40, 0]);
  world.clock.advance(SETTLED);
  assert.deepEqual([await fetches(), await fetches()], [40, 0]);
});

test('a notebook whose groups are refused holds up nothing, and search says what it lacks', async (t) => {
  const world = await worldFor(t, { build: smallAccount });
  world.simulator.inject({ path: '/sectionGroups', status: 403, code: 10008, times: ALWAYS });
  const { finished, problem, pagesUpdated } = await world.sync();
  assert.deepEqual([finished, problem, pagesUpdated, (await world.sync()).requests], [true, undefined, 5, 1]);
  assert.match((await world.call('search_pages', { query: 'x' })).coverage.notCovered.join(), /refuses to show/);
});

test('while the mirror is filling, a search of everything spends requests only on changes', async (t) => {
  const build = (account) => {
    const notebook = account.addNotebook('Many');
    const sections = Array.from({ length: 60 }, (_, index) => account.addSection(notebook, `S${index}`));
    return { pages: sections.map((section) => account.addPage(section, { title: section.name, html: '<p>x</p>' })) };
  };
  const world = await worldFor(t, { build, env: { MIRROR_SYNC_REQUEST_BUDGET: '5' } });
  await world.sync({});
  world.clock.advance(MINUTE);
  const everywhere = await world.costed('search_pages', { query: 'S59' });
  assert.deepEqual([everywhere.cost, everywhere.source], [1, 'mirror']);
  assert.match(everywhere.coverage.notCovered.join(), /57 sections skipped/);
  assert.deepEqual(titles((await world.call('search_pages', { query: 'S59', path: 'Many/S59' })).matches), ['S59']);
});
