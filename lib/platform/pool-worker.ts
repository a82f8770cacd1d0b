// A worker process's side of the pool. Importing this file does nothing until a task arrives.
import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { deserialize, serialize } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { type Failure, isFailure } from './errors.ts';

export interface Request {
  name: string;
  args: unknown[];
  megabytes: number;
}

export interface Outcome {
  value?: unknown;
  failure?: Pick<Failure, 'kind' | 'message' | 'retryAt' | 'code' | 'quoted'>;
  /** Any other error, which is a bug. */
  error?: Error;
  residentBytes: number;
}

/**
 * Kills the process when a task passes its memory ceiling or the parent has gone. It has a thread of its own, since
 * a task may never yield. It runs from its source text, so it may use nothing outside itself.
 */
function watchdog(): void {
  const { ceiling, parent } = process.getBuiltinModule('node:worker_threads').workerData;
  try {
    for (;;) {
      // Sleeps between tasks, when the ceiling is 0.
      Atomics.wait(ceiling, 0, 0);
      const residentMegabytes = process.memoryUsage.rss() / 2 ** 20;
      const megabytes = Atomics.load(ceiling, 0);
      if (megabytes > 0 && residentMegabytes > megabytes) break;
      // An orphan gets a new parent. On Windows it does not, but there Node ends a process's children with it.
      if (process.ppid !== parent) break;
      Atomics.wait(ceiling, 0, megabytes, 10);
    }
  } finally {
    process.kill(process.pid, 'SIGKILL');
  }
}

/** Returns the memory ceiling in megabytes, which the watchdog shares. */
function prepareProcess(): Int32Array {
  // The parent's stdout may be carrying MCP, and a library's warnings may quote a note.
  globalThis.console = new Console(new Writable({ write: (_chunk, _encoding, done) => done() }));
  // Ctrl-C reaches the whole process group, and the parent may want to finish its calls.
  process.on('SIGINT', () => {});
  const ceiling = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { ceiling, parent: process.ppid };
  new Worker(`(${watchdog})()`, { eval: true, execArgv: [], workerData }).unref();
  return ceiling;
}

function describeError(error: unknown): Pick<Outcome, 'failure' | 'error'> {
  if (!isFailure(error)) return { error: error instanceof Error ? error : new Error(String(error)) };
  const { kind, message, retryAt, code, quoted } = error;
  return { failure: { kind, message, retryAt, code, quoted } };
}

/** One for the process, however many modules serve tasks in it. */
let ceiling: Int32Array | undefined;

/** Makes the default export of a worker's module. */
export function serveTasks(perform: (name: string, args: unknown[]) => Promise<unknown>) {
  return async (message: Uint8Array): Promise<Buffer> => {
    ceiling ??= prepareProcess();
    const { name, args, megabytes }: Request = deserialize(message);
    Atomics.store(ceiling, 0, process.memoryUsage.rss() / 2 ** 20 + megabytes);
    Atomics.notify(ceiling, 0);
    const result = await perform(name, args).then((value) => ({ value }), describeError);
    Atomics.store(ceiling, 0, 0);
    const outcome: Outcome = { ...result, residentBytes: process.memoryUsage.rss() };
    return serialize(outcome);
  };
}
