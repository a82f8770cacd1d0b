import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { startMcp } from '../mcp/support.ts';
import { frontEnd } from '../oauth/deployment.ts';

const CONFORMANCE = join(import.meta.dirname, '../../node_modules/.bin/conformance');

test('the conformance scenarios pass', { concurrency: 2 }, async (t) => {
  const mcp = await startMcp(t);
  const url = await frontEnd(t, [{ url: mcp.origin }], { authorization: `Bearer ${await mcp.token()}` });
  await Promise.all(
    ['server-initialize', 'ping', 'tools-list', 'tools-call-error', 'prompts-list', 'dns-rebinding-protection'].map(
      (scenario) =>
        t.test(scenario, async () => {
          const args = [CONFORMANCE, 'server', '--url', `${url}/mcp`, '--scenario', scenario];
          assert.match(
            (await promisify(execFile)(process.execPath, args, { env: {} })).stdout,
            /Passed: ([1-9]\d*)\/\1, 0 failed/,
          );
        }),
    ),
  );
});
