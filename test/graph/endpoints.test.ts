import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { readContent } from '../../lib/graph/content.ts';
import { listAll } from '../../lib/graph/paging.ts';
import { SECOND } from '../../lib/platform/clock.ts';
import { documentOf, rig } from './rig.ts';

const names = (nodes) => nodes.map(({ name }) => name);
const ids = (items) => items.map(({ id }) => id);
const fill = (account, section, count) => {
  while (section.pages.length < count) account.addPage(section, { title: `Page ${section.pages.length}` });
};

test('the tree is one request, and says which groups it did not look into', async (t) => {
  const { tool, account, notebook, simulator } = await rig(t);
  const outer = account.addGroup(notebook, 'Outer');
  const inner = account.addGroup(outer, 'Inner');
  account.addSection(outer, 'Shallow');
  account.addSection(account.addGroup(inner, 'Innermost'), 'Deep');
  await tool(async (me, api) => {
    const [{ sections, groups, webUrl }] = await me.tree();
    assert.deepEqual(
      [names(sections), names(groups[0].sections), groups[0].groups],
      [['Section'], ['Shallow'], undefined],
    );
    assert.match(webUrl, /^https:/);
    assert.equal(api.requests, 1);
    await assert.rejects(me.tree({ nameNested: true }), { kind: 'unsupported' });
    simulator.quirks.treeNamesNestedGroups = true;
    assert.deepEqual(names((await me.tree({ nameNested: true }))[0].groups[0].groups), ['Inner']);

    const before = api.requests;
    const [second] = (await me.groups(notebook.id))[0].groups;
    assert.deepEqual(
      [second.id, names(second.groups), names(second.groups[0].sections)],
      [inner.id, ['Innermost'], ['Deep']],
    );
    assert.equal(api.requests - before, 2, 'the third level costs a request of its own');
  });
});

test('where Graph expands groups by one level only, two are asked for once', async (t) => {
  const { tool, account, notebook, simulator } = await rig(t);
  const group = account.addGroup(notebook, 'Outer');
  account.addGroup(group, 'Inner');
  simulator.inject({ path: ';$expand', status: 400, times: Infinity });
  // Each reading follows up on the inner group, and only the first tries two levels.
  for (const requests of [3, 5]) {
    assert.deepEqual(names((await tool((me) => me.groups(notebook.id)))[0].groups), ['Inner']);
    assert.equal(simulator.requests.length, requests);
  }
});

test('while $expand fails a small account is walked, and a large one is not', async (t) => {
  const { tool, account, simulator } = await rig(t);
  simulator.inject({ path: '$expand', status: 500, code: 19999, times: Infinity });
  assert.deepEqual(names((await tool((me) => me.tree()))[0].sections), ['Section']);
  while (account.notebooks.length < 130) account.addNotebook(`Notebook ${account.notebooks.length}`);
  await tool(async (me, api) => {
    await assert.rejects(me.tree(), { kind: 'unavailable', code: '19999' });
    assert.equal(api.requests, 4);
  });
  simulator.clearFaults();
  assert.equal((await tool((me) => me.tree())).length, 130);
});

test('a tree without its sections, or with only some, is a failure', async (t) => {
  const { tool, simulator } = await rig(t);
  for (const notebook of [{}, { sections: [], sectionGroups: [], 'sections@odata.nextLink': 'more' }]) {
    simulator.inject({ status: 200, times: 3, body: JSON.stringify({ value: [{ id: 'n', ...notebook }] }) });
    await assert.rejects(
      tool((me) => me.tree()),
      { kind: 'unavailable' },
    );
  }
});

test('a section is listed whole at any size, with order and links', async (t) => {
  const { tool, account, section } = await rig(t);
  for (const [count, requests] of [
    [99, 1],
    [100, 2],
    [101, 2],
    [350, 4],
  ]) {
    fill(account, section, count);
    await tool(async (me, api) => {
      const pages = await me.pages(section.id);
      assert.deepEqual([ids(pages), api.requests], [ids(section.pages), requests]);
      assert.deepEqual([pages[5].order, pages[5].level], [5, 0]);
      assert.match(pages[5].linkId, /^[\da-f-]{36}$/);
    });
  }
});

