import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { DAY } from '../../lib/platform/clock.ts';
import { assertRefused, CLAUDE, listen, startOAuth } from './support.ts';

const redirect_uri = 'http://127.0.0.1:4000/callback';
const basic = (id, secret) => ({ authorization: `Basic ${btoa(`${id}:${secret}`)}` });

test('registration takes loopback and allowed hosts only', async (t) => {
  const oauth = await startOAuth(t, { env: { MCP_OAUTH_REDIRECT_HOSTS: ' App.Example.com, https://b.example/cb ' } });
  for (const uri of [
    CLAUDE.redirect_uri,
    'http://[::1]:9/x',
    'http://localhost/',
    'https://app.example.com/cb',
    'https://b.example/',
  ]) {
    assert.equal((await oauth.register({ redirect_uris: [uri] })).status, 201, uri);
  }
  for (const uri of [
    'https://evil.example/',
    'http://claude.ai/',
    'https://claude.ai.evil.example/',
    'https://claude.ai@evil.example/',
    'https://evil.example\\@claude.ai/',
    'https://claude.ai:8443/',
    'https://claude.ai/#x',
    'http://127.0.0.1.evil.example/',
    'app://localhost/',
  ]) {
    assertRefused(await oauth.register({ redirect_uris: [uri] }), 'invalid_redirect_uri');
    const mixed = await oauth.register({ redirect_uris: [redirect_uri, uri] });
    assert.deepEqual(mixed.redirect_uris, [redirect_uri]);
    for (const client_id of [mixed.client_id, 'https://app.example/client.json']) {
      assert.equal((await oauth.authorize({ client_id, redirect_uri: uri })).status, 400, uri);
    }
  }
  assertRefused(await oauth.register({ redirect_uris: [] }), 'invalid_redirect_uri');
  assertRefused(await oauth.register({ redirect_uris: Array(100).fill(redirect_uri) }), 'invalid_client_metadata');
  assertRefused(await oauth.register({ client_name: 'x'.repeat(100_000) }), 'request_too_large', 413);
});

test('Cursor registers with its private scheme, and connects by either of its other redirects', async (t) => {
  const oauth = await startOAuth(t);
  const usable = ['https://www.cursor.com/agents/mcp/oauth/callback', 'http://localhost:8787/callback'];
  const redirect_uris = ['cursor://anysphere.cursor-mcp/oauth/callback', ...usable];
  const { client_id } = await oauth.register({ redirect_uris, token_endpoint_auth_method: 'none' });
  for (const redirect_uri of usable) assert.ok((await oauth.connect({ client_id, redirect_uri })).access_token);
});

test('any other HTTPS id connects as unverified, and its document is not fetched', async (t) => {
  const oauth = await startOAuth(t);
  const host = await listen(t);
  let connections = 0;
  host.server.on('connection', () => connections++);
  const client_id = `${host.url.replace('http:', 'https:')}/client.json`;
  assert.match(await (await oauth.authorize({ client_id, redirect_uri })).text(), /<bdi>127\.0\.0\.1:.*unverified/s);
  assert.doesNotMatch(await (await oauth.authorize()).text(), /unverified/);

  const { refresh_token } = await oauth.connect({ client_id, redirect_uri });
  assertRefused(await oauth.refresh(refresh_token, { client_id: `${client_id}?other` }), 'invalid_grant');
  assert.equal((await oauth.refresh(refresh_token, { client_id })).status, 200);
  assert.equal(connections, 0);
});

test('a host taken off the allowlist stops working for clients already registered', async (t) => {
  const oauth = await startOAuth(t, { env: { MCP_OAUTH_REDIRECT_HOSTS: 'app.example.com' } });
  const { client_id } = await oauth.register({ redirect_uris: ['https://app.example.com/cb'] });
  const asked = { client_id, redirect_uri: undefined };
  assert.equal((await oauth.authorize(asked)).status, 200);
  assert.equal((await (await oauth.another({ MCP_OAUTH_REDIRECT_HOSTS: '' })).authorize(asked)).status, 400);
});

