// The mirror's request and document counts, on a simulated clock with Microsoft's limits enforced.
import { handleRenderInk, handleSweep, handleSync } from '../../lib/mirror/sync/messages.ts';
import { LocalQueue } from '../../lib/platform/local/queue.ts';
import { DAY, HOUR, MINUTE } from '../../lib/simulator/clock.ts';
import { REFERENCE_MIRRORED, referenceAccount } from '../../lib/simulator/reference.ts';
import { inkOf } from '../support/accounts.ts';
import { openWorld } from '../support/world.ts';
import { report } from './report.ts';

const TICK = 15 * MINUTE;

/** A deployment: the scheduler's ticks, and the messages that follow from them. */
async function deploy(env, account = referenceAccount) {
  const queue = new LocalQueue(console.error);
  const world = await openWorld({ account, limits: true, queue, env });
  queue.subscribe('sync', (message) => handleSync(world.mirror, message));
  queue.subscribe('sweep', (message) => handleSweep(world.mirror, message));
  queue.subscribe('render-ink', (message) => handleRenderInk(world.mirror, message));
  const send = (topic) => queue.publish(topic, {}).then(() => queue.idle());
  return {
    ...world,
    send,
    async tick(meanwhile) {
      const next = world.clock.now() + TICK;
      await send('sync');
      await meanwhile?.();
      await queue.idle();
      world.clock.advance(next - world.clock.now());
    },
    backlog: () => world.runtime.logs.findLast(({ event }) => event === 'sync-report').remaining.requests,
  };
}

/** 24 hours: a sweep, and in ten waking hours 40 edits in OneNote, 280 reads and 40 writes. */
async function normalDay(world, label) {
  const { counts } = world.runtime;
  const [before, requests] = [{ ...counts }, world.simulator.requests.length];
  const pages = world.account.pages().filter((page) => page.section.parent.name === REFERENCE_MIRRORED[0]);
  let failed = 0;
  const call = async (name, args) => {
    failed += Number((await world.attempt(name, args)).isError);
    world.clock.advance(20_000);
  };
  for (let tick = 0; tick < DAY / TICK; tick++) {
    await world.tick(async () => {
      if (tick === 12) await world.send('sweep');
      if (tick < 36 || tick >= 76) return;
      const page = pages[(Math.floor(tick / 8) * 53) % pages.length];
      world.account.editPage(page, { html: `<p>edited at ${world.clock.now()}</p>` }, { silent: tick % 3 === 0 });
      await call('search_pages', { query: 'edited' });
      await call(tick % 2 ? 'list_todos' : 'list_recent_pages', {});
      await call('list_pages', { sectionId: page.section.id });
      for (let read = 0; read < 4; read++)
        await call('get_page_content', { pageId: pages[(tick * 7 + read) % pages.length].id });
      await call('append_to_page', { pageId: page.id, markdown: `note ${tick}` });
    });
  }
  report(`${label}: document reads`, counts.reads - before.reads, '', { atMost: 50_000 });
  report(`${label}: document writes`, counts.writes - before.writes, '', { atMost: 20_000 });
  report(`${label}: blob writes`, counts.blobWrites - before.blobWrites);
  report(`${label}: Graph requests`, world.simulator.requests.length - requests);
  report(`${label}: tool calls that failed`, failed, '', { atMost: 0 });
  report(`${label}: breaches of Microsoft's limits`, world.simulator.breaches.length, '', { atMost: 0 });
}

{
  const world = await deploy({ MIRROR_NOTEBOOKS: REFERENCE_MIRRORED.join() });
  const started = world.clock.now();
  do await world.tick();
  while (world.backlog() > 0);
  const floor = 1 + 202 + 4848;
  report('Backfill of 4,848 pages: Graph requests (floor 5,051; peer 5,231)', world.simulator.requests.length, '', {
    atMost: Math.floor(floor * 1.02),
  });
  report('Backfill of 4,848 pages: time', (world.clock.now() - started) / HOUR, 'h');

  const cold = await world.another();
  report('Quiet sync: Graph requests', await world.spent(() => cold.sync({})), '', { atMost: 1 });
  report('Quiet sync on a cold instance: document reads (peer 206)', cold.runtime.counts.reads, '', { atMost: 10 });

  const sections = world.account
    .sections()
    .filter(({ parent }) => REFERENCE_MIRRORED.includes((parent.parent ?? parent).name));
  await world.call('get_page_content', { pageId: sections[0].pages[0].id });
  const reads = world.runtime.counts.reads;
  const read = await world.costed('get_page_content', { pageId: sections[1].pages[0].id });
  report('Confirmed page read: Graph requests', read.cost, '', { atMost: 0 });
  report('Confirmed page read: document reads (peer 4)', world.runtime.counts.reads - reads, '', { atMost: 2 });
  report('Confirmed page read: characters over visible text (peer 3.4)', read.characters / 1328, 'x', { atMost: 1.7 });
  report(
    'tools/list: characters (peer 17,360 for 12 tools)',
    JSON.stringify(await world.client.listTools()).length,
    '',
    { atMost: 20_000 },
  );

  world.clock.advance(HOUR);
  for (const { pages } of sections.slice(0, 50)) world.account.editPage(pages[5], { html: '<p>axolotl</p>' });
  world.clock.advance(MINUTE);
  report('50 sections edited at once: Graph requests in one sync', await world.spent(() => world.send('sync')));
  report('50 sections edited at once: caught up', (await world.call('search_pages', { query: 'axolotl' })).total, '', {
    atLeast: 50,
  });
  for (let tick = 0; tick < 24; tick++) await world.tick();
  await normalDay(world, 'A normal day');
  await world.close();
}

{
  const dot = inkOf('.');
  const world = await deploy({}, (clock) => {
    const account = referenceAccount(clock);
    for (const [index, page] of account.pages().entries()) if (index % 2) page.ink = dot;
    return account;
  });
  const started = world.clock.now();
  for (let tick = 0; tick < HOUR / TICK; tick++) await world.tick();
  const fetched = new Set(
    world.simulator.requests
      .filter(({ at }) => at < started + HOUR)
      .map(({ path }) => path.match(/pages\/(.*)\/content/)?.[1]),
  );
  const recent = world.account.pages().filter(({ modified }) => modified > started - 30 * DAY);
  report(
    "Whole account: the last 30 days' pages stored in the first hour",
    recent.filter(({ id }) => fetched.has(id)).length,
    '',
    { atLeast: recent.length },
  );
  await normalDay(world, 'A backfill day, half the pages with ink');
  await world.close();
}
