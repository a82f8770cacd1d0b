// Builds the command line into dist/cli and, unless given --cli, each function into dist/functions.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { compile } from './compile.ts';
import { bundleFunction, FUNCTIONS } from './function.ts';

function replaceFolder(folder: string, files: Record<string, Uint8Array>): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
}

const { values } = parseArgs({ options: { cli: { type: 'boolean' } } });

replaceFolder('dist/cli', (await compile('scripts/cli.ts', 'cli')).files);
for (const name of values.cli ? [] : Object.keys(FUNCTIONS)) {
  const { files, zip } = await bundleFunction(name);
  replaceFolder(`dist/functions/${name}`, files);
  writeFileSync(`dist/functions/${name}.zip`, zip);
  console.error(`dist/functions/${name}.zip: ${Math.ceil(zip.length / 1024)} KiB`);
}
