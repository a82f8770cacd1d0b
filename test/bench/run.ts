// `npm run bench` runs every benchmark, one at a time; `npm run bench -- ink search` runs the named ones.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const all = readdirSync(import.meta.dirname).flatMap((file) => file.match(/^(.+)\.bench\.ts$/)?.[1] ?? []);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
const run = (file) => spawnSync(process.execPath, [join(import.meta.dirname, file)], { stdio: 'inherit' }).status === 0;

if (chosen.some((name) => !all.includes(name))) {
  console.error(`The benchmarks are: ${all.join(', ')}`);
  process.exit(1);
}
if (!run('../../scripts/build/build.ts')) process.exit(1);
for (const name of chosen) {
  console.log(`\n## ${name}`);
  const start = performance.now();
  const passed = run(`${name}.bench.ts`);
  console.log(`${name} ${passed ? 'took' : 'FAILED after'} ${Math.round((performance.now() - start) / 1000)} s`);
  if (!passed) process.exitCode = 1;
}
