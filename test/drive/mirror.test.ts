import assert from 'node:assert/strict';
import { test } from 'node:test';
import { getText } from '../../lib/mirror/store/blobs.ts';
import { joinPages } from '../../lib/mirror/sync/section-files/join.ts';
import { DAY, HOUR, MINUTE } from '../../lib/simulator/clock.ts';
import { writeSection } from '../../lib/simulator/section-file/write.ts';
import { inkOf } from '../support/accounts.ts';
import { attachment, backfillingWorld, driveWorld, handwriting } from './support.ts';

async function storedText({ runtime: { blobs } }) {
  const names = await Array.fromAsync(blobs.list('mirror/content/'), ({ name }) => name);
  return (await Promise.all(names.map((name) => getText(blobs, name)))).join();
}

test('a page that Graph has not sent is searched from its file, and never called current', async (t) => {
  const world = await backfillingWorld(t);
  const { lecture, simulator } = world;
  const result = await world.call('search_pages', { query: 'quantum' });
  assert.deepEqual([result.matches[0].id, result.matches[0].fromSectionFile], [lecture.id, true]);
  assert.equal(result.source, 'mirror');
  assert.ok(result.coverage.fromSectionFiles > 30);
  assert.doesNotMatch(result.coverage.notCovered.join(), /title only/);
  assert.equal((await world.call('search_pages', { query: 'midterm' })).matches[0].recognisedByOneNote, true);
  assert.deepEqual(await world.found('pelican'), ['Lecture']);
  const [todo] = (await world.call('list_todos')).todos;
  assert.match(todo.text, /read chapter nine/);
  assert.equal(todo.fromSectionFile, true);
  assert.ok(!simulator.requests.some(({ path }) => path.includes(lecture.id) || path.includes('/resources/')));
  assert.equal((await world.files()).pagesOnlyFromFiles, result.coverage.fromSectionFiles);
});

test('a read goes to Graph, whose page then replaces the text of the file', async (t) => {
  const world = await backfillingWorld(t);
  const { account, seminar, lectures, simulator } = world;
  simulator.sectionFiles.set(lectures.id, writeSection(account, lectures));
  account.editPage(seminar, { html: '<p>capybara</p>' }, { silent: true });
  assert.match((await world.call('get_page_content', { pageId: seminar.id })).text, /capybara/);
  const before = world.downloads().length;
  world.clock.advance(HOUR);
  await world.sync({});
  assert.ok(world.downloads().length > before);
  assert.deepEqual([await world.found('axolotl'), await world.found('capybara')], [[], ['Seminar']]);
  await world.sweep();
  assert.doesNotMatch(await storedText(world), /axolotl/);
});

test('words and attachments outlast the fetch of their page, and an edit elsewhere', async (t) => {
  const world = await backfillingWorld(t);
  assert.match(await world.inkText(world.lecture), /rough\]\nmidterm friday/);
  await world.syncAfter();
  await world.syncAfter();
  const before = world.simulator.driveRequests.length;
  world.account.editPage(world.seminar, { html: '<p>typed</p>' });
  await world.syncAfter();
  const { matches } = await world.call('search_pages', { query: 'midterm pelican' });
  assert.deepEqual([matches[0].missingWords, matches[0].fromSectionFile], [undefined, undefined]);
  assert.equal(world.simulator.driveRequests.length, before);
  assert.ok(!world.simulator.requests.some(({ path }) => path.includes('/resources/')));
});

test('words are not given for ink that changed before its first fetch', async (t) => {
  const world = await backfillingWorld(t);
  world.clock.advance(5000);
  world.account.editPage(world.lecture, { ink: inkOf('other') }, { silent: true });
  assert.doesNotMatch(await world.inkText(world.lecture), /midterm/);
  assert.deepEqual(await world.found('midterm'), []);
});

