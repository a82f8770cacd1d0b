import assert from 'node:assert/strict';
import { test } from 'node:test';
import { digest } from '../../lib/platform/hash.ts';
import { HOUR, MINUTE } from '../../lib/simulator/clock.ts';
import { ALWAYS, CONTENT, listingOf, smallAccount, titles } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

async function synced(t, env, options = {}) {
  const world = await worldFor(t, { ...options, build: smallAccount, env: { MIRROR_MAX_AGE_SECONDS: '3600', ...env } });
  await world.sync();
  return {
    ...world,
    read: async (page, instance = world) => (await instance.call('get_page_content', { pageId: page.id })).text,
    copiesOf: (text) =>
      world.account
        .pages()
        .map((page) => world.account.htmlOf(page))
        .join()
        .split(text).length - 1,
    writes: () => world.simulator.requests.filter(({ method }) => method !== 'GET').length,
  };
}

/** Each kind of write, with the text that it adds once. */
const WRITES = {
  append: (world) => ['append_to_page', { pageId: world.monday.id, markdown: 'zebrafish' }],
  create: (world) => ['create_page', { sectionId: world.diary.id, title: 'New', markdown: 'zebrafish' }],
  edit: (world) => [
    'edit_page',
    { pageId: world.monday.id, edits: [{ oldText: 'heron', newText: 'heron zebrafish' }] },
  ],
  rename: (world) => ['update_page_title', { pageId: world.monday.id, newTitle: 'zebrafish' }],
};
const inWrites = (world, fault) => {
  for (const method of ['POST', 'PATCH']) world.simulator.inject({ ...fault, method });
};

/** A write that OneNote neither confirms nor shows is not sent again until the time that the error names. */
async function failUntilSettled(world, request) {
  const before = world.writes();
  const first = await world.attempt(...request);
  assert.deepEqual([first.error, /may have been saved/.test(first.message)], ['outcome-unknown', true]);
  assert.match(await world.refusal(...request), /may have been saved/);
  assert.equal(world.writes(), before + 1);
  const sentAt = world.simulator.requests.findLast(({ method }) => method !== 'GET').at;
  assert.ok(Date.parse(first.retryAt) >= sentAt + 2 * MINUTE);
  world.clock.advance(Date.parse(first.retryAt) - world.clock.now());
}

for (const [kind, request] of Object.entries(WRITES)) {
  test(`${kind} shows in the very next read, listing and search, on any instance`, async (t) => {
    const world = await synced(t);
    const other = await world.another();
    const { id, webUrl } = await world.call(...request(world));
    assert.match(webUrl, /^https:/);
    const listed = (await other.call('list_pages', { sectionId: world.diary.id })).pages[0];
    assert.deepEqual([listed.id, listed.title], [id, world.account.page(id).title]);
    assert.deepEqual(
      (await other.call('search_pages', { query: 'zebrafish' })).matches.map((match) => match.id),
      [id],
    );
    const page = await other.call('get_page_content', { pageId: id });
    assert.deepEqual([page.source, `${page.title}${page.text}`.includes('zebrafish')], ['onenote', true]);
  });

  test(`${kind} lands once when its reply is an error or never comes`, async (t) => {
    for (const fault of [{ status: 503 }, { cut: 'before' }, { hang: true }]) {
      for (const applied of [true, false]) {
        const world = await synced(t, { GRAPH_TIMEOUT_SECONDS: fault.hang ? '0.3' : '20' });
        inWrites(world, { ...fault, applied });
        if (!applied) await failUntilSettled(world, request(world));
        await world.call(...request(world));
        assert.deepEqual(
          [world.copiesOf('zebrafish'), world.writes()],
          [1, applied ? 1 : 2],
          JSON.stringify({ fault, applied }),
        );
      }
    }
  });

  test(`${kind} repeated after "may have been saved" makes no second copy, even on another instance`, async (t) => {
    for (const applied of [true, false]) {
      const world = await synced(t);
      inWrites(world, {
        status: 503,
        applied,
        after: () => world.simulator.inject({ method: 'GET', status: 503, times: ALWAYS }),
      });
      assert.match(await world.refusal(...request(world)), /may have been saved/);
      world.simulator.clearFaults();
      // A laptop's night.
      world.clock.advance(8 * HOUR);
      assert.equal((await (await world.another()).call(...request(world))).alreadySaved, applied || undefined);
      assert.equal(world.copiesOf('zebrafish'), 1);
    }
  });

  test(`${kind} that is answered 504 and shows 90 s later lands once, however often it is repeated`, async (t) => {
    const world = await synced(t, {}, { slow: true });
    inWrites(world, { status: 504, applied: true });
    let result = await world.attempt(...request(world));
    for (let repeats = 0; result.isError && repeats < 5; repeats++) result = await world.attempt(...request(world));
    assert.deepEqual([result.isError, world.copiesOf('zebrafish'), world.writes()], [false, 1, 1]);
  });

  test(`a mirror failure never turns a successful ${kind} into an error`, async (t) => {
    const world = await synced(t);
    inWrites(world, { before: () => Object.assign(world.runtime.outage, { documents: true, blobs: true }) });
    const { id } = await world.call(...request(world));
    Object.assign(world.runtime.outage, { documents: false, blobs: false });
    const page = await world.call('get_page_content', { pageId: id });
    assert.match(`${page.title}${page.text}`, /zebrafish/);
  });
}

