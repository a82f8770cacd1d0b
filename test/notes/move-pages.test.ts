import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOUR, MINUTE, SECOND } from '../../lib/simulator/clock.ts';
import { worldFor } from '../support/world.ts';

/** An inbox of 30 pages, and five sections to file them in. */
const inboxOf =
  (titleOf, apartMs = 0) =>
  (account) => {
    const notebook = account.addNotebook('Book');
    const inbox = account.addSection(notebook, 'Inbox');
    const drawers = [...'ABCDE'].map((name) => account.addSection(notebook, name));
    const moves = Array.from({ length: 30 }, (_, at) => {
      account.clock.advance(apartMs);
      const page = account.addPage(inbox, { title: titleOf(at), html: `<p>note ${at}.</p>` });
      return { pageId: page.id, sectionId: drawers[at % 5].id };
    });
    return { notebook, inbox, drawers, moves };
  };
const numbered = inboxOf((at) => `Note ${at}`);

function assertFiled({ inbox, drawers }) {
  const numbersIn = ({ pages }) => pages.map(({ body }) => Number(/note (\d+)/.exec(body)[1])).sort((a, b) => a - b);
  assert.deepEqual(inbox.pages, []);
  assert.deepEqual(
    drawers.map(numbersIn),
    drawers.map((_, first) => [0, 5, 10, 15, 20, 25].map((step) => first + step)),
  );
}

const CASES = {
  'a quiet section': { quietMs: HOUR },
  'a section that changed a moment ago': { quietMs: 0 },
  'pages of one title': { quietMs: HOUR, build: inboxOf(() => 'Untitled', MINUTE) },
  'an empty mirror': { quietMs: HOUR, synced: false },
  'new pages that cannot be read for a minute': { quietMs: HOUR, slow: true, quirks: { firstDeleteFails: false } },
};

for (const [name, { quietMs, synced = true, ...options }] of Object.entries(CASES)) {
  test(`filing 30 pages takes one call and at most 200 requests, with ${name}`, async (t) => {
    const world = await worldFor(t, { build: numbered, limits: true, ...options });
    if (synced) await world.sync();
    world.clock.advance(quietMs + MINUTE);
    const { moved, queued, refused, cost, requestsMade, finishesAt } = await world.costed('move_pages', {
      moves: world.moves,
    });
    assert.deepEqual([moved.length + queued.length, refused, requestsMade], [30, [], cost]);
    assert.equal((await world.call('get_status')).moves.finishesAt, finishesAt);

    let requests = cost;
    while (world.inbox.pages.length > 0 && world.clock.now() < Date.parse(finishesAt)) {
      world.clock.advance(15 * MINUTE);
      requests += (await world.mirror.advanceMoves(Infinity)).requests;
    }
    t.diagnostic(`${requests} requests, ${cost} of them in the call`);
    assert.ok(requests <= 200, `${requests} requests`);
    assertFiled(world);
    assert.deepEqual([world.simulator.breaches, (await world.call('get_status')).moves], [[], undefined]);
  });
}

test('filed pages are searchable at once, and the whole syncs that finish the filing stay within 200 requests', async (t) => {
  for (const pauseMs of [MINUTE, 15 * MINUTE]) {
    const world = await worldFor(t, { build: numbered, limits: true });
    await world.sync();
    world.clock.advance(HOUR);
    let requests = await world.spent(() => world.call('move_pages', { moves: world.moves }));
    assert.equal((await world.call('get_status')).coverage.pagesStored, 30);
    for (let syncs = 0; syncs < 5 && world.inbox.pages.length > 0; syncs++) {
      world.clock.advance(pauseMs);
      requests += await world.spent(world.sync);
    }
    assertFiled(world);
    t.diagnostic(`${requests} requests`);
    assert.ok(requests <= 200, `${requests} requests`);
  }
});

test('while their section keeps changing, waiting moves cost a sync one request', async (t) => {
  const world = await worldFor(t, { build: numbered });
  await world.call('move_pages', { moves: world.moves });
  world.clock.advance(3 * MINUTE);
  world.account.touch(world.inbox);
  assert.deepEqual([(await world.mirror.advanceMoves(Infinity)).requests, world.inbox.pages.length], [1, 30]);
  world.clock.advance(3 * MINUTE);
  await world.mirror.advanceMoves(Infinity);
  assertFiled(world);
});

