// What a worker process loads.
import { serveTasks } from '../platform/pool-worker.ts';
import { type JobName, jobs } from './jobs.ts';

/** This file, or the chunk that a bundler made of it. That holds as long as it is only ever imported dynamically. */
export const url = import.meta.url;

/** @public The pool calls it by its URL. */
export default serveTasks((name, args) => jobs[name as JobName].perform(args));
