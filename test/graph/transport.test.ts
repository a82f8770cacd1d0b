import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOUR, SECOND } from '../../lib/platform/clock.ts';
import { ManualClock } from '../../lib/simulator/clock.ts';
import { documentOf, rig, serve } from './rig.ts';

const append = [{ target: 'body', action: 'append', content: '<p>Added</p>' }];

test('each error names its cause, and is tried as often as it deserves', async (t) => {
  const { tool, read, simulator, graph } = await rig(t);
  for (const [fault, kind, message, tries] of [
    [{ status: 403, code: 20185 }, 'locked', /password/, 1],
    [{ status: 503, code: 10008 }, 'forbidden', /5,000.*Waiting does not help/, 1],
    [{ status: 400, code: 20112 }, 'not-found', /deleted or moved/, 1],
    [{ status: 401, code: 40004 }, 'forbidden', /--all-notebooks/, 1],
    [{ status: 401, code: 40001 }, 'signed-out', /Sign in again/, 1],
    [{ status: 400, code: 20128 }, 'invalid', /code 20128/, 2],
    [{ status: 507, body: '' }, 'forbidden', /section is full/, 1],
    [{ status: 502, body: '<html>Bad gateway' }, 'unavailable', /502/, 3],
    [{ status: 504 }, 'unavailable', /UnknownError/, 2],
    [{ status: 200, body: '{"error":{}}' }, 'unavailable', /garbled/, 3],
    [{ cut: 'before' }, 'unavailable', /cut off/, 3],
    [{ status: 503, headers: { 'retry-after': '120' } }, 'unavailable', /503/, 1],
  ]) {
    const before = simulator.requests.length;
    simulator.inject({ ...fault, times: Infinity });
    await assert.rejects(tool(read), { kind, message });
    assert.equal(simulator.requests.length - before, tries, JSON.stringify(fault));
    simulator.clearFaults();
  }
  assert.equal((await graph.quota()).leftThisHour, 400 - simulator.requests.length);
});

test('a cut-off page is never returned, and a second try mends it', async (t) => {
  const { tool, simulator, page } = await rig(t);
  for (const typedPageReply of ['html', 'blank-part']) {
    simulator.quirks.typedPageReply = typedPageReply;
    for (const cut of ['mid-body', 'silently']) {
      simulator.inject({ cut, times: 4 });
      await assert.rejects(
        tool((me) => me.content(page.id)),
        { kind: 'unavailable' },
      );
      const { html, ink } = await tool((me) => me.content(page.id));
      assert.match(html, /Hello.*<\/html>/s);
      assert.equal(ink, undefined);
    }
  }
});

test('a write that may have been applied is never sent again', async (t) => {
  const { tool, simulator, section } = await rig(t, { env: { GRAPH_TIMEOUT_SECONDS: '0.3' } });
  const faults = [{ status: 503 }, { status: 503, code: 10002 }, { cut: 'before' }, { cut: 'mid-body' }];
  for (const fault of [...faults, { cut: 'silently' }, { hang: true }, { status: 500, code: 20166 }]) {
    const before = section.pages.length;
    simulator.inject({ ...fault, applied: true });
    await assert.rejects(
      tool((me) => me.createPage(section.id, documentOf('New'))),
      { kind: 'outcome-unknown', message: /may have been saved/ },
    );
    assert.equal(section.pages.length, before + 1);
  }
});

test('a POST that was turned away is sent again', async (t) => {
  const { tool, simulator, section } = await rig(t);
  for (const fault of [{ status: 429 }, { status: 409, code: 30103 }]) {
    const before = section.pages.length;
    simulator.inject(fault);
    await tool((me) => me.createPage(section.id, documentOf('New')));
    assert.equal(section.pages.length, before + 1);
  }
});

