import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { dropSearchIndex } from '../../lib/search/index.ts';
import { MAX_TRANSCRIPT_LENGTH } from '../../lib/transcripts/transcripts.ts';
import { ALL, setUp } from './fixture.ts';

const PAGE = { pageId: 'p', inkId: 'a' };

async function withInk(t, options) {
  const world = await setUp(t, options);
  world.notebook.put('p', { inkId: 'a' });
  const save = (text, more) => world.transcripts.save({ ...PAGE, tileCount: 3, text, ...more });
  const states = async (query) => (await world.search(query)).hits.map((hit) => `${hit.id} ${hit.transcript}`);
  const move = (from, to, inkId) => world.notebook.put(to, { inkId }).pages.delete(from);
  return { ...world, save, states, move };
}

test('a transcript is searchable in the next call on another instance, and leaves the work queue', async (t) => {
  const { instance, save } = await withInk(t, { deployed: true });
  const other = instance();
  assert.equal((await other.search('untitled')).hits[0].transcript, 'missing');
  await save('Buy Oranges');
  const [hit] = (await other.search('orange')).hits;
  assert.deepEqual([hit.snippet, hit.matchedIn, hit.transcript], ['Buy Oranges', ['transcript'], 'current']);
  assert.equal(other.index.recent({ untranscribedInk: true, ...ALL }).total, 0);
  await save('Buy lemons');
  assert.deepEqual([await other.ids('oranges'), await other.ids('lemons')], [[], ['p']]);
});

test('an instance that missed more saves than the log holds still gets them all', async (t) => {
  const { notebook, save, search } = await withInk(t);
  for (let page = 0; page < 110; page++) notebook.put(`q${page}`, { inkId: `i${page}` });
  await save('first');
  await search('x');
  for (let page = 0; page < 110; page++) await save('word', { pageId: `q${page}`, inkId: `i${page}` });
  assert.equal((await search('word')).total, 110);
});

test('tiles saved together all stay, in order, and each replaces only itself', async (t) => {
  const { save, transcripts, states } = await withInk(t);
  await Promise.all([save('three', { tile: 3 }), save('one', { tile: 1 })]);
  assert.deepEqual(await states('three'), ['p partial']);
  assert.deepEqual(await save('uno', { tile: 1 }), { missingTiles: [2], replacedCharacters: 3 });
  assert.deepEqual(await save('two', { tile: 2 }), { missingTiles: [], replacedCharacters: 0 });
  assert.equal((await transcripts.find(PAGE)).text, 'uno\n\ntwo\n\nthree');
  assert.deepEqual(await save('all'), { missingTiles: [], replacedCharacters: 11 });
});

test('a whole transcript, or one of another tiling, stands until every tile replaces it', async (t) => {
  const { save, transcripts } = await withInk(t);
  const text = async () => (await transcripts.find(PAGE)).text;
  await save('whole');
  assert.deepEqual(await save('one', { tile: 1 }), { missingTiles: [], replacedCharacters: 0 });
  await save('top', { tile: 1, tileCount: 2 });
  assert.equal(await text(), 'whole\n\none\n\ntop');
  assert.equal((await save('bottom', { tile: 2, tileCount: 2 })).replacedCharacters, 10);
  assert.equal(await text(), 'top\n\nbottom');
});

test('changed ink keeps its old transcript, outdated, until a new one is complete', async (t) => {
  const { notebook, save, transcripts, states, index } = await withInk(t);
  await save('old');
  notebook.put('p', { inkId: 'b' });
  assert.deepEqual([await states('old'), index.coverage().unreadInk], [['p outdated'], 1]);
  await save('new', { inkId: 'b', tile: 1, tileCount: 2 });
  assert.deepEqual(await states('old new'), ['p partial']);
  assert.equal((await transcripts.find({ pageId: 'p', inkId: 'b' })).earlierText, 'old');
  await save('rest', { inkId: 'b', tile: 2, tileCount: 2 });
  assert.deepEqual([await states('old'), await states('new')], [[], ['p current']]);
  notebook.put('p', { inkId: 'a' });
  assert.deepEqual(await states('old'), ['p current']);
});

