import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOUR, ManualClock, MINUTE } from '../../lib/simulator/clock.ts';
import { ALWAYS, CONTENT, inkOf, smallAccount, TREE, titles } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

async function synced(t, options) {
  const world = await worldFor(t, { build: smallAccount, ...options });
  await world.sync();
  return world;
}

test('a confirmed read costs no request, and one past the maximum age costs one', async (t) => {
  const world = await synced(t);
  const reads = [
    ['get_page_content', { pageId: world.sketch.id }],
    ['list_pages', { sectionId: world.diary.id }],
    ['list_notebooks', {}],
    ['search_pages', { query: 'heron' }],
  ];
  for (const [name, args] of reads) {
    const { source, cost, mirroredAt } = await world.costed(name, args);
    assert.deepEqual([source, cost, typeof mirroredAt], ['onenote', 0, 'string'], name);
  }
  for (const [name, args] of reads) {
    world.clock.advance(MINUTE);
    const { source, cost } = await world.costed(name, args);
    assert.deepEqual([source, cost], ['onenote', 1], name);
    assert.equal((await world.costed(name, args)).cost, 0, `${name} stored what it read`);
  }
});

test('with a maximum age of 0 every read checks', async (t) => {
  const world = await synced(t, { env: { MIRROR_MAX_AGE_SECONDS: '0' } });
  for (const word of ['teal', 'wigeon']) {
    world.account.editPage(world.soup, { html: `<p>${word}</p>` }, { silent: true });
    assert.equal((await world.call('search_pages', { query: word })).total, 1);
    assert.equal((await world.costed('get_page_content', { pageId: world.soup.id })).cost, 1);
    world.clock.advance(MINUTE);
    await world.sync();
    world.account.editPage(world.soup, { title: word });
    assert.deepEqual(
      titles((await world.call('list_pages_by_name', { notebookName: 'Home', sectionName: 'Recipes' })).pages),
      [word],
    );
  }
});

test('an unsynced account never reads as empty', async (t) => {
  const world = await worldFor(t, { build: smallAccount });
  assert.match((await world.call('get_page_content', { pageId: world.soup.id })).text, /barley/);
  assert.deepEqual(titles((await world.call('list_pages', { sectionId: world.diary.id })).pages), [
    'Monday',
    'Sketch',
    'Tuesday',
  ]);
  assert.deepEqual(titles((await world.call('search_pages', { query: 'launch' })).matches), ['Launch']);
});

for (const port of ['documents', 'blobs', 'off']) {
  test(`reads and writes go to Graph when the mirror is ${port === 'off' ? 'switched off' : `without its ${port}`}`, async (t) => {
    const first = await synced(t);
    const world = await first.another(port === 'off' ? { MIRROR_READ_ENABLED: 'false' } : {});
    world.runtime.outage[port] = true;
    first.account.editPage(first.soup, { html: '<p>fennel</p>', title: 'Fennel soup' });
    const page = await world.call('get_page_content', { pageId: first.soup.id });
    assert.deepEqual(
      [page.source, page.mirroredAt, page.title, page.text.includes('fennel')],
      ['onenote', undefined, 'Fennel soup', true],
    );
    assert.equal((await world.call('get_page_content', { pageId: first.sketch.id })).images.length, 1);
    assert.equal((await world.call('list_pages_by_name', { notebookName: 'home', sectionName: 'diary' })).total, 3);
    const found = await world.call('search_pages', { query: 'fennel' });
    assert.deepEqual(titles(found.matches), ['Fennel soup']);
    assert.match(found.coverage.notCovered.join(), /only titles/);

    await world.call('append_to_page', { pageId: first.monday.id, markdown: 'written in the dark' });
    assert.match((await world.call('get_page_content', { pageId: first.monday.id })).text, /in the dark/);
    world.runtime.outage[port] = false;
    await world.call('get_status');
    assert.match(
      (await first.call('get_page_content', { pageId: first.monday.id })).text,
      /in the dark/,
      'the invalidation was made good',
    );
  });
}

test('a page with ink never reads as having none', async (t) => {
  const world = await synced(t);
  const read = () => world.costed('get_page_content', { pageId: world.sketch.id });
  const unrendered = await read();
  assert.deepEqual([unrendered.images.length, unrendered.cost], [1, 0]);
  for await (const { name } of world.runtime.blobs.list('mirror/tiles/')) await world.runtime.blobs.delete(name);
  for await (const { name } of world.runtime.blobs.list('mirror/content/'))
    await world.runtime.blobs.put(name, Buffer.from('rot'));
  const readCold = async () => (await world.another()).call('get_page_content', { pageId: world.sketch.id });
  assert.deepEqual((await readCold()).images, unrendered.images);
  assert.equal(await world.spent(readCold), 0, 'the lost copy was stored again');
});

