// What a worker process loads to write to the index. It is not in `compute`, whose computations are pure.
import { serveTasks } from '../platform/pool-worker.ts';
import { type Batch, type Section, storeBatch } from './batch.ts';
import { withDatabase } from './files.ts';
import type { IndexedPage } from './source.ts';

/** This file, or the chunk that a bundler made of it. That holds as long as it is only ever imported dynamically. */
export const url = import.meta.url;

/** @public The pool calls it by its URL. */
export default serveTasks((_name, args) => {
  const [file, section, batch, listing] = args as [string, Section, Batch, IndexedPage[] | undefined];
  return withDatabase(file, (database) =>
    database.transaction('write', () => storeBatch(database, section, batch, listing)),
  );
});
