import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { withSpending } from '../../lib/graph/ledger/state.ts';
import { DAY, HOUR, MINUTE, SECOND, systemClock } from '../../lib/platform/clock.ts';
import { ignoring } from '../../lib/platform/errors.ts';
import { rig } from './rig.ts';

const limited = (perHour, perMinute) => ({
  limits: { perHour, perMinute },
  env: { GRAPH_REQUESTS_PER_HOUR: String(perHour), GRAPH_REQUESTS_PER_MINUTE: String(perMinute) },
});

/** Reads with several workers until each is refused, and resolves to the first refusal. */
const exhaust =
  (read, workers = 4) =>
  async (me) => {
    const work = async () => {
      for (;;) await read(me);
    };
    return (await Promise.allSettled(Array.from({ length: workers }, work)))[0].reason;
  };

async function until(holds) {
  while (!holds()) await sleep(5);
}

test('background work fills 90% of the hour in blocks, waiting out minutes, and reads leave the last 5% to writes', async (t) => {
  const { background, tool, write, read, simulator, runtime, graph, clock } = await rig(t);
  const start = clock.now();
  const refusal = await background(exhaust(read), { deadline: Infinity, expectedRequests: Infinity });
  assert.equal(refusal.kind, 'throttled');
  assert.equal(refusal.retryAt, start + HOUR);
  assert.match(refusal.message, /Throttled until .*Z: try again in 5\d minutes/);
  assert.equal(simulator.requests.length, 360);
  assert.equal(clock.now() - start, 3 * MINUTE);
  assert.ok(runtime.counts.writes <= 360 / 10, `${runtime.counts.writes} writes`);
  assert.deepEqual(await graph.quota(), {
    perHour: 400,
    leftThisHour: 40,
    backgroundLeft: 0,
    backgroundResumesAt: start + HOUR,
    refillsAt: start + HOUR,
  });

  assert.match((await tool(exhaust(read))).message, /kept for writes.*try again in 5\d minutes/);
  assert.equal(simulator.requests.length, 380);
  assert.equal((await write(exhaust(read))).retryAt, start + HOUR);
  assert.equal(simulator.requests.length, 399);
  clock.advance(HOUR);
  assert.equal((await graph.quota()).leftThisHour, 400);
  assert.deepEqual(simulator.breaches, []);
});

test('a conversation in another process keeps 40% for tools, for ten minutes', async (t) => {
  const { background, read, simulator, another, clock, graph } = await rig(t, limited(100, 100));
  const talker = await another();
  await talker.graph.noteConversation();
  await talker.graph.noteConversation();
  assert.deepEqual([talker.runtime.counts.reads, talker.runtime.counts.writes], [1, 1]);
  await background(exhaust(read));
  assert.equal(simulator.requests.length, 60);
  assert.equal((await graph.quota()).backgroundResumesAt, clock.now() + 10 * MINUTE);
  clock.advance(10 * MINUTE);
  assert.equal((await graph.quota()).backgroundLeft, 30);
});

test('a full minute fails a tool call at once, and background work when its deadline is near', async (t) => {
  const { background, tool, write, read, simulator, clock } = await rig(t, limited(400, 20));
  const start = clock.now();
  assert.equal((await background(exhaust(read), { deadline: start + 30 * SECOND })).retryAt, start + MINUTE);
  assert.equal(simulator.requests.length, 18);
  assert.equal((await tool(exhaust(read))).retryAt, start + MINUTE);
  assert.equal(simulator.requests.length, 19);
  assert.equal((await write(exhaust(read))).retryAt, start + MINUTE);
  assert.deepEqual([simulator.requests.length, clock.now()], [20, start]);
  clock.advance(57 * SECOND);
  await tool(read);
  assert.equal(clock.now(), start + MINUTE);
});

for (const [perHour, forBackground] of [
  [10, 9],
  [1, 1],
  [2.5, 2],
]) {
  test(`a limit of ${perHour} an hour works`, async (t) => {
    const { background, tool, read, simulator } = await rig(t, limited(perHour, 120));
    await background(exhaust(read));
    assert.equal(simulator.requests.length, forBackground);
    await tool(exhaust(read));
    assert.equal(simulator.requests.length, Math.floor(perHour));
  });
}

