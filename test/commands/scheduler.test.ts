import assert from 'node:assert/strict';
import { test } from 'node:test';
import { saveReport } from '../../lib/mirror/sync/reports.ts';
import { LocalQueue } from '../../lib/platform/local/queue.ts';
import { SECOND } from '../../lib/simulator/clock.ts';
import { Scheduler } from '../../scripts/host/scheduler.ts';
import { signIn } from '../msal/rig.ts';
import { smallAccount } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

test('a sign-in at the end of a sync that found nobody is taken up before the next tick', async (t) => {
  const queue = new LocalQueue(() => {});
  const world = await worldFor(t, { build: smallAccount, queue });
  const env = { ONENOTE_ACCESS_TOKEN: '', ONENOTE_CLIENT_ID: 'app', ONENOTE_AUTHORITY: world.simulator.authority };
  const { runtime, mirror, call } = await world.another(env);
  // A sweep that is due would ask for a sync too.
  await saveReport(runtime, 'sweep', true, {});
  const { put } = runtime.documents;
  runtime.documents.put = async (path, ...rest) => {
    if (path.endsWith('/status/sync')) {
      runtime.documents.put = put;
      await signIn(runtime);
    }
    return put(path, ...rest);
  };

  const scheduler = new Scheduler(mirror, queue);
  for (let looks = 0; looks < 3; looks++) {
    await scheduler.runWhatIsDue();
    await queue.idle();
    world.clock.advance(10 * SECOND);
  }
  assert.equal((await call('get_status')).coverage.pagesStored, world.account.pages().length);
});
