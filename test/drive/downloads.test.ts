import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openMirror } from '../../lib/mirror/mirror.ts';
import { sync } from '../../lib/mirror/sync/sync.ts';
import { signInInteractively } from '../../lib/msal/sign-in.ts';
import { DAY, MINUTE } from '../../lib/simulator/clock.ts';
import { writeSection } from '../../lib/simulator/section-file/write.ts';
import { cli, signedIn, signedOut } from '../msal/rig.ts';
import { ALWAYS } from '../support/accounts.ts';
import { driveWorld } from './support.ts';

const BY_ID = /\/items\/[^/]*(!|-)[^/]*\/(children|content)/;
const ROUTES = {
  'a personal account': {},
  'a work account whose pages have no links': { quirks: { workAccount: true, placeholderLinks: true } },
  'a drive with no shares': { quirks: { workAccount: true }, missing: [/\/shares\//] },
  'a drive with no listings': { missing: [/\/children/] },
  'a drive with only paths to content': { missing: [/\/children/, /\/shares\//, BY_ID] },
};

for (const [name, { quirks, missing = [] }] of Object.entries(ROUTES)) {
  test(`every section's file is found in ${name}`, async (t) => {
    const world = await driveWorld(t, { quirks });
    const { simulator } = world;
    for (const path of missing) simulator.inject({ path, status: 400, times: ALWAYS });
    const { requests } = await world.sync();
    const { sectionsRead, skipped, pagesNotMatched } = await world.files();
    assert.deepEqual([sectionsRead, skipped, pagesNotMatched], [4, undefined, undefined]);
    assert.equal(requests, simulator.requests.length);
    assert.deepEqual(await world.found('midterm'), ['Lecture']);
    assert.deepEqual(simulator.breaches, []);
    assert.ok(!simulator.driveRequests.some(({ path }) => /root\/|Private|TOC|BIN/i.test(path)));
  });
}

test('nothing is asked of the drive unless the user opted in', async (t) => {
  const world = await driveWorld(t, { env: { MIRROR_SECTION_FILES: '' } });
  await world.sync();
  assert.deepEqual([world.simulator.driveRequests, await world.files()], [[], undefined]);
});

test('a download gets past dropped connections and short throttles, in a private file that is removed', async (t) => {
  const world = await driveWorld(t);
  const { simulator, runtime, account, diary } = world;
  const folder = join(runtime.cacheDir, 'downloads');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'left.one'), 'from a killed process');
  let modes = [];
  function before() {
    modes = readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o77);
  }
  simulator.sectionFiles.set(diary.id, Buffer.concat([writeSection(account, diary)], 8_000_000));
  simulator.inject({ path: '/children', cut: 'mid-body' });
  simulator.inject({ path: /items.*content/, status: 429, headers: { 'retry-after': '20' } });
  simulator.inject({ path: '/download/', status: 503, before });
  simulator.inject({ path: `/download/${diary.id}`, cut: 'mid-body', times: 4 });
  await world.sync();
  assert.equal((await world.files()).sectionsRead, 4);
  assert.ok(world.downloads().some(({ status }) => status === 206));
  const throttled = simulator.driveRequests.findIndex(({ status }) => status === 429);
  assert.ok(simulator.driveRequests[throttled + 1].at >= simulator.driveRequests[throttled].at + 20_000);
  assert.equal(modes.length, 1);
  if (process.platform !== 'win32') assert.deepEqual(modes, [0]);
  assert.deepEqual(readdirSync(folder), []);
});

test("a long Retry-After holds up every process's downloads, and no OneNote request", async (t) => {
  const world = await driveWorld(t);
  const { simulator } = world;
  simulator.inject({ path: '/drives/', status: 429, headers: { 'retry-after': '1200' } });
  await world.sync();
  const other = await world.another();
  world.clock.advance(15 * MINUTE);
  assert.equal((await other.sync()).finished, true);
  assert.equal(simulator.driveRequests.length, 1);
  assert.ok((await world.files()).throttledUntil);
  await world.syncAfter();
  assert.equal((await world.files()).sectionsRead, 4);
});

const FAILURES = {
  'answers 503 for good': [/503/, ({ simulator }, path) => simulator.inject({ path, status: 503, times: ALWAYS })],
  'is cut short in silence': [
    /cut/,
    ({ simulator }, path) => simulator.inject({ path, cut: 'silently', times: ALWAYS }),
  ],
  'is no section': [
    /not a OneNote/i,
    ({ simulator, diary }) => simulator.sectionFiles.set(diary.id, Buffer.alloc(2000, 1)),
  ],
  "is another section's": [
    /matched/,
    ({ simulator, account, diary, plans }) => simulator.sectionFiles.set(diary.id, writeSection(account, plans)),
  ],
  'is redirected to a file: address': [
    /not HTTPS/,
    ({ simulator }, path) => simulator.inject({ path, status: 302, headers: { location: 'file:///x' }, times: ALWAYS }),
  ],
};

for (const [name, [cause, arrange]] of Object.entries(FAILURES)) {
  test(`a file that ${name} is named, tried ever more rarely, and left to Graph`, async (t) => {
    const world = await driveWorld(t);
    arrange(world, `/download/${world.diary.id}`);
    const report = await world.sync();
    assert.deepEqual([report.finished, report.problem], [true, undefined]);
    const { sectionsRead, skipped } = await world.files();
    assert.deepEqual([sectionsRead, skipped.length, skipped[0].path], [3, 1, 'Home/Diary']);
    assert.match(skipped[0].cause, cause);
    assert.deepEqual(await world.found('heron'), ['Monday']);
    const tried = [];
    for (let tick = 0; tick < 4; tick++) tried.push((await world.syncAfter(16 * MINUTE)).sectionFiles !== undefined);
    assert.deepEqual(tried, [true, true, false, true]);
  });
}

test('a sign-in without Files.Read is told how to get it', async (t) => {
  const world = await driveWorld(t);
  world.simulator.inject({ path: /\/(drives?|shares)\//, status: 403, times: ALWAYS });
  await world.sync();
  assert.match((await world.files()).skipped[0].cause, /refused access.*--files/);
  assert.deepEqual(await world.found('quantum'), ['Lecture']);
});

test('the size limit and the daily budget name what they skip', async (t) => {
  const world = await driveWorld(t);
  const { account, diary, recipes, plans, lectures, simulator } = world;
  const MB = 2 ** 20;
  const padded = (section, size) => Buffer.concat([writeSection(account, section)], size * MB);
  for (const section of [recipes, plans, lectures]) simulator.sectionFiles.set(section.id, padded(section, 1));
  simulator.sectionFiles.set(diary.id, padded(diary, 2));
  const limits = { MIRROR_SECTION_FILE_MAX_MB: '1.5', MIRROR_SECTION_FILES_MB_PER_DAY: '2.5' };
  const limited = await world.another(limits);
  const files = async () => (await limited.call('get_status')).sectionFiles;
  await limited.sync();
  const { sectionsRead, skipped, megabytesToday } = await files();
  assert.deepEqual([sectionsRead, megabytesToday, skipped.length], [2, 2, 2]);
  assert.match(skipped[0].cause, /1.5 MB \(MIRROR_SECTION_FILE_MAX_MB/);
  assert.match(skipped[1].cause, /2.5 MB \(MIRROR_SECTION_FILES_MB_PER_DAY/);
  const { requests, waiting } = (await limited.sync()).sectionFiles;
  assert.deepEqual([requests, waiting], [0, 1]);

  world.clock.advance(DAY);
  await limited.sync();
  assert.deepEqual((await files()).skipped, skipped.slice(0, 1));
  await world.sync();
  assert.equal((await world.files()).sectionsRead, 4);
});

test('a sign-in made with --files turns section files on', async (t) => {
  const { runtime, simulator } = await signedOut(t);
  await signInInteractively(runtime, { deviceCode: true, files: true, show() {} });
  const mirror = openMirror(runtime);
  const { sectionFiles } = await sync(mirror, { untilDone: true }).finally(mirror.close);
  assert.deepEqual([sectionFiles.read, simulator.breaches], [1, []]);
});

test('doctor tries the download and the join', async (t) => {
  const { env, simulator } = await signedIn(t);
  const settings = { ...env, MIRROR_SECTION_FILES: 'true' };
  const [refused, passed] = await Promise.all([
    cli(['doctor'], settings),
    cli(['doctor'], { ...settings, ONENOTE_ACCESS_TOKEN: simulator.accessToken }),
  ]);
  assert.match(refused.output, /FAIL +Section file .*--files/);
  assert.match(
    passed.output,
    /ok +Section file .*\nok +Join of its pages +1 of 1 page matched: 1 by link.*\nok +Page ids/,
  );
});