test('the ledger stays small and loses no count under any load', () => {
  let state = { spent: [], holds: [] };
  for (let now = 0; now < HOUR; now += 900) state = withSpending(state, [{ at: now, count: 250 }], now);
  assert.ok(state.spent.length <= 302, `${state.spent.length} entries`);
  assert.equal(
    state.spent.reduce((sum, { count }) => sum + count, 0),
    1_000_000,
  );
});

test('a session costs two reads and two writes, refunds its block, and costs nothing when it sends nothing', async (t) => {
  const { background, read, runtime, graph } = await rig(t);
  await background(async () => {});
  assert.deepEqual([runtime.counts.reads, runtime.counts.writes], [0, 0]);
  await background(read);
  assert.deepEqual([runtime.counts.reads, runtime.counts.writes], [2, 2]);
  assert.equal((await graph.quota()).leftThisHour, 399);
});

test('processes together never pass a limit, in any window', async (t) => {
  const { simulator, another, read, clock } = await rig(t, { ...limited(50, 20), latencyMs: 1 });
  const clients = await Promise.all([another(), another(), another()]);
  const burst = fc.record({
    client: fc.nat(2),
    priority: fc.constantFrom('write', 'tool', 'background'),
    size: fc.integer({ min: 1, max: 9 }),
  });
  const round = fc.tuple(fc.array(burst, { minLength: 2, maxLength: 4 }), fc.constantFrom(1, 20, 59, 61, 900, 1700));
  for (const [bursts, seconds] of await fc.sample(round, { seed: 7, numRuns: 30 })) {
    await Promise.all(
      bursts.map(({ client, priority, size }) =>
        clients[client][priority](
          (me) => Promise.all(Array.from({ length: size }, () => read(me).catch(ignoring('throttled')))),
          { deadline: clock.now() + 20 * SECOND },
        ),
      ),
    );
    clock.advance(seconds * SECOND);
  }
  assert.deepEqual(simulator.breaches, []);
  assert.ok(simulator.requests.length > 150, `${simulator.requests.length} requests`);
});

test('a tool call does not queue behind background work', async (t) => {
  const { background, another, read, simulator, section } = await rig(t);
  const gate = Promise.withResolvers();
  simulator.inject({ path: '/sections/', times: 8, before: () => gate.promise });
  const slow = background((me) => Promise.all(Array.from({ length: 8 }, () => me.section(section.id))));
  await until(() => simulator.requests.length === 4);
  await (await another()).tool(read);
  assert.equal(simulator.requests.length, 5);
  gate.resolve();
  await slow;
  assert.deepEqual(simulator.breaches, []);
});

test('a throttle pauses every process for longer each time, and one request finds its end', async (t) => {
  const { tool, background, another, read, simulator, clock, graph } = await rig(t);
  const other = await another();
  simulator.throttle(3 * MINUTE);
  const start = clock.now();
  await assert.rejects(tool(read), { kind: 'throttled', retryAt: start + 12 * SECOND });
  await assert.rejects(other.tool(read), { kind: 'throttled', retryAt: start + 12 * SECOND });
  assert.deepEqual([simulator.requests.length, clock.now()], [2, start + 2 * SECOND]);

  const pauses = [];
  for (let count = 0; count < 3; count++) {
    clock.advance((await graph.quota()).throttledUntil - clock.now());
    pauses.push(((await background(exhaust(read))).retryAt - clock.now()) / SECOND);
  }
  assert.deepEqual(pauses, [30, 60, 120]);
  assert.equal(simulator.requests.length, 5);

  clock.advance(2 * MINUTE);
  await other.tool(read);
  simulator.inject({ status: 429 });
  const lifted = clock.now();
  await tool(read);
  assert.equal(clock.now() - lifted, 2 * SECOND);
});

test('Retry-After is honoured, and a throttle is known by its code under any status', async (t) => {
  const { tool, read, simulator, clock } = await rig(t);
  const start = clock.now();
  simulator.inject({ status: 429, headers: { 'retry-after': '4' } });
  await tool(read);
  assert.equal(clock.now() - start, 4 * SECOND);
  simulator.inject({ status: 503, code: 20166, headers: { 'retry-after': '90' } });
  await assert.rejects(tool(read), { kind: 'throttled', retryAt: clock.now() + 90 * SECOND });
});

