import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { unzipSync } from 'fflate';
import { FUNCTIONS } from '../../scripts/build/function.ts';

const filesOf = (name) => unzipSync(readFileSync(`dist/functions/${name}.zip`));
const textOf = (bytes) => Buffer.from(bytes).toString();

test('every file in functions/ has a bundle, with pinned dependencies, no scripts and no registry', () => {
  assert.deepEqual(
    Object.keys(FUNCTIONS)
      .map((name) => `${name}.ts`)
      .sort(),
    readdirSync('functions').sort(),
  );
  for (const name of Object.keys(FUNCTIONS)) {
    const files = filesOf(name);
    const { scripts, dependencies, main } = JSON.parse(textOf(files['package.json']));
    assert.equal(scripts, undefined);
    assert.ok(files[main] && dependencies['@google-cloud/functions-framework']);
    for (const version of Object.values(dependencies)) assert.match(version, /^\d+\.\d+\.\d+$/);
    assert.doesNotMatch(textOf(files['package-lock.json']), /"resolved"|"dev"/);
  }
});

test('a second build, in another time zone, gives the same bytes', () => {
  const build = `process.stdout.write((await (await import('./scripts/build/function.ts')).bundleFunction('mcp')).zip)`;
  const options = { env: { TZ: 'Pacific/Chatham' }, maxBuffer: 2 ** 26 };
  const again = execFileSync(process.execPath, ['--input-type=module', '-e', build], options);
  assert.ok(again.equals(readFileSync('dist/functions/mcp.zip')));
});

test('no function loads a heavy package as it starts', () => {
  for (const name of Object.keys(FUNCTIONS)) {
    const files = filesOf(name);
    const loaded = new Set(['./index.js']);
    for (const specifier of loaded) {
      const code = specifier.startsWith('./') ? textOf(files[specifier.slice(2)]) : '';
      for (const [, imported] of code.matchAll(/(?:^|[;}\n])import(?:[\w\s$,{}*]+from)?"([^"]+)"/g))
        loaded.add(imported);
    }
    const packages = [...loaded].filter((specifier) => !/^(\.\/|node:|express$)/.test(specifier));
    assert.deepEqual(packages, ['@google-cloud/functions-framework'], name);
  }
});

test('no bundled package looks for a data file beside itself, where the bundle has none', () => {
  for (const [name, bytes] of Object.entries(filesOf('mcp'))) {
    assert.equal(/new URL\("\.\.?\/[^"]+",import\.meta\.url/.exec(textOf(bytes))?.[0], undefined, name);
  }
});

test("no function holds or installs Anthropic's SDK", () => {
  for (const name of Object.keys(FUNCTIONS)) {
    const holders = Object.entries(filesOf(name)).filter(([, bytes]) => /anthropic-(ai|version)/.test(textOf(bytes)));
    assert.equal(holders.length, 0, name);
  }
});
