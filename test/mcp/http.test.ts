import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { oauthApp } from '../../lib/oauth/app.ts';
import { rawRequest } from '../oauth/support.ts';
import { bearer, message, modernMessage, startMcp } from './support.ts';

const INITIALIZE = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
const MB = 2 ** 20;

test('replies are JSON with no session, and connecting reads no document', async (t) => {
  const mcp = await startMcp(t);
  const token = await mcp.token();
  for (const request of [message('initialize', INITIALIZE), message('ping'), message('tools/list')]) {
    const { status, headers, body } = await mcp.send(token, request);
    assert.deepEqual([status, headers.get('mcp-session-id'), 'result' in body], [200, null, true]);
  }
  assert.equal((await mcp.send(token, { jsonrpc: '2.0', method: 'notifications/initialized' })).status, 202);
  assert.deepEqual(mcp.runtime.counts, { reads: 0, writes: 0, blobReads: 0, blobWrites: 0 });
  for (const method of ['GET', 'DELETE']) {
    const reply = await fetch(mcp.url, { method, headers: bearer(token) });
    assert.deepEqual([reply.status, reply.headers.get('allow')], [405, 'POST']);
  }
});

test('the challenge leads to metadata, served at both paths, that names the URL as typed', async (t) => {
  const mcp = await startMcp(t);
  const reply = await fetch(mcp.url, { method: 'POST', headers: { 'x-forwarded-host': 'evil.example' } });
  const path = `${mcp.origin}/.well-known/oauth-protected-resource`;
  assert.equal(
    reply.headers.get('www-authenticate'),
    `Bearer resource_metadata="${path}/mcp", scope="notes:read notes:write"`,
  );
  for (const url of [path, `${path}/mcp`]) {
    const { resource, authorization_servers } = await (await fetch(url)).json();
    assert.deepEqual([resource, authorization_servers], [mcp.url, [mcp.oauth.url]]);
  }
  const lost = await fetch(`${mcp.origin}/authorize?state=a%20b`, { redirect: 'manual' });
  assert.equal(lost.headers.get('location'), `${mcp.oauth.url}/authorize?state=a%20b`);
});

/** Express keeps no path for a router mounted under one, so those are found by asking each layer what it matches. */
function routesOf(router, mountable) {
  return router.stack.flatMap((layer) => {
    if (layer.route) return layer.route.path;
    if (layer.slash) return layer.handle.stack ? routesOf(layer.handle, mountable) : [];
    return mountable.find((path) => layer.match(path)) ?? assert.fail(`${layer.name} is mounted off the open list`);
  });
}

test('no route outside a short open list answers without a token', async (t) => {
  const mcp = await startMcp(t);
  const resource = '/.well-known/oauth-protected-resource';
  const openOnOAuth = [
    '/health',
    '/.well-known/oauth-authorization-server',
    '/authorize',
    '/consent',
    '/token',
    '/revoke',
    '/register',
  ];
  const openOnMcp = ['/health', resource, `${resource}/mcp`, '/authorize', '/token', '/register'];
  assert.deepEqual(new Set(routesOf(oauthApp(mcp.oauth.runtime).router, openOnOAuth)), new Set(openOnOAuth));

  const guarded = routesOf(mcp.app.router, openOnMcp).filter((path) => !openOnMcp.includes(path));
  assert.ok(guarded.includes('/mcp'));
  for (const method of ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']) {
    for (const path of [...guarded, '/MCP', '/mcp/']) {
      assert.equal((await fetch(mcp.origin + path, { method })).status, 401, `${method} ${path}`);
    }
    for (const path of ['/', '/keepalive', '/sync', '/health/x']) {
      assert.equal((await fetch(mcp.origin + path, { method })).status, 404, `${method} ${path}`);
    }
  }
  assert.deepEqual(await (await fetch(`${mcp.origin}/health`)).json(), { status: 'ok' });
});

test('Origin and Host are checked before the token', async (t) => {
  const mcp = await startMcp(t, { MCP_ALLOWED_ORIGINS: 'https://app.example.com/' });
  const token = await mcp.token();
  for (const origin of ['https://claude.ai', 'https://app.example.com', 'http://localhost:6274']) {
    const { status, headers } = await mcp.ping(token, { origin });
    assert.deepEqual([status, headers.get('access-control-allow-origin')], [200, origin]);
  }
  for (const origin of ['https://evil.example', 'https://claude.ai.evil.example', 'http://claude.ai', 'null']) {
    for (const given of [token, 'none']) assert.equal((await mcp.ping(given, { origin })).status, 403, origin);
  }
  const body = JSON.stringify(message('ping'));
  const withHost = async (host) =>
    (await rawRequest(mcp.url, { method: 'POST', headers: { ...bearer(token), host }, body })).status;
  assert.deepEqual([await withHost('evil.example'), await withHost('localhost:9')], [403, 200]);

  const tunnelled = await mcp.another({ MCP_PUBLIC_URL: 'https://notes.example.com' });
  assert.equal((await rawRequest(tunnelled.url, { headers: { host: 'notes.example.com' } })).status, 401);
  assert.equal((await tunnelled.ping(token, { origin: 'http://localhost:6274' })).status, 403);
});

