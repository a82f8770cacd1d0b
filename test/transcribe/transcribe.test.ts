import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Model } from '../../lib/notes/transcribe/model.ts';
import { planTranscribing, transcribePages } from '../../lib/notes/transcribe/transcribe.ts';
import { DAY, MINUTE } from '../../lib/simulator/clock.ts';
import { ellipse, toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { driveWorld } from '../drive/support.ts';
import { PNG } from '../section-file/support.ts';
import { ALWAYS, inkOf } from '../support/accounts.ts';
import { ownOneNote, terminal } from '../support/cli.ts';
import { worldFor } from '../support/world.ts';
import { KEY, messagesApi } from './messages-api.ts';

const AT_ONCE = { 'retry-after-ms': '1' };

/** One page for each ink, the first being the newest. */
async function inkedWorld(t, ...inks) {
  const api = await messagesApi(t);
  const world = await worldFor(t, {
    build(account) {
      const section = account.addSection(account.addNotebook('Journal'), 'Ink');
      const modified = (index) => account.clock.now() - (index + 1) * DAY;
      return {
        section,
        pages: inks.map((ink, index) =>
          account.addPage(section, { title: `Page ${index}`, ink, modified: modified(index) }),
        ),
      };
    },
  });
  await world.sync();
  async function run({ model = 'a-model', apiKey = KEY, ...options } = {}) {
    const plan = await planTranscribing(world.mirror, { model, ...options });
    const result = await transcribePages(world.mirror, new Model({ model, apiKey, baseUrl: api.url }), plan.pages);
    return { plan, ...result };
  }
  const read = (page) => world.call('get_page_content', { pageId: page.id, ink: 'text' });
  const states = () => Promise.all(world.pages.map(async (page) => (await read(page)).ink.transcript));
  return { ...world, api, run, read, states };
}

test('it goes newest first, sends the tiles that a chat gets, and pays once for each ink', async (t) => {
  const world = await inkedWorld(t, inkOf('one'), inkOf('two'), inkOf('two'), inkOf('four'));
  const { api, pages } = world;
  await world.run({ limit: 1 });
  assert.deepEqual(await world.states(), ['current', 'missing', 'missing', 'missing']);
  assert.deepEqual(api.requests[0].images, (await world.call('get_page_content', { pageId: pages[0].id })).images);
  assert.deepEqual(Object.keys(api.requests[0].body).sort(), ['max_tokens', 'messages', 'model', 'system']);

  const { plan, saved } = await world.run();
  assert.deepEqual([plan.unrecognised, plan.duplicates, saved], [3, 1, 2]);
  assert.match((await world.read(pages[2])).text, /answer 2/);
  assert.doesNotMatch((await world.read(pages[2])).text, /Let me look/);
  assert.deepEqual((await world.run()).plan.pages, []);
  assert.equal(api.requests.length, 3);
});

test('a cut-off, refused or empty answer is never saved, and is not paid for run after run', async (t) => {
  const world = await inkedWorld(t, inkOf('one'), inkOf('two'), inkOf('three'), inkOf('four'));
  const unusable = [{ stop: 'max_tokens' }, { stop: 'refusal' }, { text: ' ' }];
  world.api.script.push(...unusable, {}, ...unusable);
  assert.match((await world.run()).failed.map(({ cause }) => cause).join(), /cut off.*refused.*empty/);
  assert.deepEqual(await world.states(), ['missing', 'missing', 'missing', 'current']);
  await world.run();
  assert.equal((await world.run()).plan.skipped.length, 3);
  assert.equal(world.api.requests.length, 7);
  assert.equal((await world.run({ model: 'another' })).saved, 3);
});

test('it waits as a rate limit says, rides out an overload and a dropped connection, and stops for a bad key', async (t) => {
  const world = await inkedWorld(t, inkOf('one'), inkOf('two'), inkOf('three'));
  const { requests, script } = world.api;
  assert.match((await world.run({ apiKey: 'wrong' })).stoppedBy.message, /ANTHROPIC_API_KEY/);
  assert.equal(requests.length, 1);
  script.push({ status: 307, headers: { location: `${world.api.url}/elsewhere` } });
  assert.match((await world.run()).stoppedBy.message, /307/);
  script.push(...Array(6).fill({ status: 529, headers: AT_ONCE }));
  assert.match((await world.run()).stoppedBy.message, /overloaded/);
  assert.equal(requests.splice(0).length, 8);

  script.push(
    { drop: 'before' },
    { status: 429, headers: { 'retry-after': '1' } },
    { status: 529, headers: AT_ONCE },
    {},
    { drop: 'midway' },
  );
  const { saved, failed } = await world.run();
  assert.ok(requests[2].at - requests[1].at >= 990);
  assert.deepEqual([saved, failed.length], [3, 0]);
  assert.match((await world.read(world.pages[1])).text, /answer 6/);
});

test('a long page goes tile by tile, and resumes where it was cut off', async (t) => {
  const strokes = Array.from({ length: 12 }, (_, index) =>
    writeLines([`note ${index}`], { x: 60, y: 200 + 5000 * index }),
  );
  const world = await inkedWorld(t, toInkml(strokes.flat()));
  world.api.script.push({}, {}, { stop: 'max_tokens', text: 'half' });
  const [{ tiles }] = (await world.run()).plan.pages;
  assert.ok(tiles > 8);
  assert.deepEqual(await world.states(), ['partial']);
  assert.equal((await world.run()).plan.pages[0].tiles, tiles - 2);
  assert.equal(world.api.requests.length, tiles + 1);
  const { ink, text } = await world.read(world.pages[0]);
  assert.equal(ink.transcript, 'current');
  assert.match(text, /answer 1\n\nanswer 2\n\nanswer 4\n/);
});

test('an answer for ink that changed meanwhile is outdated, and two runs never go at once', async (t) => {
  const world = await inkedWorld(t, inkOf('one'));
  let second = Promise.resolve();
  async function before() {
    second = world.run();
    await second.catch(() => {});
    world.account.editPage(world.pages[0], { ink: inkOf('one more') });
    world.clock.advance(3 * MINUTE);
  }
  world.api.script.push({ before });
  assert.deepEqual((await world.run()).outdated, ['Journal/Ink/Page 0']);
  await assert.rejects(second, /Another onenote-mcp is transcribing/);
  assert.deepEqual(await world.states(), ['outdated']);
  assert.equal((await world.run()).saved, 1);
});

test('ink over a printout is sent with it, and waits while the printout cannot be had', async (t) => {
  const world = await inkedWorld(t);
  const source = world.account.addResource(PNG, 'image/png');
  const html = `<img style="position:absolute;left:48px;top:120px" width="300" height="200" src="${source}" />`;
  const page = world.account.addPage(world.section, {
    title: 'Form',
    html,
    ink: toInkml([ellipse({ x: 90, y: 150, width: 80, height: 40 })].flat()),
  });
  world.clock.advance(5 * MINUTE);
  world.simulator.inject({ path: '/resources/', status: 503, times: ALWAYS });
  const { plan, failed } = await world.run();
  assert.ok(plan.pages[0].showsContent);
  assert.match(failed[0].cause, /picture under its ink/);
  assert.equal(world.api.requests.length, 0);
  world.simulator.clearFaults();
  await world.run();
  assert.deepEqual(world.api.requests[0].images, (await world.call('get_page_content', { pageId: page.id })).images);
});

test('ink that OneNote has recognised is counted apart, and planned too', async (t) => {
  const world = await driveWorld(t);
  await world.sync();
  const { pages, recognised, unrecognised } = await planTranscribing(world.mirror, { model: 'a-model' });
  const listed = await world.call('list_recent_pages', { untranscribedInk: true });
  assert.deepEqual([recognised, unrecognised], [1, 1]);
  assert.deepEqual(
    pages.map(({ id }) => id),
    listed.pages.map(({ id }) => id),
  );
});

test('the command sends nothing unasked, and keeps the answer under way at Ctrl-C', async (t) => {
  const [api, { env, account, section }] = await Promise.all([messagesApi(t), ownOneNote(t)]);
  account.addPage(section, { title: 'Anchorage', ink: inkOf('sandy bottom') });
  const user = terminal(t, {
    ...env,
    ANTHROPIC_BASE_URL: api.url,
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_AUTH_TOKEN: 'another-token',
    ANTHROPIC_LOG: 'debug',
  });
  const unasked = await user.run(['transcribe']);
  assert.match(
    unasked.stdout,
    /2 pages, as 2 pictures and about [\d,]+ input tokens.*Boat\/Log\/Anchorage.*go to http:\/\/127.*printout/s,
  );
  assert.match(unasked.stderr, /Add --yes/);
  assert.deepEqual([unasked.status, api.requests.length], [1, 0]);
  if (process.platform === 'win32') return;

  const running = user.start(['transcribe', '--yes']);
  api.script.push({ before: () => running.child.kill('SIGINT') && running.printed('stderr', /Waiting briefly/) });
  const { status, stdout, stderr } = await running.ended;
  assert.deepEqual([status, api.requests.length], [130, 1]);
  assert.match(stdout, /Transcribed 1 page, for 1,000 input and 10 output tokens/);
  assert.doesNotMatch(stdout + stderr, /base64|answer 1/);
  assert.doesNotMatch(JSON.stringify(api.requests[0].headers), /another-token/);
  assert.match(await user.output(['transcribe', '--yes', '--model', 'mine']), /Transcribed 1 page/);
  assert.deepEqual([api.requests.length, api.requests[1].body.model], [2, 'mine']);
});
