// The main process's side of the worker pool. `pool-worker.ts` is the other side.
//
// Workers are processes, not threads. Only a process can be stopped inside native code, have all of its memory
// measured, and crash without taking the server with it.
import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { type EventEmitter, errorMonitor } from 'node:events';
import { deserialize, serialize } from 'node:v8';
import pLimit from 'p-limit';
import { Tinypool } from 'tinypool';
import { SECOND } from './clock.ts';
import { Failure } from './errors.ts';
import type { Outcome, Request } from './pool-worker.ts';
import { timeSliced } from './time-slice.ts';

export interface Limits {
  seconds: number;
  /** How far the worker's memory may grow during the task, inside the JavaScript heap or outside it. */
  megabytes: number;
  /** Slow tasks never take the last worker. */
  slow: boolean;
}

export interface Task {
  /** The URL of a module whose default export was made by `serveTasks`. */
  module: string;
  name: string;
  args: unknown[];
  /** What the task does, to begin a sentence: "Reading this page". */
  activity: string;
  limits: Limits;
}

const MAX_WORKERS = 3;
const IDLE_TIME = 60 * SECOND;
/** A worker that holds more than this after a task is replaced, which returns its memory to the system. */
const MAX_IDLE_BYTES = 256 * 2 ** 20;
/** Makes the garbage collector work before the memory limit is reached. */
const HEAP_OPTIONS = ['--max-old-space-size=768', '--max-semi-space-size=16'];

// Tasks wait here rather than in a slot, so that waiting does not count against their time.
const anyWorker = pLimit(MAX_WORKERS);
const slowWorker = pLimit(MAX_WORKERS - 1);

/** Holds one worker at most, which it starts for a task and ends when idle. */
function createSlot(): Tinypool {
  const slot = new Tinypool({
    runtime: 'child_process',
    serialization: 'advanced',
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: IDLE_TIME,
    execArgv: HEAP_OPTIONS,
    env: process.env as Record<string, string>,
  });
  // An idle worker died. The next task starts another.
  return slot.on('error', () => {});
}

// Each task has a slot to itself. With several workers, Tinypool strands a queued task when the others end.
const freeSlots = new Set<Tinypool>();

const hasWorker = (slot: Tinypool) => slot.threads.length > 0;

function takeSlot(): Tinypool {
  // The worker that was used last has the modules loaded, and may hold the page that the task is about.
  const free = [...freeSlots];
  const slot = free.findLast(hasWorker) ?? free[0] ?? createSlot();
  freeSlots.delete(slot);
  return slot;
}

/** How a worker ended, as a signal or an exit code, by the pool's error, which does not say. */
const endings = new WeakMap<Error, string | number | null>();
subscribe('child_process', (message) => {
  const child = (message as { process: ChildProcess }).process;
  (child as EventEmitter).on(errorMonitor, (error: Error) => endings.set(error, child.signalCode ?? child.exitCode));
});
/** The watchdog kills a worker, and V8 aborts when its heap is full. Windows has exit codes for the two. */
const OUT_OF_MEMORY: unknown[] = process.platform === 'win32' ? [1, 134] : ['SIGKILL', 'SIGABRT'];

function failureOfEnding(ending: unknown, { activity, limits }: Pick<Task, 'activity' | 'limits'>): Failure {
  if (ending === 'SIGTERM' || ending === 'SIGHUP') {
    return new Failure('unavailable', `${activity} was interrupted (${ending}). Try again.`);
  }
  if (OUT_OF_MEMORY.includes(ending)) {
    const limit = `the limit of ${limits.megabytes} MB of memory`;
    return new Failure('too-large', `${activity} needs more than ${limit}.`, { code: 'memory' });
  }
  // Of the same kind as a limit, so that callers set the input aside and do not crash on it again.
  return new Failure('too-large', `${activity} crashed its worker (${ending}). It may be damaged.`, { code: 'crash' });
}

/** Runs a task in a worker. Past a limit the worker is killed, and the task fails as `too-large`. */
export function runInWorker(task: Task): Promise<unknown> {
  const start = () => anyWorker(run, task);
  return task.limits.slow ? slowWorker(start) : start();
}

async function run(task: Task): Promise<unknown> {
  const slot = takeSlot();
  try {
    const outcome = await send(slot, task);
    if (outcome.residentBytes > MAX_IDLE_BYTES) void slot.recycleWorkers();
    return unwrap(outcome);
  } finally {
    freeSlots.add(slot);
  }
}

function unwrap(outcome: Outcome): unknown {
  if (outcome.failure) {
    const { kind, message, ...details } = outcome.failure;
    throw new Failure(kind, message, details);
  }
  if (outcome.error) throw outcome.error;
  return outcome.value;
}

async function send(slot: Tinypool, { module, name, args, activity, limits }: Task): Promise<Outcome> {
  const request: Request = { name, args, megabytes: limits.megabytes };
  // The pool passes a message on twice. As bytes that is cheap, and a Buffer stays a Buffer.
  const message = await timeSliced(() => serialize(request));
  // Real time, whatever clock the caller runs on: it bounds the CPU's work.
  const timeout = AbortSignal.timeout(limits.seconds * SECOND);
  // Tinypool reports a worker that dies as it starts, but leaves the task waiting for it.
  const failedStart = new AbortController();
  const onError = () => {
    if (!hasWorker(slot)) failedStart.abort();
  };
  slot.on('error', onError);
  const signal = AbortSignal.any([timeout, failedStart.signal]);
  try {
    const reply = await timeSliced(() =>
      slot.run(message, { filename: module, signal, transferList: [message.buffer] }),
    );
    return await timeSliced(() => deserialize(reply));
  } catch (error) {
    if (failedStart.signal.aborted) throw new Failure('unavailable', `${activity} could not start. Try again.`);
    if (timeout.aborted) {
      throw new Failure('too-large', `${activity} takes over the limit of ${limits.seconds} seconds.`, {
        code: 'time',
      });
    }
    if (!(error instanceof Error && error.message === 'Worker exited unexpectedly')) throw error;
    throw failureOfEnding(endings.get(error), { activity, limits });
  } finally {
    slot.off('error', onError);
  }
}