test('a request over 4 MB is refused before it has all arrived, and one just under is served', async (t) => {
  const mcp = await startMcp(t);
  const token = await mcp.token();
  const start = (headers, body) =>
    rawRequest(mcp.url, { method: 'POST', headers: { ...bearer(token), ...headers }, body, unfinished: true });
  for (const reply of [await start({ 'content-length': 500 * MB }, '{'), await start({}, ' '.repeat(4 * MB + 1))]) {
    assert.equal(reply.status, 413);
    assert.match(reply.body.error_description, /4 MB/);
  }
  assert.equal((await start({ 'content-encoding': 'gzip' }, gzipSync('{}'))).status, 415);
  assert.equal((await mcp.send(token, JSON.stringify(message('ping')).padEnd(4 * MB))).status, 200);
});

test('a body that is not JSON-RPC gets an error that does not quote it', async (t) => {
  const mcp = await startMcp(t);
  const token = await mcp.token();
  for (const body of [
    '{"secret',
    '"secret"',
    '',
    '[]',
    '{"secret":1}',
    '[null]',
    JSON.stringify(Array(11).fill(message('ping'))),
  ]) {
    const reply = await mcp.send(token, body);
    assert.deepEqual([reply.status, reply.body.jsonrpc], [400, '2.0'], body);
    assert.doesNotMatch(reply.body.error.message, /secret/);
  }
  assert.equal((await mcp.ping(token, { 'content-type': 'text/plain' })).status, 415);
});

test('a batch is answered in full, whatever it repeats or cancels', async (t) => {
  const mcp = await startMcp(t);
  const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } };
  const { body } = await mcp.send(await mcp.token(), [
    message('ping'),
    message('ping'),
    cancel,
    message('nothing', {}, 'b'),
  ]);
  assert.deepEqual(body.map(({ id, error }) => `${id} ${error?.code ?? 'ok'}`).sort(), ['1 ok', '1 ok', 'b -32601']);
});

test('an unknown protocol version is refused except by initialize, and so is a client that takes no JSON', async (t) => {
  const mcp = await startMcp(t);
  const [token, later] = [await mcp.token(), { 'mcp-protocol-version': '2099-01-01' }];
  assert.equal((await mcp.ping(token, later)).status, 400);
  assert.equal((await mcp.send(token, message('initialize', INITIALIZE), later)).status, 200);
  assert.equal((await mcp.ping(token, { accept: 'text/event-stream' })).status, 406);
  assert.equal((await mcp.ping(token, { accept: '*/*' })).status, 200);
});

test("a tool call logs one request line and one audit line, under the token's identity", async (t) => {
  const mcp = await startMcp(t);
  const token = await mcp.token();
  const { subject } = mcp.oauth.runtime.logs.find(({ event }) => event === 'consent-granted');
  const traceId = 'ab'.repeat(16);
  const headers = { traceparent: `00-${traceId}-${'cd'.repeat(8)}-01`, 'x-user': 'someone-else' };
  await mcp.send(token, message('tools/call', { name: 'list_notebooks', arguments: {} }), headers);
  const [audit, request, ...more] = mcp.runtime.logs.filter((line) => line.traceId === traceId);
  assert.partialDeepStrictEqual(audit, { event: 'tool-call', tool: 'list_notebooks', subject, outcome: 'ok' });
  assert.partialDeepStrictEqual(request, { event: 'request', method: 'POST', route: '/mcp', status: 200, subject });
  assert.deepEqual(more, []);
});

test('a client of a later revision is told which versions to fall back to', async (t) => {
  const mcp = await startMcp(t);
  const token = await mcp.token();
  for (const headers of [{ 'mcp-protocol-version': '2099-01-01' }, {}]) {
    const { status, body } = await mcp.send(token, modernMessage('server/discover', {}, 7, '2099-01-01'), headers);
    assert.deepEqual([status, body.id, body.error.code], [400, 7, -32022]);
    assert.ok(body.error.data.supported.includes('2026-07-28'));
  }
});

test('a modern request is checked like any other, and refused if its headers name another call', async (t) => {
  const mcp = await startMcp(t);
  const token = await mcp.token({ access: 'read' });
  const write = modernMessage('tools/call', { name: 'create_notebook', arguments: { name: 'New' } });
  assert.equal((await mcp.send(token, write)).status, 403);
  assert.equal((await mcp.send(token, write, { 'mcp-name': 'list_notebooks' })).status, 400);
  const read = modernMessage('tools/call', { name: 'list_notebooks' });
  for (const headers of [{ 'mcp-name': 'get_status' }, { 'mcp-method': 'tools/list' }]) {
    const { status, body } = await mcp.send(token, read, headers);
    assert.deepEqual([status, body.error.code], [400, -32020]);
  }
  assert.equal((await mcp.send(token, [read])).status, 400);
  const encoded = { 'mcp-name': `=?base64?${Buffer.from('é☕').toString('base64')}?=` };
  assert.equal(
    (await mcp.send(token, modernMessage('tools/call', { name: 'é☕' }), encoded)).body.result.isError,
    true,
  );
  assert.equal((await mcp.send(token, modernMessage('tools/list', {}, 1, { toString: 1 }))).status, 400);
});

test('an unknown method is a 404 only to a modern client, and a subscription holds no request open', async (t) => {
  const mcp = await startMcp(t);
  const token = await mcp.token();
  for (const [request, expected] of [
    [message('resources/list'), 200],
    [modernMessage('resources/list'), 404],
  ]) {
    const { status, body } = await mcp.send(token, request);
    assert.deepEqual([status, body.error.code], [expected, -32601]);
  }
  const notifications = { toolsListChanged: true, promptsListChanged: true };
  const body = JSON.stringify(modernMessage('subscriptions/listen', { notifications }));
  const reply = await fetch(mcp.url, { method: 'POST', headers: bearer(token), body });
  assert.match(await reply.text(), /acknowledged.*"resultType":"complete"/s);
});
