// Search through an MCP client, on the local store and on the Firestore emulator. Each mirror is filled by a real sync,
// which takes minutes at 50,000 pages. `SEARCH_PAGES=4848` and `SEARCH_STORE=local` run a part, and the slowest
// part runs only when asked for: `SEARCH_PAGES=50000 SEARCH_STORE=emulator`.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readPage } from '../../lib/page/read/read.ts';
import { ManualClock, MINUTE } from '../../lib/simulator/clock.ts';
import { REFERENCE_MIRRORED, referenceAccount } from '../../lib/simulator/reference.ts';
import { seeded } from '../../lib/simulator/vocabulary.ts';
import { accessToken, rpc } from '../deploy/client.ts';
import { cloudEnvironment } from '../support/emulators.ts';
import { startFunction } from '../support/functions.ts';
import { openWorld, UNLIMITED } from '../support/world.ts';
import { median, report, timed } from './report.ts';

const REFERENCE_PAGES = 4848;
const MIB = 2 ** 20;
const EVERYDAY = [
  'budget',
  'coffee',
  'museum ticket',
  'planning meetings',
  'the budget for the project',
  'invoi*',
  'nowhere',
];
const COMMON = ['the', 'time', 'the of and', '"of the"'];
const QUESTIONS = [
  'what did we decide about the budget for the new project',
  'when is the next team meeting to review the work plan',
  'which hotel near the station did we book for the summer',
  'time new work first year people week plan meeting next',
  'how much was the invoise that the suplier sent last quarter',
];

/** Queries for a page as someone might remember it. Half of them name no word of the title. */
function knownItems({ account }, count) {
  const random = seeded(6);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const pages = account.notebooks.slice(0, REFERENCE_MIRRORED.length).flatMap(function pagesIn(container) {
    return [...container.sections.flatMap((section) => account.pages(section)), ...container.groups.flatMap(pagesIn)];
  });
  return Array.from({ length: count }, (_, index) => {
    const page = pick(pages);
    const lines = readPage(account.htmlOf(page)).text.split('\n');
    const long = (text) => text.match(/\w{5,}/g) ?? [text];
    const words = long(lines.join(' '));
    const line = pick(lines.filter(({ length }) => length > 100)).split(' ');
    const start = Math.floor(random() * (line.length - 4));
    const [kind, query] = [
      ['the title', page.title],
      ['a title less its ends', page.title.slice(1, -1)],
      ['a title word and a body word', `${pick(long(page.title))} ${pick(words)}`],
      ['three body words', [pick(words), pick(words), pick(words)].join(' ')],
      ['four words in a row', line.slice(start, start + 4).join(' ')],
      ['a quoted phrase', `"${line.slice(start, start + 4).join(' ')}"`],
    ][index % 6];
    return { kind, query, id: page.id };
  });
}

async function warmSearches(world, targets) {
  const { counts } = world.runtime;
  const search = (query) => world.call('search_pages', { query });
  for (let run = 0; run < 5; run++) for (const query of [...EVERYDAY, ...COMMON, ...QUESTIONS]) await search(query);
  let reads = 0;
  async function time(query) {
    const before = counts.reads;
    await search(query);
    reads = Math.max(reads, counts.reads - before);
    return timed(() => search(query), 15);
  }
  const sets = { 'everyday words': EVERYDAY, 'the commonest words': COMMON, 'ten-word questions': QUESTIONS };
  for (const [label, queries] of Object.entries(sets)) {
    const times = [];
    for (const query of queries) times.push(await time(query));
    report(`  warm search, ${label}: the median query`, median(times), 'ms', targets);
    report(`  warm search, ${label}: the slowest query`, Math.max(...times), 'ms', targets);
  }
  report('  warm search, a one-letter prefix', await time('a*'), 'ms');
  report('  document reads in a warm search', reads, '', { atMost: 5 });
}

async function oneCall(world, label, name, args, key) {
  world.clock.advance(MINUTE);
  const before = world.simulator.requests.length;
  const result = await world.call(name, args);
  const requests = world.simulator.requests.length - before;
  assert.ok(result[key].length > 0);
  report(`  ${label}, one call (${result[key].length} of ${result.total}): Graph requests`, requests, '', {
    atMost: 1,
  });
  report(`  ${label}, warm`, await timed(() => world.call(name, args), 9), 'ms');
}