test('a PATCH or DELETE is handed back, not sent, after a throttle of its own or of another request', async (t) => {
  const { tool, simulator, page, graph, clock } = await rig(t);
  for (const write of [(me) => me.patchPage(page.id, append), (me) => me.deletePage(page.id)]) {
    clock.advance(HOUR);
    const before = simulator.requests.length;
    simulator.inject({ status: 409, code: 30103 });
    await assert.rejects(tool(write), { kind: 'throttled', retryAt: clock.now() + 2 * SECOND });
    assert.equal((await graph.quota()).throttledUntil, undefined, '30103 pauses nobody else');
    simulator.inject({ status: 429, headers: { 'retry-after': '3' } });
    await assert.rejects(tool(write), { kind: 'throttled', code: 'throttle' });
    await assert.rejects(tool(write), { kind: 'throttled', code: 'held-up' });
    assert.equal(simulator.requests.length - before, 2);
  }
});

test('a download with no bytes is not the file, and a 503 on a poll is a copy still running', async (t) => {
  const { tool, account, page, section, clock } = await rig(t, { quirks: { runningCopyPollFails: true } });
  const url = account.addResource(Buffer.from('pixels'), 'image/png', { lagMs: SECOND });
  const download = () => tool((me) => me.resource(url, { maxBytes: 100 }));
  await assert.rejects(download(), { kind: 'unavailable', code: 'empty-file' });
  const operation = await tool((me) => me.startCopy(page.id, section.id, 'me'));
  assert.deepEqual(await tool((me) => me.operation(operation)), { status: 'running' });
  clock.advance(2 * SECOND);
  assert.equal((await tool((me) => me.operation(operation))).pageId, section.pages[1].id);
  assert.equal(String((await download()).bytes), 'pixels');
});

test('a write that never reached Graph is known not to have been applied', async (t) => {
  const { tool, simulator, page } = await rig(t);
  await simulator.close();
  await assert.rejects(
    tool((me) => me.patchPage(page.id, append)),
    { kind: 'unavailable', code: 'unreachable' },
  );
});

test('silence in the middle of a reply times out, and a trickle ends at the deadline', async (t) => {
  const { origin } = await serve(t, (request, response) => {
    response.write('{');
    if (!request.url.includes('trickle')) return;
    const drip = setInterval(() => response.write(' '), 10);
    response.on('close', () => clearInterval(drip));
  });
  const { tool, clock } = await rig(t, { env: { GRAPH_BASE_URL: `${origin}/v1.0`, GRAPH_TIMEOUT_SECONDS: '0.4' } });
  await assert.rejects(
    tool((me) => me.page('silent')),
    { kind: 'unavailable', code: 'silent' },
  );
  await assert.rejects(
    tool((me) => me.page('trickle'), { deadline: clock.now() + 100 }),
    { kind: 'out-of-budget' },
  );
});

test('a session keeps to its budget, retries included, and to its deadline', async (t) => {
  const { tool, read, simulator, clock } = await rig(t);
  const outcomes = await tool((me) => Promise.allSettled([read(me), read(me), read(me)]), { maxRequests: 2 });
  assert.deepEqual(
    outcomes.map(({ reason }) => reason?.kind),
    [undefined, undefined, 'out-of-budget'],
  );
  simulator.inject({ status: 503, times: 5 });
  await assert.rejects(tool(read, { maxRequests: 2 }), { kind: 'unavailable' });
  await assert.rejects(tool(read, { deadline: clock.now() }), { kind: 'out-of-budget' });
  await assert.rejects(read(await tool(async (me) => me)), { kind: 'out-of-budget' });
  assert.equal(simulator.requests.length, 4);
});

