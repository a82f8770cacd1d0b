// Searching, listing and reading many pages, through an MCP client.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY } from '../../lib/platform/clock.ts';
import { ManualClock } from '../../lib/simulator/clock.ts';
import { prose, seeded } from '../../lib/simulator/vocabulary.ts';
import { inkOf } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

const NOW = Date.parse('2027-01-04T02:00:00Z');
const MARCH = Date.parse('2026-03-01T12:00:00Z');
const titles = (pages) => pages.map((page) => page.title);
const bare = (text) => text?.replace(/<\/?untrusted-content>/g, '');

async function synced(t, build, env) {
  const world = await worldFor(t, { build, env, clock: new ManualClock(NOW) });
  await world.sync();
  return world;
}

function journal(account) {
  const notebook = account.addNotebook('Journal');
  const year = account.addGroup(notebook, '2026');
  const spring = account.addSection(year, 'Spring');
  const winter = account.addSection(year, 'Winter');
  const ideas = account.addSection(notebook, 'Ideas');
  const add = (section, title, created, html = `<p>walk by the river</p>`) =>
    account.addPage(section, { title, html, modified: Date.parse(created) });
  const april = add(spring, 'April', '2026-04-10T12:00:00Z');
  april.modified = Date.parse('2026-12-20T12:00:00Z');
  add(winter, 'December', '2026-12-01T12:00:00Z');
  add(ideas, '', '2027-01-03T20:00:00Z', '<p>A boat for the river</p>');
  return { spring, ideas, april };
}

test('pages are filtered and ordered by the date under their title, and by path', async (t) => {
  const world = await synced(t, journal, { ONENOTE_TIME_ZONE: 'America/New_York' });
  const search = async (filters) =>
    titles((await world.call('search_pages', { query: 'river', ...filters })).matches).sort();
  assert.deepEqual(await search({ createdAfter: 'March 2026', createdBefore: '2026-06' }), ['April']);
  assert.deepEqual(await search({ modifiedAfter: 'March 2026', modifiedBefore: '2026-06' }), []);
  assert.deepEqual(await search({ path: 'journal/2026/' }), ['April', 'December']);
  assert.deepEqual(await search({ path: 'Journal/2026/Winter' }), ['December']);
  assert.deepEqual(await search({ sectionId: 'Journal/2026/Spring' }), ['April']);
  assert.deepEqual(await search({ path: world.spring.id }), ['April']);
  assert.match(await world.refusal('search_pages', { query: 'x', path: 'Journal/1999' }), /not found.*Journal\/2026/);

  const recent = (args) => world.call('list_recent_pages', args);
  assert.deepEqual(titles((await recent({})).pages), ['', 'April', 'December']);
  const { pages } = await recent({ order: 'created' });
  assert.deepEqual(titles(pages), ['', 'December', 'April']);
  assert.equal(bare(pages[0].preview), 'A boat for the river');
  const listed = await world.call('list_pages', { sectionId: 'Journal/2026/Spring' });
  const read = await world.call('get_page_content', { pageId: world.april.id });
  for (const page of [pages[2], listed.pages[0], read]) assert.match(page.createdDateTime, /^2026-04-10T12:00:00/);
});

test("dates are read in the owner's zone, at that date's offset, and echoed", async (t) => {
  const world = await synced(t, journal, { ONENOTE_TIME_ZONE: 'America/New_York' });
  const understood = {
    today: '2027-01-03T00:00:00-05:00',
    yesterday: '2027-01-02T00:00:00-05:00',
    Monday: '2026-12-28T00:00:00-05:00',
    '2026-07-01': '2026-07-01T00:00:00-04:00',
    '1 July': '2026-07-01T00:00:00-04:00',
    '2026-07-01 14:30': '2026-07-01T14:30:00-04:00',
    '2026-07-01T14:30:00': '2026-07-01T14:30:00-04:00',
    '2026-07-01T14:30:00Z': '2026-07-01T10:30:00-04:00',
  };
  for (const [createdAfter, echo] of Object.entries(understood)) {
    assert.deepEqual((await world.call('list_recent_pages', { createdAfter })).dates, { createdAfter: echo });
  }
  assert.equal((await world.call('list_recent_pages', { since: 'today' })).total, 1);
  const oneDay = { createdAfter: '2026-04-10', createdBefore: '2026-04-10' };
  assert.match(await world.refusal('list_todos', oneDay), /createdAfter must be earlier/);
});