async function ranking(world) {
  const outcomes = [];
  for (const { kind, query, id } of knownItems(world, 300)) {
    const { matches } = await world.call('search_pages', { query, top: 3 });
    outcomes.push({ kind, found: matches.some((match) => match.id === id) });
  }
  const share = (some) => (100 * some.filter(({ found }) => found).length) / some.length;
  report(`  known items in the first three, of ${outcomes.length}`, share(outcomes), '%', { atLeast: 98 });
  for (const [kind, some] of Map.groupBy(outcomes, ({ kind }) => kind)) report(`    ${kind}`, share(some), '%');
}

/** The built mcp function in a new process, timed from its start. Files that it writes count as its memory. */
async function coldInstance(world, store) {
  const TMPDIR = mkdtempSync(join(tmpdir(), 'onenote-mcp-bench-'));
  const env = {
    ...store,
    ...UNLIMITED,
    TMPDIR,
    ONENOTE_MCP_DATA_DIR: world.runtime.settings.ONENOTE_MCP_DATA_DIR,
    GRAPH_BASE_URL: world.simulator.graphUrl,
    ONENOTE_ACCESS_TOKEN: world.simulator.accessToken,
    MCP_PUBLIC_URL: 'https://mcp.example',
    MCP_OAUTH_URL: 'https://oauth.example',
    MCP_TOKEN_SIGNING_KEY: randomBytes(32).toString('hex'),
    MCP_OWNER_PASSPHRASE: randomBytes(16).toString('hex'),
  };
  const start = (name) => startFunction({ source: `dist/functions/${name}`, target: name, env });
  const oauth = await start('oauth');
  const token = await accessToken(oauth.url, env.MCP_OWNER_PASSPHRASE);
  await oauth.close();
  const [times, sizes] = [[], []];
  for (let run = 0; run < 3; run++) {
    const began = performance.now();
    const mcp = await start('mcp');
    const search = (query) => rpc(mcp.url, token, 'tools/call', { name: 'search_pages', arguments: { query } });
    const first = JSON.stringify(await search('budget'));
    times.push(performance.now() - began);
    assert.ok(first.includes('snippet') && !first.includes('being indexed'));
    for (const query of [...EVERYDAY, ...COMMON]) await search(query);
    const files = readdirSync(TMPDIR, { recursive: true }).map((file) => statSync(join(TMPDIR, file)).size);
    sizes.push(files.reduce((sum, size) => sum + size, await mcp.peakBytes()));
    await mcp.close();
    rmSync(TMPDIR, { recursive: true });
    mkdirSync(TMPDIR);
  }
  rmSync(TMPDIR, { recursive: true });
  report('  a cold instance: process start to its first search', median(times), 'ms', { atMost: 3000 });
  report('  its peak memory, files included', Math.max(...sizes) / MIB, 'MiB', { atMost: 2048 });
}

for (const size of process.env.SEARCH_PAGES ? [Number(process.env.SEARCH_PAGES)] : [REFERENCE_PAGES, 50_000]) {
  const reference = size === REFERENCE_PAGES;
  const usualStores = reference ? ['local', 'emulator'] : ['local'];
  for (const name of process.env.SEARCH_STORE ? [process.env.SEARCH_STORE] : usualStores) {
    const cloud = name === 'local' ? undefined : await cloudEnvironment();
    if (name !== 'local' && !cloud) continue;
    const store = { ...cloud?.env, MIRROR_NOTEBOOKS: REFERENCE_MIRRORED.join() };
    const shape = reference ? {} : { scale: size / REFERENCE_PAGES, notebooks: REFERENCE_MIRRORED };
    // Behind real time, which the cold instances run on.
    const clock = new ManualClock(Date.now() - 20 * MINUTE);
    const world = await openWorld({ account: () => referenceAccount(clock, shape), env: store, clock });
    assert.ok((await world.sync()).finished);
    const { coverage } = await world.call('search_pages', { query: 'budget' });
    console.log(`${coverage.pages.toLocaleString('en')} pages, ${name}`);
    await warmSearches(world, { atMost: reference ? 18 : 100 });
    await oneCall(world, 'what changed this week', 'list_recent_pages', { since: '7d' }, 'pages');
    await oneCall(world, 'open to-dos', 'list_todos', {}, 'todos');
    if (reference) await ranking(world);
    await coldInstance(world, store);
    const snapshot = await Array.fromAsync(world.runtime.blobs.list('index/'));
    if (cloud) report('  objects in the snapshot', snapshot.length);
    await world.close();
    await cloud?.close();
  }
}
