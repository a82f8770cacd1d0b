import { randomUUID } from 'node:crypto';
import { type Clock, HOUR } from '../clock.ts';
import type { Documents, StoredDocument } from '../ports.ts';
import { checkCollection, documentJson, splitPath } from '../rules.ts';
import type { Database } from './database.ts';

const INSERT = 'INSERT INTO documents (collection, id, version, expires_at, json) VALUES (?1, ?2, ?3, ?4, ?5)';
const SET = 'SET version = ?3, expires_at = ?4, json = ?5';
const AT_PATH = 'WHERE collection = ?1 AND id = ?2';
const LIST_PAGE = 200;

const stored = (row: Record<string, unknown>): StoredDocument => ({
  data: JSON.parse(String(row.json)),
  version: String(row.version),
});

/** Every operation is one statement, so compare-and-set holds between processes with no transaction. */
export function localDocuments(database: Database, clock: Clock): Documents {
  let purgedAt = -Infinity;
  function purgeExpired(): void {
    if (clock.now() - purgedAt < HOUR) return;
    const isLongRunning = purgedAt > -Infinity;
    purgedAt = clock.now();
    database.write('DELETE FROM documents WHERE expires_at < ?', purgedAt);
    if (isLongRunning) database.emptyLog();
  }

  return {
    async get(path) {
      const { collection, id } = splitPath(path);
      const [row] = database.read(`SELECT version, json FROM documents ${AT_PATH}`, collection, id);
      return row && stored(row);
    },

    async put(path, data, { ifVersion, expiresAt } = {}) {
      const { collection, id } = splitPath(path);
      const version = randomUUID();
      const row = [collection, id, version, expiresAt ?? null, documentJson(data)];
      purgeExpired();
      const written =
        typeof ifVersion === 'string'
          ? database.write(`UPDATE documents ${SET} ${AT_PATH} AND version = ?6`, ...row, ifVersion)
          : database.write(`${INSERT} ON CONFLICT DO ${ifVersion === null ? 'NOTHING' : `UPDATE ${SET}`}`, ...row);
      return written ? version : undefined;
    },

    async delete(path, { ifVersion } = {}) {
      const { collection, id } = splitPath(path);
      if (ifVersion !== undefined) {
        return database.write(`DELETE FROM documents ${AT_PATH} AND version = ?3`, collection, id, ifVersion);
      }
      database.write(`DELETE FROM documents ${AT_PATH}`, collection, id);
      return true;
    },

    async *list(collection) {
      const sql = `SELECT id, version, json FROM documents WHERE collection = ? AND id > ? ORDER BY id LIMIT ${LIST_PAGE}`;
      for (let after = ''; ; ) {
        const rows = database.read(sql, checkCollection(collection), after);
        for (const row of rows) {
          after = String(row.id);
          yield { id: after, ...stored(row) };
        }
        if (rows.length < LIST_PAGE) return;
      }
    },
  };
}
