import assert from 'node:assert/strict';
import { test } from 'node:test';
import { resetMirror } from '../../lib/mirror/reset.ts';
import { DAY, HOUR, MINUTE } from '../../lib/simulator/clock.ts';
import { toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { dataAddress, historyWith, square, unwrapped, worldWithPage } from './support.ts';

const changedLines = ({ text }) =>
  unwrapped(text)
    .split('\n')
    .filter((line) => /^[-+](?!--|\+\+)/.test(line));
const changesOf = (world, since, pageId = world.pageId) => world.call('get_page_changes', { pageId, since });

/** A page that said "quokka", and has said "wombat" since `world.start`. */
async function editedWorld(t, options) {
  const world = await worldWithPage(t, '<p>same</p><p>quokka</p>', options);
  const start = world.now();
  world.type('quokka', 'wombat');
  await world.sync();
  world.clock.advance(HOUR);
  return { ...world, start };
}

test('the diff starts from the version that stood at the date, and no record is not called no change', async (t) => {
  const world = await editedWorld(t);
  world.clock.advance(DAY);
  const tuesday = world.now();
  const quiet = await changesOf(world, tuesday);
  assert.deepEqual([quiet.changed, quiet.complete, quiet.text], [false, true, '']);

  world.type('wombat', 'numbat');
  const edit = await world.edit('same', 'ours');
  assert.deepEqual(changedLines(await changesOf(world, world.start)), ['-same', '+ours', '-quokka', '+numbat']);
  const lately = await changesOf(world, tuesday);
  assert.equal(unwrapped(lately.text), '--- before\n+++ now\n@@ -1,3 +1,3 @@\n-same\n+ours\n \n-wombat\n+numbat');
  assert.deepEqual(
    lately.changes.map(({ changeId, kind }) => [changeId, kind]),
    [[edit.changeId, 'edit']],
  );

  const unknown = await changesOf(world, '7d', world.inbox.pages[0].id);
  assert.deepEqual([unknown.changed, unknown.complete], [undefined, false]);
  assert.match(unknown.notes[0], new RegExp(`no record of this page from before ${unknown.historySince}`));
  assert.match(await world.refusal('get_page_changes', { pageId: world.pageId, since: '2099-01-01' }), /future/);
});

test('strokes, the title and mere formatting are reported', async (t) => {
  const [one, two, three] = ['one', 'two', 'seven'].map((word, at) => writeLines([word], { x: 60, y: 400 + 50 * at }));
  const world = await worldWithPage(t, '<p>a</p>', { ink: toInkml([...one, ...two]) });
  const start = world.now();
  world.type('>a<', '><span style="color:red">a</span><');
  assert.match((await changesOf(world, start)).notes.join(), /colours/);
  world.clock.advance(HOUR);
  world.account.editPage(world.page, { ink: toInkml([...one, ...three]), title: 'Scheme' });
  const { ink, previousTitle, changed } = await changesOf(world, start);
  assert.deepEqual(
    [ink, previousTitle, changed],
    [{ strokesAdded: three.length, strokesErased: two.length }, 'Plan', true],
  );
});

test('a backfill, a quiet sync and new generated ids touch no history', async (t) => {
  const world = await worldWithPage(t, '<p>a</p>');
  const start = world.now();
  const reads = t.mock.method(world.runtime.documents, 'get');
  world.account.editPage(world.page, { html: world.page.body });
  world.account.addPage(world.inbox, { title: 'New', html: '<p>b</p>' });
  assert.equal((await world.sync()).pagesUpdated, 2);
  await world.sync();
  assert.ok(reads.mock.callCount() > 0);
  assert.deepEqual(
    reads.mock.calls.filter((call) => call.arguments[0].includes('/history/')),
    [],
  );
  assert.deepEqual(historyWith(world, 'html'), []);
  const { changed, complete } = await changesOf(world, start);
  assert.deepEqual([changed, complete], [false, true]);
});

test('a page that changed and changed back is not called unchanged in between', async (t) => {
  const world = await worldWithPage(t, '<p>a</p>');
  const edit = await world.edit('a', 'b');
  world.clock.advance(HOUR);
  await world.undo(edit);
  const between = new Date(world.clock.now() + 1000).toISOString();
  world.clock.advance(HOUR);
  assert.deepEqual(changedLines(await changesOf(world, between)), ['-b', '+a']);
});

test('history follows a page that we move, and one that the user moves', async (t) => {
  const world = await editedWorld(t);
  const edit = await world.edit('same', 'ours');
  world.clock.advance(HOUR);
  const { id } = await world.call('move_page', { pageId: world.pageId, sectionId: world.archive.id });
  let page = world.account.page(id);
  for (const [section, notice] of [
    [world.inbox, world.sweep],
    [world.archive, () => undefined],
  ]) {
    world.clock.advance(HOUR);
    await world.sync();
    page = world.account.movePage(page, section);
    world.clock.advance(HOUR);
    await notice();
    assert.deepEqual(changedLines(await changesOf(world, world.start, page.id)), [
      '-same',
      '+ours',
      '-quokka',
      '+wombat',
    ]);
  }
  await world.undo(edit);
  assert.equal(await world.read(page.id), 'same\n\nwombat');
});

for (const [state, quirks] of Object.entries({
  'that is empty': undefined,
  'that OneNote lists as empty': { sectionsListEmpty: true },
})) {
  test(`history survives a reset, and a sweep of a mirror ${state}`, async (t) => {
    const world = await editedWorld(t);
    await resetMirror(world.runtime);
    const instance = await world.another({ MIRROR_SYNC_REQUEST_BUDGET: quirks ? '120' : '1' });
    Object.assign(world.account.quirks, quirks);
    await instance.sweep({});
    world.account.quirks.sectionsListEmpty = false;
    world.clock.advance(HOUR);
    assert.deepEqual(changedLines(await changesOf({ ...world, ...instance }, world.start)), ['-quokka', '+wombat']);
  });
}

const DEPARTURES = {
  'deletes the page': ({ account, page }) => account.deletePage(page),
  'deletes all pages of its section': ({ account, inbox }) => {
    for (const page of [...inbox.pages]) account.deletePage(page);
  },
  'deletes its section': ({ account, inbox }) => account.deleteSection(inbox),
  'locks its section': ({ account, inbox }) => account.lockSection(inbox),
  'stops mirroring its notebook': (world) =>
    world.another({ MIRROR_NOTEBOOKS: world.account.addNotebook('Other').name }),
  'turns history off': (world) => world.another({ MIRROR_HISTORY_DAYS: '0' }),
};
const picture = await square('teal');
for (const [what, depart] of Object.entries(DEPARTURES)) {
  test(`history is unreadable at once and erased by the sweep, pictures too, when the user ${what}`, async (t) => {
    const world = await editedWorld(t);
    const append = await world.call('append_to_page', {
      pageId: world.pageId,
      markdown: `![](${dataAddress(picture)})`,
    });
    const { changeId } = await world.undo(append);
    assert.ok(historyWith(world, 'quokka').length > 0 && historyWith(world, picture).length > 0);
    world.clock.advance(HOUR);

    const instance = (await depart(world)) ?? world;
    assert.doesNotMatch((await instance.attempt('get_page_changes', { pageId: world.pageId })).blocks.join(), /quokka/);
    assert.equal((await instance.attempt('undo_change', { changeId })).isError, true);
    await instance.sweep();
    assert.deepEqual([historyWith(world, 'html'), historyWith(world, picture)], [[], []]);
  });
}

test('a version is erased 30 days after it was replaced', async (t) => {
  const world = await editedWorld(t);
  world.clock.advance(20 * DAY);
  world.type('wombat', 'numbat');
  await world.sync();
  world.clock.advance(11 * DAY);
  await world.sweep();
  assert.deepEqual(historyWith(world, 'quokka'), []);
  const all = await changesOf(world, world.start);
  assert.deepEqual([changedLines(all), all.complete], [['-wombat', '+numbat'], false]);
});

test("a page edited all day keeps 100 versions, among them each night's, and says where it was thinned", async (t) => {
  const world = await worldWithPage(t, '<p>count 0</p>');
  const times = [];
  for (let count = 1; count <= 120; count++) {
    if (count % 40 === 0) world.clock.advance(12 * HOUR);
    times[count] = world.now();
    world.clock.advance(MINUTE);
    world.account.editPage(world.page, { html: `<p>count ${count}</p>` });
    await world.read();
  }
  assert.equal(historyWith(world, 'count').length, 100);
  assert.deepEqual(changedLines(await changesOf(world, times[40])), ['-count 39', '+count 120']);
  for (let count = 2; count <= 30; count += 7) {
    const result = await changesOf(world, times[count]);
    const isExact = changedLines(result)[0] === `-count ${count - 1}`;
    assert.equal(/not kept/.test(result.notes?.join()), !isExact, result.blocks.join());
  }
});

test('a long diff comes in parts', async (t) => {
  const lines = (word) => Array.from({ length: 900 }, (_, at) => `<p>${word} line number ${at} of many</p>`).join('');
  const world = await worldWithPage(t, lines('old'));
  world.account.editPage(world.page, { html: lines('new') });
  const first = await changesOf(world, '10min');
  const rest = await world.call('get_page_changes', { pageId: world.pageId, since: '10min', cursor: first.nextCursor });
  assert.deepEqual([changedLines(first).length + changedLines(rest).length, rest.nextCursor], [1800, undefined]);
});

test("a deleted page's history does not pass to a copy of it", async (t) => {
  const world = await editedWorld(t);
  await world.call('move_page', { pageId: world.pageId, sectionId: world.archive.id, keepOriginal: true });
  world.clock.advance(HOUR);
  world.account.deletePage(world.page);
  await world.sweep();
  assert.deepEqual(historyWith(world, 'quokka'), []);
});

for (const [when, sweeps] of Object.entries({ 'before the sweep': false, 'after the sweep': true })) {
  test(`a page's only version survives a move by the user, however long ago it was fetched, ${when}`, async (t) => {
    const world = await worldWithPage(t, '<p>quokka</p>');
    const start = world.now();
    world.clock.advance(40 * DAY);
    await world.sync();
    assert.deepEqual(historyWith(world, 'quokka'), []);
    const page = world.account.movePage(world.page, world.archive);
    for (const word of ['wombat', 'numbat']) {
      world.account.editPage(page, { html: `<p>${word}</p>` });
      world.clock.advance(HOUR);
      await world.sync();
    }
    if (sweeps) await world.sweep();
    const changes = await changesOf(world, start, page.id);
    assert.deepEqual([changedLines(changes), changes.complete], [['-quokka', '+numbat'], true]);
  });
}

test("a deleted page's only version is erased by the sweep, and does not pass to the user's copy of it", async (t) => {
  const world = await worldWithPage(t, '<p>quokka</p>');
  world.account.editPage(world.account.copyPage(world.page, world.archive), { html: '<p>wombat</p>' });
  await world.sync();
  world.clock.advance(HOUR);
  world.account.deletePage(world.page);
  await world.sync();
  await world.sweep();
  assert.deepEqual(historyWith(world, 'quokka'), []);
});
