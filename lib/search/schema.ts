import manifest from '../../package.json' with { type: 'json' };
import { TOKENIZER } from './tokens.ts';

/** Any release may read or split text differently, so each builds its own index. Raise the number with the schema. */
export const INDEX_VERSION = `8-${manifest.version}`;

const FULL_TEXT = `content='', contentless_delete=1, tokenize="${TOKENIZER}"`;

// `pages` is narrow because filters visit every row. `unpublished` names what the snapshot lacks.
export const SCHEMA = `
  CREATE TABLE state (
    revision TEXT, sequence REAL NOT NULL, transcript_cursor TEXT, snapshot TEXT, removals INTEGER NOT NULL,
    generation INTEGER NOT NULL, leftovers TEXT, erased_at REAL NOT NULL
  ) STRICT;
  INSERT INTO state VALUES (NULL, -1, NULL, NULL, 0, 0, NULL, 0);
  CREATE TABLE sections (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, wanted TEXT NOT NULL, indexed TEXT, page_count INTEGER,
    unfetched INTEGER, unreadable INTEGER, unread_ink INTEGER, recognised_ink INTEGER, unread_files INTEGER
  ) STRICT;
  CREATE INDEX sections_behind ON sections (key) WHERE indexed IS NOT wanted;
  CREATE TABLE pages (
    key INTEGER PRIMARY KEY, section INTEGER NOT NULL, changed_at REAL NOT NULL, created_at REAL NOT NULL,
    title_length INTEGER NOT NULL, text_length INTEGER NOT NULL, attachment_length INTEGER NOT NULL, language TEXT,
    content TEXT NOT NULL, transcript TEXT, untranscribed INTEGER NOT NULL, unlinked INTEGER NOT NULL,
    recognised INTEGER NOT NULL, unread_files INTEGER NOT NULL, id TEXT NOT NULL, ink_id TEXT, link_id TEXT
  ) STRICT;
  CREATE UNIQUE INDEX pages_by_section ON pages (section, id);
  CREATE INDEX pages_by_change ON pages (changed_at DESC, id, title_length, text_length, attachment_length);
  CREATE INDEX pages_by_creation ON pages (created_at);
  CREATE INDEX pages_by_language ON pages (language) WHERE language IS NOT NULL;
  CREATE INDEX pages_by_link ON pages (link_id);
  CREATE INDEX pages_unlinked ON pages (key) WHERE unlinked;
  CREATE TABLE texts (
    page INTEGER PRIMARY KEY, listing TEXT NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL, transcript TEXT NOT NULL,
    recognised TEXT NOT NULL, alternatives TEXT NOT NULL, attachment TEXT NOT NULL
  ) STRICT;
  CREATE TABLE overflow (key INTEGER PRIMARY KEY, page INTEGER NOT NULL, field TEXT NOT NULL, forms TEXT, text TEXT) STRICT;
  CREATE INDEX overflow_by_page ON overflow (page);
  CREATE INDEX overflow_to_index ON overflow (key) WHERE forms IS NULL;
  CREATE TABLE tags (
    page INTEGER, position INTEGER, section INTEGER NOT NULL, tag TEXT NOT NULL, checkbox INTEGER NOT NULL,
    done INTEGER NOT NULL, transcribed INTEGER NOT NULL, text TEXT NOT NULL, heading TEXT, context TEXT,
    unshown TEXT, forms TEXT NOT NULL,
    PRIMARY KEY (page, position)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX tags_to_count ON tags (section, tag, checkbox, done);
  CREATE TABLE vocabulary (form TEXT PRIMARY KEY, letters INTEGER NOT NULL, pages INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  CREATE INDEX vocabulary_by_length ON vocabulary (length(form), letters);
  CREATE TABLE forms_to_count (initial INTEGER NOT NULL, change INTEGER NOT NULL, forms TEXT NOT NULL) STRICT;
  CREATE INDEX forms_by_initial ON forms_to_count (initial);
  CREATE TABLE transcripts (id TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;
  CREATE TABLE transcripts_to_apply (page INTEGER PRIMARY KEY) STRICT;
  CREATE TABLE unpublished (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
  CREATE VIRTUAL TABLE positions USING fts5(tokens, ${FULL_TEXT});
  CREATE VIRTUAL TABLE counts USING fts5(tokens, detail=none, ${FULL_TEXT});
  CREATE VIRTUAL TABLE count_entries USING fts5vocab(counts, instance);`;
