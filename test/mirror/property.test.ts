import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { handleRenderInk, handleSweep, handleSync } from '../../lib/mirror/sync/messages.ts';
import { HOUR, MINUTE, SECOND } from '../../lib/simulator/clock.ts';
import { inkOf, smallAccount } from '../support/accounts.ts';
import { openWorld } from '../support/world.ts';

const MAX_AGE_MS = 30 * SECOND;
const HANDLERS = { sync: handleSync, sweep: handleSweep, 'render-ink': handleRenderInk };
const INKS = [inkOf('a'), inkOf('b c'), inkOf('d e f')];

/** A world, with the history of what OneNote held, against which every answer is judged. */
async function openModel(quirks) {
  const messages = [];
  const queue = { publish: async (topic, message) => void messages.push([topic, message]) };
  const world = await openWorld({
    build: smallAccount,
    limits: true,
    queue,
    quirks,
    env: { MIRROR_SYNC_REQUEST_BUDGET: '7' },
  });
  const { account, clock } = world;
  const wordsIn = (text) => (text.match(/\bword\d+x\b/g) ?? []).join(' ');
  const truth = () =>
    new Map(
      account.pages().map((page) => [page.id, { words: wordsIn(account.htmlOf(page)), section: page.section.id }]),
    );
  const history = [{ at: 0, pages: truth() }];
  let serial = 0;
  const model = {
    world,
    messages,
    crashes: 0,
    instance: await world.another(),
    wordsIn,
    word: () => `word${++serial}x`,
    page: (pick) => account.pages()[pick % account.pages().length],
    section: (pick) => account.sections()[pick % account.sections().length],
    note: () => history.push({ at: clock.now(), pages: truth() }),
    /** If the answer claims to be current, `isTrue` weighs it against each state of OneNote within the maximum age. */
    async judge(name, args, isTrue) {
      const since = clock.now() - MAX_AGE_MS;
      const result = await model.instance.attempt(name, args);
      assert.notEqual(result.error, 'internal', JSON.stringify(model.instance.runtime.logs.at(-1)));
      if (result.source !== 'onenote') return;
      const recent = history.slice(history.findLastIndex(({ at }) => at < since));
      const states = recent.map(({ pages }) => pages);
      assert.ok(isTrue(result, states), `${name} was stale: ${result.blocks.join('\n')}`);
    },
  };
  return model;
}

const sameIds = (listed, expected) =>
  listed
    .map(({ id }) => id)
    .sort()
    .join() === expected.sort().join();

