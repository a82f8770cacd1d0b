import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { planTiles } from '../../lib/ink/tiling/tiles.ts';
import { highlight, toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { cursivePage, proseLines, sketchPage } from './pages.ts';
import { fixture, inkOf, isPaper, line, picture, positions } from './support.ts';

const firstPicture = (ink) => picture(ink, planTiles(ink)[0]);
const actualSize = (width, height) => ({ box: { x: 0, y: 0, width, height }, scale: 1, width, height });
const darkest = ({ data }) => data.reduce((least, value) => Math.min(least, value));

/** How many page pixels in a row are inked, from a place and in a direction. */
function thickness({ at }, [x, y], [dx, dy]) {
  const samples = Array.from({ length: 201 }, (_, step) =>
    at(x + (dx * (step - 100)) / 10, y + (dy * (step - 100)) / 10),
  );
  return samples.filter((color) => color.length > 0 && Math.min(...color) < 192).length / 10;
}

test('draws colours, dots and pressure, with the highlighter under the pen and as high as its brush', async () => {
  const ink = parseInk(fixture('graph'));
  const [tile] = planTiles(ink);
  const drawn = await picture(ink, tile);
  assert.deepEqual([drawn.width, drawn.height], [tile.width, tile.height]);
  for (const place of [
    [96, 1968],
    [144, 2016],
    [192, 2016],
  ])
    assert.deepEqual(drawn.at(...place), [0xc0, 0, 0x20]);
  assert.deepEqual(drawn.at(150, 1968), [128, 255, 128]);
  assert.ok(Math.abs(thickness(drawn, [150, 1968], [0, 1]) - 15.1) < 0.7);
  assert.ok(isPaper(drawn.at(195, 1968)), 'the band has a square, narrow end');
  assert.ok(Math.abs(thickness(drawn, [96, 1925], [1, 0]) - 2) < 0.7);
  assert.ok(Math.abs(thickness(drawn, [96, 2011], [1, 0]) - 6.7) < 0.7);
});

test('pressure is ignored when the brush says so or the device has none', async () => {
  const stroke = (pressure) =>
    toInkml([
      line(
        [
          [10, 20, pressure],
          [90, 20, pressure],
        ],
        { width: 6 },
      ),
    ]);
  for (const xml of [stroke(0), stroke(1).replace('"false"', '"true"')]) {
    assert.equal(thickness(await picture(parseInk(xml), actualSize(100, 40)), [50, 20], [0, 1]), 6);
  }
});

test('white, pale, transparent and hair-thin ink all show', async () => {
  const stroke = (style) =>
    toInkml([
      line(
        [
          [0, 0],
          [600, 30],
        ],
        style,
      ),
    ]);
  const pens = [{ color: '#FFFFFF' }, { color: '#F0F0E0' }, { width: 0.01 }].map(stroke);
  for (const xml of [...pens, stroke().replace('"transparency" value="0"', '"transparency" value="0.99"')]) {
    assert.ok(darkest(await firstPicture(parseInk(xml))) < 140);
  }
  const [red, green, blue] = (await firstPicture(parseInk(stroke({ color: '#FFFF00', width: 6 })))).at(300, 15);
  assert.ok(red === green && red < 180 && blue === 0, 'yellow keeps its hue');
  assert.ok(darkest(await firstPicture(inkOf(highlight({ x: 0, y: 0, width: 99, color: '#FFFFFF' })))) < 245);
  assert.ok(darkest(await firstPicture(inkOf(line([[5, 5]], { width: 0.01 })))) < 40);
});

test('a slanting line has the shape of its nib, and a highlighter does not darken itself', async () => {
  const [band] = highlight({ x: 0, y: 0, width: 1 });
  const zigzag = {
    ...band,
    points: line([
      [20, 20],
      [80, 60],
      [20, 60],
      [80, 20],
    ]).points,
  };
  const inkml = toInkml([zigzag]);
  const chisel = await picture(parseInk(inkml), actualSize(100, 80));
  assert.deepEqual(chisel.at(50, 40), chisel.at(30, 27));
  assert.ok(Math.abs(thickness(chisel, [30.5, 27], [0, 1]) - 16.5) < 1.2);
  const oval = await picture(parseInk(inkml.replace('rectangle', 'ellipse')), actualSize(100, 80));
  assert.ok(Math.abs(thickness(oval, [30.5, 27], [0, 1]) - 15.2) < 1.2);
});

test('a thin pen shows on a thick one, with no white edge', async () => {
  const across = (style) =>
    line(
      [
        [0, 20],
        [80, 21],
      ],
      style,
    );
  const ink = inkOf(across({ color: '#0000FF', width: 20 }), across({ color: '#FF0000', width: 1 }));
  const { at } = await picture(ink, actualSize(80, 40));
  for (let x = 5; x < 75; x++) {
    const column = [18, 19, 20, 21, 22].map((y) => at(x, y));
    assert.ok(column.some(([red]) => red > 140) && column.every(([, green]) => green < 30), `at ${x}`);
  }
});

test('a later pen covers an earlier one', async () => {
  const cross = (color, from, to) => line([from, to], { color, width: 8 });
  const ink = inkOf(
    cross('#FF0000', [0, 20], [80, 20]),
    cross('#0000FF', [20, 0], [20, 40]),
    cross('#0000FF', [60, 0], [60, 40]),
    cross('#FF0000', [50, 20], [70, 20]),
  );
  const { at } = await picture(ink, actualSize(80, 40));
  assert.deepEqual(
    [at(20, 20), at(60, 20)],
    [
      [0, 0, 255],
      [255, 0, 0],
    ],
  );
});

test('a stroke with a stray point is drawn in both places, and not between them', async () => {
  const ink = inkOf(
    line([
      [10, 10],
      [40, 10],
      [3_779_528, 10],
      [40, 40],
      [10, 40],
    ]),
    line([
      [10, 25],
      [40, 25],
    ]),
  );
  const [near, far] = await Promise.all(planTiles(ink).map((tile) => picture(ink, tile)));
  assert.deepEqual(
    [10, 25, 40].map((y) => near.at(25, y)[0]),
    [0, 0, 0],
  );
  assert.ok(isPaper(near.at(44, 10)));
  assert.equal(darkest(far), 0);
});

test('a long straight line shows in a zoomed tile that holds neither end', async () => {
  const ink = inkOf(
    line([
      [0, 0],
      [20_000, 20_000],
    ]),
  );
  const { at } = await picture(ink, planTiles(ink, { region: { x: 9000, y: 9000, width: 60, height: 60 } })[0]);
  assert.deepEqual([at(9030, 9030)[0], at(9040, 9020)[0]], [0, 255]);
});

test('any stroke inks what its nib passes over, and nothing else', async () => {
  const distance = ([x, y], [ax, ay], [bx, by]) => {
    const along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2) || 0;
    const share = Math.max(0, Math.min(1, along));
    return Math.hypot(x - ax - share * (bx - ax), y - ay - share * (by - ay));
  };
  const step = fc.tuple(fc.integer({ min: -9, max: 9 }), fc.integer({ min: -9, max: 9 }));
  const check = async (steps, width) => {
    let [x, y] = [32, 32];
    const ink = inkOf(
      line(
        steps.map(([dx, dy]) => {
          [x, y] = [x + dx, y + dy];
          return [x, y];
        }),
        { width },
      ),
    );
    const path = positions(ink.strokes[0]);
    const { data } = await picture(ink, actualSize(64, 64));
    for (let pixel = 0; pixel < 64 * 64; pixel++) {
      const centre = [(pixel % 64) + 0.5, (pixel >> 6) + 0.5];
      const outside =
        Math.min(...path.map((point, index) => distance(centre, point, path[index + 1] ?? point))) - width / 2;
      if (Math.abs(outside) > 1.2)
        assert.ok(outside < 0 ? data[3 * pixel] < 64 : data[3 * pixel] > 192, `at ${centre}`);
    }
  };
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 1, maxLength: 12 }),
    fc.integer({ min: 3, max: 30 }),
    check,
  );
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 120) });
});