test('a request over 4 MB is refused unsent, and a download over its limit unread', async (t) => {
  const { origin, seen } = await serve(t, (request, response) => {
    if (request.url.includes('/pages/')) response.writeHead(200, { 'content-length': 64 * 2 ** 20 + 1 });
    response.write(Buffer.alloc(2 ** 20 + 1));
  });
  const { tool } = await rig(t, { env: { GRAPH_BASE_URL: `${origin}/v1.0` } });
  await tool(async (me) => {
    await assert.rejects(me.createPage('s', 'é'.repeat(2 ** 21 + 1)), { kind: 'too-large', message: /4 MB/ });
    assert.equal(seen.length, 0);
    await assert.rejects(me.content('p'), { kind: 'too-large', message: /64 MB/ });
    const url = `${origin}/v1.0/me/onenote/resources/r/$value`;
    await assert.rejects(me.resource(url, { maxBytes: 2 ** 20 }), { kind: 'too-large', message: /is 1 MB/ });
  });
});

test("the token goes only to Graph's origin", async (t) => {
  const elsewhere = await serve(t, (_request, response) => response.end());
  const { tool, read, simulator, section, page } = await rig(t);
  const foreign = `${elsewhere.origin}/v1.0/me/onenote/resources/r/$value`;
  const disguised = foreign.replace('//', `//${new URL(simulator.graphUrl).host}@`);
  await tool(async (me) => {
    for (const url of [foreign, disguised, `${simulator.graphUrl}/me/messages`, 'data:image/png;base64,AA', '']) {
      await assert.rejects(me.resource(url, { maxBytes: 9 }), { kind: 'forbidden' });
    }
    await assert.rejects(me.operation(foreign), { kind: 'forbidden' });
    assert.equal(simulator.requests.length, 0);
    simulator.inject({ status: 302, headers: { location: foreign } });
    await assert.rejects(read(me), { kind: 'forbidden', message: /redirected/ });
    simulator.inject({ status: 200, body: JSON.stringify({ value: [{ id: 'a' }], '@odata.nextLink': foreign }) });
    await assert.rejects(me.pages(section.id), { kind: 'forbidden' });
    simulator.inject({ status: 307, headers: { location: `/v1.0/me/onenote/pages/${page.id}` } });
    assert.equal((await me.page('moved')).id, page.id);
  });
  assert.equal(elsewhere.seen.length, 0);
});

test('no id changes the route', async (t) => {
  const { origin, seen } = await serve(t, (_request, response) => response.writeHead(404).end());
  const { tool } = await rig(t, { env: { GRAPH_BASE_URL: `${origin}/v1.0` } });
  for (const id of [
    '',
    '.',
    '..',
    '../sections/x',
    'a\\b',
    '$count',
    '\ud800',
    'x'.repeat(9999),
    'a?b#c',
    '%2e%2e',
    'a\r\nb',
  ]) {
    await assert.rejects(
      tool((me) => me.deletePage(id)),
      { kind: 'not-found' },
    );
  }
  assert.deepEqual(
    seen.map(({ url }) => url.replace('/v1.0/me/onenote/pages/', '')),
    ['a%3Fb%23c', '%252e%252e', 'a%0D%0Ab'],
  );
});

test('a pasted token works with its quotes, prefix and line breaks', async (t) => {
  const { another, read, simulator } = await rig(t);
  const pasted = `"Bearer ${simulator.accessToken.replace('-', '-\r\n')}"`;
  assert.equal((await (await another({ ONENOTE_ACCESS_TOKEN: pasted })).tool(read)).title, 'Page');
  await assert.rejects((await another({ ONENOTE_ACCESS_TOKEN: 'eyJ0…' })).tool(read), { message: /Copy it again/ });
});

test("clock skew is measured from Graph's Date header", async (t) => {
  const clock = new ManualClock(Date.UTC(2026, 0, 1));
  let ahead = SECOND;
  const { origin } = await serve(t, (_request, response) =>
    response.setHeader('date', new Date(clock.now() + ahead).toUTCString()).end('{"value":[]}'),
  );
  const { tool, graph } = await rig(t, { clock, env: { GRAPH_BASE_URL: `${origin}/v1.0` } });
  await tool((me) => me.notebooks());
  assert.equal(graph.clockSkewMs(), 0);
  ahead = -HOUR;
  await tool((me) => me.notebooks());
  assert.equal(graph.clockSkewMs(), -HOUR + SECOND / 2);
});
