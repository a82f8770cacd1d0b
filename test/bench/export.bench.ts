// The built command exports the reference account from a full mirror, and then again with nothing changed.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { HOUR, systemClock } from '../../lib/platform/clock.ts';
import { referenceAccount } from '../../lib/simulator/reference.ts';
import { tempFolder } from '../support/cli.ts';
import { OFFLINE } from '../support/emulators.ts';
import { openWorld, UNLIMITED } from '../support/world.ts';
import { report } from './report.ts';

const COMMAND = join(import.meta.dirname, '../../scripts/onenote-mcp.mjs');
const PRINT_USAGE = `data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))`;

const account = () => referenceAccount({ now: () => Date.now() - HOUR });
const world = await openWorld({ account, clock: systemClock });
await world.sync();
const env = {
  ...OFFLINE,
  ...UNLIMITED,
  GRAPH_BASE_URL: world.simulator.graphUrl,
  ONENOTE_ACCESS_TOKEN: world.simulator.accessToken,
  ONENOTE_MCP_DATA_DIR: world.runtime.settings.ONENOTE_MCP_DATA_DIR,
};

async function measure(label, args, expected, { seconds } = {}) {
  const [requests, start] = [world.simulator.requests.length, performance.now()];
  const command = ['--import', PRINT_USAGE, COMMAND, 'export', ...args];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, command, { env });
  report(`${label}: time`, (performance.now() - start) / 1000, 's', { atMost: seconds });
  assert.match(stdout, expected);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split('\n').at(-1));
  report(`${label}: CPU time`, (userCPUTime + systemCPUTime) / 1e6, 's');
  report(`${label}: peak memory`, maxRSS / 1024, 'MB');
  report(`${label}: Graph requests`, world.simulator.requests.length - requests);
}

const dir = tempFolder();
await measure('Export of 1,536 pages', [tempFolder(), '--path', 'Work'], /1536 written/);
await measure('Export of 13,632 pages', [dir], /13632 written.*complete/s, { seconds: 20 });
await measure('Export again', [dir], /0 written, 13632 unchanged.*complete/s, { seconds: 3 });
await world.close();