test('a transcript follows any run of moves and ink changes made in OneNote, and survives a reset', async (t) => {
  const { notebook, save, transcripts, states, move, store } = await withInk(t);
  await save('diary');
  move('p', 'q', 'a');
  assert.deepEqual(await states('diary'), ['q current']);
  notebook.put('q', { inkId: 'b' });
  assert.deepEqual(await states('diary'), ['q outdated']);
  move('q', 'r', 'b');
  assert.deepEqual(await states('diary'), ['r outdated']);
  await dropSearchIndex(store);
  notebook.put('r', { inkId: 'c' });
  assert.deepEqual(await states('diary'), ['r outdated']);
  const { text, outdated } = await transcripts.find({ pageId: 'r', inkId: 'c' });
  assert.deepEqual([text, outdated], ['diary', true]);
  assert.equal(await transcripts.find({ pageId: 'other', inkId: 'z' }), undefined);
});

test('follow carries an outdated transcript whose new ink nobody has seen', async (t) => {
  const { save, transcripts, states, move } = await withInk(t);
  await save('diary');
  await transcripts.follow({ fromPageId: 'p', toPageId: 'q' });
  move('p', 'q', 'b');
  assert.deepEqual(await states('diary'), ['q outdated']);
});

test('a refused save changes nothing, and the largest allowed one fits', async (t) => {
  const { save, transcripts } = await withInk(t);
  await save('kept', { tile: 1 });
  await assert.rejects(save(' \n'), /empty/);
  await assert.rejects(save('x', { inkId: '../a' }), /not an ink id/);
  for (const tile of [0, 4, 1.5]) await assert.rejects(save('x', { tile }), /tiles 1 to 3/);
  await assert.rejects(save('x'.repeat(MAX_TRANSCRIPT_LENGTH), { tile: 2 }), { kind: 'too-large' });
  assert.equal((await transcripts.find(PAGE)).text, 'kept');
  await save('\u0001'.repeat(MAX_TRANSCRIPT_LENGTH));
});

test('an import adds what is missing or newer and never overwrites a newer transcript', async (t) => {
  const [from, to] = [await withInk(t), await withInk(t)];
  await to.save('stale', { pageId: 'q', inkId: 'b' });
  from.clock.advance(1000);
  await from.save('exported');
  await from.save('fresh', { pageId: 'q', inkId: 'b' });
  to.clock.advance(5000);
  await to.save('newer');
  to.notebook.put('q', { inkId: 'b' });
  await to.search('x');
  const { json } = await from.transcripts.export();
  assert.deepEqual(await to.transcripts.import(json), { imported: 1, kept: 1 });
  assert.deepEqual(
    [await to.ids('newer'), await to.ids('fresh'), await to.ids('stale OR exported')],
    [['p'], ['q'], []],
  );
  await assert.rejects(to.transcripts.import(json.replace(/"format": \d+/, '"format": 99')), /newer onenote-mcp/);
  for (const [bad, message] of [
    ['', /empty/],
    ['{}', /not from `transcripts export`/],
    [json.slice(0, -20), /cut off.*line \d+/],
    [json.replace(/"savedAt": \d+/, '"savedAt": "today"'), /Record 1, field "savedAt".*expected number/],
  ])
    await assert.rejects(to.transcripts.import(bad), { kind: 'invalid', message });
});

test('the command exports to a private file, spares an existing one, and imports one saved with a BOM', async (t) => {
  const [from, to] = [await withInk(t), await withInk(t)];
  await from.save('Grüße');
  const file = join(from.store.cacheDir, 'my transcripts.json');
  const run = ({ store }, action) =>
    spawnSync(process.execPath, [join(import.meta.dirname, '../../scripts/cli.ts'), 'transcripts', action, file], {
      env: { ONENOTE_MCP_DATA_DIR: store.settings.ONENOTE_MCP_DATA_DIR, ONENOTE_ACCESS_TOKEN: 'unused' },
      encoding: 'utf8',
    });
  assert.match(run(from, 'export').stdout, /Exported 1 transcript to/);
  assert.equal(statSync(file).mode & 0o077, 0);
  assert.match(run(to, 'export').stderr, /exists.*--force/);
  const json = readFileSync(file, 'utf8');
  writeFileSync(file, `\ufeff${json}`, 'utf16le');
  assert.match(run(to, 'import').stderr, /looks like UTF-16LE\. Save it as UTF-8/);
  writeFileSync(file, `\ufeff${json.replaceAll('\n', '\r\n')}`);
  assert.match(run(to, 'import').stdout, /Imported 1 transcript\./);
  assert.deepEqual(await to.ids('grusse'), ['p']);
});