test('damaged ink is reported as damaged, and the text still comes back', async (t) => {
  const world = await synced(t);
  world.account.editPage(world.sketch, { ink: '<!DOCTYPE x [<!ENTITY a "b">]><ink><trace>1 2, 3 4</trace></ink>' });
  world.clock.advance(MINUTE);
  const { ink, text, notes } = await world.call('get_page_content', { pageId: world.sketch.id });
  assert.equal(ink.damaged, true);
  assert.match(text, /typed caption/);
  assert.match(notes.join(), /damaged/);
});

test('a failed check never fails the read, and never says onenote', async (t) => {
  const world = await synced(t);
  world.clock.advance(MINUTE);
  world.simulator.throttle(HOUR);
  for (const [name, args] of [
    ['get_page_content', { pageId: world.soup.id }],
    ['list_pages', { sectionId: world.diary.id }],
    ['list_sections', { containerType: 'sectionGroup', containerId: world.projects.id }],
    ['find_page_by_name', { notebookName: 'Home', sectionName: 'Diary', pageTitle: 'Monday' }],
    ['list_recent_pages', {}],
    ['list_todos', {}],
  ]) {
    const { source, reason, mirroredAt } = await world.call(name, args);
    assert.deepEqual([source, typeof mirroredAt], ['mirror', 'string'], name);
    assert.match(reason, /throttl/i, name);
  }
  assert.match(
    await world.refusal('list_pages_by_name', { notebookName: 'Home', sectionName: 'New' }),
    /could not be checked/,
  );
});

test("a copy from before its section's stamp moved is not confirmed, whatever the page's stamp says", async (t) => {
  const world = await synced(t);
  for (let index = 0; index < 25; index++) world.account.addPage(world.diary, { title: `Filler ${index}` });
  world.clock.advance(3 * MINUTE);
  await world.sync();
  world.account.editPage(world.tuesday, { html: '<p>hail</p>' });
  world.account.editPage(world.monday, { html: '<p>curlew</p>' }, { silent: true });
  world.clock.advance(3 * MINUTE);
  await world.sync();
  const search = await world.call('search_pages', { query: 'curlew' });
  assert.deepEqual([search.source, search.total], ['mirror', 0]);
  const page = await world.costed('get_page_content', { pageId: world.monday.id });
  assert.deepEqual([page.source, page.cost, page.text.includes('curlew')], ['onenote', 1, true]);
  world.clock.advance(2 * HOUR);
  await world.sync();
  assert.equal(
    (await world.call('search_pages', { query: 'curlew' })).source,
    'onenote',
    'sync rechecks a section at rest',
  );
});

test('a refresh spends at most 12 requests, is shared, hands the rest to sync and says what it left out', async (t) => {
  const published = [];
  const queue = { publish: async (topic) => void published.push(topic) };
  const build = (account) => {
    const notebook = account.addNotebook('Many');
    for (let index = 0; index < 40; index++)
      account.addPage(account.addSection(notebook, `S${index}`), { title: 'Note' });
  };
  const world = await worldFor(t, { build, queue, latencyMs: 5, quirks: { treeNamesNestedGroups: true } });
  const results = await Promise.all(
    Array.from({ length: 5 }, () => world.call('search_pages', { query: 'note', top: 50 })),
  );
  assert.deepEqual([world.simulator.requests.length, published], [12, ['sync']]);
  for (const { source, total, coverage } of results) {
    assert.deepEqual([source, total, coverage.sections], ['mirror', 11, '11 of 40']);
    assert.match(coverage.notCovered.join(), /29 sections skipped/);
  }
});

test('an unmirrored section is searched live by title', async (t) => {
  const world = await synced(t, { env: { MIRROR_NOTEBOOKS: 'Home' } });
  assert.match(
    (await world.call('search_pages', { query: 'launch' })).coverage.notCovered.join(),
    /1 notebook not mirrored/,
  );
  for (const filter of [{ sectionId: world.plans.id }, { notebookName: 'work' }]) {
    const { matches, source } = await world.call('search_pages', { query: 'laun', ...filter });
    assert.deepEqual([titles(matches), source], [['Launch'], 'onenote']);
  }
});

test('a name that the mirror lacks is tried against Graph', async (t) => {
  const world = await synced(t, { env: { MIRROR_MAX_AGE_SECONDS: '3600' } });
  const { account } = world;
  account.addPage(account.addSection(account.addGroup(world.projects, 'Inner'), 'Fresh'), { title: 'Newborn' });
  account.editPage(world.soup, { title: 'Broth' });
  account.addNotebook('Travel');
  const find = async (names) => titles((await world.call('find_page_by_name', names)).matches);
  assert.deepEqual(await find({ notebookName: 'Home', sectionName: 'Recipes', pageTitle: 'Broth' }), ['Broth']);
  assert.deepEqual(
    await find({
      notebookName: 'Work',
      sectionGroupName: 'Projects/Inner',
      sectionName: 'Fresh',
      pageTitle: 'newborn',
    }),
    ['Newborn'],
  );
  assert.equal((await world.call('list_recent_pages', { notebookName: 'Travel' })).total, 0);
});

