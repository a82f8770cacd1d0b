import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY } from '../../lib/simulator/clock.ts';
import { smallAccount, titles } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

function build(account) {
  const built = smallAccount(account);
  const url = account.addResource(Buffer.from('sound'), 'audio/wav');
  const html = `<object data="${url}" data-attachment="memo.wav" type="audio/wav" />`;
  return { ...built, memo: account.addPage(built.recipes, { title: 'Memo', html }) };
}

const CALLS = {
  update_page_title: ({ soup }) => ({ pageId: soup.id, newTitle: 'Broth' }),
  get_attachment: ({ memo }) => ({ pageId: memo.id, attachment: 'file-1' }),
  create_page: ({ recipes }) => ({ sectionId: recipes.id, title: 'Stew', markdown: 'turnip' }),
  move_page: ({ monday, recipes }) => ({ pageId: monday.id, sectionId: recipes.id }),
};

const found = async (world, query) => titles((await world.call('search_pages', { query })).matches);

for (const [tool, argumentsFor] of Object.entries(CALLS)) {
  test(`a section leaves every answer once OneNote has refused ${tool} for its password`, async (t) => {
    const world = await worldFor(t, { build });
    await world.sync();
    world.recipes.locked = true;
    if (tool === 'get_attachment') world.simulator.inject({ path: /\/resources\//, status: 403, code: 20185 });
    assert.equal((await world.attempt(tool, argumentsFor(world))).error, 'locked');
    assert.equal((await world.attempt('get_page_content', { pageId: world.soup.id })).error, 'locked');
    assert.deepEqual([await found(world, 'barley'), await found(world, 'heron')], [[], ['Monday']]);
  });
}

test('in a small account, one nightly sweep finds every new password', async (t) => {
  const world = await worldFor(t, { build });
  await world.sync();
  world.clock.advance(10 * DAY);
  for (const section of [world.diary, world.recipes, world.plans]) section.locked = true;
  await world.sweep({});
  assert.deepEqual(await found(world, 'barley OR heron OR spring'), []);
});

test('a move that a password stopped is reported without its title', async (t) => {
  const world = await worldFor(t, { build });
  await world.sync();
  world.account.touch(world.diary);
  await world.call('move_page', { pageId: world.monday.id, sectionId: world.recipes.id });
  world.diary.locked = true;
  world.clock.advance(DAY);
  await world.sync();
  const { moves, blocks } = await world.call('get_status');
  assert.match(moves.failed[0].cause, /password/);
  assert.doesNotMatch(blocks.join(), /Monday/);
});
