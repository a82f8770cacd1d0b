// Tasks that misbehave on request, for the pool's tests.
import { once } from 'node:events';
import { connect } from 'node:net';
import { Failure } from '../../lib/platform/errors.ts';
import { serveTasks } from '../../lib/platform/pool-worker.ts';

const held = [];

const tasks = {
  echo: (value) => value,
  chatter: () => console.log('a secret'),
  fail() {
    throw new Failure('throttled', 'Wait.', { retryAt: 5, code: '20166' });
  },
  bug: () => null.length,
  async spin(port) {
    if (port) await once(connect(port, '127.0.0.1'), 'connect');
    for (;;);
  },
  exit: (code) => process.exit(code),
  pid: () => process.pid,
  hold(megabytes) {
    held.push(Buffer.alloc(megabytes * 2 ** 20, 1));
    return process.pid;
  },
  hoard() {
    for (const kept = []; ; ) kept.push(Buffer.alloc(2 ** 22, 1));
  },
};

export default serveTasks(async (name, args) => tasks[name](...args));
