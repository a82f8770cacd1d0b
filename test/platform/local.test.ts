import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { chmodSync, mkdtempSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DatabaseSync } from 'node:sqlite';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { HOUR } from '../../lib/platform/clock.ts';
import { recentStoreLoss } from '../../lib/platform/local/store-loss.ts';
import { testRuntime } from '../support/runtime.ts';

const run = promisify(execFile);
const writer = join(import.meta.dirname, 'writer.ts');

function dataFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), 'onenote-mcp-local-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  const env = { ONENOTE_MCP_DATA_DIR: folder };
  async function open() {
    const runtime = await testRuntime({ env });
    t.after(runtime.close);
    return runtime;
  }
  return { folder, env, open };
}

test('processes that start together on a new folder lose no update and print no warning', async (t) => {
  const { env, open } = dataFolder(t);
  const results = await Promise.all([1, 2, 3].map(() => run(process.execPath, [writer, '40'], { env })));
  assert.equal(results.map(({ stderr }) => stderr).join(''), '');
  assert.equal((await (await open()).documents.get('count/it')).data.n, 120);
});

test('kill -9 loses no acknowledged write and leaves no partial blob', async (t) => {
  const { env, open } = dataFolder(t);
  const child = spawn(process.execPath, [writer, 'Infinity'], { env });
  let acknowledged = 0;
  for await (const line of createInterface({ input: child.stdout })) {
    acknowledged = Number(line);
    if (acknowledged === 25) child.kill('SIGKILL');
  }
  const { documents, blobs } = await open();
  assert.ok([acknowledged, acknowledged + 1].includes((await documents.get('count/it')).data.n));
  const latest = await blobs.get('latest');
  assert.ok(latest.equals(Buffer.alloc(300_000, latest[0])));
});

test('a write that the disk refuses is an outage and keeps the old blob', async (t) => {
  const { folder, env, open } = dataFolder(t);
  const { blobs } = await open();
  await blobs.put('latest', Buffer.from('old'));
  const limited = run('/bin/sh', ['-c', 'ulimit -f 200 && exec "$@"', 'sh', process.execPath, writer, '1'], { env });
  await assert.rejects(limited, /store-unavailable.*EFBIG/s);
  assert.equal(String(await blobs.get('latest')), 'old');
  assert.deepEqual(readdirSync(join(folder, 'staging')), []);
});

test('what a crash left half written is cleared away', async (t) => {
  const { folder, open } = dataFolder(t);
  await (await open()).blobs.put('a', Buffer.from('a'));
  for (const name of ['abandoned', 'in-progress']) writeFileSync(join(folder, 'staging', name), 'part');
  utimesSync(join(folder, 'staging/abandoned'), 0, 0);
  await (await open()).blobs.put('b', Buffer.from('b'));
  assert.deepEqual(readdirSync(join(folder, 'staging')), ['in-progress']);
});

test('only the owner can read the folder or anything in it', async (t) => {
  const { folder, open } = dataFolder(t);
  chmodSync(folder, 0o755);
  const { documents, blobs } = await open();
  await Promise.all([documents.put('a/b', {}), blobs.put('a/b/c', Buffer.from('c'))]);
  const names = ['.', ...readdirSync(folder, { recursive: true })];
  assert.ok(names.includes('store.db-wal'));
  for (const name of names) assert.equal(statSync(join(folder, name)).mode & 0o077, 0, name);
});

test('expired documents are purged, unless rewritten without an expiry', async (t) => {
  let now = 1000;
  const { documents, close } = await testRuntime({ clock: { now: () => now } });
  t.after(close);
  await documents.put('ttl/expired', {}, { expiresAt: 2000 });
  await documents.put('ttl/later', {}, { expiresAt: 9 * HOUR });
  await documents.put('ttl/renewed', {}, { expiresAt: 2000 });
  await documents.put('ttl/renewed', {});
  now += HOUR;
  await documents.put('other/a', {});
  assert.deepEqual(await Array.fromAsync(documents.list('ttl'), ({ id }) => id), ['later', 'renewed']);
});

test('a damaged database, a newer one and a folder that is a file each name their cause', async (t) => {
  const { folder, open } = dataFolder(t);
  const [{ documents }, file] = [await open(), join(folder, 'store.db')];
  writeFileSync(file, 'not a database'.repeat(100));
  await assert.rejects(documents.get('a/b'), { kind: 'store-unavailable', message: /damaged store\.db/ });

  rmSync(file);
  const newer = new DatabaseSync(file);
  newer.exec('PRAGMA user_version = 2');
  newer.close();
  await assert.rejects(documents.put('a/b', {}), { kind: 'unsupported', message: /newer onenote-mcp/ });

  const misplaced = await testRuntime({ env: { ONENOTE_MCP_DATA_DIR: file } });
  await assert.rejects(misplaced.documents.get('a/b'), { kind: 'store-unavailable', message: /is not a folder/ });
  await assert.rejects(misplaced.blobs.get('a'), { kind: 'store-unavailable', message: /is not a folder/ });

  rmSync(file);
  assert.ok(await documents.put('a/b', {}), 'it recovers without a restart');
});

for (const [what, lose] of Object.entries({ emptied: (file) => writeFileSync(file, ''), deleted: rmSync })) {
  test(`a store.db that was ${what} is reported, in the log and afterwards`, async (t) => {
    const { folder, env, open } = dataFolder(t);
    const first = await testRuntime({ env });
    await first.documents.put('things/one', {});
    if (what === 'deleted') await first.blobs.put('mirror/one', Buffer.from('x'));
    assert.deepEqual([first.logs, await recentStoreLoss(first)], [[], undefined]);
    await first.close();

    lose(join(folder, 'store.db'));
    assert.match((await open()).logs[0].message, /store.db was empty or missing/);
    const later = await open();
    assert.deepEqual(later.logs, []);
    assert.match(await recentStoreLoss(later), /transcripts.*backup/);
  });
}
