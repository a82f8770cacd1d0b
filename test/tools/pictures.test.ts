import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { ellipse, toInkml } from '../../lib/simulator/handwriting.ts';
import { worldFor } from '../support/world.ts';

const blue = await sharp({ create: { width: 16, height: 9, channels: 3, background: 'blue' } })
  .png()
  .toBuffer();

/** A world with one page of blue images, with a ring on those whose indexes are `inked`. */
async function worldWith(t, boxes, inked = [], options = {}) {
  const build = (account) => {
    const images = boxes.map(
      ({ x, y, width, height }) =>
        `<img src="${account.addResource(blue, 'image/png')}" width="${width}" height="${height}" style="position:absolute;left:${x}px;top:${y}px" />`,
    );
    const rings = inked.flatMap((index) => ellipse({ x: 200, y: boxes[index].y + 200, width: 200, height: 80 }));
    const section = account.addSection(account.addNotebook('Course'), 'Slides');
    const ink = rings.length > 0 ? toInkml(rings) : undefined;
    return { page: account.addPage(section, { title: 'Deck', html: images.join(''), ink }) };
  };
  const world = await worldFor(t, { build, ...options });
  await world.sync();
  return world;
}

const slides = (count) =>
  Array.from({ length: count }, (_, index) => ({ x: 48, y: 120 + 560 * index, width: 960, height: 540 }));

/** The share of a tile that is the grey of a missing image. */
async function greyShare(image) {
  const pixels = await sharp(image).resize(40, 40, { fit: 'fill' }).extractChannel('red').raw().toBuffer();
  return pixels.filter((red) => Math.abs(red - 0xe4) < 3).length / pixels.length;
}

test('a deck comes in shorter results, and no slide is grey', async (t) => {
  const world = await worldWith(t, slides(10));
  const results = [await world.costed('view_page', { pageId: world.page.id })];
  results.push(await world.costed('view_page', { pageId: world.page.id, cursor: results[0].nextCursor }));
  assert.deepEqual(
    results.map(({ tiles, cost }) => [tiles.map(({ tile }) => tile), cost]),
    [
      [[1, 2, 3], 5],
      [[4, 5, 6], 5],
    ],
  );
  assert.equal(results[1].nextCursor, undefined);
  for (const image of results.flatMap(({ images }) => images)) assert.ok((await greyShare(image)) < 0.05);
});

test('a first tile gets all its images, once', async (t) => {
  const icons = Array.from({ length: 8 }, (_, index) => ({ x: 50 + 70 * index, y: 150, width: 60, height: 40 }));
  const world = await worldWith(t, icons);
  const view = () => world.costed('view_page', { pageId: world.page.id });
  const [first, second] = [await view(), await view()];
  assert.deepEqual([first.cost, second.cost], [8, 0]);
  assert.doesNotMatch(first.notes.join(), /empty boxes/);
});

test('with the quota spent, an image is a box and the result says why', async (t) => {
  const world = await worldWith(t, slides(4));
  const poor = await world.another({ GRAPH_REQUESTS_PER_HOUR: '1' });
  const { notes, images } = await poor.call('view_page', { pageId: world.page.id });
  assert.match(notes.join(), /empty boxes: image-1, image-2, image-3, image-4\. .*request/i);
  assert.ok((await greyShare(images[0])) > 0.5);
});

test('reading a deck sends its inked tiles, under the numbers that its transcript takes', async (t) => {
  const world = await worldWith(t, slides(24), [6, 19]);
  const pageId = world.page.id;
  const { ink, notes, images, nextCursor, cost } = await world.costed('get_page_content', { pageId });
  assert.deepEqual([ink.tileCount, ink.tiles.map(({ tile }) => tile), nextCursor, cost], [2, [1, 2], undefined, 4]);
  assert.match(notes.join(), /view_page has the rest: 11 tiles/);
  for (const [at, slide] of [6, 19].entries()) {
    const ringTop = slides(24)[slide].y + 200;
    assert.ok(ink.tiles[at].y < ringTop && ringTop < ink.tiles[at].y + ink.tiles[at].height);
    assert.ok((await greyShare(images[at])) < 0.05);
  }
  // An earlier release numbered all 13 tiles.
  await world.mirror.transcripts.save({ pageId, inkId: ink.id, tile: 1, tileCount: 13, text: 'title slide' });
  assert.match((await world.call('get_page_content', { pageId })).notes.join(), /Not transcribed yet: tiles 1, 2\./);
  const save = (tile) => world.call('save_transcript', { pageId, inkId: ink.id, tile, text: `ring ${tile}` });
  assert.deepEqual([(await save(2)).missingTiles, (await save(1)).missingTiles], [[1], undefined]);
  assert.equal((await world.call('get_page_content', { pageId })).ink.transcript, 'current');
});

test('tiles that an earlier release cut keep their text, and never complete a set of as many new ones', async (t) => {
  const world = await worldWith(t, slides(8), [0, 6]);
  const pageId = world.page.id;
  const read = () => world.call('get_page_content', { pageId });
  const inkId = (await read()).ink.id;
  const { transcripts } = world.mirror;
  const storeOld = (tiles) =>
    transcripts.store.update(`ink-${inkId}`, () => ({ kind: 'ink', inkId, savedAt: 1, tiles }));
  const save = (tile) => world.call('save_transcript', { pageId, inkId, tile, text: `new ${tile}` });
  const text = async () => (await transcripts.find({ pageId, inkId })).text;

  await storeOld(['old 1', 'old 2']);
  assert.equal((await read()).ink.transcript, 'current');
  await save(1);
  assert.deepEqual([(await read()).ink.transcript, await text()], ['current', 'old 1\n\nold 2\n\nnew 1']);

  await storeOld(['old 1', null]);
  assert.match((await read()).notes.join(), /Not transcribed yet: tiles 1, 2\./);
  assert.deepEqual([(await save(2)).missingTiles, await text()], [[1], 'old 1\n\nnew 2']);
  assert.deepEqual([(await save(1)).missingTiles, await text()], [undefined, 'new 1\n\nnew 2']);
});
