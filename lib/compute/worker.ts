// What a worker process loads.
import { serveTasks } from '../platform/pool-worker.ts';
import { type ComputationName, computations } from './computations.ts';

/** This file, or the chunk that a bundler made of it. That holds as long as it is only ever imported dynamically. */
export const url = import.meta.url;

/** @public The pool calls it by its URL. */
export default serveTasks((name, args) => computations[name as ComputationName].perform(args));