test('the newest pages take one request', async (t) => {
  const { tool, account, section, clock, simulator } = await rig(t);
  fill(account, section, 150);
  clock.advance(5 * SECOND);
  account.editPage(section.pages[120], { html: '<p>New</p>' });
  const pages = await tool((me) => me.pages(section.id, { newest: 20 }));
  assert.deepEqual([pages[0].title, pages.length, simulator.requests.length], ['Page 120', 20, 1]);
});

test('a page deleted between batches hides no other', async (t) => {
  const { tool, account, section, simulator } = await rig(t);
  fill(account, section, 250);
  simulator.inject({ skip: 1, before: () => account.deletePage(section.pages[3]) });
  const listed = new Set(ids(await tool((me) => me.pages(section.id))));
  assert.deepEqual(
    ids(section.pages).filter((id) => !listed.has(id)),
    [],
  );
});

test('where $skip is ignored, pages are listed by their stamps, unless a whole batch shares one', async (t) => {
  const { tool, account, section, simulator, clock } = await rig(t);
  simulator.quirks.skipIgnored = true;
  for (let count = 7; count <= 252; count += 7) {
    fill(account, section, count);
    clock.advance(SECOND);
  }
  const listed = async () => ids(await tool((me) => me.pages(section.id))).sort();
  assert.deepEqual(await listed(), ids(section.pages).sort());
  const before = simulator.requests.length;
  simulator.inject({ skip: 1, before: () => account.editPage(section.pages[150], { html: '<p>New</p>' }) });
  assert.deepEqual([await listed(), simulator.requests.length - before], [ids(section.pages).sort(), 3]);

  fill(account, section, 400);
  await assert.rejects(
    tool((me) => me.pages(section.id)),
    { kind: 'unavailable', code: 'paging' },
  );
});