for (const kind of ['append', 'create']) {
  test(`${kind} lands once although OneNote drops its marker`, async (t) => {
    const world = await synced(t);
    const dropMarkers = () => {
      for (const page of world.diary.pages) page.body = page.body.replace(/ data-id="mcp-\w+"/, '');
    };
    inWrites(world, { status: 503, applied: true, after: dropMarkers });
    await world.call(...WRITES[kind](world));
    assert.deepEqual([world.copiesOf('zebrafish'), world.copiesOf('mcp-')], [1, 0]);
  });

  test(`a lost ${kind} is not taken for the same text from before`, async (t) => {
    const world = await synced(t);
    world.account.editPage(world.monday, { html: '<p>zebrafish</p>' });
    world.account.addPage(world.diary, { title: 'New', html: '<p>zebrafish</p>' });
    world.clock.advance(5 * MINUTE);
    for (const copies of [3, 4]) {
      world.simulator.inject({ method: kind === 'append' ? 'PATCH' : 'POST', status: 503 });
      await failUntilSettled(world, WRITES[kind](world));
      await world.call(...WRITES[kind](world));
      assert.equal(world.copiesOf('zebrafish'), copies);
    }
  });
}

test('the first search after a write is confirmed, and the next costs nothing', async (t) => {
  const world = await synced(t);
  world.account.editPage(world.monday, { html: '<p>typed a moment ago</p>' });
  await world.sync();
  await world.sweep();
  await world.call(...WRITES.append(world));
  world.clock.advance(5000);
  for (const expected of [2, 0]) {
    const { source, total, cost } = await world.costed('search_pages', { query: 'zebrafish' });
    assert.deepEqual([source, total, cost], ['onenote', 1, expected]);
  }
});

test('an append that a page of ink alone refuses says why, and is not sent again', async (t) => {
  const world = await synced(t);
  world.sketch.body = '';
  inWrites(world, { status: 400, code: 20120, times: ALWAYS });
  assert.match(await world.refusal('append_to_page', { pageId: world.sketch.id, markdown: 'x' }), /no typed text/);
  assert.equal(world.writes(), 1);
});

test('the same append asked for twice is made twice', async (t) => {
  const world = await synced(t);
  const forgetful = () => Object.assign(world.runtime.outage, { documents: true });
  inWrites(world, { before: forgetful });
  await world.call(...WRITES.append(world));
  world.runtime.outage.documents = false;
  await Promise.all([world.call(...WRITES.append(world)), world.call(...WRITES.append(world))]);
  assert.equal(world.copiesOf('zebrafish'), 3);
  assert.equal((await world.read(world.monday)).split('zebrafish').length - 1, 3);
});