test('four full tiles fit 700 KB of base64, and a crowded one keeps its rare colours', async () => {
  const rare = line(
    [
      [200, 300],
      [260, 300],
    ],
    { color: '#303060', width: 5 },
  );
  for (const page of [
    writeLines(proseLines(34), { x: 0, y: 0, sampling: 4 }),
    cursivePage(32),
    sketchPage(1000, { width: 1200, height: 1200 }),
  ]) {
    const { png, at } = await firstPicture(inkOf(page, rare));
    assert.ok(4 * png.toString('base64').length <= 700_000, `${png.length} bytes`);
    assert.deepEqual(at(230, 300), [0x30, 0x30, 0x60]);
  }
});

test('more pens than a palette holds are all drawn in near colours', async () => {
  const colors = Array.from({ length: 512 }, (_, index) =>
    [index >> 6, (index >> 3) & 7, index & 7].map((level) => level * 20),
  );
  const place = (index) => [10 + (index % 32) * 12, 10 + (index >> 5) * 12];
  const dots = colors.map((color, index) =>
    line([place(index)], { width: 9, color: `#${Buffer.from(color).toString('hex')}` }),
  );
  const { at } = await picture(inkOf(dots), actualSize(400, 200));
  assert.ok(
    colors.every((color, index) =>
      at(...place(index)).every((value, channel) => Math.abs(value - color[channel]) <= 40),
    ),
  );
});

test('the handwriting font draws every printable character differently', () => {
  const shapes = Array.from({ length: 94 }, (_, index) =>
    writeLines([String.fromCharCode(33 + index)], { x: 0, y: 0 }),
  );
  assert.ok(shapes.every((strokes) => strokes.length > 0));
  assert.equal(new Set(shapes.map(toInkml)).size, 94);
});
