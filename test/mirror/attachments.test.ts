import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY, HOUR } from '../../lib/simulator/clock.ts';
import { ALWAYS, titles } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

/** One page for each file, the first being the newest. */
const withFiles = (files) => (account) => {
  const section = account.addSection(account.addNotebook('Home'), 'Files');
  const urls = files.map(({ title, bytes, type = 'text/plain' }, age) => {
    const url = account.addResource(Buffer.from(bytes), type);
    const html = `<object data="${url}" data-attachment="${title}" type="${type}" />`;
    account.addPage(section, { title, html, modified: account.clock.now() - age * DAY });
    return url;
  });
  return { resourceIds: urls.map((url) => url.split('/').at(-2)) };
};
const downloads = ({ simulator }) => simulator.requests.filter(({ path }) => path.includes('/resources/')).length;
const found = async (world, word) => titles((await world.call('search_pages', { query: `"${word}"` })).matches);

test('sync indexes attached files once, and leaves alone what has no text, is too large or keeps failing', async (t) => {
  const files = [
    { title: 'recipe.txt', bytes: 'gooseberry fool' },
    { title: 'broken.txt', bytes: 'never arrives' },
    { title: 'huge.txt', bytes: 'rhubarb '.repeat(1_400_000) },
    { title: 'blob.bin', bytes: [0, 1, 2, 0, 3, 0], type: 'application/octet-stream' },
    { title: 'song.mp3', bytes: [1, 2, 3], type: 'audio/mpeg' },
  ];
  const world = await worldFor(t, { build: withFiles(files) });
  world.simulator.inject({ path: world.resourceIds[1], status: 504, times: ALWAYS });
  assert.equal((await world.sync()).finished, true);
  assert.deepEqual([await found(world, 'gooseberry'), await found(world, 'rhubarb')], [['recipe.txt'], []]);
  assert.ok(!world.simulator.requests.some(({ path }) => path.includes(world.resourceIds[4])));
  await world.sync();
  await world.sync();
  assert.equal((await world.sync()).requests, 1);

  const [{ id: pageId }] = world.account.pages();
  const read = await world.costed('get_attachment', { pageId, attachment: 'file-1' });
  assert.deepEqual([read.cost, read.text.includes('gooseberry')], [0, true]);
});

test('attached files take only spare quota, newest first, and later syncs finish them', async (t) => {
  const files = Array.from({ length: 12 }, (_, age) => ({ title: `${age}.txt`, bytes: `word${age}x` }));
  const world = await worldFor(t, { build: withFiles(files), env: { GRAPH_REQUESTS_PER_HOUR: '40' } });
  await world.sync();
  assert.ok(downloads(world) > 0 && downloads(world) < 12);
  assert.ok((await world.call('get_status')).quota.leftThisHour >= 19);
  assert.deepEqual([await found(world, 'word0x'), await found(world, 'word11x')], [['0.txt'], []]);
  world.clock.advance(2 * HOUR);
  await world.sync();
  assert.deepEqual([downloads(world), await found(world, 'word11x')], [12, ['11.txt']]);
});
