import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { HOUR, MINUTE } from '../../lib/simulator/clock.ts';
import { ALWAYS, inkOf, smallAccount } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

/** The files of the data folder that hold the word, compressed or not. */
function filesWith({ runtime }, word) {
  const entries = readdirSync(runtime.settings.ONENOTE_MCP_DATA_DIR, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return files.filter((file) => {
    const bytes = readFileSync(file);
    return (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes).includes(word);
  });
}

async function withSecret(t) {
  const build = (account) => {
    const built = smallAccount(account);
    const url = account.addResource(Buffer.from('xylophone'), 'text/plain');
    const html = `<p data-tag="to-do">quokka</p><object data="${url}" data-attachment="a.txt" type="text/plain" />`;
    return { ...built, secret: account.addPage(built.plans, { title: 'Zeugma', html, ink: inkOf('hush') }) };
  };
  const world = await worldFor(t, { build });
  const pageId = world.secret.id;
  await world.sync();
  await world.call('get_attachment', { pageId, attachment: 'file-1' });
  const { ink } = await world.call('get_page_content', { pageId });
  await world.call('save_transcript', { pageId, inkId: ink.id, text: 'wombat' });
  assert.equal((await world.call('search_pages', { query: '"quokka" "xylophone" "wombat" "zeugma"' })).total, 1);
  world.clock.advance(HOUR);
  return { ...world, pageId };
}

async function assertInNoAnswer(instance, words) {
  for (const word of words) assert.equal((await instance.call('search_pages', { query: `"${word}"` })).total, 0, word);
  assert.equal((await instance.call('list_todos')).total, 0);
}

const FIRST_SIGNS = {
  'a read of the page': async (world) => {
    assert.equal((await world.attempt('get_page_content', { pageId: world.pageId })).error, 'locked');
  },
  'a listing': async (world) => {
    assert.equal((await world.attempt('list_pages', { sectionId: world.plans.id })).error, 'locked');
  },
  'the sweep': (world) => world.sweep(),
};

for (const [sign, notice] of Object.entries(FIRST_SIGNS)) {
  test(`a section that is locked later leaves every answer after ${sign}, and the disk after the sweep`, async (t) => {
    const world = await withSecret(t);
    world.account.lockSection(world.plans);
    await notice(world);
    await assertInNoAnswer(world, ['quokka', 'xylophone', 'wombat', 'zeugma']);
    world.simulator.inject({ status: 503, times: ALWAYS });
    assert.equal((await world.attempt('get_page_content', { pageId: world.pageId })).isError, true);
    assert.equal((await world.attempt('list_pages', { sectionId: world.plans.id })).isError, true);
    world.simulator.clearFaults();
    await world.sweep();
    for (const word of ['quokka', 'xylophone', 'Zeugma', 'zeugma']) assert.deepEqual(filesWith(world, word), [], word);

    world.account.lockSection(world.plans, false);
    world.clock.advance(MINUTE);
    await world.sweep();
    await world.sync();
    assert.equal(
      (await world.call('search_pages', { query: '"quokka" "wombat"' })).total,
      1,
      'the transcript was kept',
    );
  });
}

test('an edit whose outcome is unknown keeps no text on disk once its section is locked', async (t) => {
  const world = await withSecret(t);
  world.simulator.inject({ method: 'PATCH', status: 504 });
  const edits = [{ oldText: 'quokka', newText: 'quokka!' }];
  assert.equal((await world.attempt('edit_page', { pageId: world.pageId, edits })).error, 'outcome-unknown');
  world.account.lockSection(world.plans);
  await world.sweep();
  assert.deepEqual(filesWith(world, 'quokka'), []);
});

test('a notebook that is no longer mirrored leaves every answer at once, and the disk after the sweep', async (t) => {
  const world = await withSecret(t);
  const narrowed = await world.another({ MIRROR_NOTEBOOKS: 'Home' });
  await assertInNoAnswer(narrowed, ['quokka', 'xylophone', 'wombat']);
  world.simulator.inject({ status: 503, times: ALWAYS });
  assert.equal((await narrowed.attempt('get_page_content', { pageId: world.pageId })).isError, true);
  world.simulator.clearFaults();
  await narrowed.sweep();
  for (const word of ['quokka', 'xylophone']) assert.deepEqual(filesWith(world, word), [], word);
});

test('an entry that names no notebook spares only the one that it misspells, or that had its name', async (t) => {
  const cases = [
    { entry: 'Wrok', isKept: true },
    { entry: 'Work', renamedTo: 'Office', isKept: true },
    { entry: 'Holidays', isKept: false },
  ];
  for (const { entry, renamedTo = 'Work', isKept } of cases) {
    const world = await withSecret(t);
    world.work.name = renamedTo;
    await (await world.another({ MIRROR_NOTEBOOKS: `Home,${entry}` })).sweep();
    assert.equal(filesWith(world, 'xylophone').length > 0, isKept, entry);
  }
});

test('a notebook whose location is dropped leaves every answer at once', async (t) => {
  const build = (account) => {
    const team = account.addNotebook('Team', { location: 'groups/1' });
    const secret = account.addPage(account.addSection(team, 'Minutes'), { title: 'Agenda', html: '<p>quokka</p>' });
    return { ...smallAccount(account), secret };
  };
  const world = await worldFor(t, { build, env: { ONENOTE_LOCATIONS: 'me,groups/1' }, quirks: { workAccount: true } });
  await world.sync();
  const narrowed = await world.another({ ONENOTE_LOCATIONS: 'me' });
  await assertInNoAnswer(narrowed, ['quokka']);
  assert.equal((await narrowed.call('list_notebooks')).notebooks.length, 2);
  await narrowed.sweep();
  assert.deepEqual(filesWith(world, 'quokka'), []);
});

test('what a write left in the document store leaves the disk while the server runs', async (t) => {
  const world = await worldFor(t, { build: smallAccount });
  await world.sync();
  await world.call('edit_page', { pageId: world.launch.id, edits: [{ oldText: 'spring', newText: 'quokka' }] });
  world.account.lockSection(world.plans);
  world.clock.advance(HOUR);
  await world.sweep();
  world.clock.advance(HOUR);
  await world.sync();
  assert.deepEqual(filesWith(world, 'quokka'), []);
});
