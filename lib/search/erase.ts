// Words that a page no longer has stay in the full-text tables until those are rewritten.
import { HOUR } from '../platform/clock.ts';
import type { IndexDatabase } from './database.ts';

/** Erasing rewrites the whole index, which is too much work to follow every edit. */
const ERASE_EVERY_MS = 12 * HOUR;
/** Blocks of 4 KB that one step may write. */
const BLOCKS_IN_A_STEP = 50;

export function isErasingDue(database: IndexDatabase, now: number): boolean {
  const { leftovers, erased_at } = database.state();
  return leftovers !== null && Math.abs(now - erased_at) >= ERASE_EVERY_MS;
}

/** Returns whether there was anything to merge, which FTS5 shows by making two changes or more. */
function mergeStep(database: IndexDatabase, table: string): boolean {
  const changes = () => database.one<{ changes: number }>('SELECT total_changes() AS changes').changes;
  const before = changes();
  // A negative number merges segments of every size.
  database.run(`INSERT INTO ${table} (${table}, rank) VALUES ('merge', ${-BLOCKS_IN_A_STEP})`);
  return changes() - before >= 2;
}

/** Does a little of the work, and returns whether any is left. */
function step(database: IndexDatabase, now: number): boolean {
  if (mergeStep(database, 'positions') || mergeStep(database, 'counts')) return true;
  if (database.one<{ freelist_count: number }>('PRAGMA freelist_count').freelist_count > 0) {
    database.exec(`PRAGMA incremental_vacuum(${BLOCKS_IN_A_STEP * 10})`);
    return true;
  }
  database.run('UPDATE state SET leftovers = NULL, erased_at = ?', now);
  return false;
}

/** Works in short steps. After `maxSteps` it leaves the rest to a later call. */
export async function eraseLeftovers(database: IndexDatabase, now: number, maxSteps = Infinity): Promise<void> {
  for (let steps = 0; steps < maxSteps; steps++) {
    if (await database.writeInTurn(() => step(database, now))) continue;
    database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    return;
  }
}
