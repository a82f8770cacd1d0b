import assert from 'node:assert/strict';
import { test } from 'node:test';
import { digest } from '../../lib/platform/hash.ts';
import { MINUTE } from '../../lib/simulator/clock.ts';
import { ALWAYS, inkOf, smallAccount, titles } from '../support/accounts.ts';
import { openWorld, worldFor } from '../support/world.ts';

function build(account) {
  const built = smallAccount(account);
  const picture = account.addResource(Buffer.from('picture'), 'image/png');
  const html = `<p data-tag="to-do">precious words</p><img src="${picture}" data-src-type="image/png" width="10" height="10" />`;
  return { ...built, precious: account.addPage(built.diary, { title: 'Precious', html, ink: inkOf('only copy') }) };
}

/** An account that nobody has touched for a quarter of an hour. */
async function quietWorld(t, options = {}) {
  const world = await worldFor(t, { build, ...options });
  world.clock.advance(10 * MINUTE);
  return world;
}

async function syncLater(world) {
  world.clock.advance(2 * MINUTE);
  await world.sync();
}

const sent = (world, method) => world.simulator.requests.filter((request) => request.method === method);
const homes = (world) => wholeCopies(world).map((page) => page.section.name);
const listed = async (world, section) => titles((await world.call('list_pages', { sectionId: section.id })).pages);

const wholeCopies = ({ account, precious }) =>
  account.pages().filter((page) => {
    const picture = /precious words.*<img[^>]*\/resources\/([^/]+)/s.exec(page.body)?.[1];
    return page.ink === precious.ink && account.state.resources.has(picture);
  });

const REQUESTS = {
  move: (world) => ['move_page', { pageId: world.precious.id, sectionId: world.recipes.id }],
  delete: (world) => ['delete_page', { pageId: world.precious.id, title: 'precious' }],
};

test('a deleted page goes to the bin, leaves the to-dos, and comes back', async (t) => {
  const world = await quietWorld(t);
  await world.sync();
  const deleted = await world.call(...REQUESTS.delete(world));
  assert.deepEqual([deleted.path, wholeCopies(world).map((page) => page.id)], ['Home/Deleted by Claude', [deleted.id]]);
  assert.deepEqual(titles((await world.call('list_pages', { sectionId: world.diary.id })).pages), [
    'Monday',
    'Sketch',
    'Tuesday',
  ]);
  assert.equal((await world.call('list_todos')).total, 0);
  assert.ok((await world.refusal('get_page_content', { pageId: world.precious.id })).includes(deleted.id));
  assert.match(await world.refusal('delete_page', { pageId: deleted.id, title: 'Precious' }), /already in/);

  const restored = await world.call('move_page', { pageId: deleted.id, sectionId: deleted.previousSectionId });
  assert.deepEqual(
    (await world.call('list_todos')).todos.map((todo) => [todo.pageId, todo.path]),
    [[restored.id, 'Home/Diary']],
  );
  await world.call('delete_page', { pageId: world.soup.id, title: 'Soup' });
  assert.equal(world.home.sections.length, 3, 'one bin serves the notebook');
});

test('with an empty mirror, a delete finds its notebook in the tree', async (t) => {
  const world = await worldFor(t, { build });
  world.simulator.inject({ path: /\/sections\/[^/]+$/, status: 400, times: Infinity });
  assert.equal((await world.call(...REQUESTS.delete(world))).path, 'Home/Deleted by Claude');
});

test('keepOriginal copies, and a page that was just written moves with that write', async (t) => {
  const world = await worldFor(t, { build });
  await world.call('append_to_page', { pageId: world.precious.id, markdown: 'postscript' });
  await world.call('update_page_title', { pageId: world.precious.id, newTitle: 'Renamed' });
  const { id, title } = await world.call('move_page', { ...REQUESTS.move(world)[1], keepOriginal: true });
  assert.deepEqual([title, wholeCopies(world).length], ['Renamed', 2]);
  assert.match((await world.call('get_page_content', { pageId: id })).text, /postscript/);
});

for (const copies of ['stall', 'fail', 'lose-ink', 'lose-images', 'lose-bytes', 'lose-text']) {
  test(`the original stays when copies ${copies}`, async (t) => {
    const world = await worldFor(t, { build, quirks: { copies } });
    for (const request of Object.values(REQUESTS))
      assert.match(await world.refusal(...request(world)), /original page is untouched/);
    assert.deepEqual(wholeCopies(world), [world.precious]);
  });
}