test("a crash during a write leaves a miss, and the write's mark clears", async (t) => {
  const world = await synced(t);
  const crashing = await world.another();
  inWrites(world, { before: () => Object.assign(crashing.runtime.outage, { documents: true }) });
  await crashing.call('append_to_page', { pageId: world.monday.id, markdown: 'zebrafish' });
  world.clock.advance(5000);
  assert.match(await world.read(world.monday), /zebrafish/);
  world.clock.advance(5 * MINUTE);
  await world.sync();
  assert.equal(await world.spent(() => world.read(world.monday)), 0);
});

test("overlapping writes cannot clear each other's marks", async (t) => {
  const world = await synced(t);
  world.simulator.quirks.untouchedIdsSurvive = true;
  const other = await world.another();
  let seen = '';
  const slow = {
    method: 'PATCH',
    async before() {
      await other.call('update_page_title', { pageId: world.tuesday.id, newTitle: 'Quick' });
      world.clock.advance(35_000);
      await other.sync();
    },
    async after() {
      world.clock.advance(4000);
      seen = await world.read(world.monday, other);
    },
  };
  world.simulator.inject(slow);
  await world.call('append_to_page', { pageId: world.monday.id, markdown: 'zebrafish' });
  assert.match(seen, /zebrafish/);
});

test('writes to one page take turns across instances, in order within one', async (t) => {
  const world = await synced(t, {}, { latencyMs: 5 });
  const other = await world.another();
  const append = (instance, word) => instance.call('append_to_page', { pageId: world.soup.id, markdown: word });
  const before = world.simulator.requests.length;
  await Promise.all([append(world, 'one'), append(other, 'other'), append(world, 'two'), append(world, 'three')]);
  const methods = world.simulator.requests.slice(before).map(({ method }) => method);
  assert.equal(methods.join(), 'GET,PATCH,GET,PATCH,GET,PATCH,GET,PATCH');
  assert.match(world.account.htmlOf(world.soup), /one.*two.*three/s);
});

test('an edit is reported only if it happened, whatever the user changes meanwhile', async (t) => {
  for (const [oldText, newText, applied, expected] of [
    ['milk and eggs', 'milk', false, 'milk|jam'],
    ['- milk and eggs', '- milk and eggs\n- tea', true, 'milk and eggs|tea|jam'],
  ]) {
    const world = await synced(t);
    world.account.editPage(world.soup, { html: '<ul><li>milk and eggs</li></ul><p>bread</p>' });
    const typeJam = () => world.account.editPage(world.soup, { html: world.soup.body.replace('bread', 'jam') });
    world.simulator.inject({ method: 'PATCH', status: 503, applied, after: typeJam });
    const request = ['edit_page', { pageId: world.soup.id, edits: [{ oldText, newText }] }];
    if (!applied) await failUntilSettled(world, request);
    assert.equal((await world.call(...request)).changed, true);
    assert.equal(world.soup.body.match(/(?<=>)\w[^<]*/g).join('|'), expected);
  }
});

test('a PATCH that was throttled is planned again, and keeps what the user typed meanwhile', async (t) => {
  for (const fault of [{ status: 429 }, { status: 409, code: 30103 }]) {
    const world = await synced(t);
    // The paragraph keeps its id, so OneNote would take the stale PATCH.
    const type = () => Object.assign(world.monday, { body: world.monday.body.replace('path', 'path at dawn') });
    world.simulator.inject({ ...fault, method: 'PATCH', after: type });
    await world.call(...WRITES.edit(world));
    assert.match(world.monday.body, /heron zebrafish path at dawn/);
  }
});

test('a picture that downloads as nothing stops the edit, and is not kept as the file', async (t) => {
  const world = await synced(t);
  const url = world.account.addResource(Buffer.from('pixels'), 'image/png', { lagMs: MINUTE });
  const html = `<table><tr><td>heron</td><td><img src="${url}" data-src-type="image/png" /></td></tr></table>`;
  world.account.editPage(world.monday, { html });
  assert.match(await world.refusal(...WRITES.edit(world)), /no bytes/);
  assert.equal(world.writes(), 0);
  world.clock.advance(MINUTE);
  await world.call(...WRITES.edit(world));
  const [, id] = /resources\/([^/]+)/.exec(world.monday.body);
  assert.equal(String(world.account.state.resources.get(id).bytes), 'pixels');
});

