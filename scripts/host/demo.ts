import { join } from 'node:path';
import type { Notes } from '../../lib/notes/notes.ts';
import { systemClock } from '../../lib/platform/clock.ts';
import { Failure, ignoring } from '../../lib/platform/errors.ts';
import { type Log, stderrLog } from '../../lib/platform/log.ts';
import { openRuntime } from '../../lib/platform/open.ts';
import type { Queue } from '../../lib/platform/ports.ts';
import type { Runtime } from '../../lib/platform/runtime.ts';
import { loadSettings, type SettingsCheck } from '../../lib/platform/settings.ts';
import { chosenFolder, folderSettings } from './folder.ts';
import { commandSettings } from './settings.ts';
import { FROM_TERMINAL } from './turn.ts';

interface CommandOptions {
  demo?: boolean;
  folder?: string;
  project?: string;
  queue?: Queue;
  log?: Log;
}

/** Every setting that could lead to a real account, its notebooks or its cloud state. */
const REAL_ACCOUNT =
  /^(ONENOTE_(CLIENT_ID|AUTHORITY|FOLDER|ACCESS_TOKEN|LOCATIONS)|GRAPH_BASE_URL|MIRROR_(BUCKET|\w*NOTEBOOKS)|GOOGLE_CLOUD_PROJECT|K_SERVICE|FIRESTORE_\w+)$/;

const withoutAccount = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !REAL_ACCOUNT.test(name)));

/** Bugs, and a lost store. A command explains every other failure in its own words. */
const bugsOnly: Log = (event, fields, severity) => {
  if (fields?.failure === 'unexpected') stderrLog(event, fields, severity);
  if (event === 'store-lost') console.error(fields?.message);
};

async function openDemo(options: CommandOptions, checks: SettingsCheck[]): Promise<Runtime> {
  if (options.project) throw new Failure('invalid', 'The demo is local. Leave out either --demo or --project.');
  const env = withoutAccount();
  const folder = join(loadSettings(env, ...checks).ONENOTE_MCP_DATA_DIR, 'demo');
  const [{ startSimulator }, { demoAccount }, { MILD_QUIRKS }] = await Promise.all([
    import('../../lib/simulator/server.ts'),
    import('../../lib/simulator/demo.ts'),
    import('../../lib/simulator/quirks.ts'),
  ]);
  const simulator = await startSimulator({
    account: demoAccount(systemClock),
    stateFile: join(folder, 'account'),
    quirks: MILD_QUIRKS,
    limits: false,
    resourceOrigin: 'https://graph.microsoft.com',
  });
  const settings = loadSettings({
    GRAPH_REQUESTS_PER_HOUR: '100000',
    GRAPH_REQUESTS_PER_MINUTE: '10000',
    MIRROR_SECTION_FILES: 'true',
    ...env,
    ONENOTE_MCP_DATA_DIR: folder,
    GRAPH_BASE_URL: simulator.graphUrl,
    ONENOTE_AUTHORITY: simulator.authority,
    ONENOTE_ACCESS_TOKEN: simulator.accessToken,
  });
  const runtime = await openRuntime(settings, options);
  console.error('Demo: this is a simulated OneNote account, not yours.');
  return { ...runtime, close: () => runtime.close().finally(simulator.close) };
}

/** The demo is small enough to sync before its first answer, so that search works at once. */
export function syncedFirst(notes: Notes): Notes {
  let syncing: Promise<unknown> | undefined;
  async function syncAll() {
    const [mirror, { sync }] = await Promise.all([notes.mirror(), import('../../lib/mirror/sync/sync.ts')]);
    await sync(mirror, FROM_TERMINAL);
  }
  const synced = () => {
    syncing ??= syncAll().catch(ignoring());
    return syncing;
  };
  return {
    mirror: () => synced().then(notes.mirror),
    run: (work, needs) => synced().then(() => notes.run(work, needs)),
  };
}

/** The runtime that a command's `--demo`, `--folder` and `--project` ask for. */
export async function openCommandRuntime(given: CommandOptions, ...checks: SettingsCheck[]): Promise<Runtime> {
  const options = { log: bugsOnly, ...given };
  const folder = chosenFolder(options);
  if (folder) return openRuntime(await folderSettings(folder, withoutAccount(), checks), options);
  return options.demo ? openDemo(options, checks) : openRuntime(commandSettings(options, ...checks), options);
}

/** For commands that reach OneNote. */
const needsMicrosoft: SettingsCheck = (given) =>
  given.ONENOTE_CLIENT_ID || given.ONENOTE_ACCESS_TOKEN
    ? []
    : [
        'Set ONENOTE_CLIENT_ID (then run `onenote-mcp bootstrap`) or ONENOTE_ACCESS_TOKEN, or add --folder DIR to read section files, or --demo to try a simulated account',
      ];

export const openAccount = (options: CommandOptions, ...checks: SettingsCheck[]): Promise<Runtime> =>
  openCommandRuntime(options, ...checks, ...(options.demo || chosenFolder(options) ? [] : [needsMicrosoft]));
