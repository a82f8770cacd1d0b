import type { SQLInputValue } from 'node:sqlite';
import pLimit from 'p-limit';
import { Failure, isFailure } from '../platform/errors.ts';
import { codeOf } from '../platform/local/folder.ts';
import { SqliteFile } from '../platform/sqlite.ts';
import { timeSliced } from '../platform/time-slice.ts';

interface State {
  revision: string | null;
  sequence: number;
  transcript_cursor: string | null;
  /** The snapshot that this file was seeded from or published as. */
  snapshot: string | null;
  /** Pages deleted or rewritten since then. */
  removals: number;
  /** Goes up whenever a page is added, replaced or removed. */
  generation: number;
  /** What the full-text tables still hold and no page has: the words of a deleted page, or of an edited one. */
  leftovers: 'deleted' | 'edited' | null;
  erased_at: number;
}

/** The file cannot be trusted, and the cure is a new one. */
export class Damage extends Failure {
  constructor(code: string) {
    super('unavailable', 'The search index was damaged and is being rebuilt. Try again.', { code });
  }
}

const CORRUPT = ['SQLITE_11', 'SQLITE_19', 'SQLITE_26'];
const MANGLED = /no such (table|column)|vtable constructor|file format|malformed/;

export function classify(error: unknown): unknown {
  if (isFailure(error)) return error;
  const code = codeOf(error);
  if (CORRUPT.includes(code) || (code === 'SQLITE_1' && MANGLED.test(String(error)))) return new Damage(code);
  if (code === 'SQLITE_1' || !/^(SQLITE_|E[A-Z]+$)/.test(code)) return error;
  const message = `The search index's file is busy, or its disk is full or not writable (${code}). Try again.`;
  return new Failure('store-unavailable', message, { code, cause: error });
}

/** Reads back JSON that the index stored. */
export function parseStoredJson<T>(json: string): T {
  try {
    return JSON.parse(json);
  } catch {
    throw new Damage('JSON');
  }
}

const PRAGMAS =
  'PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4000000; PRAGMA cache_size = -16000; PRAGMA secure_delete = ON';

/** One index file. */
export class IndexDatabase extends SqliteFile {
  readonly #oneAtATime = pLimit(1);

  constructor(file: string) {
    super(file, {
      busyTimeoutMs: 5000,
      setUp: (connection) => connection.exec(PRAGMAS),
      explain: classify,
    });
  }

  /** The row that must be there. */
  one<Row>(sql: string, ...values: SQLInputValue[]): Row {
    const [row] = this.all<Row>(sql, ...values);
    if (!row) throw new Damage('ROW');
    return row;
  }

  /** One step of long work: a write transaction, which lets other calls go first. */
  writeInTurn<T>(work: () => T): Promise<T> {
    return this.#oneAtATime(() => timeSliced(() => this.transaction('write', work)));
  }

  /** Holds back `writeInTurn` while a worker writes to the file, since waiting for its lock would block the event loop. */
  lendToWorker<T>(work: () => Promise<T>): Promise<T> {
    return this.#oneAtATime(work);
  }

  state(): State {
    return this.one<State>('SELECT * FROM state');
  }
}
