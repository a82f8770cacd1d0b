import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import sharp from 'sharp';
import { layOutPage } from '../../../lib/page/paint/draw.ts';
import { readPage } from '../../../lib/page/read/read.ts';
import { ellipse, highlight, writeLines } from '../../../lib/simulator/handwriting.ts';
import { image, inkOf, outline, p, page, table } from './pages.ts';

const isBlack = (r, g, b) => Math.max(r, g, b) < 110;
const isRed = (r, g, b) => r > 180 && g < 90 && b < 90;
const isBlue = (r, g, b) => b > 150 && r < 110 && g < 150;
const isYellow = (r, g, b) => r > 230 && g > 230 && b < 170;
const isWhite = (r, g, b) => Math.min(r, g, b) > 200;
const plain = (width, height, background) => sharp({ create: { width, height, channels: 4, background } });

/** Draws the first tile. `find` gives the page edges and the count of the pixels that pass a test. */
async function draw(html, { ink, images = {}, region } = {}) {
  const view = await layOutPage(html, ink, { region });
  const [tile] = view.tiles;
  const picture = await view.render(tile, new Map(Object.entries(images)));
  const { data, info } = await sharp(picture.bytes).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  assert.deepEqual([info.width, info.height], [tile.width, tile.height]);
  const find = (passes) => {
    const found = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity, count: 0 };
    for (let at = 0; at < tile.width * tile.height; at++) {
      if (!passes(data[3 * at], data[3 * at + 1], data[3 * at + 2])) continue;
      const x = tile.box.x + ((at % tile.width) + 0.5) / tile.scale;
      const y = tile.box.y + (Math.floor(at / tile.width) + 0.5) / tile.scale;
      found.left = Math.min(found.left, x);
      found.right = Math.max(found.right, x);
      found.top = Math.min(found.top, y);
      found.bottom = Math.max(found.bottom, y);
      found.count++;
    }
    return found;
  };
  return { ...picture, view, tile, find };
}

function assertEdges(found, expected) {
  for (const [edge, value] of Object.entries(expected)) {
    assert.ok(Math.abs(found[edge] - value) <= 2, `${edge} is ${found[edge]}, not ${value}`);
  }
}

test('a circled word is drawn inside its ring, zoomed or not', async () => {
  // Digits are 7.43 px wide and 9.5 px high, on a baseline 14 px down their line.
  const html = page(outline(p('First') + p(`${'0'.repeat(40)}<span style="color:blue">88888</span>000`)));
  const ink = inkOf(ellipse({ x: 338, y: 135, width: 52, height: 26 }, { color: '#FF0000' }));
  for (const region of [undefined, { x: 300, y: 110, width: 200, height: 100 }]) {
    const { find, tile } = await draw(html, { ink, region });
    assertEdges(find(isBlue), { left: 345.3, right: 382.5, top: 142.4, bottom: 151.9 });
    assertEdges(find(isRed), { left: 338, right: 390, top: 135, bottom: 161 });
    if (region) assert.deepEqual([tile.box, tile.scale > 4], [region, true]);
  }
});

test('text after tabs, code and other scripts is drawn where it was measured', async () => {
  for (const [before, width] of [
    ['1\t2\t', 96],
    ['<span style="font-family:Consolas">iii lll www</span>', 88.7],
    ['会议🙂', 48],
  ]) {
    const { find } = await draw(page(outline(p(`${before}<span style="color:blue">8</span>`))));
    assertEdges(find(isBlue), { left: 48 + width });
  }
});

test('underlines, highlights and scripts are drawn in their places on the line', async () => {
  const edges = async (html, passes) => (await draw(page(outline(p(`00${html}`))))).find(passes);
  const blue = (tag, text) => edges(`<span style="color:blue"><${tag}>${text}</${tag}></span>`, isBlue);
  assertEdges(await blue('u', '8&nbsp;&nbsp;&nbsp;'), { left: 63, right: 80, bottom: 136.5 });
  assertEdges(await blue('sup', '8'), { top: 123, bottom: 129 });
  assertEdges(await blue('sub', '8'), { top: 130, bottom: 136 });
  assertEdges(await edges('<mark>88</mark>', isYellow), { left: 63, right: 78, top: 120, bottom: 138 });
});

