import type { SQLInputValue } from 'node:sqlite';
import manifest from '../../package.json' with { type: 'json' };
import { Failure, isFailure } from '../platform/errors.ts';
import { codeOf } from '../platform/local/folder.ts';
import { SqliteFile } from '../platform/sqlite.ts';
import { TOKEN_COLUMNS, TOKENIZER } from './tokens.ts';

/** Any release may read or split text differently, so each builds its own index. */
export const INDEX_VERSION = `1-${manifest.version}`;

// `pages` is narrow because ranking and filters visit every match. `unpublished` names what the snapshot lacks.
export const SCHEMA = `
  CREATE TABLE state (
    revision TEXT, sequence REAL NOT NULL, transcript_cursor TEXT, snapshot TEXT, removals INTEGER NOT NULL
  ) STRICT;
  INSERT INTO state VALUES (NULL, -1, NULL, NULL, 0);
  CREATE TABLE sections (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, wanted TEXT NOT NULL, indexed TEXT,
    page_count INTEGER, unfetched INTEGER, unreadable INTEGER, untranscribed_ink INTEGER
  ) STRICT;
  CREATE INDEX sections_behind ON sections (key) WHERE indexed IS NOT wanted;
  CREATE TABLE pages (
    key INTEGER PRIMARY KEY, section INTEGER NOT NULL, changed_at REAL NOT NULL, title_length INTEGER NOT NULL,
    content TEXT NOT NULL, transcript TEXT, untranscribed INTEGER NOT NULL, unlinked INTEGER NOT NULL,
    id TEXT NOT NULL, ink_id TEXT, link_id TEXT
  ) STRICT;
  CREATE UNIQUE INDEX pages_by_section ON pages (section, id);
  CREATE INDEX pages_by_change ON pages (changed_at DESC, id);
  CREATE INDEX pages_by_link ON pages (link_id);
  CREATE INDEX pages_unlinked ON pages (key) WHERE unlinked;
  CREATE TABLE texts (
    page INTEGER PRIMARY KEY, listing TEXT NOT NULL, body TEXT NOT NULL, attachment TEXT NOT NULL, transcript TEXT NOT NULL
  ) STRICT;
  CREATE TABLE tags (
    page INTEGER, position INTEGER, section INTEGER NOT NULL, tag TEXT NOT NULL, checkbox INTEGER NOT NULL,
    done INTEGER NOT NULL, text TEXT NOT NULL, heading TEXT, PRIMARY KEY (page, position)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX tags_to_count ON tags (section, tag, checkbox, done);
  CREATE TABLE transcripts (id TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;
  CREATE TABLE unpublished (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  CREATE VIRTUAL TABLE tokens USING fts5(${TOKEN_COLUMNS}, content='', contentless_delete=1, tokenize="${TOKENIZER}");`;

interface State {
  revision: string | null;
  sequence: number;
  transcript_cursor: string | null;
  /** The snapshot that this file was seeded from or published as. */
  snapshot: string | null;
  /** Pages deleted since then. */
  removals: number;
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
export function revive<T>(json: string): T {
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
  static async open(file: string): Promise<IndexDatabase> {
    return new IndexDatabase(file, {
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

  state(): State {
    return this.one<State>('SELECT * FROM state');
  }
}
