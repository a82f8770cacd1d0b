// How soon section files make the reference account searchable, on a simulated clock with Microsoft's limits enforced.
import { handleSync } from '../../lib/mirror/sync/messages.ts';
import { LocalQueue } from '../../lib/platform/local/queue.ts';
import { HOUR, MINUTE, SECOND } from '../../lib/simulator/clock.ts';
import { bodyOf } from '../../lib/simulator/model.ts';
import { referenceAccount } from '../../lib/simulator/reference.ts';
import { openWorld } from '../support/world.ts';
import { report } from './report.ts';

const TICK = 15 * MINUTE;
const SAMPLED = 40;

async function deploy(account) {
  const queue = new LocalQueue(console.error);
  const world = await openWorld({ account, limits: true, queue, env: { MIRROR_SECTION_FILES: 'true' } });
  queue.subscribe('sync', (message) => handleSync(world.mirror, message));
  // The clock stands still otherwise, and a real download is not instant.
  world.simulator.inject({ path: '/download/', times: Infinity, before: () => world.clock.advance(2 * SECOND) });
  const started = world.clock.now();
  return {
    ...world,
    started,
    /** The scheduler's next tick, and the syncs that follow from it. */
    async tick() {
      world.clock.advance((TICK - ((world.clock.now() - started) % TICK)) % TICK);
      await queue.publish('sync', {});
      await queue.idle();
      world.clock.advance(1);
      return world.call('get_status');
    },
  };
}

{
  const world = await deploy(referenceAccount);
  const { simulator, clock } = world;
  const pages = world.account.pages();
  let searchable = 0;
  while (searchable < pages.length && clock.now() < world.started + 4 * HOUR) {
    const { coverage, sectionFiles } = await world.tick();
    searchable = coverage.pagesStored + sectionFiles.pagesOnlyFromFiles;
  }
  report('Section files: pages searchable', searchable, '', { atLeast: pages.length });
  report('Section files: time, at 2 s a download', (clock.now() - world.started) / HOUR, 'h', { atMost: 2.5 });
  report('Section files: OneNote requests', simulator.requests.length);
  report('Section files: drive requests, downloads included', simulator.driveRequests.length);

  let found = 0;
  for (let count = 0; count < SAMPLED; count++) {
    const page = pages[Math.floor((count * pages.length) / SAMPLED)];
    const [, heading] = /<h1[^>]*>([^<]*)/.exec(bodyOf(page));
    const { matches, coverage } = await world.call('search_pages', { query: `"${heading}"` });
    const isWhole = coverage.pages === pages.length && !/title only|indexed/.test(coverage.notCovered.join());
    found += Number(isWhole && matches.some(({ id }) => id === page.id));
  }
  report('Section files: sampled pages found by a phrase of their body', found, '', { atLeast: SAMPLED });
  report("Section files: breaches of Microsoft's limits", simulator.breaches.length, '', { atMost: 0 });
  await world.close();
}

{
  const world = await deploy((clock) => referenceAccount(clock, { notebooks: ['Archive 01'] }));
  const { simulator } = world;
  await world.tick();
  const before = simulator.driveRequests.length;
  report('Quiet sync with section files: OneNote requests', await world.spent(world.tick), '', { atMost: 1 });
  report('Quiet sync with section files: drive requests', simulator.driveRequests.length - before, '', { atMost: 0 });
  await world.close();
}
