import { closeSync, existsSync, openSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import type { DatabaseSync as Connection } from 'node:sqlite';
import { Failure } from '../errors.ts';
import { SqliteFile } from '../sqlite.ts';
import { claimFolder, codeOf, folderFailure, PRIVATE_FILE, SQLITE_BUSY } from './folder.ts';

const SCHEMA_VERSION = 1;
const SCHEMA = `
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS documents (
    collection TEXT NOT NULL, id TEXT NOT NULL, version TEXT NOT NULL, expires_at REAL, json TEXT NOT NULL,
    PRIMARY KEY (collection, id)
  ) STRICT;
  CREATE INDEX IF NOT EXISTS expiring ON documents (expires_at) WHERE expires_at IS NOT NULL;
  PRAGMA user_version = ${SCHEMA_VERSION};
  COMMIT`;
const BUSY_TIMEOUT_MS = 3000;
const FLUSH_DELAY_MS = 100;

/** SQLite does not wait for a lock while it changes journal mode, which two first starts can do together. */
function enterWalMode(connection: Connection): void {
  const deadline = performance.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      connection.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (codeOf(error) !== SQLITE_BUSY || performance.now() > deadline) throw error;
    }
  }
}

function createPrivately(folder: string, file: string): void {
  claimFolder(folder);
  // SQLite gives its side files this one's mode. Closing a file drops the process's locks on it, hence the check.
  if (!existsSync(file)) closeSync(openSync(file, 'a', PRIVATE_FILE));
}

function setUp(connection: Connection, file: string): void {
  const version = Number(connection.prepare('PRAGMA user_version').get()?.user_version);
  if (version > SCHEMA_VERSION) {
    throw new Failure('unsupported', `${file} was written by a newer onenote-mcp. Upgrade this one.`);
  }
  enterWalMode(connection);
  connection.exec('PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000; PRAGMA secure_delete = ON');
  if (version < SCHEMA_VERSION) connection.exec(SCHEMA);
}

/** The data folder's SQLite file. */
export class Database {
  readonly #sqlite: SqliteFile;
  #flush: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(folder: string) {
    const file = join(folder, 'store.db');
    this.#sqlite = new SqliteFile(file, {
      busyTimeoutMs: BUSY_TIMEOUT_MS,
      beforeOpen: () => createPrivately(folder, file),
      setUp: (connection) => setUp(connection, file),
      explain: (error) => folderFailure(folder, error),
    });
  }

  read(sql: string, ...values: (string | number)[]): Record<string, unknown>[] {
    return this.#unlessClosed().all(sql, ...values);
  }

  /**
   * Whether any row changed. A commit outlives `kill -9` at once, and a power cut once the log is flushed: that
   * happens moments later and off this thread, so no caller waits for the disk.
   */
  write(sql: string, ...values: (string | number | null)[]): boolean {
    const changed = this.#unlessClosed().run(sql, ...values) > 0;
    if (changed) this.#flush ??= setTimeout(() => this.#flushLog(), FLUSH_DELAY_MS).unref();
    return changed;
  }

  /** The log keeps old versions of documents until it is emptied, which otherwise waits for the last process to end. */
  emptyLog(): void {
    this.#unlessClosed().exec('PRAGMA wal_checkpoint(TRUNCATE)');
  }

  async close(): Promise<void> {
    this.#closed = true;
    if (this.#flush) await this.#flushLog();
    this.#sqlite.close();
  }

  #unlessClosed(): SqliteFile {
    if (this.#closed) throw new Failure('store-unavailable', 'The server is shutting down. Try again in a moment.');
    return this.#sqlite;
  }

  async #flushLog(): Promise<void> {
    clearTimeout(this.#flush);
    this.#flush = undefined;
    // With no log there is nothing to flush, and a failing disk is reported by the next write.
    const log = await open(`${this.#sqlite.file}-wal`, 'r+').catch(() => undefined);
    await log?.datasync().catch(() => undefined);
    await log?.close();
  }
}