test("a client's name stays text on the consent page", async (t) => {
  const oauth = await startOAuth(t);
  const { client_id } = await oauth.register({
    redirect_uris: [redirect_uri],
    client_name: '<img src=x>\u202e"Zoë"\n',
  });
  const page = await (await oauth.authorize({ client_id, redirect_uri })).text();
  assert.match(page, /<bdi>&lt;img src=x&gt; &quot;Zoë&quot;<\/bdi>.*chose its own name/s);
});

test('a registered secret is needed, works by post or Basic, and does not expire', async (t) => {
  const oauth = await startOAuth(t);
  const { client_id, client_secret } = await oauth.register({ redirect_uris: [redirect_uri] });
  const other = await oauth.register({ redirect_uris: [redirect_uri] });
  oauth.clock.advance(400 * DAY);
  const code = await oauth.code({ client_id, redirect_uri });
  assertRefused(await oauth.exchange(code, { client_id }), 'invalid_client', 401);
  assertRefused(await oauth.exchange(code, { client_id, client_secret: other.client_secret }), 'invalid_client', 401);
  const tokens = await oauth.exchange(code, { client_id: undefined }, basic(client_id, client_secret));
  assert.equal((await oauth.refresh(tokens.refresh_token, { client_id, client_secret })).status, 200);
});

test("the pre-registered client's Basic credentials work encoded or not", async (t) => {
  const [client_id, secret] = ['my client', 'a+b/c=%41:d'];
  const oauth = await startOAuth(t, { env: { MCP_OAUTH_CLIENT_ID: client_id, MCP_OAUTH_CLIENT_SECRET: secret } });
  const exchange = async (headers) => oauth.exchange(await oauth.code({ client_id }), { client_id }, headers);
  assert.equal((await exchange(basic(client_id, secret))).status, 200);
  assert.equal((await exchange(basic('my+client', encodeURIComponent(secret)))).status, 200);
  assertRefused(await exchange(basic(client_id, 'wrong')), 'invalid_client', 401);
  assertRefused(await exchange({}), 'invalid_client', 401);
});

test('the pre-registered client returns to loopback or a known product, unless its own redirects are set', async (t) => {
  const usual = await startOAuth(t, { env: { MCP_OAUTH_CLIENT_ID: 'mine', MCP_OAUTH_CLIENT_SECRET: 'secret' } });
  const listed = await usual.another({ MCP_OAUTH_CLIENT_REDIRECT_URIS: 'https://app.example/done' });
  for (const [redirect_uri, expected] of [
    ['http://localhost:6274/oauth/callback', [200, 400]],
    ['https://claude.ai/api/mcp/auth_callback', [200, 400]],
    ['https://app.example/done', [400, 200]],
    ['https://claude.ai/elsewhere', [400, 400]],
    ['http://localhost.other.example/callback', [400, 400]],
  ]) {
    const status = async (oauth) => (await oauth.authorize({ client_id: 'mine', redirect_uri })).status;
    assert.deepEqual([await status(usual), await status(listed)], expected, redirect_uri);
  }
});

test('nothing that a stranger sends reaches the store or crashes a handler', async (t) => {
  const oauth = await startOAuth(t);
  const { client_id } = await oauth.register({ redirect_uris: [redirect_uri], token_endpoint_auth_method: 'none' });
  const request = await oauth.form({ client_id, redirect_uri });
  const names =
    'client_id client_secret redirect_uri code code_verifier grant_type refresh_token token request passphrase resource scope state';
  const value = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom(client_id, request, redirect_uri, 'refresh_token', 'authorization_code', 'a.b.c'),
  );
  const fields = fc.dictionary(fc.constantFrom(...names.split(' ')), value, { size: 'medium' });
  const path = fc.constantFrom('/authorize', '/consent', '/token', '/revoke', '/register');
  const likely = { client_id, request, grant_type: 'refresh_token', refresh_token: request, token: request };
  await fc.assert(
    fc.asyncProperty(
      path,
      fields,
      async (where, sent) => (await oauth.post(where, { ...likely, ...sent })).status < 500,
    ),
    { seed: 4, numRuns: 150 },
  );
  assert.deepEqual(oauth.runtime.counts, { reads: 0, writes: 0, blobReads: 0, blobWrites: 0 });
});
