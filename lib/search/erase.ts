import type { IndexDatabase } from './database.ts';

/** Blocks of 4 KB that one step may write. */
const MERGE_STEP = 100;

/** A deleted page's words stay in the full-text tables until their segments are merged. This merges them in short steps. */
export async function eraseRemoved(database: IndexDatabase): Promise<void> {
  const changes = () => database.one<{ changes: number }>('SELECT total_changes() AS changes').changes;
  for (const table of ['positions', 'counts']) {
    // A negative step merges every level, and fewer than two changes mean that nothing was left to merge.
    const merge = () => {
      const before = changes();
      database.run(`INSERT INTO ${table} (${table}, rank) VALUES ('merge', ${-MERGE_STEP})`);
      return changes() - before >= 2;
    };
    while (await database.writeInTurn(merge));
  }
  while (database.one<{ freelist_count: number }>('PRAGMA freelist_count').freelist_count > 0) {
    await database.writeInTurn(() => database.exec(`PRAGMA incremental_vacuum(${MERGE_STEP * 5})`));
  }
  database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
}
