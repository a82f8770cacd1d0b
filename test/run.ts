// `npm test` runs every test file; `npm test -- ink graph/retry` runs those whose path holds one of the words.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { globSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, sep } from 'node:path';
import { SETTING_NAMES } from '../lib/platform/settings.ts';
import { OFFLINE, startEmulators } from './support/emulators.ts';

process.chdir(join(import.meta.dirname, '..'));
const words = process.argv.slice(2);
const files = globSync('test/**/*.test.ts')
  .filter((file) => words.length === 0 || words.some((word) => file.replaceAll(sep, '/').includes(word)))
  .sort();
if (files.length === 0) {
  console.error(`No test file matches ${words.join(' or ')}.`);
  process.exit(1);
}

// A developer's own account and project must never reach a test.
for (const name of [...SETTING_NAMES, 'K_SERVICE', 'GOOGLE_APPLICATION_CREDENTIALS']) delete process.env[name];
Object.assign(process.env, OFFLINE);
// Hundreds of processes load the same sources, and need not each strip their types and compile them again.
process.env.NODE_COMPILE_CACHE = join(process.cwd(), 'node_modules/.cache/node');
// Exiting, unlike dying of the signal, stops the emulators.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

if (spawnSync(process.execPath, ['scripts/build/build.ts'], { stdio: 'inherit' }).status !== 0) process.exit(1);
process.env.TEST_EMULATORS = JSON.stringify((await startEmulators()) ?? null);

// One more than the cores, since many tests spend their time waiting for a process or a timeout.
const options = ['--test', `--test-concurrency=${availableParallelism() + 1}`, '--test-timeout=240000'];
const runner = spawn(process.execPath, [...options, ...files], { stdio: 'inherit' });
process.once('exit', () => runner.kill());
const [status] = await once(runner, 'exit');
process.exitCode = status ?? 1;
