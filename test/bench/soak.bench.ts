// Many clients at once, weeks on a simulated clock, and slow services. Arguments choose among PARTS.
import { execFileSync } from 'node:child_process';
import { globSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { handleRenderInk, handleSweep, handleSync } from '../../lib/mirror/sync/messages.ts';
import { LocalQueue } from '../../lib/platform/local/queue.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../lib/simulator/clock.ts';
import { referenceAccount, typedPage } from '../../lib/simulator/reference.ts';
import { startSimulator } from '../../lib/simulator/server.ts';
import { phrase, seeded } from '../../lib/simulator/vocabulary.ts';
import { behindProxy, useThrough, warmServer } from '../faults/outage.ts';
import { inkOf } from '../support/accounts.ts';
import { overHttp, terminal } from '../support/cli.ts';
import { openWorld } from '../support/world.ts';
import { median, report } from './report.ts';

const CLIENTS = 50;
/** History and the record of our writes are kept for 30 days, so what is stored levels off only after that. */
const LEVEL_DAY = 33;
const DAYS = 56;
const MB = 2 ** 20;
const NONE = { atMost: 0 };

const random = seeded(1);
const pick = (items) => items[Math.floor(random() * items.length)];
const sum = (values) => values.reduce((total, value) => total + value, 0);

function someRead(account) {
  const page = pick(account.pages());
  return pick([
    ['get_page_content', { pageId: page.id }],
    ['get_page_content', { pageId: page.id }],
    ['search_pages', { query: phrase(random, 1) }],
    ['search_pages', { query: phrase(random, 2) }],
    ['list_pages', { sectionId: page.section.id }],
    pick([['list_todos'], ['list_recent_pages'], ['list_notebooks'], ['get_status']]),
  ]);
}

/** Counts failed calls, and shows each new message that no rate limit explains. */
function failures() {
  const tally = { throttled: 0, other: 0, messages: new Set() };
  const count = (name, { isError, error, message }) => {
    if (!isError) return;
    tally[error === 'throttled' ? 'throttled' : 'other']++;
    if (error !== 'throttled' && !tally.messages.has(message)) console.log(`${name}: ${message}`);
    tally.messages.add(message);
  };
  return { tally, count };
}

async function crowd(scope) {
  const clock = { behindMs: 2 * HOUR, now: () => Date.now() - clock.behindMs };
  const account = referenceAccount(clock, { notebooks: 1, scale: 0.25 });
  clock.behindMs = 0;

  // Filled over an hour ago, so that the minute starts with the whole hour's quota.
  const shell = terminal(scope, { MCP_RATE_LIMIT_PER_SECOND: '100000', MCP_RATE_LIMIT_BURST: '100000' });
  const earlier = { now: () => Date.now() - 1.5 * HOUR, sleep };
  const { ONENOTE_MCP_DATA_DIR } = shell.env;
  const filling = await openWorld({ clock: earlier, account: () => account, env: { ONENOTE_MCP_DATA_DIR } });
  await filling.sync();
  await filling.close();

  const simulator = await startSimulator({ account, latencyMs: 150 });
  scope.after(simulator.close);
  const server = await shell.serve([], {
    GRAPH_BASE_URL: simulator.graphUrl,
    ONENOTE_ACCESS_TOKEN: simulator.accessToken,
  });
  const clients = await Promise.all(
    Array.from({ length: CLIENTS }, () => overHttp(scope, server.url, server.authorization)),
  );
  const { tally, count } = failures();
  const [times, appends, memory] = [[], [], []];
  const end = performance.now() + MINUTE;
  const sampler = setInterval(() => memory.push(residentMb(server.child.pid)), SECOND);
  await Promise.all(
    clients.map(async ({ attempt }) => {
      while (performance.now() < end) {
        const note = random() < 0.02 && { pageId: pick(account.pages()).id, markdown: `note-${random()}-end` };
        const [name, args] = note ? ['append_to_page', note] : someRead(account);
        const started = performance.now();
        const result = await attempt(name, args);
        times.push(performance.now() - started);
        count(name, result);
        if (note) appends.push({ ...note, saved: !result.isError });
        await sleep(random() * SECOND);
      }
    }),
  );
  clearInterval(sampler);
  const copies = ({ pageId, markdown }) => account.htmlOf(account.page(pageId)).split(markdown).length - 1;

  const label = (text) => `${CLIENTS} clients for a minute: ${text}`;
  times.sort((a, b) => a - b);
  report(label('calls'), times.length);
  report(label('median call'), median(times), 'ms');
  report(label('99th percentile'), times[Math.floor(times.length * 0.99)], 'ms');
  report(label('slowest call'), times.at(-1) / SECOND, 's', { atMost: 50 });
  report(label('calls refused for a rate limit'), tally.throttled);
  report(label('other errors'), tally.other, '', NONE);
  report(label('appends saved'), appends.filter(({ saved }) => saved).length);
  report(label('appends lost or doubled'), appends.filter((each) => copies(each) !== +each.saved).length, '', NONE);
  report(label('Graph requests'), simulator.requests.length);
  report(label("breaches of Graph's limits"), simulator.breaches.length, '', NONE);
  report(label('resident memory, seconds 20 to 40'), median(memory.slice(20, 40)), 'MB');
  report(label('resident memory, seconds 40 to 60'), median(memory.slice(40, 60)), 'MB');
}

const residentMb = (pid) => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;

async function footprint({ runtime }) {
  const { ONENOTE_MCP_DATA_DIR: folder, MIRROR_ROOT_DOC: root } = runtime.settings;
  const database = new DatabaseSync(join(folder, 'store.db'), { readOnly: true });
  const documents = database.prepare('SELECT count(*) AS count, sum(length(json)) AS bytes FROM documents').get();
  database.close();
  const sizes = (pattern) =>
    globSync(pattern, { cwd: folder })
      .map((name) => statSync(join(folder, name)))
      .flatMap((file) => (file.isFile() ? [file.size] : []));
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  return {
    documents: documents.count,
    'documents, KB': documents.bytes / 1024,
    'head document, KB': JSON.stringify((await runtime.documents.get(root)).data).length / 1024,
    blobs: sizes('blobs/**').length,
    'blobs, MB': sum(sizes('blobs/**')) / MB,
    'index, MB': sum(sizes('**/search-*.db')) / MB,
    'heap, MB': process.memoryUsage().heapUsed / MB,
  };
}

/** The account keeps its size, so whatever grows is ours. */
async function anHourOfUse({ account, attempt, clock }, count) {
  const call = async (name, args) => {
    const result = await attempt(name, args);
    count(name, result);
    clock.advance(20 * SECOND);
    return result;
  };
  const page = pick(account.pages());
  const ink = random() < 0.1 ? inkOf(phrase(random, 4)) : '';
  account.editPage(page, { html: typedPage(clock.now()), ink }, { silent: random() < 0.3 });
  if (random() < 0.1) account.movePage(pick(account.pages()), pick(account.sections()));
  clock.advance(MINUTE);
  for (let reads = 0; reads < 4; reads++) await call(...someRead(account));
  if (random() < 0.7) return call('append_to_page', { pageId: pick(account.pages()).id, markdown: phrase(random, 3) });
  const { isError } = await call('create_page', { sectionId: page.section.id, title: 'New', markdown: 'Text' });
  if (!isError) account.deletePage(pick(account.pages()));
}

async function weeks() {
  const queue = new LocalQueue(console.error);
  const account = (clock) => referenceAccount(clock, { notebooks: 1, scale: 0.25 });
  const world = await openWorld({ account, limits: true, queue, env: { MIRROR_SYNC_INTERVAL_MINUTES: '60' } });
  const { mirror, clock, runtime, simulator } = world;
  queue.subscribe('sync', (message) => handleSync(mirror, message));
  queue.subscribe('sweep', (message) => handleSweep(mirror, message));
  queue.subscribe('render-ink', (message) => handleRenderInk(mirror, message));
  const send = (topic) => queue.publish(topic, {}).then(() => queue.idle());
  const { tally, count } = failures();
  const footprints = new Map();
  let [requests, troubledRuns] = [0, 0];

  for (let day = 1; day <= DAYS; day++) {
    for (let hour = 0; hour < DAY / HOUR; hour++) {
      const next = clock.now() + HOUR;
      await send('sync');
      if (hour >= 8 && hour < 18) await anHourOfUse(world, count);
      await queue.idle();
      clock.advance(next - clock.now());
    }
    await send('sweep');
    requests += simulator.requests.splice(0).length;
    troubledRuns += runtime.logs.splice(0).filter(({ severity, stalled }) => severity === 'ERROR' || stalled).length;
    if (day === LEVEL_DAY || day === DAYS) footprints.set(day, await footprint(world));
  }

  let stale = 0;
  for (const page of world.account.pages()) {
    const { source, title } = await world.attempt('get_page_content', { pageId: page.id });
    stale += Number(source !== 'onenote' || title !== page.title);
    clock.advance(15 * SECOND);
  }
  report('Eight weeks: Graph requests a day', requests / DAYS);
  report("Eight weeks: breaches of Graph's limits", simulator.breaches.length, '', NONE);
  report('Eight weeks: calls refused for a rate limit', tally.throttled);
  report('Eight weeks: other errors, and stalled runs', tally.other + troubledRuns, '', NONE);
  report('Eight weeks: pages that then do not read as current', stale, '', NONE);
  for (const [measure, first] of Object.entries(footprints.get(LEVEL_DAY))) {
    report(`Eight weeks: ${measure}, day ${LEVEL_DAY}`, first);
    report(`Eight weeks: ${measure}, day ${DAYS}`, footprints.get(DAYS)[measure], '', {
      atMost: Math.ceil(first * 1.1),
    });
  }
  await world.close();
}

/** Each delay is just short of the time after which the service would count as down. */
async function outages(scope) {
  const delays = { Firestore: 2.5, 'Cloud Storage': 2.5, Graph: 17, 'sign-in': 17 };
  const slowly = async ([service, seconds]) => {
    const world = await behindProxy(scope, service);
    if (!world) return;
    const server = await warmServer(world);
    for (const mode of ['silent', 'slow']) {
      const answers = await useThrough({ mode, delayMs: seconds * SECOND }, world, server);
      const slowest = Math.max(...Object.values(answers).map(({ ms }) => ms));
      const trouble = mode === 'slow' ? `takes ${seconds} s a request` : 'is silent';
      report(`${service} ${trouble}: slowest call`, slowest / SECOND, 's', { atMost: 50 });
    }
  };
  await Promise.all(Object.entries(delays).map(slowly));
}

const PARTS = { crowd, weeks, outages };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
  const cleanUps = [];
  try {
    await PARTS[name]({ after: (cleanUp) => cleanUps.unshift(cleanUp) });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
