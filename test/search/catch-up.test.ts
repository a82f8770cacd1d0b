import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { DAY } from '../../lib/platform/clock.ts';
import { Failure } from '../../lib/platform/errors.ts';
import { latestFile } from '../../lib/search/files.ts';
import { dropSearchIndex } from '../../lib/search/index.ts';
import { ALL, NO_DEADLINE, Notebook, setUp } from './fixture.ts';

const found = (index, query) => index.search({ query, ...ALL }).hits.map((hit) => hit.id);

test('only what changed is read, and nothing changed costs one document read', async (t) => {
  const { notebook, ids, store, index, instance } = await setUp(t);
  notebook
    .put('a', { text: 'apple' })
    .put('b', { html: '<p data-tag="to-do">pear</p>' })
    .put('c', { text: 'plum', section: 's2' });
  await Promise.all([ids('x'), ids('x'), ids('x')]);
  assert.deepEqual(notebook.reads, { listings: 2, texts: 3 });

  notebook.put('a', { text: 'quince' }).put('b', { html: '<p data-tag="to-do">pear</p>', title: 'Renamed' });
  assert.deepEqual([await ids('apple'), await ids('quince'), await ids('renamed pear')], [[], ['a'], ['b']]);
  assert.equal(index.todos({ status: 'open', ...ALL }).total, 1);

  const before = { ...store.counts };
  assert.deepEqual(await instance().ids('plum'), ['c']);
  assert.deepEqual(notebook.reads, { listings: 3, texts: 4 });
  assert.deepEqual(store.counts, { ...before, reads: before.reads + 1 });
});

test('an older source takes nothing back, in this process or another', async (t) => {
  const { notebook, index, instance } = await setUp(t);
  const older = notebook.put('a', { text: 'before' }).put('gone', { text: 'before', section: 's2' }).source();
  notebook.pages.delete('gone');
  const newer = notebook.put('a', { text: 'after' }).source();
  // The slow process has read the old text by the time that the other one is done.
  const readText = async (name) => index.catchUp(newer, NO_DEADLINE).then(() => older.readText(name));
  await instance().index.catchUp({ ...older, readText }, NO_DEADLINE);
  assert.deepEqual((await index.catchUp(older, NO_DEADLINE)).behindSections, []);
  assert.deepEqual([found(index, 'before'), found(index, 'after')], [[], ['a']]);
});

test('a passed deadline names what is behind, and every call advances', async (t) => {
  const { notebook, index } = await setUp(t);
  for (let page = 0; page < 100; page++) notebook.put(`p${page}`, { text: 'word' });
  const progress = [];
  for (let call = 0; call < 4; call++) {
    const { behindSections } = await index.catchUp(notebook.source(), { deadline: 0 });
    progress.push([behindSections.length, found(index, 'word').length]);
  }
  assert.deepEqual(progress, [
    [1, 32],
    [1, 64],
    [1, 96],
    [0, 100],
  ]);
});

test('a long rebuild gives way to a caller whose time is up, and then finishes', async (t) => {
  const { notebook, index } = await setUp(t);
  for (let page = 0; page < 200; page++) notebook.put(`p${page}`, { text: 'word' });
  const count = (deadline) => index.ask(notebook.source(), { deadline }, () => found(index, 'word').length);
  const [patient, hurried] = await Promise.all([count(Infinity), count(0)]);
  assert.deepEqual([patient.value, hurried.value, hurried.behindSections], [200, 64, ['s1']]);
});

test('an empty mirror, dated by the clock, does not hide the first stored one', async (t) => {
  const { notebook, index, ids } = await setUp(t);
  await index.catchUp({ ...new Notebook().source(), sequence: 1e12 }, NO_DEADLINE);
  notebook.put('p', { text: 'word' });
  assert.deepEqual(await ids('word'), ['p']);
});