test('filing goes on during a conversation, and ends within minutes as it said', async (t) => {
  const world = await worldFor(t, { build: numbered, limits: true, env: { GRAPH_REQUESTS_PER_HOUR: '300' } });
  await world.sync();
  world.clock.advance(MINUTE);
  world.account.touch(world.inbox);
  const { finishesAt } = await world.call('move_pages', { moves: world.moves });
  assert.ok(Date.parse(finishesAt) < world.clock.now() + 40 * MINUTE, finishesAt);
  for (let syncs = 0; syncs < 3; syncs++) {
    world.clock.advance(130 * SECOND);
    await world.call('get_status');
    await world.mirror.advanceMoves(120);
  }
  assertFiled(world);
  assert.deepEqual(world.simulator.breaches, []);
});

test('pages of one title each get their own copy, and a repeat of the call copies nothing', async (t) => {
  const world = await worldFor(t, { build: inboxOf(() => '') });
  world.clock.advance(HOUR);
  const first = await world.call('move_pages', { moves: world.moves });
  assertFiled(world);
  for (const [at, { id }] of first.moved.entries()) assert.ok(world.account.page(id).body.includes(`note ${at}.`));
  const repeat = await world.costed('move_pages', { moves: world.moves });
  assert.deepEqual([repeat.moved, repeat.cost], [first.moved, 0]);
});

test('a new page of the same title is not taken for a copy, whether or not the reply was lost', async (t) => {
  for (const fault of [{}, { status: 503 }, { status: 504, applied: true }]) {
    const world = await worldFor(t, { build: numbered, quirks: { copyNeedsBeta: false, copyMs: 4000 } });
    const [drawer] = world.drawers;
    const moves = world.moves.filter(({ sectionId }) => sectionId === drawer.id);
    const addNamesake = () => world.account.addPage(drawer, { title: 'Note 0', html: '<p>unrelated</p>' });
    world.simulator.inject({ ...fault, method: 'POST', after: addNamesake });
    await world.call('move_pages', { moves });
    for (let syncs = 0; syncs < 3; syncs++) {
      world.clock.advance(3 * MINUTE);
      await world.sync();
    }
    assert.deepEqual([world.inbox.pages.length, drawer.pages.length], [24, 7], JSON.stringify(fault));
    assert.equal((await world.call('get_status')).moves, undefined);
  }
});

test('every move is checked before any is made, and a bad one holds up no other', async (t) => {
  const world = await worldFor(t, { build: numbered });
  const [parent, child, twice, stay, lost, good] = world.moves;
  world.account.page(child.pageId).level = 1;
  const { moved, refused } = await world.call('move_pages', {
    moves: [
      { ...good, sectionId: 'Book/B' },
      parent,
      twice,
      twice,
      { ...stay, sectionId: world.inbox.id },
      { ...lost, sectionId: '0-nowhere' },
      { ...lost, pageId: '0-nothing' },
    ],
  });
  assert.deepEqual(
    moved.map(({ pageId }) => pageId),
    [good.pageId, twice.pageId],
  );
  const reasons = refused.map(({ reason }) => reason).join('\n');
  assert.match(reasons, /subpages: "Note 1".*\n.*more than once.*\n.*already in.*\n.*no section.*\n.*Not found/);
  const { requests } = world.simulator;
  const firstCopy = requests.findIndex(({ method }) => method === 'POST');
  assert.ok(requests.findLastIndex(({ status }) => status === 404) < firstCopy);
});

test('under a throttle the moves are queued, and sync does them ahead of its backfill', async (t) => {
  const world = await worldFor(t, { build: numbered, env: { MIRROR_SYNC_REQUEST_BUDGET: '40' } });
  await world.sync();
  for (let at = 0; at < 50; at++) world.account.addPage(world.drawers[0], { title: 'Backfill', html: '<p>old</p>' });
  world.simulator.throttle(HOUR);
  const { queued, finishesAt } = await world.call('move_pages', { moves: world.moves });
  assert.deepEqual([queued.length, (await world.call('get_status')).moves.queued], [30, 30]);
  assert.ok(Date.parse(finishesAt) > world.clock.now());

  world.clock.advance(2 * HOUR);
  const report = await world.sync({});
  assert.ok(report.requests <= 45 && report.canContinue && report.pagesUpdated <= 1, JSON.stringify(report));
  for (let runs = 0; runs < 12 && world.inbox.pages.length > 0; runs++) {
    world.clock.advance(3 * MINUTE);
    await world.sync({});
  }
  assert.deepEqual([world.inbox.pages.length, world.account.pages().length], [0, 80]);
});