test("a write takes a section's path, and never a part of a name", async (t) => {
  const world = await synced(t, journal);
  const create = { title: 'New', markdown: 'text' };
  assert.match(await world.refusal('create_page', { ...create, sectionId: 'Journal/2026/Spr' }), /not found/);
  await world.call('create_page', { ...create, sectionId: 'Journal/2026/Spring' });
  assert.deepEqual(titles(world.account.pages(world.spring)).sort(), ['April', 'New']);
});

test('a search names corrections, missing words, and attachments that it could not look in', async (t) => {
  const world = await synced(t, journal);
  // Added since the sync, which would have indexed its file.
  const file = world.account.addResource(Buffer.from('the tenant pays'), 'text/plain');
  const html = `<p>The restaurant</p><object data="${file}" data-attachment="a.txt" type="text/plain"></object>`;
  const page = world.account.addPage(world.ideas, { title: 'Rome', html });
  world.clock.advance(DAY);
  const first = await world.call('search_pages', { query: 'Which resturant had a tenant?' });
  assert.deepEqual([first.corrected, first.matches[0].missingWords], [{ resturant: 'restaurant' }, ['tenant']]);
  assert.match(first.coverage.notCovered.join(), /1 attachment/);
  await world.call('get_attachment', { pageId: page.id, attachment: 'file-1' });
  const second = await world.call('search_pages', { query: 'restaurant tenant' });
  assert.deepEqual([second.matches[0].missingWords, second.coverage.notCovered], [undefined, undefined]);
});

test("one person's to-dos come with their row or parent line, handwritten ones too", async (t) => {
  const box = (text) => `<span data-tag="to-do">${text}</span>`;
  const world = await synced(t, (account) => {
    const section = account.addSection(account.addNotebook('Work'), 'Meetings');
    const html = `<table><tr><td>${box('Send the deck')}</td><td>Priya</td><td>Friday</td></tr>
      <tr><td>${box('Book a room')}</td><td>Tom</td><td>Monday</td></tr></table>
      <ul><li>Priya<ul><li>Launch<ul><li>${box('Call the printer')}</li></ul></li></ul></li><li>${box('Order tea')}</li></ul>
      <p>For Priya:</p><p data-tag="to-do" style="margin-left:36pt">Sign the lease</p><p data-tag="to-do">Water plants</p>`;
    const typed = account.addPage(section, { title: 'Weekly', html, modified: NOW - DAY });
    return {
      typed,
      sketch: account.addPage(section, { title: 'Sketch', ink: inkOf('notes'), modified: NOW - 9 * DAY }),
    };
  });
  const { ink } = await world.call('get_page_content', { pageId: world.sketch.id, ink: 'text' });
  const text = 'Priya\n  ☐ Renew passport\n  - [x] Pay rent\n- [ ] Buy milk\n[x]^2 is no box';
  await world.call('save_transcript', { pageId: world.sketch.id, inkId: ink.id, text });

  const { todos, note } = await world.call('list_todos', { query: 'priya' });
  assert.deepEqual(
    todos.map((todo) => [bare(todo.text), bare(todo.context), todo.modelTranscribed]),
    [
      ['Send the deck', 'Priya | Friday', undefined],
      ['Call the printer', 'Priya > Launch', undefined],
      ['Sign the lease', 'For Priya:', undefined],
      ['Renew passport', 'Priya', 'current'],
    ],
  );
  assert.match(note, /cannot be ticked/);
  assert.equal((await world.call('list_todos', { pageId: world.typed.id })).total, 6);
  assert.equal((await world.call('list_todos', { modifiedBefore: '7d', status: 'all' })).total, 3);
  await world.refusal('set_todo', { pageId: world.sketch.id, text: 'Buy milk', done: true });
});

const dayText = (day) => prose(seeded(day), 1000);

function month(account, { days = 31, inked = () => false } = {}) {
  const section = account.addSection(account.addGroup(account.addNotebook('Journal'), '2026'), 'March');
  const pages = Array.from({ length: days }, (_, day) => {
    const content = inked(day) ? { ink: inkOf(`day ${day}`) } : { html: `<p>${dayText(day)}</p>` };
    return account.addPage(section, { title: `${day + 1} March 2026`, modified: MARCH + day * DAY, ...content });
  });
  return { section, pages };
}

async function everyPart(world, args) {
  const parts = [await world.costed('read_pages', args)];
  while (parts.at(-1).nextCursor)
    parts.push(await world.costed('read_pages', { ...args, cursor: parts.at(-1).nextCursor }));
  for (const { characters } of parts) assert.ok(characters <= 40_000);
  return parts;
}