test('after a sync nothing of a deleted page is left in the files', async (t) => {
  const { notebook, index, ids, store } = await setUp(t);
  const inFiles = () =>
    readdirSync(store.cacheDir).some((name) => readFileSync(join(store.cacheDir, name)).includes('yzzy'));
  notebook.put('kept', { text: 'word' }).put('secret', { html: '<p data-tag="to-do">xyzzy</p>' });
  assert.deepEqual([await ids('xyzzy'), inFiles()], [['secret'], true]);
  notebook.pages.delete('secret');
  await ids('xyzzy');
  await index.publishSnapshot();
  assert.equal(inFiles(), false);
});

test('what cannot be read just now is reported, deletes nothing, and is tried again', async (t) => {
  const { notebook, index, ids, store } = await setUp(t);
  notebook.put('a', { text: 'first' });
  await ids('x');
  const source = notebook.put('b', { title: 'Bee', text: 'second' }).source();
  const down = () => Promise.reject(new Failure('store-unavailable', 'Down.'));
  for (const fault of [{ pagesOf: async () => undefined }, { readText: down }, { readText: async () => undefined }]) {
    assert.deepEqual((await index.catchUp({ ...source, ...fault }, NO_DEADLINE)).behindSections, ['s1']);
    assert.deepEqual(found(index, 'first'), ['a']);
  }
  assert.deepEqual([found(index, 'bee'), index.coverage().unreadable], [['b'], 1]);
  store.outage.documents = true;
  assert.deepEqual(await index.catchUp(source, NO_DEADLINE), { behindSections: [], transcriptsBehind: true });
  assert.deepEqual(found(index, 'second'), ['b']);
});

const DAMAGE = {
  lost: (file) => rmSync(join(file, '..'), { recursive: true }),
  emptied: (file) => writeFileSync(file, ''),
  overwritten: (file) => writeFileSync(file, 'not a database'.repeat(999)),
  'cut short': (file) => writeFileSync(file, readFileSync(file).subarray(0, 30_000)),
  'damaged where only a query looks': (file) => {
    const bytes = readFileSync(file);
    const start = Math.floor(bytes.indexOf('Needle in') / 4096) * 4096;
    writeFileSync(file, bytes.fill(0xff, start, start + 4096));
  },
};

for (const [kind, damage] of Object.entries(DAMAGE)) {
  test(`an index that is ${kind} rebuilds itself within the call`, async (t) => {
    const { notebook, ids, index, store, instance } = await setUp(t);
    notebook.put('p', { text: 'Needle in a haystack' });
    await ids('x');
    index.close();
    damage(latestFile(store.cacheDir));
    assert.deepEqual(await instance().ids('needle'), ['p']);
    assert.equal(notebook.reads.texts, 2);
  });
}

test('a dropped index is left by running processes, and no file of it or of another version stays', async (t) => {
  const { notebook, ids, store } = await setUp(t);
  notebook.put('p', { text: 'word' });
  await ids('word');
  writeFileSync(join(store.cacheDir, 'search-9-9.0.0-1-a.db'), 'other');
  await dropSearchIndex(store);
  // Windows removes no file while it is open.
  const isWindows = process.platform === 'win32';
  if (!isWindows) assert.equal(readdirSync(store.cacheDir).length, 1);
  assert.deepEqual([await ids('word'), notebook.reads.texts], [['p'], 2]);
  assert.equal(readdirSync(store.cacheDir).filter((name) => name.endsWith('.db')).length, 1);
  if (isWindows) return;
  for (const name of readdirSync(store.cacheDir)) assert.equal(statSync(join(store.cacheDir, name)).mode & 0o077, 0);
});

