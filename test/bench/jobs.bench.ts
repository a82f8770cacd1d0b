// Whole jobs as a model would do them, through an MCP client and under Microsoft's limits. Each checks its answer.
import assert from 'node:assert/strict';
import { DAY, HOUR, ManualClock, MINUTE, SECOND } from '../../lib/simulator/clock.ts';
import { referenceAccount } from '../../lib/simulator/reference.ts';
import { inkOf } from '../support/accounts.ts';
import { openServer } from '../support/server.ts';
import { report } from './report.ts';

const YEAR = new Date().getUTCFullYear() - 1;
const noon = (month, day) => Date.UTC(YEAR, month - 1, day, 12);
const PEOPLE = ['Priya', 'Tomas', 'Mei', 'Olu'];

/** Prints what a job costs. Its requests include those of any sync that runs before it is done. */
async function measure(label, server, job) {
  const cost = { calls: 0, characters: 0, pictures: 0 };
  async function attempt(name, args) {
    const result = await server.attempt(name, args);
    cost.calls++;
    cost.characters += result.characters;
    cost.pictures += result.images.length;
    return result;
  }
  async function call(name, args) {
    const result = await attempt(name, args);
    assert.ok(!result.isError, `${label}: ${result.message}`);
    return result;
  }
  async function callToTheEnd(name, args) {
    const results = [await call(name, args)];
    while (results.at(-1).nextCursor) results.push(await call(name, { ...args, cursor: results.at(-1).nextCursor }));
    return results;
  }
  const requests = await server.spent(() => job({ attempt, call, callToTheEnd }));
  const columns = [cost.calls, cost.characters, cost.pictures, requests];
  console.log(label.padEnd(48) + columns.map((count) => count.toLocaleString('en').padStart(12)).join(''));
}

/** A year of a journal and of meetings, and 30 loose notes. */
function addYear(account) {
  const life = account.addNotebook('Life');
  const [journal, walks, meetings, loose] = ['Journal', 'Walks', 'Meetings', 'Quick Notes'].map((name) =>
    account.addSection(life, name),
  );
  for (let day = 1; day <= 120; day++) {
    const html = `<p>Entry ${day}. ${'A quiet day of work, a walk by the river and an hour of reading. '.repeat(8)}</p>`;
    account.addPage(journal, { title: `Day ${day}`, html, modified: noon(1, day) });
  }
  for (let month = 1; month <= 12; month++) {
    const line = month % 6 === 4 ? 'a heron by the weir' : 'rain on the hill';
    const recognised = [line.split(' ').map((word) => [word])];
    account.addPage(walks, { title: `Walk ${month}`, ink: inkOf(line), recognised, modified: noon(month, 9) });
  }
  for (let week = 0; week < 40; week++) {
    const tag = week % 5 === 0 ? 'to-do' : 'to-do:completed';
    const actions = PEOPLE.map((name) => `<p data-tag="${tag}">${name} to send report ${week}</p>`);
    account.addPage(meetings, { title: `Week ${week}`, html: actions.join(''), modified: noon(1, 5 + 7 * week) });
  }
  const drawers = ['Recipes', 'Travel', 'Money'].map((name) => account.addSection(life, name));
  for (let note = 0; note < 30; note++) {
    const html = `<p>Note ${note}, about ${drawers[note % 3].name}</p>`;
    account.addPage(loose, { title: `Note ${note}`, html, modified: noon(11, 1 + note) });
  }
  const html = '<p>Launch on Friday</p><p>Budget of 5,000</p>';
  const roadmap = account.addPage(meetings, { title: 'Roadmap', html, modified: noon(12, 1) });
  return { loose, drawers, roadmap };
}