test('words go with their ink, even while the file trails Graph', async (t) => {
  const world = await driveWorld(t);
  const { account, lecture, lectures, simulator } = world;
  await world.sync();
  assert.deepEqual(await world.found('midterm'), ['Lecture']);
  simulator.sectionFiles.set(lectures.id, writeSection(account, lectures));
  account.editPage(lecture, handwriting('final monday'));
  await world.syncAfter();
  assert.deepEqual(await world.found('midterm'), []);
  assert.doesNotMatch(await world.inkText(lecture), /midterm/);

  simulator.sectionFiles.clear();
  await world.syncAfter(HOUR);
  assert.match(await world.inkText(lecture), /final monday/);
  account.editPage(lecture, { ink: '', html: attachment(account, 'a.txt', 'flamingo') });
  await world.syncAfter();
  assert.deepEqual([await world.found('final'), await world.found('pelican')], [[], []]);
  await world.sweep();
  assert.doesNotMatch(await storedText(world), /midterm|final|pelican/);
});

test('fresh handwriting keeps its words through edits elsewhere, and gets them where Graph trails the file', async (t) => {
  const world = await driveWorld(t, { quirks: { appLagMs: 90_000 } });
  const { account, lecture, seminar, sketch, monday } = world;
  account.editPage(lecture, handwriting('alpha'), { lagMs: 0 });
  account.editPage(sketch, handwriting('bravo'));
  await world.syncAfter(2000);
  const before = world.downloads().length;
  for (const page of [seminar, monday]) account.editPage(page, { html: '<p>typed</p>' });
  await world.syncAfter(200_000);
  await world.call('get_page_content', { pageId: sketch.id });
  await world.syncAfter();
  assert.deepEqual([await world.found('alpha'), await world.found('bravo')], [['Lecture'], ['Sketch']]);
  assert.equal(world.downloads().length, before + 1);
});

test('a quiet sync makes no drive request, and a busy section is not downloaded on every sync', async (t) => {
  const world = await driveWorld(t);
  const { account, simulator, sketch } = world;
  await world.sync();
  assert.equal(world.downloads().length, 4);
  const before = simulator.driveRequests.length;
  await world.syncAfter();
  assert.equal(simulator.driveRequests.length, before);
  for (let tick = 0; tick < 16; tick++) {
    account.editPage(sketch, { ink: inkOf(`${tick}`) });
    await world.syncAfter();
  }
  const again = world.downloads().length - 4;
  assert.ok(again >= 2 && again <= 5, `${again} downloads`);
});

for (const [name, remove] of Object.entries({
  deleted: ({ account, lecture }) => account.deletePage(lecture),
  locked({ account, lectures }) {
    account.lockSection(lectures);
    account.touch(lectures);
  },
  unmirrored: (world) => world.another({ MIRROR_NOTEBOOKS: 'Home' }),
})) {
  test(`what a file gave leaves with a page that is ${name}`, async (t) => {
    const world = await backfillingWorld(t);
    world.clock.advance(10 * MINUTE);
    const instance = (await remove(world)) ?? world;
    world.clock.advance(10 * MINUTE);
    assert.equal((await instance.call('search_pages', { query: 'quantum midterm pelican' })).total, 0);
    await instance.sweep();
    assert.doesNotMatch(await storedText(world), /quantum|midterm|pelican/);
  });
}

test('lost text is downloaded again', async (t) => {
  const world = await driveWorld(t);
  await world.sync();
  const { blobs } = world.runtime;
  for await (const { name } of blobs.list('mirror/content/'))
    if ((await getText(blobs, name)).includes('midterm')) await blobs.delete(name);
  await world.sweep();
  await world.syncAfter(DAY);
  assert.match(await storedText(world), /midterm/);
});

test('pages match by link, then by title and time, and only where the match is the only one', () => {
  const page = (title, second, linkId) => ({ title, created: `2026-01-01T00:00:${second}Z`, linkId });
  const listing = [page('Renamed', 10, 'a'), page('Loose ', 20), page('Twin', 30), page('Twin', 31), page('Far', 40)];
  listing.push(page('Copy', 50, 'b'), page('Original', 50, 'b'));
  const inFile = [page('Old', 11, 'a'), page('Loose', 21, 'c'), page('Twin', 30), page('Far', 45)];
  inFile.push(page('Original', 50, 'b'), page('Copy', 50, 'b'));
  assert.deepEqual(
    joinPages(listing, inFile).map(({ listed, inFile, by }) => `${listed.title.trim()} ${inFile.title} ${by}`),
    ['Renamed Old link', 'Loose Loose title', 'Copy Copy title', 'Original Original title'],
  );
});