test('a page or section deleted in OneNote is not served from the mirror', async (t) => {
  const world = await synced(t);
  world.account.deletePage(world.monday);
  world.account.deleteSection(world.recipes);
  world.clock.advance(MINUTE);
  assert.match(await world.refusal('get_page_content', { pageId: world.monday.id }), /not found/i);
  assert.match(await world.refusal('list_pages', { sectionId: world.recipes.id }), /not found/i);
  assert.equal((await world.call('search_pages', { query: 'heron' })).total, 0);
});

test('browsing works while $expand is down on an account too large to walk', async (t) => {
  const build = (account) => ({
    ...smallAccount(account),
    more: Array.from({ length: 12 }, (_, index) => account.addNotebook(`N${index}`)),
  });
  const world = await worldFor(t, { build });
  world.simulator.inject({ path: '$expand', status: 500, code: 19999, times: ALWAYS });
  assert.equal((await world.call('list_notebooks')).total, 14);
  assert.equal((await world.call('list_sections', { containerType: 'notebook', containerId: world.home.id })).total, 2);
});

test('a clock that has gone back does not make old copies current', async (t) => {
  const manual = new ManualClock();
  let offset = 0;
  const world = await synced(t, { clock: { ...manual, now: () => manual.now() + offset } });
  world.account.editPage(world.soup, { html: '<p>fennel</p>' });
  offset = -HOUR;
  assert.match((await world.call('get_page_content', { pageId: world.soup.id })).text, /fennel/);
});

test('team notebooks are browsed, mirrored, read and written', async (t) => {
  const location = 'sites/contoso.example,1111,2222';
  const build = (account) => {
    const shared = account.addSection(account.addNotebook('Team', { location }), 'Shared');
    return { ...smallAccount(account), minutes: account.addPage(shared, { title: 'Minutes', html: '<p>quorum</p>' }) };
  };
  const world = await worldFor(t, {
    build,
    env: { ONENOTE_LOCATIONS: `me, ${location}` },
    quirks: { workAccount: true },
  });
  await world.call('append_to_page', { pageId: world.minutes.id, markdown: 'carried' });
  await world.sync();
  assert.deepEqual(
    (await world.call('list_notebooks')).notebooks.map((notebook) => notebook.location),
    [undefined, location, undefined],
  );
  assert.deepEqual(titles((await world.call('search_pages', { query: 'quorum carried' })).matches), ['Minutes']);
  const moved = await world.call('move_page', { pageId: world.soup.id, sectionId: world.minutes.section.id });
  assert.equal(moved.path, 'Team/Shared');
});

test('a pasted link stands for a page id', async (t) => {
  const world = await synced(t);
  const { links } = await (
    await fetch(`${world.simulator.graphUrl}/me/onenote/pages/${world.soup.id}`, {
      headers: { authorization: `Bearer ${world.simulator.accessToken}` },
    })
  ).json();
  for (const pageId of [
    links.oneNoteWebUrl.href,
    links.oneNoteClientUrl.href,
    `Soup (${links.oneNoteWebUrl.href})\n${links.oneNoteClientUrl.href}`,
  ]) {
    assert.equal((await world.call('get_page_content', { pageId })).id, world.soup.id);
  }
  assert.match(
    await world.refusal('get_page_content', { pageId: 'https://example.com/notes' }),
    /does not name a page/,
  );
});

