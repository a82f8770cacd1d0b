// A call is repeated after its page has been changed again, moved or locked.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOUR, MINUTE, SECOND } from '../../lib/simulator/clock.ts';
import { ALWAYS, smallAccount, titles } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

async function quiet(t, quirks) {
  const build = (account) => {
    const built = smallAccount(account);
    const html = '<p>alpha</p><p data-tag="to-do">milk</p>';
    return { ...built, plan: account.addPage(built.diary, { title: 'Plan', html }) };
  };
  const world = await worldFor(t, { build, quirks });
  await world.sync();
  world.clock.advance(HOUR);
  return world;
}

async function settle(world) {
  world.clock.advance(5 * MINUTE);
  await world.sync();
}

const edit = (oldText, newText) => ['edit_page', { edits: [{ oldText, newText }] }];
const tick = (done) => ['set_todo', { text: 'milk', done }];
const REVERSED = {
  edit: [edit('alpha', 'omega'), edit('omega', 'alpha'), /omega/],
  tick: [tick(true), tick(false), /to-do:completed/],
  append: [['append_to_page', { markdown: 'gamma' }], edit('gamma', ''), /gamma/],
};

for (const [kind, [write, reversal, expected]] of Object.entries(REVERSED)) {
  test(`an unconfirmed ${kind} that we have since reversed is not called saved while the reversal lags`, async (t) => {
    const world = await quiet(t, { contentLagMs: 90 * SECOND });
    const send = ([tool, args]) => world.attempt(tool, { pageId: world.plan.id, ...args });
    world.simulator.inject({ method: 'PATCH', status: 504, applied: true });
    await send(write);
    world.clock.advance(3 * MINUTE);
    assert.equal((await send(reversal)).changed, true);
    assert.equal((await send(write)).error, 'outcome-unknown');
    world.clock.advance(MINUTE);
    const { isError, alreadySaved } = await send(write);
    assert.deepEqual([isError, alreadySaved], [false, undefined]);
    assert.match(world.plan.body, expected);
  });
}

test('an unconfirmed new page is found where it has been moved, by us or by the user', async (t) => {
  const movers = [
    (world, page) => world.account.movePage(page, world.recipes),
    (world, page) => world.call('move_page', { pageId: page.id, sectionId: world.recipes.id }),
  ];
  for (const move of movers) {
    const world = await quiet(t, { newPageHiddenMs: MINUTE, copyMs: 0 });
    const create = ['create_page', { sectionId: world.diary.id, title: 'New', markdown: 'fresh words' }];
    const made = () => world.account.pages().filter(({ title }) => title === 'New');
    world.simulator.inject({ method: 'POST', status: 504, applied: true });
    assert.equal((await world.attempt(...create)).error, 'outcome-unknown');
    await settle(world);
    world.account.quirks.newPageHiddenMs = 0;
    await move(world, made()[0]);
    const { id, path, alreadySaved } = await world.call(...create);
    await settle(world);
    assert.deepEqual([made().map((page) => page.id), path, alreadySaved], [[id], 'Home/Recipes', true]);
  }
});

test('a finished move is not called done once its page has moved on, or is locked', async (t) => {
  const world = await quiet(t);
  const move = ['move_page', { pageId: world.plan.id, sectionId: world.recipes.id }];
  const { changeId } = await world.call(...move);
  const back = await world.call('undo_change', { changeId });
  assert.ok((await world.refusal(...move)).includes(back.id));
  await settle(world);
  await settle(world);
  await settle(world);
  assert.ok((await world.refusal(...move)).includes(back.id));

  const again = ['move_page', { pageId: back.id, sectionId: world.recipes.id }];
  await world.call(...again);
  world.account.lockSection(world.recipes);
  await world.sweep();
  assert.equal((await world.attempt(...again)).error, 'locked');
});

test('a copy does not take the place of a queued move', async (t) => {
  const world = await quiet(t);
  const pageId = world.plan.id;
  world.simulator.inject({ status: 429, times: ALWAYS });
  assert.equal((await world.call('move_pages', { moves: [{ pageId, sectionId: world.recipes.id }] })).queued.length, 1);
  world.simulator.clearFaults();
  world.clock.advance(HOUR);
  const copy = await world.attempt('move_page', { pageId, sectionId: world.plans.id, keepOriginal: true });
  assert.equal(copy.error, 'conflict');
  await settle(world);
  assert.ok(titles(world.recipes.pages).includes('Plan'));
});

test('the original of a move that nothing finishes shows again after three hours', async (t) => {
  const world = await quiet(t);
  world.account.touch(world.diary);
  const { id } = await world.call('move_page', { pageId: world.plan.id, sectionId: world.recipes.id });
  world.account.deletePage(world.account.page(id));
  const readOnly = await world.another({ ONENOTE_READ_ONLY: 'true' });
  world.clock.advance(3 * HOUR + MINUTE);
  const { matches } = await readOnly.call('search_pages', { query: 'alpha' });
  assert.deepEqual(
    matches.map((match) => match.id),
    [world.plan.id],
  );
});
