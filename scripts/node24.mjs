// Plain JavaScript, because this is what runs on a Node that is too old for the rest.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { constants, homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

const isWindows = process.platform === 'win32';

/** The second is for a package that was installed where its user cannot write. */
const HOMES = [join(root, '.node'), join(homedir(), '.cache/onenote-mcp/node')];
const INSTALLERS = [
  {
    folder: 'conda',
    command: ['micromamba', 'create', '-y', '-q', '-p', './conda', '-c', 'conda-forge', 'nodejs=24'],
    binary: isWindows ? 'node.exe' : 'bin/node',
  },
  {
    folder: 'npm',
    command: [
      'npm',
      'install',
      '--prefix=npm',
      '--no-global',
      '--no-audit',
      '--no-fund',
      '--ignore-scripts=false',
      'node@24',
    ],
    // On Windows the package also leaves a `node` that is no program.
    binary: `node_modules/node/bin/node${isWindows ? '.exe' : ''}`,
  },
];

/** What to give `spawn`. On Windows, npm and the tools that it installs are batch files, which only a shell can run. */
function spawnArguments(command, args, options) {
  if (!isWindows || isAbsolute(command)) return [command, args, options];
  const line = [command, ...args.map((arg) => `"${arg}"`)].join(' ');
  return [line, { ...options, shell: true }];
}

/** Runs an installer with its output on stderr, since stdout may be carrying MCP. */
export const install = ([command, ...args], options) =>
  spawnSync(...spawnArguments(command, args, { stdio: ['ignore', 2, 2], ...options })).status === 0;

const installed = () =>
  HOMES.flatMap((home) => INSTALLERS.map(({ folder, binary }) => join(home, folder, binary))).find(existsSync);

/** Installs aside and then renames, so that an interrupted install is never taken for a finished one. */
function installIn(home) {
  mkdirSync(home, { recursive: true });
  const cwd = mkdtempSync(join(home, 'staging-'));
  console.error(`onenote-mcp needs Node 24 and this is ${process.version}. Installing it, once, in ${home}`);
  try {
    const used = INSTALLERS.find(({ command }) => install(command, { cwd }));
    if (used) renameSync(join(cwd, used.folder), join(home, used.folder));
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** The path of a Node 24 binary, fetched when this process is older. */
export function node24() {
  if (Number.parseInt(process.versions.node, 10) >= 24) return process.execPath;
  for (const home of HOMES) {
    try {
      if (!installed()) installIn(home);
      break;
    } catch {
      // That folder is not writable, or another process has just filled it.
    }
  }
  if (installed()) return installed();
  console.error('onenote-mcp: could not install Node 24. Install it from nodejs.org and run this again.');
  process.exit(1);
}

/** Hands this process's terminal, signals and exit status to a child. */
export function become(command, args, env = process.env) {
  const child = spawn(...spawnArguments(command, args, { stdio: 'inherit', env }));
  // On Windows the console tells the child itself, and any signal from here would end it in the middle of a write.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => isWindows || child.kill(signal));
  child.on('error', (error) => {
    console.error(`Could not run ${command}: ${error.message}`);
    process.exit(1);
  });
  child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}