test('on the slowest OneNote, a page is created, appended to, edited and renamed, and is never called deleted', async (t) => {
  const world = await synced(t, {}, { slow: true });
  const section = await world.call('create_section', {
    containerType: 'notebook',
    containerId: world.home.id,
    name: 'New',
  });
  const {
    id: pageId,
    title,
    note,
  } = await world.call('create_page', { sectionId: section.id, title: 'Log', markdown: 'one' });
  assert.deepEqual([title, /dropped its title/.test(note)], ['', true]);
  await world.sync();
  for (const [name, args] of [
    ['get_page_content', {}],
    ['append_to_page', { markdown: 'two' }],
    ['edit_page', { edits: [{ oldText: 'two', newText: 'three' }] }],
    ['update_page_title', { newTitle: 'Log' }],
  ]) {
    for (let tries = 1; ; tries++) {
      const { isError, error, message } = await world.attempt(name, { pageId, ...args });
      if (!isError) break;
      assert.ok(error === 'unavailable' && tries < 4, message);
    }
  }
  assert.match(world.account.htmlOf(world.account.page(pageId)), /<title>Log<.*one.*three/s);
});

test('a title that a new section loses is set again', async (t) => {
  const world = await synced(t, {}, { quirks: { newSectionLosesTitlesMs: 5000 } });
  const section = await world.call('create_section', {
    containerType: 'notebook',
    containerId: world.home.id,
    name: 'New',
  });
  const { id, title } = await world.call('create_page', { sectionId: section.id, title: 'Log', markdown: 'one' });
  assert.deepEqual([title, world.account.page(id).title], ['Log', 'Log']);
});

test('an old write that is confirmed late does not pass a newer one off as showing', async (t) => {
  const world = await synced(t, {}, { slow: true });
  world.simulator.inject({ method: 'PATCH', status: 504, applied: true });
  await world.refusal(...WRITES.append(world));
  world.clock.advance(5 * MINUTE);
  await world.call('edit_page', { pageId: world.monday.id, edits: [{ oldText: 'heron', newText: 'egret' }] });
  assert.equal((await world.call(...WRITES.append(world))).alreadySaved, true);
  assert.match((await world.call('get_page_content', { pageId: world.monday.id })).reason, /does not show it yet/);
});

test('a clock that jumps forward does not hurry a second send', async (t) => {
  const world = await synced(t, {}, { slow: true });
  let aheadMs = 0;
  const laptop = await world.another({}, { now: () => world.clock.now() + aheadMs, sleep: world.clock.sleep });
  inWrites(world, { status: 504, applied: true });
  await laptop.refusal(...WRITES.append(world));
  aheadMs = HOUR + 400;
  await laptop.attempt(...WRITES.append(world));
  assert.equal(world.copiesOf('zebrafish'), 1);
});

test('an attempt that release 0.1.0 stored is honoured', async (t) => {
  const world = await synced(t);
  const { documents, settings } = (await world.mirror.ofAccount()).runtime;
  const edits = [{ oldText: 'heron', newText: 'heron zebrafish' }];
  const sentAt = world.clock.now();
  const store = (identity, evidence) =>
    documents.put(`${settings.MIRROR_ROOT_DOC}/attempts/${digest(JSON.stringify(identity))}`, {
      format: 1,
      marker: 'mcp-0123456789ab',
      sentAt,
      evidence,
    });
  await store(['rename', world.soup.id, 'Broth'], 'Soup');
  await store(['edit', world.monday.id, edits], { before: 'hash', changes: [{ before: 'heron', after: 'x' }] });
  world.account.editPage(world.soup, { title: 'Broth' });
  world.clock.advance(HOUR);
  const renamed = await world.call('update_page_title', { pageId: world.soup.id, newTitle: 'Broth' });
  assert.deepEqual([renamed.alreadySaved, renamed.previousTitle], [true, 'Soup']);
  assert.match(await world.refusal(...WRITES.edit(world)), /may have been saved/);
  assert.equal(world.writes(), 0);
});