test('a move compares every file, over several runs if need be', async (t) => {
  const world = await quietWorld(t, { limits: true });
  const addSlides = (count) => {
    const urls = Array.from({ length: count }, (_, at) =>
      world.account.addResource(Buffer.from(`slide ${at}`), 'image/png'),
    );
    const html = urls.map((url) => `<img src="${url}" width="10" height="10" />`).join('');
    return { pageId: world.account.addPage(world.diary, { title: 'Slides', html }).id, sectionId: world.recipes.id };
  };
  const { resources } = world.account.state;
  const damaged = addSlides(14);
  const damage = () => resources.set([...resources.keys()].at(-3), { bytes: Buffer.from('slide'), type: 'image/png' });
  world.simulator.inject({ path: '/resources/', before: damage });
  assert.match(await world.refusal('move_page', damaged), /original page is untouched.*differs/);

  const long = addSlides(70);
  const downloads = () => world.simulator.requests.filter(({ path }) => path.includes('/resources/')).length;
  const before = downloads();
  assert.match(await world.refusal('move_page', long), /untouched.*minute's OneNote requests.*stored/);
  await syncLater(world);
  assert.deepEqual([world.account.page(long.pageId), world.account.page(damaged.pageId).title], [undefined, 'Slides']);
  assert.ok(downloads() - before >= 140 && downloads() - before <= 141, `${downloads() - before} downloads`);
});

test('a slow copy is finished by repeating the call, without copying again', async (t) => {
  const world = await quietWorld(t, { quirks: { copyMs: MINUTE, runningCopyPollFails: true } });
  assert.match(await world.refusal(...REQUESTS.move(world)), /still copying/);
  assert.match(await world.refusal('append_to_page', { pageId: world.precious.id, markdown: 'late' }), /moved/);
  world.clock.advance(MINUTE);
  await world.call(...REQUESTS.move(world));
  assert.deepEqual(homes(world), ['Recipes']);
});

test('a copy that a listing shows before the move has found it is verified before anything is written to it', async (t) => {
  const world = await quietWorld(t, { quirks: { copyMs: MINUTE } });
  await world.refusal(...REQUESTS.move(world));
  world.clock.advance(MINUTE);
  const names = { notebookName: 'Home', sectionName: 'Recipes', pageTitle: 'Precious' };
  await world.call('append_to_page_by_name', { ...names, markdown: 'postscript' });
  await syncLater(world);
  assert.deepEqual(homes(world), ['Recipes']);
});

test('in a section that changed lately, the original is hidden at once and removed two minutes later', async (t) => {
  for (const finish of [
    syncLater,
    (world) => world.clock.sleep(2 * MINUTE).then(() => world.call(...REQUESTS.move(world))),
  ]) {
    const world = await worldFor(t, { build });
    await world.sync();
    const moved = await world.call(...REQUESTS.move(world));
    assert.deepEqual([moved.moved, moved.originalPending], [true, true]);
    world.clock.advance(MINUTE);
    await world.sync();
    await world.sweep();
    assert.deepEqual(homes(world), ['Diary', 'Recipes']);
    assert.deepEqual(await listed(world, world.diary), ['Monday', 'Sketch', 'Tuesday']);
    assert.deepEqual(
      (await world.call('search_pages', { query: 'precious' })).matches.map(({ id }) => id),
      [moved.id],
    );
    assert.ok((await world.refusal('append_to_page', { pageId: world.precious.id, markdown: 'x' })).includes(moved.id));
    assert.equal((await world.call('get_status')).moves.next[0].stage, 'original still to go');
    await finish(world);
    assert.deepEqual([homes(world), (await world.call('get_status')).moves], [['Recipes'], undefined]);
  }
});

test('a page that is deleted and restored within two minutes shows once throughout, and ends up once', async (t) => {
  const world = await worldFor(t, { build });
  const deleted = await world.call(...REQUESTS.delete(world));
  const restored = await world.call('move_page', { pageId: deleted.id, sectionId: deleted.previousSectionId });
  await world.call('append_to_page', { pageId: restored.id, markdown: 'back again' });
  assert.deepEqual(await listed(world, world.diary), ['Monday', 'Precious', 'Sketch', 'Tuesday']);
  assert.deepEqual(await listed(world, { id: deleted.sectionId }), []);
  await syncLater(world);
  assert.deepEqual(wholeCopies(world), [world.account.page(restored.id)]);
});

test('an edit that was on its way keeps the original, and get_status says so', async (t) => {
  for (const typedAt of ['before the move', 'just before it was due']) {
    const world = await quietWorld(t, { quirks: { appLagMs: 90_000 } });
    const type = () => world.account.editPage(world.precious, { html: `${world.precious.body}<p>unsynced</p>` });
    if (typedAt === 'before the move') type();
    else world.account.touch(world.diary);
    await world.call(...REQUESTS.move(world));
    world.clock.advance(110_000);
    if (typedAt !== 'before the move') type();
    world.clock.advance(15_000);
    await world.sync();
    await syncLater(world);
    assert.match(world.account.page(world.precious.id).body, /unsynced/);
    assert.match((await world.call('get_status')).moves.failed[0].cause, /changed meanwhile, so both stay/);
    assert.ok((await listed(world, world.diary)).includes('Precious'));
    assert.match(await world.refusal(...REQUESTS.move(world)), /both stay/);
    assert.equal(wholeCopies(world).length, 2);
  }
});

test('the original stays if only a colour changed, or if the user deleted the copy', async (t) => {
  for (const meanwhile of [
    ({ account, precious }) =>
      account.editPage(precious, { html: precious.body.replace('<p ', '<p style="color:red" ') }),
    ({ account, recipes }) => account.deletePage(recipes.pages.at(-1)),
  ]) {
    const world = await worldFor(t, { build });
    await world.call(...REQUESTS.move(world));
    meanwhile(world);
    await syncLater(world);
    assert.deepEqual([sent(world, 'DELETE'), (await world.call('get_status')).moves.failed.length], [[], 1]);
  }
});

for (const confirmed of [true, false]) {
  for (const [user, home] of [
    ['keeps', '01 - Plans'],
    ['deletes', 'Diary'],
  ]) {
    const second = `its second move's delete is ${confirmed ? 'confirmed' : 'unconfirmed'}`;
    test(`a page moved twice ends up once if ${second} and the user ${user} the last copy`, async (t) => {
      const world = await worldFor(t, { build });
      const { account, simulator } = world;
      const first = await world.call(...REQUESTS.move(world));
      const last = await world.call('move_page', { pageId: first.id, sectionId: world.plans.id });
      world.clock.advance(3 * MINUTE);
      // The first section is in use, so the second move gets ahead of the first.
      account.touch(world.diary);
      const outage = () => simulator.inject({ path: first.id, status: 503, times: ALWAYS });
      if (!confirmed) simulator.inject({ method: 'DELETE', after: outage });
      await world.sync();
      simulator.clearFaults();
      assert.deepEqual(homes(world), ['Diary', '01 - Plans']);
      assert.equal((await world.call('get_status')).moves.queued, confirmed ? 1 : 2);

      if (user === 'deletes') account.deletePage(account.page(last.id));
      await syncLater(world);
      assert.deepEqual(homes(world), [home]);
    });
  }
}

test('a copy that the user deletes before it could be read is not said to stay', async (t) => {
  const world = await quietWorld(t, { quirks: { newPageHiddenMs: MINUTE } });
  assert.match(await world.refusal(...REQUESTS.move(world)), /cannot show it yet/);
  world.account.deletePage(world.recipes.pages.at(-1));
  await syncLater(world);
  assert.match(await world.refusal(...REQUESTS.move(world)), /may have been deleted\. The original stays\./);
  assert.deepEqual(homes(world), ['Diary']);
});

test('the original stays if it gains a subpage while it waits', async (t) => {
  const world = await worldFor(t, { build });
  assert.equal((await world.call(...REQUESTS.move(world))).originalPending, true);
  world.account.addPage(world.diary, { title: 'Afterthought', level: 1 });
  await syncLater(world);
  assert.deepEqual(homes(world), ['Diary', 'Recipes']);
  assert.match((await world.call('get_status')).moves.failed[0].cause, /subpages: "Afterthought".*stays too/);
});

test('a copy that is reported failed and arrives anyway is used, and not made again', async (t) => {
  for (const newPageHiddenMs of [0, MINUTE]) {
    const world = await quietWorld(t, { quirks: { copies: 'fail-but-land', newPageHiddenMs } });
    for (let tries = 0; tries < 3 && (await world.attempt(...REQUESTS.move(world))).isError; ) tries++;
    await syncLater(world);
    assert.deepEqual(homes(world), ['Recipes']);
  }
});

test('a DELETE is confirmed by reading, and never follows a throttle without a fresh look', async (t) => {
  const stubborn = await quietWorld(t, { quirks: { firstDeleteFails: true } });
  assert.equal((await stubborn.call(...REQUESTS.move(stubborn))).originalPending, undefined);
  assert.deepEqual(homes(stubborn), ['Recipes']);

  const world = await quietWorld(t);
  const type = () => world.account.editPage(world.precious, { html: '<p>typed during the wait</p>' });
  world.simulator.inject({ method: 'DELETE', status: 429, after: type });
  assert.match(await world.refusal(...REQUESTS.move(world)), /changed meanwhile/);
  assert.ok(world.account.page(world.precious.id));
});

test('a slow OneNote and a slow store are no reason to hold a write back', async (t) => {
  const world = await quietWorld(t);
  world.simulator.inject({ times: ALWAYS, before: () => world.clock.advance(2100) });
  const { documents } = world.runtime;
  const { put } = documents;
  documents.put = (path, ...rest) => {
    if (path.includes('/graph/')) world.clock.advance(1100);
    return put(path, ...rest);
  };
  await world.call('append_to_page', { pageId: world.soup.id, markdown: 'salt' });
  await world.attempt(...REQUESTS.move(world));
  await syncLater(world);
  assert.deepEqual(homes(world), ['Recipes']);
});

test('two instances that move one page make one copy, and an append beside them survives', async (t) => {
  const world = await quietWorld(t, { latencyMs: 2 });
  const [second, third] = [await world.another(), await world.another()];
  const [appended, ...moves] = await Promise.all([
    third.attempt('append_to_page', { pageId: world.precious.id, markdown: 'postscript' }),
    world.call(...REQUESTS.move(world)),
    second.call(...REQUESTS.move(world)),
  ]);
  await syncLater(world);
  assert.deepEqual([homes(world), moves[0].id], [['Recipes'], moves[1].id]);
  assert.equal(world.account.page(moves[0].id).body.includes('postscript'), !appended.isError);
});

test('a move that cannot work names its cause, and copies nothing', async (t) => {
  const world = await quietWorld(t);
  const { id } = await world.call(...REQUESTS.move(world));
  const move = (page, sectionId) => world.refusal('move_page', { pageId: page.id, sectionId });
  assert.ok((await move(world.precious, world.plans.id)).includes(`its id is now ${id}`));
  for (const page of [world.precious, world.monday]) {
    assert.match(await move(page, '0-nowhere'), /no section with the id 0-nowhere/);
  }
  world.tuesday.level = 1;
  world.sketch.level = 2;
  assert.match(await move(world.monday, world.plans.id), /subpages: "Tuesday" \(id .*"Sketch"/);
  assert.match(
    await world.refusal('delete_page', { pageId: world.tuesday.id, title: 'Tuesday' }),
    /subpages: "Sketch"/,
  );
  assert.equal(
    sent(world, 'POST').filter(({ path, status }) => path.endsWith('copyToSection') && status === 202).length,
    1,
  );
  assert.equal((await world.call('get_status')).moves, undefined);
});

test('an append whose outcome was unknown is not doubled by its repeat after a move', async (t) => {
  const world = await quietWorld(t, { quirks: { contentLagMs: 90_000 } });
  world.simulator.inject({ method: 'PATCH', status: 504, applied: true });
  await world.refusal('append_to_page', { pageId: world.precious.id, markdown: 'postscript' });
  assert.match(await world.refusal(...REQUESTS.move(world)), /does not show the last write/);
  world.clock.advance(MINUTE);
  const { id } = await world.call(...REQUESTS.move(world));
  assert.equal((await world.call('append_to_page', { pageId: id, markdown: 'postscript' })).alreadySaved, true);
  assert.equal(world.account.page(id).body.match(/postscript/g).length, 1);
});

test('an append is not doubled by its repeat on the copy that a failed move left', async (t) => {
  const world = await quietWorld(t, { quirks: { copies: 'lose-bytes' } });
  const append = (pageId) => ['append_to_page', { pageId, markdown: 'postscript' }];
  world.simulator.inject({ method: 'PATCH', status: 504, applied: true });
  world.simulator.inject({ method: 'GET', status: 503, skip: 2, times: ALWAYS });
  assert.equal((await world.attempt(...append(world.precious.id))).error, 'outcome-unknown');
  world.simulator.clearFaults();
  world.clock.advance(3 * MINUTE);
  await world.refusal(...REQUESTS.move(world));
  await syncLater(world);
  const [{ copyId }] = (await world.call('get_status')).moves.failed;
  assert.equal((await world.call(...append(copyId))).alreadySaved, true);
  assert.equal(world.account.page(copyId).body.match(/postscript/g).length, 1);
});

test('a move waits for an append that followed one whose outcome was unknown', async (t) => {
  const world = await quietWorld(t, { quirks: { contentLagMs: 90_000 } });
  world.simulator.inject({ method: 'PATCH', status: 504, applied: true });
  await world.refusal('append_to_page', { pageId: world.precious.id, markdown: 'first' });
  world.clock.advance(40_000);
  await world.call('append_to_page', { pageId: world.precious.id, markdown: 'second' });
  world.clock.advance(50_000);
  while ((await world.attempt(...REQUESTS.move(world))).error === 'unavailable');
  await syncLater(world);
  assert.deepEqual(homes(world), ['Recipes']);
  assert.match(wholeCopies(world)[0].body, /first.*second/s);
});

test('a move that release 0.1.0 began is taken up', async (t) => {
  const world = await quietWorld(t);
  const { documents, settings } = (await world.mirror.ofAccount()).runtime;
  for (const page of [world.precious, world.monday]) {
    const copyId = world.account.copyPage(page, world.recipes).id;
    const evidence = { destinationId: world.recipes.id, others: [], copyId };
    const path = `${settings.MIRROR_ROOT_DOC}/attempts/${digest(JSON.stringify(['copy', page.id]))}`;
    await documents.put(path, { format: 1, marker: 'mcp-0123456789ab', sentAt: world.clock.now(), evidence });
    if (page === world.monday) world.account.deletePage(page);
    assert.equal((await world.call('move_page', { pageId: page.id, sectionId: world.recipes.id })).id, copyId);
  }
  await syncLater(world);
  assert.deepEqual([homes(world), sent(world, 'POST')], [['Recipes'], []]);
});

test('a read-only server leaves a stored move alone', async (t) => {
  const world = await worldFor(t, { build });
  await world.call(...REQUESTS.move(world));
  await syncLater({ ...(await world.another({ ONENOTE_READ_ONLY: 'true' })), clock: world.clock });
  assert.deepEqual(homes(world), ['Diary', 'Recipes']);
});

test('the original stays when it changes during the copy', async (t) => {
  for (const change of [
    { ink: inkOf('only copy', 'and a new line') },
    { html: '<p>rewritten</p>' },
    { title: 'Retitled' },
  ]) {
    const world = await quietWorld(t, { quirks: { copyMs: 0 } });
    world.simulator.inject({
      path: '/operations/',
      after: () => world.account.editPage(world.precious, change, { silent: true }),
    });
    assert.match(await world.refusal(...REQUESTS.move(world)), /changed meanwhile|untouched/);
    assert.ok(world.account.page(world.precious.id));
  }
});

for (const [kind, request] of Object.entries(REQUESTS)) {
  test(`with a fault at any step of a ${kind}, the page exists whole, and a repeat leaves exactly one`, async () => {
    const faults = [
      { status: 503, times: ALWAYS },
      { status: 503, applied: true },
      { cut: 'before', applied: true, times: ALWAYS },
    ];
    for (let step = 0, steps = 1; step < steps; step++) {
      for (const fault of step === 0 ? [{ times: 0 }, ...faults] : faults) {
        await using world = await openWorld({ build }).then((opened) => ({
          ...opened,
          [Symbol.asyncDispose]: opened.close,
        }));
        world.clock.advance(10 * MINUTE);
        const label = JSON.stringify({ step, fault });
        world.simulator.inject({ ...fault, skip: step });
        const first = await world.attempt(...request(world));
        if (fault.times === 0) steps = world.simulator.requests.length;
        assert.ok(wholeCopies(world).length >= 1, label);

        world.simulator.clearFaults();
        world.clock.advance(2 * MINUTE);
        const { id } = first.isError ? await world.call(...request(world)) : first;
        if (wholeCopies(world).length > 1) await syncLater(world);
        assert.equal(wholeCopies(world)[0].id, id, label);
        assert.deepEqual(
          wholeCopies(world).map((page) => page.section.name),
          [kind === 'move' ? 'Recipes' : 'Deleted by Claude'],
          label,
        );
      }
    }
  });
}