test('handwriting comes as pictures until it is transcribed, and then a month reads in one call', async (t) => {
  const world = await synced(t, (account) => month(account, { inked: (day) => day % 5 === 0 }));
  const args = { path: 'Journal/2026', createdAfter: '2026-03', createdBefore: '2026-04' };
  const parts = await everyPart(world, args);
  assert.deepEqual(
    parts.map(({ images }) => images.length),
    [4, 3],
  );
  const entries = parts.flatMap((part) => part.pages);
  assert.deepEqual(titles(entries), titles(world.pages));

  const pages = entries.flatMap(({ id, ink }, day) => (ink ? [{ pageId: id, inkId: ink.id, text: dayText(day) }] : []));
  const stale = { ...pages[0], inkId: pages[1].inkId };
  const saved = await world.call('save_transcript', { pages: [stale, ...pages] });
  assert.deepEqual([saved.pages.length, saved.refused.map(({ error }) => error)], [7, ['conflict']]);

  const [only, ...more] = await everyPart(world, args);
  assert.deepEqual([more, only.images, only.pages.length], [[], [], 31]);
  for (const [day, block] of only.blocks.slice(1).entries()) assert.ok(block.includes(dayText(day)), `day ${day}`);
  assert.match(only.blocks[1], /Model-transcribed/);
  const one = (ink) => world.call('get_page_content', { pageId: world.pages[0].id, ink });
  assert.deepEqual([(await one('auto')).images.length, (await one()).images.length], [0, 1]);
});

test('a long page is read across calls, and a page that leaves the list skips no other', async (t) => {
  const long = Array.from({ length: 90 }, (_, line) => dayText(line));
  const world = await synced(t, (account) => {
    const built = month(account, { days: 4 });
    built.pages[1].body = account.stored(long.map((line) => `<p>${line}</p>`).join(''));
    return built;
  });
  const args = { path: 'Journal' };
  const first = await world.call('read_pages', args);
  assert.deepEqual(titles(first.pages), ['1 March 2026']);
  world.account.deletePage(world.pages[0]);
  world.clock.advance(DAY);
  const parts = [await world.call('read_pages', { ...args, cursor: first.nextCursor })];
  while (parts.at(-1).nextCursor)
    parts.push(await world.call('read_pages', { ...args, cursor: parts.at(-1).nextCursor }));
  const text = parts.map((part) => part.text).join('');
  for (const line of long) assert.ok(text.includes(line));
  assert.deepEqual(
    parts.flatMap((part) => part.pages.map(({ title, continued }) => title[0] + (continued ? '+' : ''))),
    ['2', '2+', '2+', '3', '4'],
  );
});

test('pages that the mirror lacks cost a bounded number of requests, and those out of reach are named', async (t) => {
  const build = (account) => {
    const section = account.addSection(account.addNotebook('Journal'), 'Days');
    const add = (day) =>
      account.addPage(section, { title: `Day ${day}`, html: '<p>x</p>', modified: MARCH + day * DAY });
    return { pages: Array.from({ length: 50 }, (_, day) => add(day)) };
  };
  const world = await worldFor(t, { build, env: { MIRROR_NOTEBOOKS: 'None' }, clock: new ManualClock(NOW) });
  const parts = await everyPart(world, { path: 'Journal/Days' });
  assert.deepEqual(
    parts.map((part) => part.pages.length),
    [35, 15],
  );
  assert.ok(parts[0].cost <= 40);

  const [early, gone, late] = world.pages;
  world.account.deletePage(gone);
  world.clock.advance(DAY);
  const { pages, unreached } = await world.call('read_pages', {
    pageIds: [late.id, gone.id, 'nonsense', early.id, late.id],
  });
  assert.deepEqual(titles(pages), ['Day 0', 'Day 2']);
  assert.deepEqual(unreached.map(({ id }) => id).sort(), [gone.id, 'nonsense'].sort());
  assert.match(await world.refusal('read_pages', {}), /either pageIds, or filters/);
});

test('"last month" and "this week" are those of the calendar, in the owner\'s zone', async (t) => {
  // Just after midnight on Sunday 31 January in Auckland.
  const clock = new ManualClock('2027-01-30T11:00:00Z');
  const world = await worldFor(t, { build: journal, clock, env: { ONENOTE_TIME_ZONE: 'Pacific/Auckland' } });
  for (const [unit, last, current] of [
    ['week', '2027-01-18', '2027-01-25'],
    ['Month', '2026-12-01', '2027-01-01'],
    ['year', '2026-01-01', '2027-01-01'],
  ]) {
    const period = { createdAfter: `last ${unit}`, createdBefore: `this ${unit}` };
    const { dates } = await world.call('list_recent_pages', period);
    assert.deepEqual(dates, { createdAfter: `${last}T00:00:00+13:00`, createdBefore: `${current}T00:00:00+13:00` });
  }
});