test('a slow sync never overwrites a newer write', async (t) => {
  const world = await synced(t);
  const other = await world.another();
  world.account.editPage(world.monday, { html: '<p>second draft</p>' });
  world.clock.advance(MINUTE);
  const meanwhile = (work) => async () => {
    await other.call(...work);
    await world.read(world.monday, other);
  };
  world.simulator.inject({ path: listingOf(world.diary), after: meanwhile(WRITES.create(world)) });
  await world.sync();
  assert.deepEqual(titles((await world.call('list_pages', { sectionId: world.diary.id })).pages), [
    'Monday',
    'New',
    'Sketch',
    'Tuesday',
  ]);

  world.account.editPage(world.monday, { html: '<p>third draft</p>' });
  world.clock.advance(MINUTE);
  world.simulator.inject({ path: world.monday.id, after: meanwhile(WRITES.append(world)) });
  await world.sync();
  assert.match(await world.read(world.monday), /third draft\s+zebrafish/);
});

test('a lagging read-back is never stored as current', async (t) => {
  const world = await synced(t);
  world.simulator.quirks.contentLagMs = 20_000;
  await world.call(...WRITES.append(world));
  const early = await world.call('get_page_content', { pageId: world.monday.id });
  assert.equal(early.source, 'mirror');
  assert.match(early.reason, /does not show it yet/);
  await world.sync();
  world.clock.advance(12_000);
  assert.match(await world.read(world.monday), /zebrafish/);
});

test('consecutive edits each cost at most three requests, and can be reversed', async (t) => {
  const world = await synced(t);
  const before = await world.read(world.monday);
  const edit = (edits) => world.costed('edit_page', { pageId: world.monday.id, edits });
  const inner = (text) => text.replace(/<\/?untrusted-content>/g, '');
  const made = await edit([{ oldText: 'heron', newText: '**egret**' }]);
  const undone = await edit(
    made.changes.map((change) => ({ oldText: inner(change.after), newText: inner(change.before) })),
  );
  assert.deepEqual([made.cost, undone.cost], [2, 3]);
  assert.equal(await world.read(world.monday), before);
});

