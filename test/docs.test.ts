import assert from 'node:assert/strict';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { SETTING_NAMES } from '../lib/platform/settings.ts';
import { toolReference } from '../scripts/build/tool-reference.ts';

const root = join(import.meta.dirname, '..');
const read = (path) => readFileSync(join(root, path), 'utf8');
const pages = globSync('docs/*.md', { cwd: root });

test('docs/tools.md is what `npm run docs` writes', () => {
  assert.equal(read('docs/tools.md'), toolReference());
});

test('docs/settings.md names every setting', () => {
  assert.deepEqual(
    SETTING_NAMES.filter((name) => !read('docs/settings.md').includes(`\`${name}\``)),
    [],
  );
});

test('the README lists every page, and every link between pages leads somewhere', () => {
  assert.deepEqual(
    pages.filter((page) => !read('README.md').includes(`(${page})`)),
    [],
  );
  const anchors = (path) =>
    [...read(path).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  for (const page of ['README.md', ...pages]) {
    const prose = read(page).replace(/```[\s\S]*?```|`[^`\n]*`/g, '');
    for (const [link, file, anchor] of prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      assert.ok(existsSync(join(root, target)) && (!anchor || anchors(target).includes(anchor)), `${page}: ${link}`);
    }
  }
});
