import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { test } from 'node:test';

/** From the top. A file imports from its own layer and from those after it. */
const LAYERS = [
  'functions',
  'scripts',
  'lib/simulator',
  'lib/mcp',
  'lib/tools',
  'lib/oauth',
  'lib/http',
  'lib/notes',
  'lib/notes/export',
  'lib/notes/transcribe',
  'lib/notes/write',
  'lib/notes/query',
  'lib/notes/read',
  'lib/notes/call.ts',
  'lib/mirror',
  'lib/mirror/accounts',
  'lib/mirror/sync',
  'lib/mirror/check',
  'lib/mirror/history',
  'lib/mirror/store',
  'lib/search',
  'lib/transcripts',
  'lib/graph',
  'lib/folder',
  'lib/msal',
  'lib/compute',
  'lib/section-file',
  'lib/attachments',
  'lib/page/paint',
  'lib/page/edit',
  'lib/page/layout',
  'lib/page/write',
  'lib/page/read',
  'lib/page/model',
  'lib/ink/render',
  'lib/ink/tiling',
  'lib/ink/parse',
  'lib/platform',
];

/** Who may import a package. */
const PACKAGES = [
  { name: /^@modelcontextprotocol\//, users: /^lib\/(mcp|tools|oauth)\// },
  { name: /^@anthropic-ai\//, users: /^lib\/notes\/transcribe\/model\.ts$/ },
  { name: /^@google-cloud\/(firestore|storage|pubsub)/, users: /^lib\/platform\/gcp\// },
];

/** The only files of a folder that the rest of `lib/` may import. */
const PUBLIC_FILES = {
  'lib/notes': ['notes.ts', 'read/read.ts', 'query/query.ts', 'write/write.ts'],
  'lib/mirror': ['mirror.ts', 'session.ts', 'changes.ts'],
};

const root = join(import.meta.dirname, '..');
const files = globSync('{functions,lib,scripts}/**/*.ts', { cwd: root }).map((file) => file.replaceAll(sep, '/'));
const imports = files.flatMap((file) =>
  [...readFileSync(join(root, file), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) => ({
    file,
    target: name.startsWith('.') ? posix.join(posix.dirname(file), name) : name,
  })),
);
const rank = (file) => LAYERS.findLastIndex((layer) => file === layer || file.startsWith(`${layer}/`));
const described = (found) => found.map(({ file, target }) => `${file} imports ${target}`);

test('every source file is in a layer', () => {
  assert.deepEqual(
    files.filter((file) => rank(file) < 0),
    [],
  );
});

test('imports point down the layers', () => {
  const upward = imports.filter(({ file, target }) => files.includes(target) && rank(target) < rank(file));
  assert.deepEqual(described(upward), []);
});

test("the MCP SDK, Anthropic's and Google's data clients stay in their folders", () => {
  const strays = imports.filter(({ file, target }) =>
    PACKAGES.some(({ name, users }) => name.test(target) && !users.test(file)),
  );
  assert.deepEqual(described(strays), []);
});

test('notes and the mirror are used only through their public files', () => {
  const reachesIn = ({ file, target }) =>
    Object.entries(PUBLIC_FILES).some(([folder, names]) => {
      const crosses = file.startsWith('lib/') && !file.startsWith(`${folder}/`) && target.startsWith(`${folder}/`);
      return crosses && !names.includes(target.slice(folder.length + 1));
    });
  assert.deepEqual(described(imports.filter(reachesIn)), []);
});
