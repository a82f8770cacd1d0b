import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { resetMirror } from '../../lib/mirror/reset.ts';
import { exportNotes } from '../../lib/notes/export/export.ts';
import { thisProcess } from '../../lib/platform/processes.ts';
import { Account } from '../../lib/simulator/account.ts';
import { HOUR, MINUTE } from '../../lib/simulator/clock.ts';
import { anotherUser, guid } from '../../lib/simulator/ids.ts';
import { attachment, backfillingWorld, driveWorld } from '../drive/support.ts';
import { serveFolder } from '../folder/support.ts';
import { PNG, sample } from '../section-file/support.ts';
import { ALWAYS, CONTENT, inkOf, smallAccount } from '../support/accounts.ts';
import { isPng, ownOneNote, tempFolder, terminal } from '../support/cli.ts';
import { worldFor } from '../support/world.ts';
import { exportWorld, filesIn, gapsOf, picture } from './support.ts';

const linkTo = (page) => `<a href="onenote:Diary.one#x&amp;page-id={${guid(page.id).toUpperCase()}}&amp;end">see</a>`;

test('an account that was never synced is exported whole, and a second run rewrites only what changed', async (t) => {
  const world = await exportWorld(t);
  const { account, diary, monday, soup, sketch } = world;
  const html = `${picture(account, 'pixels')}${attachment(account, 'a #1.txt', 'pelican')}<p>${linkTo(soup)}</p>`;
  const trip = account.addPage(diary, { title: 'Trip', html, level: 1 });
  account.addNotebook('Empty');
  assert.deepEqual((await world.run()).gaps, []);
  assert.deepEqual(
    world
      .files()
      .filter((path) => path.startsWith('Home/Diary/'))
      .map((path) => path.slice(11)),
    [
      'Monday.md',
      'README.md',
      'Sketch.assets/ink-1.png',
      'Sketch.md',
      'Trip.assets/a -1.txt',
      'Trip.assets/image-1.png',
      'Trip.md',
      'Tuesday.md',
    ],
  );
  assert.match(world.read('Work/Projects/01 - Plans/Launch.md'), /ship in spring/);
  assert.ok(fs.statSync(world.at('Empty')).isDirectory());
  assert.ok(isPng(fs.readFileSync(world.at('Home/Diary/Sketch.assets/ink-1.png'))));
  assert.equal(world.read('Home/Diary/Trip.assets/a -1.txt'), 'pelican');
  const page = world.read('Home/Diary/Trip.md');
  assert.match(
    page,
    /^---\ntitle: "Trip"\nid: ".+"\ncreated: \S+Z\nmodified: \S+Z\nlink: "https:.+"\nlevel: 1\nparent: "Sketch"\n---\n/,
  );
  for (const part of [
    trip.id,
    '![a view](Trip.assets/image-1.png)',
    '(Trip.assets/a%20-1.txt)',
    '[see](../Recipes/Soup.md)',
  ])
    assert.ok(page.includes(part), part);
  assert.match(world.read('Home/Diary/README.md'), /Monday.*\n.*Tuesday.*\n- \[Sketch\]\(Sketch.md\)\n {2}- \[Trip\]/);

  assert.deepEqual((await world.again()).written, []);
  assert.equal(await world.spent(async () => assert.equal((await world.again()).pages.unchanged, 6)), 1);

  account.editPage(monday, { html: '<p>saw an egret</p>' });
  account.editPage(soup, { title: 'Broth' });
  account.touch(world.recipes);
  const { ink } = await world.call('get_page_content', { pageId: sketch.id });
  await world.call('save_transcript', { pageId: sketch.id, inkId: ink.id, text: 'hello ink\n- [ ] buy <b>' });
  const { written, removed } = await world.again();
  const inDiary = ['Monday.md', 'Sketch.md', 'Trip.md'].map((name) => `Home/Diary/${name}`);
  assert.deepEqual(written, [...inDiary, 'Home/Recipes/Broth.md', 'Home/Recipes/README.md']);
  assert.deepEqual(removed, ['Home/Recipes/Soup.md']);
  assert.match(world.read('Home/Diary/Trip.md'), /\(\.\.\/Recipes\/Broth\.md\)/);
  assert.match(world.read('Home/Diary/Sketch.md'), /Model-transcribed.*\nhello ink\n- \[ \] buy \\<b>/);

  account.editPage(sketch, { ink: inkOf('other words') });
  await world.again();
  assert.match(world.read('Home/Diary/Sketch.md'), /has changed since this transcript/);
});

