import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { overlaps } from '../../lib/ink/parse/box.ts';
import { planTiles } from '../../lib/ink/tiling/tiles.ts';
import { ellipse, highlight, writeLines } from '../../lib/simulator/handwriting.ts';
import { cursivePage, proseLines, sketchPage } from './pages.ts';
import { inkOf, line, positions } from './support.ts';

const KILOMETRE = 3_779_528;
const prose = (count, { length = 30, ...options } = {}) =>
  writeLines(proseLines(count, { length }), { x: 50, y: 100, sampling: 6, ...options });
const holds = (outer, { x, y, width = 0, height = 0 }) =>
  x >= outer.x - 0.01 &&
  y >= outer.y - 0.01 &&
  x + width <= outer.x + outer.width + 0.01 &&
  y + height <= outer.y + outer.height + 0.01;

/** Plans tiles, and checks what must hold of any plan: within a model's limits, with no point left out. */
function plan(ink, options) {
  const tiles = planTiles(ink, options);
  for (const { width, height } of tiles) {
    assert.ok(
      width <= 1568 && height <= 1568 && Math.ceil(width / 28) * Math.ceil(height / 28) <= 1568,
      `${width} x ${height}`,
    );
  }
  for (const [x, y] of ink.strokes.flatMap(positions)) {
    if (options?.region && !holds(options.region, { x, y })) continue;
    if (!tiles.some(({ box }) => holds(box, { x, y }))) assert.fail(`${x}, ${y} is in no tile`);
  }
  return tiles;
}

function assertUncut(boxes, tiles) {
  for (const box of boxes) {
    const showing = tiles.filter((tile) => overlaps(tile.box, box));
    assert.ok(showing.length === 1 && holds(showing[0].box, box), `${JSON.stringify(box)} is cut`);
  }
}

const boxesOf = (strokes) => inkOf(strokes).strokes.map(({ box }) => box);
const assertEachWholeSomewhere = (ink, tiles) =>
  assert.ok(ink.strokes.every((stroke) => tiles.some(({ box }) => holds(box, stroke.box))));

test('a long page is cut between lines, from the top down, and never shrunk', () => {
  const ink = inkOf(prose(120));
  const tiles = plan(ink);
  assert.equal(tiles.length, 3);
  assert.ok(tiles.every((tile, index) => tile.scale >= 1 && tile.box.y > (tiles[index - 1]?.box.y ?? 0)));
  assertUncut(
    ink.strokes.map(({ box }) => box),
    tiles,
  );
});

test('one wide line makes only its own tile short', () => {
  const ink = inkOf(prose(130), prose(1, { y: 4820, length: 120 }));
  const tiles = plan(ink);
  assert.equal(tiles.length, 4);
  assert.ok(tiles.slice(0, 3).every(({ height }) => height > 1500));
  assertUncut(
    ink.strokes.map(({ box }) => box),
    tiles,
  );
});

test('a tall bracket does not end a tile early', () => {
  const bracket = line([
    [30, 500],
    [30, 1900],
  ]);
  assert.equal(plan(inkOf(prose(80), bracket)).length, 2);
});

test('a line stays with its dots, wherever the cut falls', () => {
  for (let offset = 0; offset < 36; offset += 4) {
    const lines = Array.from({ length: 50 }, (_, row) =>
      writeLines(['in a mini van.'], { x: 0, y: row && row * 36 + offset }),
    );
    assertUncut(
      lines.map((strokes) => inkOf(strokes).bounds),
      planTiles(inkOf(...lines)),
    );
  }
});

test('a margin line or a highlighter down the whole page does not move the cuts into the writing', () => {
  const text = prose(140);
  const marker = {
    ...highlight({ x: 0, y: 0, width: 1 })[0],
    points: [
      { x: 90, y: 90 },
      { x: 95, y: 3900 },
    ],
  };
  const drawn = line(Array.from({ length: 500 }, (_, step) => [30 + Math.sin(step), 90 + step * 10.2]));
  for (const margin of [
    line([
      [30, 90],
      [30, 5200],
    ]),
    line([
      [30, 90],
      [30, 3000],
    ]),
    drawn,
    marker,
  ]) {
    const tiles = plan(inkOf(text, margin));
    assert.equal(tiles.length, 4);
    assertUncut(boxesOf(text), tiles);
  }
});