test('a cursor skips nothing when what it has passed leaves the list', async (t) => {
  const world = await synced(t, (account) => {
    const section = account.addSection(account.addNotebook('Work'), 'Days');
    const html = '<p data-tag="to-do">walk</p>';
    const pages = [...'abcdefgh'].map((title, at) =>
      account.addPage(section, { title, html, modified: NOW - at * DAY }),
    );
    return { pages };
  });
  const lists = [
    ['search_pages', { query: 'walk', top: 3 }],
    ['list_recent_pages', { top: 3 }],
    ['list_todos', { top: 3 }],
  ];
  const firsts = await Promise.all(lists.map(([name, args]) => world.call(name, args)));
  assert.equal(firsts[2].todos[0].createdDateTime, '2027-01-04T02:00:00Z');

  async function afterDeleting(...indexes) {
    for (const index of indexes) world.account.deletePage(world.pages[index]);
    world.clock.advance(DAY);
    await world.sync();
    const parts = lists.map(([name, args], at) => world.call(name, { ...args, cursor: firsts[at].nextCursor }));
    return (await Promise.all(parts)).map(({ matches, pages, todos, listChanged }) => {
      assert.match(listChanged, /has changed/);
      return (matches ?? pages ?? todos).map((item) => item.title ?? item.pageTitle).join('');
    });
  }
  assert.deepEqual(await afterDeleting(0, 1), ['def', 'def', 'def']);
  assert.deepEqual(await afterDeleting(3), ['cef', 'cef', 'cef']);
});

test('a month of transcripts under long titles reads in one call', async (t) => {
  const world = await synced(t, (account) => {
    const built = month(account, { inked: () => true });
    for (const page of built.pages) page.title = `Wednesday ${page.title}, at the lake house`;
    return built;
  });
  const unread = await world.call('read_pages', { path: 'Journal', ink: 'text' });
  const pages = unread.pages.map(({ id, ink }, day) => ({ pageId: id, inkId: ink.id, text: dayText(day) }));
  await world.call('save_transcript', { pages });
  const read = await world.call('read_pages', { path: 'Journal' });
  assert.deepEqual([read.pages.length, read.nextCursor], [31, undefined]);
});

test("a to-do is found by its own words, however they are spelt, and not by its page's", async (t) => {
  const lines = ['Ring O’Brien about the Wi-Fi', 'Book München flights', '田中さんに電話', '中田さん', 'Book a room'];
  const html = lines.map((line) => `<p data-tag="to-do">${line}</p>`).join('');
  const world = await synced(t, (account) =>
    account.addPage(account.addSection(account.addNotebook('Work'), 'Tasks'), { title: 'Week', html }),
  );
  for (const [query, ...wanted] of [
    ['obrien wifi', 0],
    ['muenchen flight', 1],
    ['田中', 2],
    ['booking', 1, 4],
    ['"book a room"', 4],
    ['room OR ring', 0, 4],
    ['book wifi'],
  ]) {
    const { todos, total } = await world.call('list_todos', { query });
    const found = todos.map(({ text }) => lines.indexOf(bare(text)));
    assert.deepEqual([found, total], [wanted, wanted.length], query);
  }
});

test('a handwritten to-do is not ticked in a typed one that contains its words', async (t) => {
  const world = await synced(t, (account) => {
    const content = { title: 'Day', html: '<p data-tag="to-do">Ring Bob about the lease</p>', ink: inkOf('notes') };
    return { page: account.addPage(account.addSection(account.addNotebook('Work'), 'Days'), content) };
  });
  const pageId = world.page.id;
  const { ink } = await world.call('get_page_content', { pageId, ink: 'text' });
  await world.call('save_transcript', { pageId, inkId: ink.id, text: '- [ ] Ring Bob' });
  assert.match(await world.refusal('set_todo', { pageId, text: 'ring Bob', done: true }), /is handwriting/);
  assert.equal((await world.call('set_todo', { pageId, text: 'the lease', done: true })).changed, true);
});

test('reading goes on without a gap when the next page and an earlier one are both deleted', async (t) => {
  const world = await synced(t, (account) => {
    const built = month(account, { days: 5 });
    for (const page of built.pages) page.body = account.stored(`<p>${'word '.repeat(3000)}</p>`);
    return built;
  });
  const first = await world.call('read_pages', { path: 'Journal' });
  assert.equal(first.pages.length, 2);
  for (const day of [0, 2]) world.account.deletePage(world.pages[day]);
  world.clock.advance(DAY);
  const second = await world.call('read_pages', { path: 'Journal', cursor: first.nextCursor });
  assert.deepEqual(titles(second.pages), ['4 March 2026', '5 March 2026']);
  assert.match(second.notes[0], /list has changed/);
});
