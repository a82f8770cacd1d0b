import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import sharp from 'sharp';
import { openAttachment } from '../../lib/attachments/open.ts';
import { inkTouchesContent } from '../../lib/page/layout/overlap.ts';
import { layOutPage } from '../../lib/page/paint/draw.ts';
import { blend, inkLayer } from '../../lib/page/paint/layer.ts';
import { ellipse, highlight, writeLines } from '../../lib/simulator/handwriting.ts';
import { pdfOf } from '../attachments/pdf.ts';
import { image, inkOf, outline, p, page, table } from '../page/view/pages.ts';
import { report, timed } from './report.ts';

const sentence = (n) =>
  `Item ${n}: the committee agreed to <b>review</b> the budget for spring before hiring anyone else. `;
const paragraphs = (count, sentences) =>
  Array.from({ length: count }, (_, n) => p(sentence(n).repeat(sentences))).join('');
const ink = inkOf(
  ellipse({ x: 200, y: 115, width: 90, height: 30 }),
  highlight({ x: 48, y: 200, width: 400 }),
  writeLines(['ask about this', 'before Friday'], { x: 700, y: 130 }),
);
const noise = { type: 'gaussian', mean: 120, sigma: 60 };
const photo = await sharp({ create: { width: 200, height: 150, channels: 3, background: 'black', noise } })
  .resize(4000, 3000)
  .jpeg()
  .toBuffer();
const images = new Map([['image-1', photo]]);

async function firstTile(html) {
  const view = await layOutPage(html, ink);
  return view.render(view.tiles[0], images);
}

const typed = page(outline(paragraphs(25, 1)), 'Minutes');
report('First composite tile, libraries and fonts loading', await timed(() => firstTile(typed)), 'ms');

for (const [label, html] of [
  ['25 typed lines', typed],
  ['a 12-megapixel photo', page(outline(paragraphs(5, 1)) + image({ x: 48, y: 240, width: 800, height: 600 }))],
  ['text from edge to edge', page(outline(paragraphs(30, 5), { width: 1000 }))],
]) {
  const size = ((await firstTile(html)).bytes.length * 4) / 3 / 1000;
  report(`Composite tile, ${label}: warm`, await timed(() => firstTile(html), 7), 'ms', { atMost: 300 });
  report(`Composite tile, ${label}: base64`, size, 'KB', { atMost: 175 });
}

for (const [label, html] of [
  ['2 MB page', page(outline(paragraphs(6500, 3)))],
  ['2,000-row table', page(outline(table(Array.from({ length: 2000 }, (_, n) => [n, 'Ann', sentence(n), 'open']))))],
]) {
  const delay = monitorEventLoopDelay();
  delay.enable();
  await setTimeout(20);
  report(`${label}: layout and first tile`, await timed(() => firstTile(html), 3), 'ms');
  report(`${label}: longest pause of the event loop`, delay.max / 1e6, 'ms');
  delay.disable();
  report(`${label}: does ink touch it?`, await timed(() => inkTouchesContent(html, ink), 3), 'ms');
}
const kanji = Array.from({ length: 40 }, (_, n) =>
  p(`第${n}条、委員会は春の予算を見直してから採用を決めることに合意した。`),
);
for (const [label, content] of [
  ['Japanese', kanji.join('')],
  ['Arabic', p('وافقت اللجنة على مراجعة ميزانية الربيع قبل توظيف أي شخص آخر', 'dir="rtl"').repeat(40)],
]) {
  const html = page(outline(content));
  report(`40 lines of ${label}: fonts loading`, await timed(() => firstTile(html)), 'ms');
  report(`40 lines of ${label}: warm`, await timed(() => firstTile(html), 7), 'ms', { atMost: 300 });
}

const [tile] = (await layOutPage(typed, ink)).tiles;
const layers = ['highlighters', 'pens'].map((kind) => inkLayer(ink, tile, kind));
const raw = { width: tile.width, height: tile.height, channels: 4 };
const paper = () => ({ ...layers[0], data: Buffer.alloc(layers[0].data.length, 255) });
const byHand = await timed(() => {
  const canvas = paper();
  blend(canvas, layers[0], 'multiply');
  blend(canvas, layers[1]);
}, 21);
const bySharp = await timed(() => {
  const inputs = layers.map(({ data }, at) => ({
    input: data,
    raw,
    premultiplied: true,
    blend: at ? 'over' : 'multiply',
  }));
  return sharp(paper().data, { raw }).composite(inputs).raw().toBuffer();
}, 21);
report("Laying ink on a tile: sharp's time over ours", bySharp / byHand, 'times', { atLeast: 1.5 });

report('25 typed lines: does ink touch them?', await timed(() => inkTouchesContent(typed, ink), 21), 'ms');

const pdf = await pdfOf(Array.from({ length: 100 }, (_, n) => sentence(n).repeat(30)));
const open = (bytes) => timed(() => openAttachment(bytes, {}, { maxImageBytes: 500_000 }), 3);
report('Attachment: a 12-megapixel photo', await open(photo), 'ms');
report('Attachment: a 100-page PDF', await open(pdf), 'ms');