test("a silent holder's reservation expires, and is charged in full", async (t) => {
  const { background, another, read, clock } = await rig(t);
  const [sent, crash] = [Promise.withResolvers(), Promise.withResolvers()];
  const stuck = background((me) =>
    read(me)
      .then(sent.resolve)
      .then(() => crash.promise),
  );
  await sent.promise;
  clock.advance(31 * SECOND);
  const other = await another();
  await other.background((me) => Promise.all([read(me), read(me)]));
  assert.equal((await other.graph.quota()).leftThisHour, 400 - 20 - 2);
  crash.resolve();
  await stuck;
});

test('a killed local process gives up its slots at once', async (t) => {
  const { background, read, simulator, env, clock } = await rig(t, { clock: systemClock });
  simulator.inject({ hang: true, times: 4 });
  const script = `
    import { openGraph } from './lib/graph/graph.ts';
    import { testRuntime } from './test/support/runtime.ts';
    await openGraph(await testRuntime({ env: process.env })).session(
      { priority: 'background', deadline: Infinity },
      (api) => Promise.all([1, 2, 3, 4].map(() => api.at('me').notebooks())));`;
  const child = spawn(process.execPath, ['-e', script], { env, cwd: `${import.meta.dirname}/../..` });
  t.after(() => child.kill());
  await until(() => simulator.requests.length === 4);
  await assert.rejects(background(read, { deadline: clock.now() + 100 }), { kind: 'out-of-budget' });
  child.kill('SIGKILL');
  await once(child, 'exit');
  assert.equal((await background(read, { deadline: clock.now() + 10 * SECOND })).title, 'Page');
});

test('with the store down a fifth of the limits is used, and charged when it returns', async (t) => {
  const { write, read, simulator, runtime, graph, clock, another } = await rig(t, limited(100, 50));
  runtime.outage.documents = true;
  await graph.noteConversation();
  for (const expected of [10, 20, 20]) {
    assert.equal((await write(exhaust(read))).kind, 'throttled');
    assert.equal(simulator.requests.length, expected);
    clock.advance(MINUTE);
  }
  runtime.outage.documents = false;
  await write(read);
  assert.equal((await (await another()).graph.quota()).leftThisHour, 79);
});

test('a store outage does not reopen a spent hour', async (t) => {
  const { tool, read, simulator, runtime } = await rig(t, limited(10, 50));
  await tool(exhaust(read));
  runtime.outage.documents = true;
  await assert.rejects(tool(read), { kind: 'throttled' });
  assert.equal(simulator.requests.length, 10);
});

for (const [name, jump] of Object.entries({
  'back a day': -DAY,
  'forward a day': DAY,
  'forward two hours': 2 * HOUR,
})) {
  for (const restarts of [false, true]) {
    test(`a clock set ${name} neither blocks nor breaches${restarts ? ', across restarts' : ''}`, async (t) => {
      const parts = await rig(t, limited(40, 100));
      const { read, simulator, clock, machineClock } = parts;
      const client = async () => (restarts ? parts.another() : parts);
      await (await client()).write(exhaust(read));

      machineClock.errorMs = jump;
      for (let tries = 0; tries < 3; tries++) {
        const { graph, write } = await client();
        await graph.noteConversation();
        const { retryAt } = await write(exhaust(read));
        assert.ok(Math.abs(retryAt - machineClock.now() - HOUR) < 2 * SECOND);
      }
      assert.equal(simulator.requests.length, 40);

      clock.advance(HOUR + 2 * SECOND);
      await (await client()).tool(exhaust(read));
      assert.equal(simulator.requests.length, 40 + 38);

      machineClock.errorMs = 0;
      await (await client()).tool(exhaust(read));
      clock.advance(HOUR + 2 * SECOND);
      await (await client()).tool(read);
      assert.deepEqual(simulator.breaches, []);
    });
  }
}

test('a clock set back during a throttle, or while OneNote is unreachable, does not prolong the wait', async (t) => {
  const { tool, read, simulator, clock, machineClock } = await rig(t);
  simulator.throttle(MINUTE);
  await assert.rejects(tool(read), { kind: 'throttled' });
  clock.advance(MINUTE);
  machineClock.errorMs = -DAY;
  simulator.inject({ cut: 'before', times: 3 });
  await assert.rejects(tool(read), { kind: 'unavailable' });
  assert.equal((await tool(read)).title, 'Page');
  clock.advance(MINUTE);
  assert.equal((await tool(read)).title, 'Page');
});