test('empty space costs nothing', () => {
  const tiles = plan(inkOf(prose(2), prose(2, { y: 9000 }), prose(2, { x: 7000, y: 9000 })));
  assert.deepEqual(
    tiles.map(({ box }) => [Math.round(box.x / 1000), Math.round(box.y / 1000), box.height < 110]),
    [
      [0, 0, true],
      [0, 9, true],
      [7, 9, true],
    ],
  );
});

test('a stray point a kilometre away costs one more tile, alone or inside a stroke', () => {
  const text = [...prose(50, { length: 20 }), ...prose(50, { x: 600, length: 20 })];
  const { length } = plan(inkOf(text));
  for (const stray of [
    [KILOMETRE, 500],
    [1200, KILOMETRE],
    [KILOMETRE, KILOMETRE],
  ]) {
    assert.equal(plan(inkOf(text, line([stray]))).length, length + 1);
    assert.equal(plan(inkOf(text, line([[60, 110], stray, [64, 112]]))).length, length + 1);
  }
});

test('columns whose lines agree stay side by side; those that do not, or are too wide, are read in turn', () => {
  const sides = (right) => {
    const strokes = [...prose(60), ...prose(60, right)];
    const tiles = plan(inkOf(strokes));
    assertUncut(boxesOf(strokes), tiles);
    return tiles.map(({ box }) => (box.x > 500 ? 'right' : box.width > 700 ? 'both' : 'left')).join(' ');
  };
  assert.equal(sides({ x: 700 }), 'both both both');
  assert.equal(sides({ x: 700, y: 118 }), 'left left right right');
  assert.equal(sides({ x: 1900 }), 'left left right right');
});

test('very long lines are cut from left to right, with every letter whole', () => {
  const ink = inkOf(prose(6, { length: 400 }));
  const tiles = plan(ink);
  assert.equal(tiles.length, 3);
  assert.ok(tiles.every((tile, index) => tile.scale >= 0.75 && tile.box.x > (tiles[index - 1]?.box.x ?? 0)));
  assertEachWholeSomewhere(ink, tiles);
});

test('wide columns under one heading are cut at their gutter, into tiles that are narrower and taller', () => {
  const rows = [50, 1250].flatMap((x) =>
    proseLines(100, { length: 80 }).map((text, row) => writeLines([text], { x, y: 100 + 36 * row, sampling: 6 })),
  );
  const heading = prose(1, { x: 600, y: 40, length: 90 });
  const tiles = plan(inkOf(heading, ...rows));
  assert.ok(tiles.length <= 6, `${tiles.length} tiles`);
  assertUncut(
    rows.map((strokes) => inkOf(strokes).bounds),
    tiles,
  );
});

test('with no gap to cut in, tiles overlap so that each stroke is whole in one', () => {
  for (const [strokes, most] of [
    [sketchPage(1200, { width: 2400, height: 1500 }), 6],
    [cursivePage(70, { pitch: 24 }), 2],
  ]) {
    const ink = inkOf(strokes);
    const tiles = plan(ink);
    assert.ok(tiles.length <= most, `${tiles.length} tiles`);
    assertEachWholeSomewhere(ink, tiles);
  }
});

test('lines whose loops nearly touch, or interleave, are still cut between and not through', () => {
  for (const pitch of [38, 30]) {
    for (const { box } of plan(inkOf(cursivePage(70, { pitch }))).slice(0, -1)) {
      const belowBaseline = (box.y + box.height - 140) % pitch;
      assert.ok(belowBaseline > 2 && belowBaseline < pitch - 11, `${belowBaseline} px below a baseline`);
    }
  }
});