async function everydayJobs() {
  const env = { MIRROR_SECTION_FILES: 'true', ONENOTE_TIME_ZONE: 'UTC' };
  const server = await openServer({ build: addYear, env });
  const { account, clock, roadmap, loose, drawers } = server;
  await server.wait(2 * HOUR);
  async function job(label, steps) {
    // By now the mirror's last check is too old to rely on.
    clock.advance(MINUTE);
    await measure(label, server, steps);
  }

  await job("A word in last spring's handwriting", async ({ call }) => {
    const spring = { createdAfter: `${YEAR}-03-01`, createdBefore: `${YEAR}-06-01` };
    const { matches } = await call('search_pages', { query: 'heron', ...spring });
    assert.deepEqual(
      matches.map(({ title }) => title),
      ['Walk 4'],
    );
  });

  await job("A month's summary (31 pages)", async ({ callToTheEnd }) => {
    const march = { path: 'Life/Journal', createdAfter: `${YEAR}-03-01`, createdBefore: `${YEAR}-04-01` };
    const text = (await callToTheEnd('read_pages', march)).map(({ text }) => text).join();
    const dates = [...text.matchAll(/Entry (\d+)/g)].map(([, day]) => noon(1, Number(day)));
    assert.deepEqual(
      dates,
      Array.from({ length: 31 }, (_, day) => noon(3, day + 1)),
    );
  });

  await job("One person's to-dos (8 of 160)", async ({ callToTheEnd }) => {
    const text = (await callToTheEnd('list_todos', { query: 'Priya' })).flatMap(({ blocks }) => blocks).join();
    const open = [0, 5, 10, 15, 20, 25, 30, 35].map((week) => `Priya to send report ${week}`);
    assert.deepEqual(text.match(/\w+ to send report \d+/g).sort(), open.sort());
  });

  const since = new Date(clock.now()).toISOString();
  clock.advance(MINUTE);
  account.editPage(roadmap, { html: '<p>Launch on Tuesday</p><p>Budget of 5,000</p>' });
  await server.wait(DAY);
  await job('What changed on a page, found by its name', async ({ call }) => {
    const { matches } = await call('search_pages', { query: 'Roadmap', top: 1 });
    const { text } = await call('get_page_changes', { pageId: matches[0].id, since });
    assert.deepEqual(text.match(/^[-+] ?\w.*/gm), ['-Launch on Friday', '+Launch on Tuesday']);
  });

  const { changeId } = await server.call('edit_page', {
    pageId: roadmap.id,
    edits: [{ oldText: '5,000', newText: '9,000' }],
  });
  assert.match(account.htmlOf(roadmap), /9,000/);
  await job('Undo', async ({ call }) => {
    await call('undo_change', { changeId });
    assert.match(account.htmlOf(roadmap), /Launch on Tuesday.*Budget of 5,000/s);
    assert.doesNotMatch(account.htmlOf(roadmap), /9,000/);
  });

  await server.wait(2 * HOUR);
  await job('Filing 30 notes, until the last has moved', async ({ call, callToTheEnd }) => {
    const moves = [];
    for (const { pages, blocks } of await callToTheEnd('read_pages', { path: 'Quick Notes' })) {
      const topics = blocks.slice(1).map((block) => /about (\w+)/.exec(block)[1]);
      moves.push(...pages.map(({ id }, at) => ({ pageId: id, sectionId: `Life/${topics[at]}` })));
    }
    assert.deepEqual((await call('move_pages', { moves })).refused, []);
    for (let minute = 0; minute < 120 && loose.pages.length > 0; minute++) await server.wait(MINUTE);
    assert.equal(loose.pages.length, 0);
    for (const { name, pages } of drawers)
      assert.deepEqual(
        pages.map((page) => /about (\w+)/.exec(account.htmlOf(page))[1]),
        Array(10).fill(name),
      );
  });
  assert.deepEqual(server.simulator.breaches, []);
  await server.close();
}

/** 13,632 pages. The user arrives `afterMs` after the server starts, searches 6 times, reads 74 pages and writes 4 times. */
async function firstHour(label, afterMs) {
  const server = await openServer({ account: referenceAccount, clock: new ManualClock() });
  const { account, clock } = server;
  const pages = account.pages();
  const newest = pages.toSorted((a, b) => b.modified - a.modified).slice(0, 6);
  const startedAt = clock.now();
  const refused = { reads: 0, writes: 0 };
  const endsAt = startedAt + Math.floor(afterMs / HOUR + 1) * HOUR - SECOND;

  await measure(label, server, async ({ attempt, call }) => {
    await server.wait(afterMs);
    await call('list_notebooks');
    for (const { id, title } of newest) {
      const { matches } = await call('search_pages', { query: `"${title}"` });
      assert.ok(
        matches.some((match) => match.id === id),
        `A search missed ${title}`,
      );
      await server.wait(20 * SECOND);
    }
    for (let read = 0; read < 74; read++) {
      const page = pages[read * 181];
      const result = await attempt('get_page_content', { pageId: page.id });
      if (result.isError) refused.reads++;
      else assert.equal(result.title, page.title);
      await server.wait(10 * SECOND);
    }
    for (const [at, { section }] of newest.slice(0, 2).entries()) {
      const made = await attempt('create_page', { sectionId: section.id, title: `Idea ${at}`, markdown: 'A kite' });
      await server.wait(MINUTE);
      const added = await attempt('append_to_page', { pageId: newest[at].id, markdown: 'A long string' });
      refused.writes += made.isError + added.isError;
      assert.equal(section.pages.filter(({ title }) => title === `Idea ${at}`).length, 1, made.message);
      assert.match(account.htmlOf(newest[at]), /A long string/, added.message);
    }
    await server.wait(endsAt - clock.now());
  });
  const { pagesStored } = (await server.call('get_status')).coverage;
  assert.deepEqual(server.simulator.breaches, []);
  await server.close();
  return { ...refused, pagesStored };
}

console.log(''.padEnd(48) + ['Calls', 'Characters', 'Pictures', 'Requests'].map((name) => name.padStart(12)).join(''));
await everydayJobs();
const arrivals = { 'at 5 minutes': 5 * MINUTE, 'at 35 minutes': 35 * MINUTE, 'at 3 h 20': 200 * MINUTE };
const outcomes = [];
for (const [when, afterMs] of Object.entries(arrivals))
  outcomes.push([when, await firstHour(`First hour, with sync, arriving ${when}`, afterMs)]);
console.log();
for (const [when, { reads, writes, pagesStored }] of outcomes) {
  report(`Arriving ${when}: writes refused, of 4`, writes, '', { atMost: 0 });
  report(`Arriving ${when}: reads of unmirrored pages refused, of 74`, reads);
  report(`Arriving ${when}: pages stored by the end of that hour`, pagesStored);
}