test('invalid content, or an unmatched or ambiguous name, writes nothing', async (t) => {
  const world = await synced(t);
  world.account.addPage(world.diary, { title: 'monday ' });
  const names = { notebookName: 'Home', sectionName: 'Diary', markdown: 'x' };
  const pageId = world.monday.id;
  for (const [name, args, expected] of [
    ['append_to_page', { pageId }, /exactly one/],
    ['append_to_page', { pageId, markdown: 'a', htmlFragment: '<p>b</p>' }, /exactly one/],
    ['append_to_page', { pageId, markdown: ' \n' }, /empty/],
    ['append_to_page', { pageId, htmlFragment: '<script>alert(1)</script>' }, /empty/],
    ['append_to_page', { pageId, markdown: 'x'.repeat(5_000_000) }, /4 MB/],
    ['append_to_page_by_name', { ...names, pageTitle: 'Monday' }, /ambiguous.*\(id .*\(id /],
    ['append_to_page_by_name', { ...names, pageTitle: 'Tues' }, /not found.*"Tuesday"/],
    ['create_page_by_name', { ...names, sectionName: 'Dia', title: 'T' }, /not found.*"Home\/Diary", "Home\/Recipes"/],
    ['create_page_by_name', { ...names, sectionGroup: 'Elsewhere', title: 'T' }, /unknown sectionGroup/],
    [
      'edit_page',
      {
        pageId,
        edits: [
          { oldText: 'heron', newText: 'a' },
          { oldText: 'absent', newText: 'b' },
        ],
      },
      /absent|edit 2/i,
    ],
    ['update_page_title', { pageId, newTitle: '  ' }, /empty/],
    ['create_section', { containerType: 'notebook', containerId: world.home.id, name: 'Q&A' }, /"&"/],
    ['create_section', { containerType: 'notebook', containerId: world.home.id, name: ' diary' }, /already exists/],
    ['create_notebook', { name: 'x'.repeat(129) }, /128/],
    ['delete_page', { pageId, title: 'Tuesday' }, /title is "Monday"/],
  ]) {
    assert.match(await world.refusal(name, args), expected);
  }
  assert.equal(world.writes(), 0);
});

test('no write changes ink, or content that it was not asked to change', async (t) => {
  const world = await synced(t);
  const { id: pageId, ink } = world.sketch;
  await world.call('append_to_page', { pageId, markdown: '- [ ] milk' });
  await world.call('append_to_page', { pageId, htmlFragment: '<p>last</p>' });
  await world.call('append_to_page', { pageId, markdown: 'first', position: 'start' });
  await world.call('set_todo', { pageId, text: 'milk', done: true });
  await world.call('update_page_title', { pageId, newTitle: 'R&D <draft>' });
  const page = await world.call('get_page_content', { pageId });
  assert.equal(page.title, 'R&D <draft>');
  assert.deepEqual(page.text.split(/\n+/).slice(1, -1), ['first', 'typed caption', '- [x] milk', 'last']);
  assert.equal(world.sketch.ink, ink);
});

test('a page that changes between reading and patching is read again', async (t) => {
  const world = await synced(t);
  world.simulator.inject({
    method: 'GET',
    path: CONTENT,
    after: () => world.account.editPage(world.monday, { html: '<p>a heron</p><p>theirs</p>' }),
  });
  await world.call(...WRITES.edit(world));
  assert.match(await world.read(world.monday), /a heron zebrafish\s+theirs/);
});

test('new notebooks, groups and sections show at once, and are made once', async (t) => {
  const world = await synced(t);
  world.simulator.inject({ method: 'POST', status: 503, applied: true, times: 4 });
  const notebook = await world.call('create_notebook', { name: 'Garden' });
  const inside = (type, { id }, name, kind) =>
    world.call('create_section', { containerType: type, containerId: id, name, kind });
  const inner = await inside(
    'sectionGroup',
    await inside('notebook', notebook, 'Outer', 'sectionGroup'),
    'Inner',
    'sectionGroup',
  );
  const section = await inside('sectionGroup', inner, 'Beds');
  assert.equal(world.writes(), 4);
  const listed = await world.call('list_sections', { containerType: 'sectionGroup', containerId: inner.id });
  assert.deepEqual(listed.children, [{ type: 'section', id: section.id, displayName: 'Beds' }]);
  await world.call('create_page', { sectionId: section.id, title: 'Beans', markdown: '' });
  assert.deepEqual(
    (await world.call('search_pages', { query: 'beans' })).matches.map(({ path }) => path),
    ['Garden/Outer/Inner/Beds'],
  );
});

test('read-only mode hides and refuses the writers', async (t) => {
  const world = await synced(t, { ONENOTE_READ_ONLY: 'TRUE' });
  const { tools } = await world.client.listTools();
  assert.deepEqual(
    tools.filter((tool) => !tool.annotations.readOnlyHint).map(({ name }) => name),
    ['save_transcript'],
  );
  assert.match(await world.refusal(...WRITES.append(world)), /read-only/);
  assert.equal(world.writes(), 0);
});

test('what the user does straight after our write is not mistaken for lag', async (t) => {
  const world = await synced(t, { MIRROR_MAX_AGE_SECONDS: '0' });
  const { id } = await world.call(...WRITES.create(world));
  await world.call(...WRITES.append(world));
  await world.call('update_page_title', { pageId: world.tuesday.id, newTitle: 'Ours' });
  world.account.editPage(world.account.page(id), { title: 'Their name' });
  world.account.editPage(world.tuesday, { title: 'Theirs' });
  world.account.deletePage(world.monday);
  assert.deepEqual(titles((await world.call('list_pages', { sectionId: world.diary.id })).pages), [
    'Sketch',
    'Their name',
    'Theirs',
  ]);
});

test('a rename reports the title that it really replaced', async (t) => {
  const world = await synced(t);
  world.account.editPage(world.soup, { title: 'Unseen name' });
  assert.equal(
    (await world.call('update_page_title', { pageId: world.soup.id, newTitle: 'Ours' })).previousTitle,
    'Unseen name',
  );
  assert.equal((await world.call('get_page_content', { pageId: world.soup.id })).title, 'Ours');
});

test('an edit that is refused leaves the mirror confirmed', async (t) => {
  const world = await synced(t);
  await world.refusal('edit_page', { pageId: world.soup.id, edits: [{ oldText: 'absent', newText: 'x' }] });
  assert.equal(await world.spent(() => world.read(world.soup)), 0);
});
