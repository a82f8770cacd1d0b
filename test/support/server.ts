import { LocalQueue } from '../../lib/platform/local/queue.ts';
import { SECOND } from '../../lib/simulator/clock.ts';
import { Scheduler } from '../../scripts/host/scheduler.ts';
import { openWorld } from './world.ts';

/** A local server under Microsoft's limits, on the simulated clock. It starts to sync at the first `wait`. */
export async function openServer(options) {
  const queue = new LocalQueue(() => {});
  const world = await openWorld({ limits: true, queue, ...options });
  const scheduler = new Scheduler(world.mirror, queue);

  async function wait(ms) {
    const endsAt = world.clock.now() + ms;
    for (;;) {
      await scheduler.runWhatIsDue();
      await queue.idle();
      if (world.clock.now() >= endsAt) return;
      world.clock.advance(Math.min(10 * SECOND, endsAt - world.clock.now()));
    }
  }
  return { ...world, wait };
}
