import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { toInkml } from '../../lib/simulator/handwriting.ts';
import { fixture, line } from './support.ts';

function render(context, files, args) {
  const cwd = mkdtempSync(join(tmpdir(), 'ink-'));
  context.after(() => rmSync(cwd, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  const cli = join(import.meta.dirname, '../../scripts/cli.ts');
  const result = spawnSync(process.execPath, [cli, 'render', ...args], { cwd, encoding: 'utf8' });
  return {
    ...result,
    written: () => readdirSync(join(cwd, 'out')).sort(),
    read: (name) => readFileSync(join(cwd, 'out', name)),
  };
}

test('writes numbered tiles, and keeps inputs of one name apart', (context) => {
  const files = {
    'a/page.inkml': toInkml([line([[0, 0]]), line([[0, 9000]])]),
    'b/Page.xml': fixture('graph'),
    'Page_2.inkml': fixture('office'),
  };
  const { status, stdout, written, read } = render(context, files, [...Object.keys(files), '--out', 'out']);
  assert.equal(status, 0);
  assert.deepEqual(written(), ['Page_2-1.png', 'Page_2_2-1.png', 'page-1.png', 'page-2.png']);
  assert.equal(stdout.trim().split('\n').length, 4);
  assert.equal(read('page-2.png').toString('latin1', 1, 4), 'PNG');
});

test('names each bad file and its cause, draws what it can, and fails', (context) => {
  const files = {
    'cut.inkml': fixture('graph').slice(0, -60),
    'blank.inkml': '<ink/>',
    'folder/good.inkml': fixture('office'),
  };
  const { status, stderr, written } = render(context, files, [
    'gone.inkml',
    'folder',
    ...Object.keys(files),
    '--out',
    'out',
  ]);
  assert.equal(status, 1);
  assert.deepEqual(written(), ['cut-1.png', 'good-1.png']);
  assert.deepEqual(stderr.trim().split('\n'), [
    'onenote-mcp: gone.inkml: no such file or directory',
    'folder: it is a folder, not an InkML file',
    'cut.inkml: the ink is damaged (the XML is cut off or malformed). What could be read was drawn.',
    'blank.inkml: there is no ink in it',
  ]);
});

test('says when the output folder cannot be made', (context) => {
  const { status, stderr } = render(context, { 'page.inkml': fixture('graph') }, ['page.inkml', '--out', 'page.inkml']);
  assert.deepEqual([status, stderr], [1, 'onenote-mcp: cannot create the folder page.inkml: file already exists\n']);
});

test('UTF-16 in either byte order draws as UTF-8 does', (context) => {
  const xml = toInkml([line([[0, 0]])]);
  const files = {
    'plain.inkml': xml,
    'little.inkml': Buffer.from(`\ufeff${xml}`, 'utf16le'),
    'big.inkml': Buffer.from(`\ufeff${xml}`, 'utf16le').swap16(),
  };
  const { status, read } = render(context, files, [...Object.keys(files), '--out', 'out']);
  assert.equal(status, 0);
  assert.deepEqual([read('little-1.png'), read('big-1.png')], [read('plain-1.png'), read('plain-1.png')]);
});