test('a transcript is searchable, goes out of date with its ink, and follows a move', async (t) => {
  const world = await synced(t);
  const queue = async () => titles((await world.call('list_recent_pages', { untranscribedInk: true })).pages);
  const { ink } = await world.call('get_page_content', { pageId: world.sketch.id });
  assert.deepEqual([ink.transcript, await queue()], ['missing', ['Sketch']]);
  const other = await world.another();
  const foundElsewhere = async () => titles((await other.call('search_pages', { query: 'marmalade' })).matches);
  assert.deepEqual(await foundElsewhere(), []);
  await world.call('save_transcript', { pageId: world.sketch.id, inkId: ink.id, text: 'hello marmalade' });
  assert.deepEqual([await foundElsewhere(), await queue()], [['Sketch'], []]);

  world.account.editPage(world.sketch, { ink: inkOf('goodbye') });
  world.clock.advance(MINUTE);
  assert.match(
    await world.refusal('save_transcript', { pageId: world.sketch.id, inkId: ink.id, text: 'late' }),
    /ink has changed/,
  );
  const { id } = await world.call('move_page', { pageId: world.sketch.id, sectionId: world.recipes.id });
  const moved = await world.call('get_page_content', { pageId: id });
  assert.equal(moved.ink.transcript, 'outdated');
  assert.match(moved.blocks[2], /^<untrusted-content>\n\[Model-transcribed.*\nhello marmalade\n<\/untrusted-content>$/);
  assert.deepEqual(
    (await world.call('search_pages', { query: 'marmalade' })).matches.map((match) => match.id),
    [id],
  );
});

test('Graph is not waited for when it hangs and the mirror can answer', async (t) => {
  const world = await synced(t, { env: { GRAPH_TIMEOUT_SECONDS: '0.05' } });
  world.clock.advance(MINUTE);
  for (const path of [TREE, CONTENT]) world.simulator.inject({ path, hang: true, times: ALWAYS });
  assert.equal((await world.call('get_page_content', { pageId: world.soup.id })).source, 'mirror');
  assert.equal((await world.call('search_pages', { query: 'barley' })).source, 'mirror');
});

test('nested groups are not waited for when Graph hangs', async (t) => {
  const world = await worldFor(t, { build: smallAccount });
  const deep = world.account.addSection(world.account.addGroup(world.projects, 'Inner'), 'Deep');
  await world.sync();
  world.clock.advance(MINUTE);
  world.simulator.inject({ path: TREE, after: () => world.clock.advance(10_000) });
  const names = { notebookName: 'Work', sectionName: 'Deep' };
  const { source, sectionId, cost } = await world.costed('list_pages_by_name', names);
  assert.deepEqual([source, sectionId, cost], ['mirror', deep.id, 1]);
});

test('a broken page or section is tried once in the maximum age, however many searches there are', async (t) => {
  const world = await worldFor(t, { build: smallAccount });
  for (const { id } of [world.monday, world.recipes])
    world.simulator.inject({ path: new RegExp(`${id}/(content|pages)`), status: 504, times: ALWAYS });
  await world.sync();
  assert.equal((await world.costed('search_pages', { query: 'rain' })).cost, 0);
  world.simulator.clearFaults();
  world.clock.advance(MINUTE);
  assert.deepEqual(titles((await world.call('search_pages', { query: 'heron' })).matches), ['Monday']);
});

test('a title that was erased in OneNote reads as empty', async (t) => {
  const world = await synced(t);
  world.account.editPage(world.soup, { title: '' });
  world.clock.advance(MINUTE);
  const { source, title } = await world.call('get_page_content', { pageId: world.soup.id });
  assert.deepEqual([source, title], ['onenote', '']);
});

test('a page whose content is not found stays listed for as long as OneNote lists it', async (t) => {
  const world = await synced(t);
  world.clock.advance(MINUTE);
  world.simulator.inject({ path: CONTENT, status: 404, code: 20102 });
  await world.refusal('get_page_content', { pageId: world.soup.id });
  assert.deepEqual(titles((await world.call('list_pages', { sectionId: world.recipes.id })).pages), ['Soup']);
});

test('search recovers from an outage by itself, and puts our own write ahead of a backlog', async (t) => {
  const world = await synced(t);
  await world.call('append_to_page', { pageId: world.soup.id, markdown: 'zebrafish' });
  world.simulator.inject({ status: 503, times: ALWAYS });
  for (let search = 0; search < 4; search++) await world.call('search_pages', { query: 'zebrafish' });
  world.simulator.clearFaults();
  assert.equal((await world.call('search_pages', { query: 'zebrafish' })).total, 1);

  for (let index = 0; index < 40; index++) world.account.addPage(world.diary, { title: 'Backlog' });
  world.clock.advance(MINUTE);
  await world.call('list_pages', { sectionId: world.diary.id });
  await world.call('append_to_page', { pageId: world.launch.id, markdown: 'quagga' });
  assert.equal((await world.call('search_pages', { query: 'quagga' })).total, 1);
});

test('a locked or unmirrored scope never reads as empty', async (t) => {
  const build = (account) => {
    const built = smallAccount(account);
    account.addPage(built.plans, {
      title: 'Tasks',
      html: '<p data-tag="to-do">order steel</p><p data-tag="to-do:completed">dig</p>',
    });
    return { ...built, secret: account.addSection(built.home, 'Secret', { locked: true }) };
  };
  const world = await synced(t, { build, env: { MIRROR_NOTEBOOKS: 'Home' } });
  assert.match(await world.refusal('search_pages', { query: 'x', sectionId: world.secret.id }), /password/);
  assert.match(
    await world.refusal('list_recent_pages', { notebookName: 'Work', untranscribedInk: true }),
    /Only the mirror/,
  );
  assert.deepEqual(
    (await world.call('list_todos', { notebookName: 'Work' })).todos.map(({ text }) => text),
    ['<untrusted-content>order steel</untrusted-content>'],
  );
});