const STEPS = {
  edit: (model, pick, silent) =>
    model.world.account.editPage(model.page(pick), { html: `<p>${model.word()}</p>` }, { silent }),
  draw: (model, pick, silent) => model.world.account.editPage(model.page(pick), { ink: INKS[pick % 3] }, { silent }),
  add: (model, pick) =>
    model.world.account.addPage(model.section(pick), { title: 'Added', html: `<p>${model.word()}</p>` }),
  rename: (model, pick) => model.world.account.editPage(model.page(pick), { title: `Renamed ${pick}` }),
  remove: (model, pick) => model.world.account.pages().length > 2 && model.world.account.deletePage(model.page(pick)),
  move: (model, pick) => model.world.account.movePage(model.page(pick), model.section(pick >> 2)),
  moveSection: (model, pick, far) =>
    model.world.account.moveSection(model.section(pick), far ? model.world.projects : model.world.home),
  wait: (model, pick, long) => model.world.clock.advance(long ? pick * 10 * SECOND : pick * 100),
  throttle: (model, pick) => model.world.simulator.throttle(pick * SECOND),
  fault: (model, pick, applied) =>
    model.world.simulator.inject({
      skip: pick % 4,
      times: 1 + (pick % 5),
      applied,
      ...(pick % 2 ? { status: 503 } : { cut: 'mid-body' }),
    }),
  schedule: (model, _, sweep) => model.messages.push([sweep ? 'sweep' : 'sync', {}]),
  drop: (model, pick) => model.messages.splice(pick % 3, 1),
  async deliver(model, pick, doubled) {
    const [[topic, message] = ['sync', {}]] = model.messages.splice(pick % 3, 1);
    const instances = doubled ? [model.instance, model.world] : [model.instance];
    await Promise.all(instances.map(({ mirror }) => HANDLERS[topic](mirror, message)));
  },
  // From some request on, nothing that the process does reaches the store, and then it is gone.
  async crash(model, pick, writing) {
    const { instance, world } = model;
    const die = () => Object.assign(instance.runtime.outage, { documents: true, blobs: true, queue: true });
    world.simulator.inject({ skip: pick % 3, after: die });
    await (writing ? STEPS.append(model, pick) : handleSync(instance.mirror, {}));
    die();
    world.simulator.clearFaults();
    // A dead process's requests count as in flight until its reservation lapses. Left standing, a few would take every slot.
    model.crashes++;
    if (!writing || model.crashes % 2 === 0) world.clock.advance(31 * SECOND);
    model.instance = await world.another();
  },
  async append(model, pick) {
    const [page, word] = [model.page(pick), model.word()];
    const { isError } = await model.instance.attempt('append_to_page', { pageId: page.id, markdown: word });
    const copies = model.world.account.htmlOf(page).split(word).length - 1;
    assert.ok(isError ? copies <= 1 : copies === 1, `an append landed ${copies} times`);
  },
  create: (model, pick) =>
    model.instance.attempt('create_page', { sectionId: model.section(pick).id, title: 'Made', markdown: model.word() }),
  read(model, pick) {
    const { id } = model.page(pick);
    return model.judge('get_page_content', { pageId: id }, (result, states) =>
      states.some((pages) => pages.get(id)?.words === model.wordsIn(result.text)),
    );
  },
  list(model, pick) {
    const { id } = model.section(pick);
    const inSection = (pages) => [...pages].filter(([, page]) => page.section === id).map(([pageId]) => pageId);
    return model.judge('list_pages', { sectionId: id }, (result, states) =>
      states.some((pages) => sameIds(result.pages, inSection(pages))),
    );
  },
  search(model, pick) {
    const page = model.page(pick);
    const [word = 'absent'] = model.wordsIn(model.world.account.htmlOf(page)).split(' ').filter(Boolean);
    const hasWord = (pages, id) => pages.get(id)?.words.split(' ').includes(word) ?? false;
    // Graph has no snapshot of several sections, so each page is judged by itself.
    return model.judge('search_pages', { query: word }, ({ matches }, states) => {
      const found = matches.map(({ id }) => id);
      const ids = [...found, ...states.flatMap((pages) => [...pages.keys()])];
      return ids.every((id) => states.some((pages) => hasWord(pages, id) === found.includes(id)));
    });
  },
};

async function assertConverges({ world, instance, wordsIn }) {
  world.simulator.clearFaults();
  world.simulator.throttle(0);
  for (const job of ['sync', 'sweep', 'sync']) {
    world.clock.advance(2 * HOUR);
    assert.equal((await instance[job]()).finished, true);
  }
  world.clock.advance(MINUTE);
  assert.equal((await instance.sync()).requests, 1);
  const spent = await world.spent(async () => {
    const { pages, source } = await instance.call('list_recent_pages', { top: 1000 });
    assert.equal(source, 'onenote');
    const describe = (list) => list.map(({ id, title }) => `${id} ${title}`).sort();
    assert.deepEqual(describe(pages), describe(world.account.pages()));
    for (const page of world.account.pages()) {
      const { text, ink } = await instance.call('get_page_content', { pageId: page.id });
      assert.deepEqual([wordsIn(text), ink !== null], [wordsIn(world.account.htmlOf(page)), page.ink !== undefined]);
    }
  });
  assert.equal(spent, 0);
}

test('under edits, calls, crashes, throttles and unreliable messages, the mirror converges and never lies', async () => {
  const often = ['read', 'list', 'search', 'deliver', 'edit', 'wait', 'wait'];
  const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS), ...often), fc.nat(60), fc.boolean());
  const quirks = fc.record({ treeNamesNestedGroups: fc.boolean(), patchMovesPageStamp: fc.boolean() });
  const property = fc.asyncProperty(
    quirks,
    fc.array(step, { minLength: 10, maxLength: 50, size: 'max' }),
    async (chosen, steps) => {
      const model = await openModel(chosen);
      try {
        for (const [name, pick, flag] of steps) {
          await STEPS[name](model, pick, flag);
          model.note();
        }
        await assertConverges(model);
        assert.deepEqual(model.world.simulator.breaches, []);
      } finally {
        await model.world.close();
      }
    },
  );
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 20270102),
    numRuns: Number(process.env.RUNS ?? 25),
    endOnFailure: !process.env.SHRINK,
  });
});