test('a highlighter tints the paper and leaves text and printouts black', async () => {
  const html = page(outline(p('Back up the database')) + image({ x: 200, y: 125, width: 10, height: 10 }));
  const options = { images: { 'image-1': await plain(9, 9, 'black').png().toBuffer() } };
  const region = { x: 40, y: 110, width: 200, height: 40 };
  const bare = await draw(html, { ...options, region });
  const marked = await draw(html, { ...options, region, ink: inkOf(highlight({ x: 48, y: 129, width: 180 })) });
  assertEdges(marked.find(isYellow), { top: 121.5, bottom: 136.5 });
  assert.ok(marked.find(isBlack).count > 0.95 * bare.find(isBlack).count);
});

test('an image is stretched to its place, cropped by a region, and lies under the ink', async () => {
  const half = { input: await plain(50, 100, 'blue').png().toBuffer(), left: 50, top: 0 };
  const images = { 'image-1': await plain(100, 100, '#0000').composite([half]).png().toBuffer() };
  const html = page(image({ x: 100, y: 200, width: 400, height: 200 }));
  const ink = inkOf(ellipse({ x: 350, y: 250, width: 60, height: 40 }, { color: '#FF0000', width: 5 }));
  const whole = await draw(html, { images, ink });
  assertEdges(whole.find(isBlue), { left: 300, right: 500, top: 200, bottom: 400 });
  assertEdges(whole.find(isRed), { left: 348, right: 412 });
  const part = await draw(html, { images, region: { x: 250, y: 350, width: 100, height: 100 } });
  assertEdges(part.find(isBlue), { left: 300, right: 350, top: 350, bottom: 400 });
});

test('a photo makes a small JPEG, on which a black pen has a pale edge', async () => {
  const noise = { type: 'gaussian', mean: 40, sigma: 15 };
  const photo = await sharp({ create: { width: 600, height: 600, channels: 3, background: 'black', noise } })
    .png()
    .toBuffer();
  const region = { x: 100, y: 100, width: 800, height: 800 };
  const { mimeType, bytes, find } = await draw(page(image(region)), {
    images: { 'image-1': photo },
    ink: inkOf(ellipse({ x: 300, y: 300, width: 200, height: 100 }, { color: '#000000' })),
    region,
  });
  assert.deepEqual([mimeType, bytes.toString('base64').length <= 175_000], ['image/jpeg', true]);
  assertEdges(find(isWhite), { left: 299, right: 501, top: 299, bottom: 401 });
});

test('a missing, damaged or SVG image is a labelled box, and nothing is fetched', async (t) => {
  let requests = 0;
  const server = createServer((_, response) => response.end(String(++requests))).listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}/a.png`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><path fill="red" d="M0 0h9v9H0z"/><image href="${url}"/></svg>`;
  const cutOff = (await plain(99, 99, 'red').png().toBuffer()).subarray(0, 80);
  const html = page(
    outline(
      `<img src="${url}" width="300" height="100"/><p style="background:url(${url});color:'/>'"> &lt;/svg&gt;</p>`,
    ),
  );
  for (const images of [{}, { 'image-1': Buffer.from(svg) }, { 'image-1': cutOff }]) {
    const { find } = await draw(html, { images });
    assertEdges(find(isBlack), { top: 127 });
    assert.equal(find(isRed).count, 0);
  }
  assert.equal(requests, 0);
});

test('a tile names only its own images, by their references in the Markdown', async () => {
  const [low, high] = [5000, 120].map((y) =>
    image({ x: 48, y, width: 300, height: 300 }).replace('resource', `at-${y}`),
  );
  const html = page(low + high + outline('<object data="file" data-attachment="a.pdf"/>', { left: 400 }));
  const view = await layOutPage(html, undefined);
  const urls = new Map(readPage(html).attachments.map(({ ref, url }) => [ref, url]));
  assert.deepEqual(
    view.tiles.map((tile) => view.imagesIn(tile).map((ref) => urls.get(ref))),
    [['at-120'], ['at-5000']],
  );
});

