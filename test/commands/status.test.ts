import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY, HOUR, MINUTE, SECOND } from '../../lib/simulator/clock.ts';
import { ownOneNote, terminal } from '../support/cli.ts';
import { openServer } from '../support/server.ts';

const AT_A_TERMINAL = { NODE_OPTIONS: '--import=data:text/javascript,process.stderr.isTTY=process.stdout.isTTY=true' };

/** Five hours of backfill, under a tenth of Microsoft's quota. */
async function fillingServer(t, env = {}) {
  function build(account) {
    const section = account.addSection(account.addNotebook('Book'), 'Old');
    const modified = account.clock.now() - 90 * DAY;
    return {
      pages: Array.from({ length: 180 }, (_, at) => account.addPage(section, { title: `Page ${at}`, modified })),
    };
  }
  const limits = { GRAPH_REQUESTS_PER_HOUR: '40', MIRROR_SYNC_REQUEST_BUDGET: '12' };
  const server = await openServer({ build, env: { ...limits, ...env } });
  t.after(server.close);
  return server;
}

test('with no sync to run, the status says so, and when the quota returns', async (t) => {
  const server = await fillingServer(t, { MIRROR_SECTION_FILES: 'true' });
  assert.equal((await server.call('get_status')).state, 'not synced yet');
  const { resumesAt } = await server.sync();
  const status = await server.call('get_status');
  assert.deepEqual([status.state, status.resumesAt, status.quotaReturnsAt !== undefined], ['paused', undefined, true]);
  assert.ok(status.quotaReturnsAt <= resumesAt);
  assert.match(status.reason, /quota.*No sync is running/);
  assert.equal(status.backlog.finishesAt, undefined);
  assert.deepEqual(
    status.toFinishSooner.map((way) => /MIRROR_NOTEBOOKS/.test(way)),
    [true],
  );
});

test('a long backfill leaves requests for questions, and still spends its share of every hour', async (t) => {
  const server = await fillingServer(t);
  await server.wait(35 * MINUTE);
  assert.ok(server.simulator.requests.length <= 30, `${server.simulator.requests.length} requests`);
  await server.wait(4 * HOUR - 36 * MINUTE);
  assert.ok(server.simulator.requests.length >= 4 * 34, `${server.simulator.requests.length} requests`);
  const { state, toFinishSooner, backlog } = await server.call('get_status');
  assert.equal(state, 'paused');
  assert.match(toFinishSooner.join(), /MIRROR_NOTEBOOKS.*section files/);
  await server.wait(Date.parse(backlog.finishesAt) + HOUR - server.clock.now());
  assert.equal((await server.call('get_status')).state, 'synced');
});

test('a server goes on when it said that it would, ahead of its next tick', async (t) => {
  const server = await fillingServer(t, { MIRROR_SYNC_INTERVAL_MINUTES: '600' });
  await server.wait(20 * MINUTE);
  const { state, reason, resumesAt } = await server.call('get_status');
  assert.deepEqual([state, /quota/.test(reason)], ['paused', true]);
  assert.equal(await server.spent(() => server.wait(Date.parse(resumesAt) - server.clock.now() - 10 * SECOND)), 0);
  assert.ok((await server.spent(() => server.wait(30 * SECOND))) > 20);
});

test('a throttled server is paused, and goes on once the throttle has passed', async (t) => {
  const server = await fillingServer(t);
  await server.call('list_notebooks');
  server.simulator.throttle(3 * MINUTE);
  await server.wait(0);
  const { reason, resumesAt, quota } = await server.call('get_status');
  assert.deepEqual([/throttled/.test(reason), resumesAt], [true, quota.throttledUntil]);
  await server.wait(10 * MINUTE);
  assert.ok((await server.call('get_status')).coverage.pagesStored > 0);
});

test('at a terminal, serve and status speak in words, and a stopped server is not waited for', async (t) => {
  const { env, account, section } = await ownOneNote(t);
  for (let number = 0; number < 40; number++) account.addPage(section, { title: `Day ${number}` });
  const user = terminal(t, { ...env, GRAPH_REQUESTS_PER_HOUR: '10' });
  const server = await user.serve([], AT_A_TERMINAL);
  await server.printed('stderr', /Paused: \d+ of 42 pages in 1 section\.\n.*quota.*\nIt goes on at \d\d:\d\d \(in /);
  assert.match(await user.output(['status']), /^Paused: .*It goes on at.*should be full by.*MIRROR_NOTEBOOKS/s);
  await server.call('get_status');
  const { stderr } = await server.stop();
  assert.match(stderr, /get_status: \d+ ms, 0 OneNote requests/);
  assert.doesNotMatch(stderr, /"event"/);

  const indented = await user.output(['call', 'get_status'], AT_A_TERMINAL);
  assert.match(indented, /^{\n {2}"state": "paused",\n {2}"reason": ".*No sync is running/);
});

test('a command whose reader has left ends quietly', async (t) => {
  const { child, ended } = terminal(t, (await ownOneNote(t)).env).start(['doctor']);
  child.stdout.destroy();
  const { status, stderr } = await ended;
  assert.deepEqual([status, stderr], [0, '']);
});
