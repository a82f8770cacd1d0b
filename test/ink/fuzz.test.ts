import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { isMainThread, Worker } from 'node:worker_threads';
import * as fc from 'fast-check';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { renderTile } from '../../lib/ink/render/render.ts';
import { planTiles } from '../../lib/ink/tiling/tiles.ts';
import { fixture, positions } from './support.ts';

const runs = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 500) };
const PIXELS = '<traceFormat><channel name="X" units="px"/><channel name="Y" units="px"/></traceFormat>';

function anyEncodingReadsBack() {
  const value = fc.record({
    at: fc.integer({ min: -9999, max: 9999 }),
    order: fc.nat(2),
    gap: fc.constantFrom('', ' ', '\n '),
  });
  const check = (points) => {
    const orders = [0, 0];
    const encode = ({ at, order: wanted, gap }, index, channel) => {
      const order = Math.min(wanted, index);
      const [previous, earlier] = [1, 2].map((back) => points[index - back]?.[channel].at);
      const number = [at, at - previous, at - 2 * previous + earlier][order];
      const prefix = order === orders[channel] ? '' : '!\'"'[order];
      orders[channel] = order;
      return `${gap || (prefix || number < 0 ? '' : ' ')}${prefix}${number}`;
    };
    const text = points.map((point, index) => point.map((each, channel) => encode(each, index, channel)).join(''));
    const ink = parseInk(`<ink>${PIXELS}<trace>${text}</trace></ink>`);
    assert.equal(ink.damage, undefined);
    assert.equal(positions(ink.strokes[0]).join(' '), points.map(([x, y]) => `${x.at},${y.at}`).join(' '));
  };
  fc.assert(fc.property(fc.array(fc.tuple(value, value), { minLength: 1, maxLength: 30 }), check), runs);
}

function survives(xml) {
  const ink = parseInk(xml);
  assert.ok(ink.strokes.every(({ points }) => points.length > 0 && points.every(Number.isFinite)));
  const tiles = planTiles(ink);
  assert.equal(tiles.length > 0, ink.strokes.length > 0);
  for (const tile of tiles) assert.ok(tile.width >= 1 && tile.width <= 1568 && tile.height >= 1 && tile.height <= 1568);
  if (tiles[0]) assert.equal(renderTile(ink, tiles[0]).readUInt32BE(16), tiles[0].width);
}

function noDamageThrows() {
  const scrap = fc.constantFrom(
    ...'0123456789 ,,--.\'"!*?#eETF<>/&é\0',
    '1e30',
    '99999999',
    '<trace>',
    '</ink>',
    '<!--',
    '__proto__',
  );
  const noise = fc.string({ unit: scrap, maxLength: 12 });
  const edits = fc.array(fc.tuple(fc.nat(3000), fc.nat(20), noise), { maxLength: 4 });
  const edited = (xml, [at, removed, added]) =>
    xml.slice(0, at % xml.length) + added + xml.slice((at % xml.length) + removed);
  fc.assert(
    fc.property(fc.array(noise), (scraps) => survives(`<ink><trace>1 1,${scraps.join(' ')}</trace></ink>`)),
    runs,
  );
  fc.assert(
    fc.property(fc.constantFrom('graph', 'office'), edits, (name, all) => survives(all.reduce(edited, fixture(name)))),
    runs,
  );
}

if (isMainThread) {
  // A worker can be capped, and stopped even inside an endless loop.
  test('seeded fuzzing of the parser stays within 128 MB and ends', { timeout: 120_000 }, async (context) => {
    const worker = new Worker(import.meta.filename, { resourceLimits: { maxOldGenerationSizeMb: 128 } });
    context.after(() => worker.terminate());
    assert.deepEqual(await once(worker, 'exit'), [0]);
  });
} else {
  anyEncodingReadsBack();
  noDamageThrows();
}