test('only a completed checkbox has a tick', async () => {
  const ticks = async (tag) => (await draw(page(outline(p('Milk', `data-tag="${tag}"`))))).find(isRed).count;
  assert.equal(await ticks('to-do'), 0);
  assert.ok((await ticks('call-back:completed')) > 5);
});

test('shading is drawn, and text that would vanish into its background shows', async () => {
  const cell =
    '<table><tr><td style="background-color:blue;width:200px"><span style="color:white">Name</span></td></tr></table>';
  const shaded = await draw(page(outline(cell)), { region: { x: 50, y: 122, width: 100, height: 20 } });
  assertEdges(shaded.find(isWhite), { left: 53.5, top: 127.5, bottom: 137 });
  const { find } = await draw(page(outline(p('<span style="color:#fff">From a dark page</span>'))));
  assert.ok(find(isBlack).count > 50);
});

test('characters with no glyph are reported, and only those', async () => {
  const misses = async (text, region) =>
    (await layOutPage(page(outline(p(text))), undefined, { region })).missingGlyphs;
  assert.equal(
    await misses('Zażółć <b>Привет</b> <i>κόσμε</i> Tiếng Việt “€5” – … e\u0301\u00ad\u202f\ufffc\t.'),
    false,
  );
  for (const text of ['ᏣᎳᎩ', 'ok \ue123']) assert.equal(await misses(text), true);
  assert.equal(await misses('ᏣᎳᎩ', { x: 0, y: 500, width: 100, height: 100 }), false);
});

test('the title is drawn above the content, unless its place is taken or far from everything', async () => {
  const blue = (top) => outline(p('<span style="color:blue">Body</span>'), { top });
  const title = async (top, ink) => (await draw(page(blue(top), 'Plan'), { ink })).find(isBlack);
  assertEdges(await title(120), { left: 50, bottom: 47 });
  assert.equal((await title(30)).count, 0);
  assert.equal((await title(3000)).count, 0);
  assert.equal((await title(120, inkOf(writeLines(['Planning'], { x: 48, y: 25, color: '#FF0000' })))).count, 0);
  assert.deepEqual((await layOutPage(page(''), undefined)).tiles, []);
});

test('a long table is cut between rows into legible tiles that a model need not shrink', async () => {
  const rows = Array.from({ length: 2000 }, (_, row) => [row, 'The committee agreed to review the budget for spring']);
  const { view, bytes } = await draw(page(outline(table(rows))));
  const rowHeight = 24.2436;
  let covered = 120;
  for (const { box, scale, width, height } of view.tiles) {
    assert.ok(scale >= 1 && Math.max(width, height) <= 1568 && Math.ceil(width / 28) * Math.ceil(height / 28) <= 1568);
    assert.ok(box.y <= covered + 2);
    covered = box.y + box.height;
    const intoRow = (covered - 120) % rowHeight;
    assert.ok(
      box === view.tiles.at(-1).box || Math.min(intoRow, rowHeight - intoRow) < 3,
      `cut ${intoRow} px into a row`,
    );
  }
  assert.ok(covered > 120 + 2000 * rowHeight - 1 && bytes.length <= 131_000);
});

test('tiles drawn at the same time are the same as tiles drawn in turn', async () => {
  const texts = ['Plain', '<b>Жирный</b>', '<i>κόσμε</i>'].map((text, at) =>
    outline(p(text), { top: 120 + 3000 * at }),
  );
  const view = await layOutPage(page(texts.join('')), undefined);
  const together = await Promise.all(view.tiles.map((tile) => view.render(tile, new Map())));
  assert.equal(together.length, 3);
  for (const [at, tile] of view.tiles.entries()) assert.deepEqual(await view.render(tile, new Map()), together[at]);
});
