import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { overlaps } from '../../lib/ink/parse/box.ts';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { planTiles } from '../../lib/ink/tiling/tiles.ts';
import { fillOf, lecturePages } from '../ink/lectures.ts';
import { isPaper, picture, positions } from '../ink/support.ts';

const folder = join(import.meta.dirname, '../../../shared/corpus/ink');

/** Strokes drawn, and the width of the ink over its height, which a misread encoding or unit upsets. */
const EXPECTED = {
  'graph-dialect.inkml': [4, 1.6],
  'office-inkmljs-ink1.inkml': [13, 2.3],
  'office-inkmljs-ink2.inkml': [7, 10],
  'office-inkmljs-pptx.inkml': [9, 2.9],
  'office-pptx-effects.inkml': [1, 1.1],
  'office-pptx-options2.inkml': [undefined, 1.3],
  'wacom-hello.inkml': [9, 4],
};

for (const file of readdirSync(folder)) {
  test(`${file} is read whole and drawn in one tile`, async () => {
    const xml = readFileSync(join(folder, file), 'utf8');
    const ink = parseInk(xml);
    const [strokeCount = xml.match(/:trace /g).length, aspect] = EXPECTED[file];
    assert.deepEqual([ink.damage, ink.strokes.length], [undefined, strokeCount]);
    assert.ok(
      Math.abs(ink.bounds.width / ink.bounds.height / aspect - 1) < 0.1,
      `${ink.bounds.width} x ${ink.bounds.height}`,
    );
    const tiles = planTiles(ink);
    assert.equal(tiles.length, 1);
    const { at } = await picture(ink, tiles[0]);
    const points = ink.strokes.flatMap(positions);
    assert.ok(points.filter((point) => isPaper(at(...point))).length <= points.length / 100);
  });
}

test('the lecture pages fill their tiles at full size, and no stroke is cut', () => {
  const inks = lecturePages().map((inkml) => parseInk(inkml));
  const plans = inks.map((ink) => planTiles(ink));
  assert.deepEqual(
    plans.map(({ length }) => length),
    [1, 5],
  );
  assert.ok(fillOf(plans.flat()) > 0.75 && plans.flat().every(({ scale }) => scale >= 1));
  for (const [index, { strokes }] of inks.entries()) {
    const tilesShowing = ({ box }) => plans[index].filter((tile) => overlaps(tile.box, box)).length;
    assert.ok(strokes.every((stroke) => tilesShowing(stroke) === 1));
  }
});
