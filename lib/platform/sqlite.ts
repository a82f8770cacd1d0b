import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';

function loadSqlite() {
  // Node before 24.15 calls node:sqlite experimental as it loads, on the stderr that carries our JSON logs.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  const sqlite = process.getBuiltinModule('node:sqlite');
  process.emitWarning = emitWarning;
  return sqlite;
}

interface SqliteOptions {
  /** How long a statement waits for another process's lock. */
  busyTimeoutMs: number;
  beforeOpen?(): void;
  /** Readies each new connection. */
  setUp(connection: DatabaseSync): void;
  /** Turns any error into the one to throw. */
  explain(error: unknown): unknown;
}

/** One SQLite file. It opens on first use, so a file that cannot be opened is an outage that can end. */
export class SqliteFile {
  readonly file: string;
  readonly #options: SqliteOptions;
  readonly #statements = new Map<string, StatementSync>();
  #connection: DatabaseSync | undefined;

  constructor(file: string, options: SqliteOptions) {
    this.file = file;
    this.#options = options;
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#use((connection) => this.#prepared(connection, sql).all(...values) as Row[]);
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return this.#use((connection) => Number(this.#prepared(connection, sql).run(...values).changes));
  }

  exec(sql: string): void {
    this.#use((connection) => connection.exec(sql));
  }

  /** A `read` sees one moment whatever other processes write. Inside another transaction, it joins that one. */
  transaction<T>(kind: 'read' | 'write', work: () => T): T {
    if (this.#connection?.isTransaction) return work();
    this.run(kind === 'write' ? 'BEGIN IMMEDIATE' : 'BEGIN');
    try {
      const result = work();
      this.run('COMMIT');
      return result;
    } finally {
      if (this.#connection?.isTransaction) this.run('ROLLBACK');
    }
  }

  /** The next use opens the file again. */
  close(): void {
    this.#connection?.close();
    this.#connection = undefined;
    this.#statements.clear();
  }

  #connect(): DatabaseSync {
    this.#options.beforeOpen?.();
    const { DatabaseSync } = loadSqlite();
    const connection = new DatabaseSync(this.file, { timeout: this.#options.busyTimeoutMs });
    try {
      this.#options.setUp(connection);
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  #prepared(connection: DatabaseSync, sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #use<T>(work: (connection: DatabaseSync) => T): T {
    try {
      this.#connection ??= this.#connect();
      return work(this.#connection);
    } catch (error) {
      throw this.#options.explain(error);
    }
  }
}