test('a picture is named by what it is, whatever type OneNote gives it', async (t) => {
  const world = await exportWorld(t);
  world.account.addPage(world.diary, { title: 'Trip', html: picture(world.account, PNG, 'application/octet-stream') });
  await world.run();
  assert.deepEqual(fs.readFileSync(world.at('Home/Diary/Trip.assets/image-1.png')), PNG);
});

test('names are safe, distinct whatever their case or form, short, and stay as others come and go', async (t) => {
  const titles = [
    'Notes',
    'notes',
    'Notes',
    'Notes (2)',
    '',
    ' . ',
    'Caf\u00e9',
    'Cafe\u0301',
    'CON',
    'nul.txt',
    'end. ',
    '..',
    '../../up',
    'C:\\x',
    '.git',
    'README',
    'a\u202eb\n',
    'x'.repeat(400),
    '語'.repeat(200),
    '👨‍👩‍👧'.repeat(60),
  ];
  const world = await exportWorld(t, {
    build(account) {
      const sections = ['AUX', 'aux'].map((name) =>
        account.addSection(account.addGroup(account.addNotebook('..'), 'g'.repeat(200)), name),
      );
      const html =
        attachment(account, `../${'y'.repeat(300)}.pdf`, 'one') +
        attachment(account, `../${'Y'.repeat(300)}.pdf`, 'two');
      return { pages: titles.map((title) => account.addPage(sections[0], { title, html })) };
    },
  });
  assert.deepEqual((await world.run()).gaps, []);
  const files = world.files();
  assert.equal(files.length, 3 * titles.length + 2);
  assert.equal(new Set(files.map((path) => path.normalize('NFD').toLowerCase())).size, files.length);
  assert.deepEqual(fs.readdirSync(join(world.dir, '..')), ['notes']);
  for (const path of files) assert.ok(path.length <= 220, path);
  for (const name of files.flatMap((path) => path.split('/'))) {
    assert.doesNotMatch(name, /[<>:"\\|?*#^[\]\p{Cc}\u202e]|^[. ]|[. ]$|^(con|nul|aux)(\.|$)/iu);
    assert.ok(Buffer.byteLength(name) <= 255);
  }
  world.account.deletePage(world.pages[0]);
  const { written, removed } = await world.again();
  assert.match(written.join(), /^[^,]*README\.md$/);
  assert.equal(removed.length, 3);
});

test("the user's files are never overwritten or removed, and ours follow their pages", async (t) => {
  const world = await exportWorld(t);
  const { account, at, read } = world;
  account.editPage(world.tuesday, { html: picture(account, 'pixels') });
  fs.mkdirSync(at('home/Diary'), { recursive: true });
  fs.writeFileSync(at('home/Diary/sketch.MD'), 'mine');
  world.clock.advance(5 * MINUTE);
  await world.run();
  assert.match(read('home/Diary/Sketch (2).md'), /typed caption/);

  // An edit that keeps the size and the time.
  const { atime, mtimeMs } = fs.statSync(at('home/Diary/Monday.md'));
  fs.writeFileSync(at('home/Diary/Monday.md'), read('home/Diary/Monday.md').replace('heron', 'HERON'));
  fs.utimesSync(at('home/Diary/Monday.md'), atime, mtimeMs / 1000);
  fs.appendFileSync(at('home/Diary/Tuesday.md'), 'my thoughts');
  fs.writeFileSync(at('home/Recipes/mine.txt'), 'mine');
  fs.rmSync(at('home/Diary/Sketch (2).assets/ink-1.png'));
  account.editPage(world.monday, { html: '<p>newer</p>' });
  account.deletePage(world.tuesday);
  account.lockSection(world.recipes);
  account.touch(world.recipes);
  account.movePage(world.launch, world.diary);
  account.deleteGroup(world.projects);

  const report = await world.again();
  assert.deepEqual(gapsOf(report), ['edited home/Diary/Monday.md', 'locked Home/Recipes']);
  assert.deepEqual(report.editedFiles, ['home/Diary/Monday.md', 'home/Diary/Tuesday.md']);
  const inDiary = [
    'Launch.md',
    'Monday.md',
    'README.md',
    'Sketch (2).assets/ink-1.png',
    'Sketch (2).md',
    'Tuesday.assets/image-1.png',
    'Tuesday.md',
    'sketch.MD',
  ];
  assert.deepEqual(world.files(), [
    'Missing from this export.md',
    ...inDiary.map((name) => `home/Diary/${name}`),
    'home/Recipes/mine.txt',
  ]);
  assert.match(read('home/Diary/Monday.md'), /HERON/);
  assert.equal(read('home/Diary/sketch.MD'), 'mine');
  assert.deepEqual(fs.readdirSync(at('Work')), []);
  assert.doesNotMatch(read('.onenote-export/journal.jsonl'), /Soup/);

  fs.rmSync(at('home/Diary/Monday.md'));
  await world.again();
  assert.match(read('home/Diary/Monday.md'), /newer/);
});

test('no symbolic link and no journal leads out of the folder', { skip: process.platform === 'win32' }, async (t) => {
  const world = await exportWorld(t);
  const { account, at } = world;
  const outside = tempFolder();
  fs.mkdirSync(world.dir);
  fs.symlinkSync(outside, at('Work'));
  await world.run();
  assert.ok(world.files().includes('Work (2)/Projects/01 - Plans/Launch.md'));

  for (const path of ['Home/Recipes', 'Home/Diary/Monday.md', 'Home/Diary/Sketch.assets']) {
    const moved = join(outside, path.split('/').at(-1));
    fs.renameSync(at(path), moved);
    fs.symlinkSync(moved, at(path));
  }
  const contents = () => filesIn(outside).map((path) => [path, fs.readFileSync(join(outside, path), 'latin1')]);
  const before = contents();
  account.deletePage(world.soup);
  account.editPage(world.monday, { html: '<p>newer</p>' });
  account.editPage(world.sketch, { ink: inkOf('other words') });
  world.clock.advance(5 * MINUTE);
  assert.deepEqual(gapsOf(await world.run()), ['edited Home/Diary/Monday.md']);
  assert.deepEqual(contents(), before);
  assert.match(world.read('Home/Diary/Sketch.md'), /\(Sketch.assets%20%282%29\/ink-1.png\)/);

  fs.appendFileSync(at('.onenote-export/journal.jsonl'), '{"file":{"path":"../x","documentId":"a","hash":"b"}}\n');
  await assert.rejects(world.run(), /is damaged/);
  fs.rmSync(at('.onenote-export'), { recursive: true });
  fs.symlinkSync(outside, at('.onenote-export'));
  await assert.rejects(world.run(), /is a link or a file/);
  assert.deepEqual(contents(), before);
});

test('a narrower path leaves the rest alone, and another account is refused', async (t) => {
  const world = await exportWorld(t);
  world.account.addPage(world.plans, { title: 'Menu', html: `<p>${linkTo(world.soup)}</p>` });
  await world.run({ path: 'work/projects' });
  assert.ok(world.files().every((path) => path.startsWith('Work/Projects/01 - Plans/')));
  assert.match(world.read('Work/Projects/01 - Plans/Menu.md'), /\[see\]\(onenote:/);
  await world.again();
  world.account.deleteSection(world.diary);
  const narrow = await world.again({ path: 'Work' });
  assert.deepEqual([narrow.written, narrow.removed], [[], []]);
  assert.match(world.read('Work/Projects/01 - Plans/Menu.md'), /\[see\]\(\.\.\/\.\.\/\.\.\/Home\/Recipes\/Soup\.md\)/);
  assert.equal((await world.again({ path: 'Home' })).pages.removed, 3);
  await assert.rejects(world.run({ path: 'Nowhere' }), { kind: 'not-found' });

  const files = world.files();
  const other = await worldFor(t, {
    account: (clock) => new Account(clock, {}, anotherUser('b')),
    build: smallAccount,
  });
  await assert.rejects(exportNotes(other.mirror, world.dir), /export of another account/);
  const fewer = await world.another({ MIRROR_NOTEBOOKS: 'Work' });
  assert.deepEqual(gapsOf(await exportNotes(fewer.mirror, world.dir)), ['notebook Home']);
  await assert.rejects(exportNotes(fewer.mirror, world.dir, { path: 'Home/Recipes' }), /not mirrored/);
  assert.deepEqual(
    world.files().filter((path) => path.includes('/')),
    files,
  );
});

test('out of quota, it names each missing picture, leaves writes their share, and finishes later', async (t) => {
  const world = await exportWorld(t, { limits: true, env: { GRAPH_REQUESTS_PER_HOUR: '40' } });
  const html = Array.from({ length: 40 }, (_, index) => picture(world.account, `pixels ${index}`)).join('');
  world.account.addPage(world.diary, { title: 'Album', html });
  const first = await world.run();
  const saved = world.files().filter((path) => path.includes('Album.assets')).length;
  assert.equal(first.stoppedBy.kind, 'throttled');
  assert.ok(saved > 10 && world.simulator.requests.length <= 36);
  assert.equal(first.gaps.length, 40 - saved);
  assert.equal(world.read('Home/Diary/Album.md').match(/Picture not exported/g).length, 40 - saved);
  assert.match(world.read('Missing from this export.md'), /- Home\/Diary\/Album, image-40\n/);
  await world.call('create_page', { sectionId: world.diary.id, title: 'Still possible', markdown: 'yes' });

  world.clock.advance(HOUR);
  const second = await world.again();
  assert.deepEqual([second.gaps, second.removed], [[], ['Missing from this export.md']]);
  assert.equal(world.read('Home/Diary/Album.assets/image-40.png'), 'pixels 39');
  assert.equal(world.simulator.requests.filter(({ path }) => path.includes('/resources/')).length, 40);
});

test('what OneNote does not confirm or send is named, and a moved page keeps its old file until the new one comes', async (t) => {
  const world = await exportWorld(t);
  await world.run();
  world.account.movePage(world.soup, world.plans);
  world.account.editPage(world.monday, { html: '<p>newer</p>' });
  world.simulator.inject({ path: CONTENT, status: 503, times: ALWAYS });
  const gaps = gapsOf(await world.again());
  for (const gap of [
    'page Work/Projects/01 - Plans/Soup',
    'postponed Home/Recipes/Soup.md',
    'unconfirmedPage Home/Diary/Monday',
  ])
    assert.ok(gaps.includes(gap), `${gap} in ${gaps}`);

  world.simulator.clearFaults();
  const mended = await world.again();
  assert.deepEqual([mended.gaps, mended.removed], [[], ['Home/Recipes/Soup.md', 'Missing from this export.md']]);

  world.simulator.inject({ status: 503, times: ALWAYS });
  const blind = await world.again();
  assert.equal(blind.stoppedBy.kind, 'unavailable');
  assert.equal(blind.gaps.filter(({ kind }) => kind === 'unconfirmedPage').length, 5);
});

test('our own writes show at once, lost copies are fetched again, and a reset mirror costs no file', async (t) => {
  const world = await exportWorld(t);
  world.account.addPage(world.diary, { title: 'Trip', html: picture(world.account, 'pixels') });
  await world.run();
  await world.call('append_to_page', { pageId: world.monday.id, markdown: 'and an egret' });
  await world.call('move_page', { pageId: world.soup.id, sectionId: world.plans.id });
  await world.again();
  assert.match(world.read('Home/Diary/Monday.md'), /and an egret/);
  assert.deepEqual(
    world.files().filter((path) => path.includes('Soup')),
    ['Work/Projects/01 - Plans/Soup.md'],
  );

  fs.rmSync(world.at('Home/Diary/Tuesday.md'));
  for await (const { name } of world.runtime.blobs.list('mirror/content/')) await world.runtime.blobs.delete(name);
  assert.deepEqual((await exportNotes((await world.another()).mirror, world.dir)).gaps, []);
  assert.match(world.read('Home/Diary/Tuesday.md'), /rain all day/);

  await resetMirror(world.runtime);
  world.account.renameSection(world.diary, 'Days');
  world.simulator.inject({ path: '/resources/', status: 404, times: ALWAYS });
  assert.deepEqual((await world.again()).gaps, []);
  assert.equal(world.read('Home/Days/Trip.assets/image-1.png'), 'pixels');
  assert.deepEqual(fs.readdirSync(world.at('Home')), ['Days', 'Recipes']);
});

test("a section file's text is no copy, and its recognised words come with the ink", async (t) => {
  const backfilling = await backfillingWorld(t);
  backfilling.simulator.throttle(HOUR);
  const dir = tempFolder();
  assert.ok(
    gapsOf(await exportNotes(backfilling.mirror, dir)).includes('page Work/Projects/Term #1/Lectures & more/Lecture'),
  );
  assert.ok(!filesIn(dir).some((path) => path.endsWith('Lecture.md')));

  const synced = await driveWorld(t);
  await synced.sync();
  await exportNotes(synced.mirror, dir);
  assert.match(
    fs.readFileSync(join(dir, 'Work/Projects/Term -1/Lectures & more/Lecture.md'), 'utf8'),
    /midterm friday/,
  );
});

test('a folder of section files is exported, and not into the export of another', async (t) => {
  const [one, two, dir] = [tempFolder(), tempFolder(), tempFolder()];
  for (const folder of [one, two]) {
    fs.mkdirSync(join(folder, 'Study'));
    fs.writeFileSync(join(folder, 'Study/Biology.one'), sample().file);
  }
  const report = await exportNotes((await serveFolder(t, one)).mirror, dir);
  assert.deepEqual([report.gaps, report.freshness.source], [[], 'files']);
  assert.ok(filesIn(dir).some((path) => /^Study\/Biology\/.*\/image-1\.png$/.test(path)));
  await assert.rejects(exportNotes((await serveFolder(t, two)).mirror, dir), /another folder of section files/);
});

test('the command refuses a second run at once, and a killed run is finished by the next', async (t) => {
  const { env, account, section, simulator } = await ownOneNote(t);
  account.addPage(section, { title: 'Chart', html: picture(account, 'one') + picture(account, 'two') });
  const user = terminal(t, env);
  const dir = join(user.cwd, 'out');
  const reached = Promise.withResolvers();
  simulator.inject({ path: '/resources/', skip: 1, hang: true, before: reached.resolve });
  const first = user.start(['export', 'out']);
  await reached.promise;
  assert.ok(fs.existsSync(join(dir, `.onenote-export/lock-${thisProcess().host}-${first.child.pid}`)));
  assert.match((await user.run(['export', 'out'])).stderr, /Another export is writing/);
  await first.stop('SIGKILL');
  fs.appendFileSync(join(dir, '.onenote-export/journal.jsonl'), '{"file":{"pa');

  simulator.inject({ path: '/resources/', status: 404 });
  const partial = await user.run(['export', 'out']);
  assert.equal(partial.status, 2, partial.stderr);
  assert.match(partial.stdout, /not exported: 1\n {2}Boat\/Log\/Chart, image-2.*not finished/s);
  assert.match(
    await user.output(['export', 'out']),
    /^3 pages in out: 1 written, 2 unchanged, 0 removed.\nThe export is complete/,
  );
  const names = [
    'Chart.assets/image-1.png',
    'Chart.assets/image-2.png',
    'Chart.md',
    'Passage.assets/ink-1.png',
    'Passage.md',
    'README.md',
    'Repairs.md',
  ];
  assert.deepEqual(
    filesIn(dir),
    names.map((name) => `Boat/Log/${name}`),
  );
});

const WAYS_OUT = {
  'the user moves it': ({ account, soup, plans }) => account.movePage(soup, plans),
  'the user moves and renames it': ({ account, soup, plans }) =>
    account.editPage(account.movePage(soup, plans), { title: 'Broth' }),
  'its section moves': ({ account, recipes, projects }) => account.moveSection(recipes, projects),
  'we move it': ({ call, soup, plans }) => call('move_page', { pageId: soup.id, sectionId: plans.id }),
};
for (const [how, leave] of Object.entries(WAYS_OUT)) {
  test(`a page that leaves the path keeps its file until its new place is exported, when ${how}`, async (t) => {
    const world = await exportWorld(t);
    await world.run();
    await leave(world);
    // The mirror first lacks the page's new place, and then has it.
    for (const step of [() => undefined, world.sync]) {
      await step();
      assert.deepEqual(gapsOf(await world.again({ path: 'Home' })), ['movedAway Home/Recipes/Soup.md']);
      assert.ok(world.files().includes('Home/Recipes/Soup.md'));
    }
    await world.again({ path: 'Work' });
    const { gaps, removed } = await world.again({ path: 'Home' });
    assert.deepEqual([gaps, removed], [[], ['Home/Missing from this export.md', 'Home/Recipes/Soup.md']]);
  });
}

test('a page that the user moves into a frozen notebook keeps its file, until the user removes that', async (t) => {
  const world = await exportWorld(t, { env: { MIRROR_FROZEN_NOTEBOOKS: 'Work' } });
  await world.run();
  world.clock.advance(HOUR);
  world.account.movePage(world.soup, world.plans);
  const report = await world.again();
  assert.deepEqual([gapsOf(report), report.removed], [['frozen Work', 'movedAway Home/Recipes/Soup.md'], []]);
  fs.rmSync(world.at('Home/Recipes/Soup.md'));
  assert.deepEqual(gapsOf(await world.again()), ['frozen Work']);
});

test("a move's hidden original keeps its file and is reported, once the user has deleted the copy", async (t) => {
  const world = await exportWorld(t);
  await world.run();
  world.account.touch(world.recipes);
  const moved = await world.call('move_page', { pageId: world.soup.id, sectionId: world.plans.id });
  assert.equal(moved.originalPending, true);
  world.account.deletePage(world.account.page(moved.id));
  const report = await world.again();
  assert.deepEqual([gapsOf(report), report.removed], [['outdated Home/Recipes/Soup'], []]);
  await world.sync();
  const mended = await world.again();
  assert.deepEqual([mended.gaps, mended.removed], [[], ['Missing from this export.md']]);
});