test('whatever is added or deleted meanwhile, and however Graph links batches, no lasting item is missed', () => {
  const change = fc.record({ at: fc.nat(300), remove: fc.nat(120), add: fc.nat(60) });
  const server = fc.record({ size: fc.nat(450), cap: fc.constantFrom(100, 20), topIsTotal: fc.boolean() });
  const property = fc.asyncProperty(server, fc.array(change, { maxLength: 3 }), async (options, planned) => {
    let serial = 0;
    const make = (length) => Array.from({ length }, () => ({ id: String(serial++) }));
    const items = make(options.size);
    const changes = [...planned];
    const listed = await listAll('http://127.0.0.1/list?a=b', async (address) => {
      const url = new URL(address);
      const [skip, top] = ['$skip', '$top'].map((name) => Number(url.searchParams.get(name)));
      const size = Math.min(top, options.cap);
      const batch = items.slice(skip, skip + size);
      const linked = size < top && skip + size < items.length;
      url.searchParams.set('$skip', skip + size);
      if (options.topIsTotal) url.searchParams.set('$top', top - size);
      const { at, remove, add } = changes.shift() ?? { at: 0, remove: 0, add: 0 };
      items.splice(at, remove, ...make(add));
      return { items: batch, nextLink: linked ? url.href : undefined };
    });
    const found = new Set(ids(listed));
    assert.equal(found.size, listed.length);
    assert.deepEqual(
      ids(items).filter((id) => id < options.size && !found.has(id)),
      [],
    );
  });
  return fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('content comes with generated ids, and ink of any size byte for byte', async (t) => {
  const { tool, account, section } = await rig(t);
  const ink = `<inkml:ink><inkml:trace>${'1 2, '.repeat(600_000)}3 4</inkml:trace></inkml:ink>`;
  const page = account.addPage(section, { title: '', html: '<p>Grüße 日本語</p>', ink });
  const content = await tool((me) => me.content(page.id));
  assert.match(content.html, /<p id="p:\{[^>]*>Grüße 日本語/);
  assert.ok(content.ink === ink);
});

test('multipart replies are read in each form that the standard allows', () => {
  const read = (body) =>
    readContent({ headers: { 'content-type': 'Multipart/Mixed; boundary="b+1"' }, body: Buffer.from(body) });
  const html = '--b+1\r\nContent-Type:text/html; charset=utf-8\r\n\r\n\ufeff<p>é</p>\r\n';
  const ink = (text) => `--b+1\r\ncontent-type: application/inkml+xml\r\n\r\n${text}`;
  assert.deepEqual(read(`${html}${ink('')}--b+1--`), { html: '<p>é</p>', ink: undefined });
  assert.equal(read(`\r\n${ink('<a/>\r\n')}${html}${ink(' \r\n')}${ink('<b/>\r\n')}--b+1--\r\n`).ink, '<a/>\n<b/>');
  assert.equal(read(`${html}${ink('<a/>\r\n\r\n')}--b+1--`).ink, '<a/>\r\n');
  assert.throws(() => read(`${html}${ink('<a/>')}`));
  assert.throws(() => read(`${ink('<a/>\r\n')}--b+1--`));
});

test('notebooks, groups, sections and pages are created, and a page is deleted', async (t) => {
  const { tool, account } = await rig(t);
  await tool(async (me) => {
    const notebook = await me.createNotebook('Reisen');
    const group = await me.createChild({ type: 'notebook', id: notebook.id }, 'sectionGroup', '2026');
    const section = await me.createChild({ type: 'sectionGroup', id: group.id }, 'section', 'Köln');
    await assert.rejects(me.createNotebook('Reisen'), { kind: 'conflict', code: '20117' });
    assert.equal((await me.section(section.id)).notebookId, notebook.id);
    const page = await me.createPage(section.id, documentOf('Dom &amp; Rhein'));
    assert.deepEqual([page.title, (await me.page(page.id)).sectionId], ['Dom & Rhein', section.id]);
    await me.deletePage(page.id);
    assert.equal(account.page(page.id), undefined);
  });
});

test('a copy goes through beta once v1.0 has refused, and is followed to its end', async (t) => {
  const { tool, account, notebook, page, clock, simulator } = await rig(t);
  const target = account.addSection(notebook, 'Target');
  await tool(async (me) => {
    const url = await me.startCopy(page.id, target.id, 'me');
    assert.deepEqual(await me.operation(url), { status: 'running' });
    clock.advance(5 * SECOND);
    assert.deepEqual(await me.operation(url), { status: 'completed', pageId: target.pages[0].id });
    simulator.quirks.copies = 'fail';
    const failing = await me.startCopy(page.id, target.id, 'me');
    clock.advance(600 * SECOND);
    assert.deepEqual(await me.operation(failing), { status: 'failed', code: '20280' });
  });
  assert.equal(simulator.requests.filter(({ status }) => status === 501).length, 1);
});

test("a site's pages and images are reached, and a page is copied there", async (t) => {
  const { tool, account, page, clock } = await rig(t, { quirks: { workAccount: true } });
  const location = 'sites/contoso.sharepoint.com,1111,2222';
  const section = account.addSection(account.addNotebook('Team', { location }), 'Shared');
  const image = account.addResource(Buffer.from('pixels'), 'image/png');
  const shared = account.addPage(section, { title: 'Photo', html: `<img src="${image}" />` });
  await tool(async (me, api) => {
    const site = api.at(location);
    const [, url] = /src="([^"]*siteCollections[^"]*)"/.exec((await site.content(shared.id)).html);
    assert.equal(String((await site.resource(url, { maxBytes: 6 })).bytes), 'pixels');
    const copy = await me.startCopy(page.id, section.id, location);
    clock.advance(5 * SECOND);
    assert.equal((await me.operation(copy)).pageId, section.pages[1].id);
  });
});

test("an image on one of Microsoft's own origins is fetched through GRAPH_BASE_URL", async (t) => {
  const { tool, account, simulator } = await rig(t);
  const [id] = /[^/]+(?=\/\$value)/.exec(account.addResource(Buffer.from('pixels'), 'image/png'));
  for (const root of ['https://graph.microsoft.com/v1.0/me/onenote', 'https://www.onenote.com/api/v1.0/me/notes']) {
    const { bytes } = await tool((me) => me.resource(`${root}/resources/${id}/$value`, { maxBytes: 6 }));
    assert.equal(String(bytes), 'pixels');
  }
  assert.equal(simulator.requests.length, 2);
});
