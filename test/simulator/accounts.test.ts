import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { attachmentText } from '../../lib/attachments/open.ts';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { planTiles } from '../../lib/ink/tiling/tiles.ts';
import { layOutPage } from '../../lib/page/paint/draw.ts';
import { DAY, HOUR, ManualClock } from '../../lib/simulator/clock.ts';
import { demoAccount } from '../../lib/simulator/demo.ts';
import { notebookOf } from '../../lib/simulator/model.ts';
import { REFERENCE_MIRRORED, referenceAccount, typedPage } from '../../lib/simulator/reference.ts';
import { textOf } from './client.ts';

const clock = new ManualClock(new Date(2026, 2, 10, 9).getTime());
const demo = demoAccount(clock);
const demoPage = (title) => demo.pages().find((page) => page.title === title);

test('the reference account has the stated size, and few recent pages spread widely', () => {
  const account = referenceAccount(clock);
  const size = (of) => [of.notebooks.length, of.sections().length, of.pages().length];
  assert.deepEqual(size(account), [55, 568, 13_632]);
  assert.deepEqual(size(referenceAccount(clock, { notebooks: REFERENCE_MIRRORED })), [4, 202, 4848]);
  assert.deepEqual(size(referenceAccount(clock, { notebooks: 1, scale: 2 })), [1, 128, 3072]);
  const groups = account.notebooks.flatMap((notebook) => notebook.groups);
  assert.ok(groups.length > 20 && groups.every((group) => group.groups.length === 0));

  const recent = account.pages().filter((page) => page.modified > clock.now() - 30 * DAY);
  assert.equal(recent.length, 96);
  assert.ok(new Set(recent.map(notebookOf)).size > 40);
  assert.ok(new Set(account.pages().map((page) => new Date(page.modified).getFullYear())).size >= 8);
  for (const { modified, pages } of account.sections()) {
    assert.equal(modified, Math.max(...pages.map((page) => page.modified)));
  }
});

test('typed pages have 1,328 visible characters, drawn from a long-tailed vocabulary', () => {
  const counts = new Map();
  for (let seed = 0; seed < 1000; seed++) {
    const html = typedPage(seed);
    assert.equal(textOf(html).length, 1328);
    for (const word of html
      .replace(/<[^>]*>/g, ' ')
      .toLowerCase()
      .match(/\w+/g))
      counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  const ranked = [...counts.values()].sort((a, b) => b - a);
  assert.ok(ranked.length > 20_000);
  assert.equal(counts.get('the'), ranked[0]);
  assert.equal(Math.round(Math.log10(ranked[99] / ranked[999])), 1);
  assert.equal(typedPage(1), typedPage(1));
});

test('the demo keeps its ids, is the same all day, and always has a page for today', () => {
  const after = (ms) => demoAccount(new ManualClock(clock.now() + ms)).pages();
  const listing = (pages) => pages.map(({ id, title, modified }) => [id, title, modified]);
  assert.deepEqual(listing(after(8 * HOUR)), listing(demo.pages()));
  assert.equal(after(DAY).find((page) => page.title === '2026-03-11').id, demoPage('2026-03-10').id);
  assert.ok(demo.sections().every((section) => section.modified <= clock.now()));
});

test('the demo’s diary needs more than four tiles, and its PDF can be read', async () => {
  assert.ok(planTiles(parseInk(demoPage('Coast walk diary').ink)).length > 4);
  const { bytes } = [...demo.state.resources.values()].find(({ type }) => type === 'application/pdf');
  const { text } = await attachmentText(bytes, {});
  assert.deepEqual(text.match(/(?<=## Page \d\n\n).*/g), ['Quotation 2041: kitchen refit', 'Terms']);
});

/** The sides and vertical middle, in page px, of what is drawn in the colour that `wanted` picks out. */
async function locate(html, ink, region, wanted) {
  const view = await layOutPage(html, ink, { region });
  const [tile] = view.tiles;
  const image = sharp((await view.render(tile, new Map())).bytes).toColourspace('srgb');
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  const [xs, ys] = [new Set(), new Set()];
  for (let pixel = 0; pixel < info.width * info.height; pixel++) {
    const at = pixel * info.channels;
    if (!wanted(data[at], data[at + 1], data[at + 2])) continue;
    xs.add(tile.box.x + (pixel % info.width) / tile.scale);
    ys.add(tile.box.y + Math.floor(pixel / info.width) / tile.scale);
  }
  return { left: Math.min(...xs), right: Math.max(...xs), middle: (Math.min(...ys) + Math.max(...ys)) / 2 };
}

test('the circle and the highlight in the demo sit on their words', async () => {
  const page = demoPage('Launch plan');
  const html = demo.htmlOf(page);
  const marks = [
    ['Friday', { x: 100, y: 145, width: 141, height: 45 }, (r, g, b) => r > 180 && g < 90 && b < 90],
    [
      'Back up the customer database before the switch.',
      { x: 30, y: 215, width: 330, height: 45 },
      (r, g, b) => r > 240 && g > 240 && b < 160,
    ],
  ];
  for (const [words, region, isMark] of marks) {
    const shaded = html.replace(words, `<span style="background-color:#00ff00">${words}</span>`);
    const text = await locate(shaded, undefined, region, (r, g, b) => r < 60 && g > 200 && b < 60);
    const mark = await locate(html, parseInk(page.ink), region, isMark);
    const margins = [text.left - mark.left, mark.right - text.right];
    assert.ok(
      margins.every((margin) => margin > -2 && margin < 9) && Math.abs(text.middle - mark.middle) < 3,
      JSON.stringify({ words, text, mark }),
    );
  }
});