test('processes killed while they index together leave an index that the next one finishes', async (t) => {
  const { store, notebook, search } = await setUp(t);
  const fill = (pages) => {
    for (let page = 0; page < 1500; page++) pages.put(`p${page}`, { section: `s${page % 50}`, text: `word n${page}` });
  };
  const imports = (path) => `await import(${JSON.stringify(import.meta.resolve(path))})`;
  const script = `
    const runtime = await (${imports('../support/runtime.ts')}).testRuntime({ env: process.env });
    const transcripts = (${imports('../../lib/transcripts/transcripts.ts')}).openTranscripts(runtime);
    const notebook = new (${imports('./fixture.ts')}).Notebook();
    (${fill})(notebook);
    const source = notebook.source();
    const readText = (name) => notebook.reads.texts === 600 ? process.kill(process.pid, 'SIGKILL') : source.readText(name);
    await (${imports('../../lib/search/index.ts')}).openSearchIndex(runtime, transcripts).catchUp({ ...source, readText }, { deadline: Infinity });`;
  const options = { env: { ONENOTE_MCP_DATA_DIR: store.settings.ONENOTE_MCP_DATA_DIR }, stdio: 'inherit' };
  const exits = await Promise.all([1, 2].map(() => once(spawn(process.execPath, ['-e', script], options), 'exit')));
  assert.ok(exits.some(([, signal]) => signal === 'SIGKILL') && exits.every(([code]) => !code));
  fill(notebook);
  assert.equal((await search('word', { limit: 1 })).total, 1500);
  assert.ok(notebook.reads.texts < 1500);
  assert.deepEqual(store.logs, []);
});

test('catching up step by step, from any source on any instance, equals rebuilding', async () => {
  const words = ['alpha', 'beta', 'gamma'];
  const word = fc.constantFrom(...words);
  const id = fc.constantFrom('a', 'b', 'c', 'd');
  const inkId = fc.constantFrom('i1', 'i2', 'i3');
  const html = fc.option(
    word.map((text) => `<p data-tag="to-do">${text}</p>`),
    { nil: undefined },
  );
  const section = fc.constantFrom('s1', 's2', 's3');
  const page = {
    section,
    title: word,
    html,
    changedAt: fc.nat(3),
    inkId,
    attachments: fc.array(word, { maxLength: 1 }),
  };
  const step = fc.oneof(
    { weight: 3, arbitrary: fc.record({ put: id, page: fc.record(page, { requiredKeys: ['section'] }) }) },
    fc.record({ remove: id }),
    fc.record({ save: fc.record({ pageId: id, inkId, text: word, tile: fc.constantFrom(undefined, 1, 2) }) }),
    { weight: 3, arbitrary: fc.record({ age: fc.nat(2), on: fc.nat(1), deadline: fc.constantFrom(0, Infinity) }) },
  );
  // Scores are left out: a deleted row stays in the length statistics of FTS5.
  const contents = ({ index, ask }) =>
    ask(() => [
      words.map((query) => index.search({ query, ...ALL }).hits.toSorted((a, b) => a.id.localeCompare(b.id))),
      index.recent(ALL),
      index.todos({ status: 'all', ...ALL }),
      index.coverage(),
    ]);
  const equalsRebuilding = async (steps) => {
    const world = await setUp();
    const { notebook, instance, transcripts } = world;
    const instances = [world, instance()];
    const sources = [notebook.source()];
    try {
      for (const { put, page, remove, save, age, on, deadline } of steps) {
        if (put) notebook.put(put, page);
        else if (remove) notebook.pages.delete(remove);
        else if (save) await transcripts.save({ ...save, tileCount: 2 });
        else await instances[on].index.catchUp(sources[age] ?? sources[0], { deadline });
        sources.unshift(notebook.source());
      }
      assert.deepEqual(await contents(world), await contents(instance({ ownFile: true })));
    } finally {
      await world.close();
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 40, size: 'max' }), equalsRebuilding), {
    seed: 6,
    numRuns: 30,
  });
});

for (const deployed of [false, true]) {
  test(`text that an edit removed leaves ${deployed ? "an instance's" : "a laptop's"} file within a day`, async (t) => {
    const { notebook, index, ids, runtime, clock } = await setUp(t, { deployed });
    const { cacheDir } = runtime;
    const inFiles = () => readdirSync(cacheDir).some((name) => readFileSync(join(cacheDir, name)).includes('yzzy'));
    for (const after of [{ text: 'other' }, {}]) {
      notebook.put('p', { text: 'xyzzy' });
      assert.deepEqual([await ids('xyzzy'), inFiles()], [['p'], true]);
      notebook.put('p', after);
      await ids('xyzzy');
      clock.advance(DAY / 2);
      await (deployed ? ids('xyzzy') : index.publishSnapshot());
      assert.equal(inFiles(), false);
    }
  });
}