test('tiny writing is enlarged and huge writing reduced, but labels keep a drawing at its size', () => {
  assert.ok(plan(inkOf(prose(30, { size: 6, width: 0.5 })))[0].scale >= 3);
  assert.ok(plan(inkOf(line([[5, 5]])))[0].width >= 28);
  assert.equal(plan(inkOf(writeLines(['HUGE LETTERS'], { x: 0, y: 0, size: 600, sampling: 99 }))).length, 1);
  const loops = Array.from({ length: 40 }, (_, index) => ellipse({ x: index * 60, y: 0, width: 500, height: 500 }));
  assert.ok(plan(inkOf(...loops, writeLines(['label'], { x: 0, y: 0 }))).every(({ scale }) => scale >= 0.75));
});

test('stippling is not mistaken for writing that needs a hundred tiles', () => {
  const specks = Array.from({ length: 900 }, (_, index) =>
    line(
      [
        [(index % 30) * 30, index],
        [(index % 30) * 30, index + 1],
      ],
      { width: 0.1 },
    ),
  );
  assert.ok(plan(inkOf(specks)).length <= 8);
});

test('typed lines and images are covered, and cut only when larger than a tile', () => {
  const typed = (count) =>
    Array.from({ length: count }, (_, row) => ({ x: 48, y: 100 + row * 20, width: 900, height: 17 }));
  for (const alsoCover of [typed(300), [...typed(20), { x: 48, y: 500, width: 900, height: 1100 }]]) {
    assertUncut(
      alsoCover,
      plan(
        inkOf(
          line([
            [60, 110],
            [90, 130],
          ]),
        ),
        { alsoCover },
      ),
    );
  }
  const printout = plan(inkOf([]), { alsoCover: [{ x: 0, y: 0, width: 800, height: 4000 }] });
  assert.equal(printout.length, 3);
  for (let y = 0; y <= 4000; y += 5) assert.ok(printout.some(({ box }) => holds(box, { x: 0, y, width: 800 })));
  assert.deepEqual(planTiles(inkOf([])), []);
});

test('a region with nothing in it gets no tile', () => {
  const ink = inkOf(writeLines(['note'], { x: 48, y: 120 }));
  const alsoCover = [{ x: 48, y: 900, width: 200, height: 18 }];
  const tilesAt = (y) => planTiles(ink, { alsoCover, region: { x: 0, y, width: 300, height: 200 } }).length;
  assert.deepEqual([-5000, 100, 500, 800, 90_000].map(tilesAt), [0, 1, 0, 1, 0]);
});

test('a region is enlarged to fill one tile, or tiled if it is large', () => {
  const ink = inkOf(prose(120));
  const region = { x: 100, y: 200, width: 300, height: 200 };
  const [zoomed, ...rest] = plan(ink, { region });
  assert.deepEqual([zoomed.box, zoomed.scale > 4, rest], [region, true, []]);
  const tall = { x: 100, y: 210, width: 300, height: 3000 };
  const tiles = plan(ink, { region: tall });
  assert.ok(tiles.length > 1 && tiles.every(({ box }) => holds(tall, box)));
});

test('any scatter of strokes is covered within the limits', () => {
  const place = fc.tuple(fc.nat(6000), fc.nat(6000));
  const stroke = fc.tuple(
    place,
    fc.constantFrom(0.002, 0.02, 0.3, 1),
    fc.array(place, { minLength: 1, maxLength: 4 }),
    fc.nat(40),
  );
  const toLine = ([[x, y], reach, points, width]) =>
    line(
      points.map(([dx, dy]) => [x + dx * reach, y + dy * reach]),
      { width },
    );
  fc.assert(
    fc.property(fc.array(stroke, { maxLength: 60, size: 'max' }), (strokes) => void plan(inkOf(strokes.map(toLine)))),
    { seed: 1, numRuns: 150 },
  );
});
