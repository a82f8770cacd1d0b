import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { compute } from '../../lib/compute/compute.ts';
import { readPage } from '../../lib/page/read/read.ts';
import { isFailure } from '../../lib/platform/errors.ts';
import { runInWorker } from '../../lib/platform/pool.ts';

const task = (name, args = [], limits = {}) => ({
  module: import.meta.resolve('./tasks.ts'),
  name,
  args,
  activity: 'Testing',
  limits: { seconds: 60, megabytes: 64, slow: false, ...limits },
});

/** Node's arguments for a program that runs one task and prints its result. */
const program = (what) => [
  '--input-type=module',
  '--eval',
  `import { runInWorker } from '${import.meta.resolve('../../lib/platform/pool.ts')}';
   console.log(await runInWorker(${JSON.stringify(what)}));`,
];

test('data, failures and bugs cross the boundary whole', async () => {
  const data = { bytes: Buffer.from('é'), points: Float32Array.of(1.5), names: new Map([['a', undefined]]) };
  assert.deepEqual(await runInWorker(task('echo', [data])), data);

  const failure = await runInWorker(task('fail')).catch((error) => error);
  assert.ok(isFailure(failure, 'throttled'));
  assert.deepEqual([failure.message, failure.retryAt, failure.code], ['Wait.', 5, '20166']);

  await assert.rejects(runInWorker(task('bug')), { name: 'TypeError', stack: /tasks\.ts/ });
});

test('a task that fills memory outside the heap is refused, and the next one runs', async () => {
  const message = 'Testing needs more than the limit of 64 MB of memory.';
  await assert.rejects(runInWorker(task('hoard')), { kind: 'too-large', message });
  assert.equal(await runInWorker(task('echo', [1])), 1);
});

test('a worker that crashes is not said to have run out of memory', async () => {
  await assert.rejects(runInWorker(task('exit', [7])), { code: 'crash', message: /crashed its worker \(7\)/ });
});

test('slow tasks are stopped at their time limit, and leave a worker for the others', async () => {
  const order = [];
  const spin = (seconds) => runInWorker(task('spin', [], { seconds, slow: true })).catch((error) => order.push(error));
  const slow = [spin(1), spin(1), spin(0.1)];
  // The third would hold the last worker if it were let in, and would be the first to end.
  const quick = runInWorker(task('echo', ['quick']));
  await Promise.all(slow);
  assert.equal(await quick, 'quick');
  assert.equal(order[0].message, 'Testing takes over the limit of 1 seconds.');
  assert.deepEqual(new Set(order.map(({ kind }) => kind)), new Set(['too-large']));
});

test('a worker that keeps much memory is replaced', async () => {
  const large = await runInWorker(task('hold', [260], { megabytes: 512 }));
  const next = await Promise.all([1, 2, 3].map(() => runInWorker(task('pid'))));
  assert.ok(!next.includes(large));
});

test('no task is lost while the workers beside it are replaced or crash', async () => {
  const outcomes = { hold: 'done', pid: 'done', exit: 'crash' };
  const limits = { seconds: 30, megabytes: 512 };
  const outcomeOf = (name) =>
    runInWorker(task(name, [260], limits)).then(
      () => 'done',
      ({ code }) => code,
    );
  const rounds = [
    ['hold', 'hold', 'hold', 'hold', 'hold', 'pid'],
    ['hold', 'pid', 'exit', 'hold', 'exit', 'pid'],
    ['exit', 'hold', 'hold', 'pid', 'hold', 'exit'],
  ];
  for (const names of rounds) {
    assert.deepEqual(
      await Promise.all(names.map(outcomeOf)),
      names.map((name) => outcomes[name]),
    );
  }
});

test('a worker that dies as it starts is not blamed on the task, which can be tried again', async () => {
  const script = `import { subscribe } from 'node:diagnostics_channel';
    import { runInWorker } from '${import.meta.resolve('../../lib/platform/pool.ts')}';
    let started = 0;
    subscribe('child_process', ({ process: child }) => {
      if (++started === 1) child.on('spawn', () => child.kill('SIGKILL'));
    });
    const echo = () => runInWorker(${JSON.stringify(task('echo', ['again']))});
    console.log(await echo().catch(({ kind }) => kind), await echo());`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script]);
  assert.equal(stdout.trim(), 'unavailable again');
});

test('an idle worker does not keep its parent alive, and what libraries print goes nowhere', async () => {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, program(task('chatter')));
  assert.deepEqual([stdout.trim(), stderr], ['undefined', '']);
});

test('a busy worker ends when its parent is killed', { timeout: 30_000 }, async (t) => {
  const server = createServer().listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  const parent = spawn(process.execPath, program(task('spin', [server.address().port])));
  const [socket] = await once(server, 'connection');
  parent.kill('SIGKILL');
  // The worker never closes its connection: only its end does.
  await new Promise((resolve) => socket.on('error', resolve).on('close', resolve).resume());
});

test('a large page reads the same in a worker as on the main thread', async () => {
  const html = `<html><body><div>${'<p data-tag="to-do">Buy <b>milk</b></p>'.repeat(4000)}</div></body></html>`;
  assert.deepEqual(await compute.readPage(html), readPage(html));
});
