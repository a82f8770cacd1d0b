import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decodeJwt, exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { HOUR, MINUTE, SECOND } from '../../lib/platform/clock.ts';
import { TOOLS } from '../../lib/tools/catalogue.ts';
import { assertRefused, CLAUDE, listen } from '../oauth/support.ts';
import { JSON_HEADERS, message, startMcp } from './support.ts';

function assertChallenged({ status, headers }, error = 'invalid_token') {
  assert.equal(status, error === 'invalid_token' ? 401 : 403);
  assert.match(headers.get('www-authenticate'), new RegExp(`^Bearer error="${error}".* resource_metadata="http`));
}

const newPage = ({ section }) => ({ sectionId: section.id, title: 'New', markdown: 'text' });

test('only a live access token for this resource, in the header, is let in', async (t) => {
  const mcp = await startMcp(t);
  const { access_token, refresh_token } = await mcp.oauth.connect();
  const claims = decodeJwt(access_token);
  const elsewhere = await mcp.oauth.another({ MCP_PUBLIC_URL: 'https://other.example' });
  for (const token of [
    refresh_token,
    await mcp.oauth.form(),
    await mcp.oauth.code(),
    (await mcp.oauth.register({ redirect_uris: [CLAUDE.redirect_uri] })).client_id,
    new UnsecuredJWT(claims).encode(),
    await new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).sign(new Uint8Array(32)),
    (await elsewhere.connect()).access_token,
    'nonsense',
  ]) {
    assertChallenged(await mcp.ping(token));
  }
  const body = JSON.stringify(message('ping'));
  assert.equal(
    (await fetch(`${mcp.url}?access_token=${access_token}`, { method: 'POST', headers: JSON_HEADERS, body })).status,
    401,
  );

  mcp.clock.advance(8 * HOUR - SECOND);
  assert.equal((await mcp.ping(access_token)).status, 200);
  mcp.clock.advance(SECOND);
  assertChallenged(await mcp.ping(access_token));
});

test('a redeploy disconnects nobody, and a new signing key disconnects everybody', async (t) => {
  const mcp = await startMcp(t);
  const tokens = await mcp.oauth.connect();
  assert.ok((await (await mcp.another()).call(tokens.access_token)).ok);
  const newKey = { MCP_TOKEN_SIGNING_KEY: 'another key of thirty-two characters' };
  assertChallenged(await (await mcp.another(newKey)).ping(tokens.access_token));
  assertRefused(await (await mcp.oauth.another(newKey)).refresh(tokens.refresh_token), 'invalid_grant');
});

test('revoking one grant stops its tool calls within a minute, and no others', async (t) => {
  const mcp = await startMcp(t);
  const [token, other] = [await mcp.token(), await mcp.token()];
  assert.ok((await mcp.call(token)).ok);
  await mcp.oauth.post('/revoke', { ...CLAUDE, token });
  assertChallenged(await (await mcp.another()).call(token));
  mcp.clock.advance(55 * SECOND);
  assertChallenged(await mcp.call(token));
  assertChallenged(await mcp.ping(token));
  assert.ok((await mcp.call(other)).ok);
});

test('calls share one check of their grant', async (t) => {
  const mcp = await startMcp(t);
  const token = await mcp.token();
  // No such tool exists, so every read counted here is the guard's own.
  await Promise.all(Array.from({ length: 10 }, () => mcp.call(token, 'no_such_tool')));
  mcp.clock.advance(45 * SECOND);
  await mcp.call(token, 'no_such_tool');
  assert.partialDeepStrictEqual(mcp.runtime.counts, { reads: 1, writes: 0 });
});

test('a read-only grant reads, and is refused every tool that writes, in a batch too', async (t) => {
  const mcp = await startMcp(t);
  const token = await mcp.token({ access: 'read' });
  assert.ok((await mcp.call(token)).ok);
  const writers = TOOLS.filter(({ access }) => access === 'write').map(({ name }) => name);
  for (const name of [...writers, 'save_transcript'])
    assertChallenged(await mcp.call(token, name, newPage(mcp)), 'insufficient_scope');
  const batch = [message('ping'), message('tools/call', { name: 'create_page', arguments: newPage(mcp) }, 2)];
  assertChallenged(await mcp.send(token, batch), 'insufficient_scope');
  assert.equal(mcp.simulator.account.pages().length, 1);
  assert.partialDeepStrictEqual(mcp.runtime.logs, [
    { event: 'tool-call', tool: 'create_page', outcome: 'insufficient_scope' },
  ]);
  assert.ok((await mcp.call(await mcp.token(), 'create_page', newPage(mcp))).ok);
});

test('ONENOTE_READ_ONLY hides and refuses the writers, whatever was granted', async (t) => {
  const mcp = await startMcp(t, { ONENOTE_READ_ONLY: 'true' });
  const token = await mcp.token();
  const { tools } = (await mcp.send(token, message('tools/list'))).body.result;
  assert.ok(tools.length > 0 && !tools.some(({ name }) => name === 'create_page'));
  assert.equal((await mcp.call(token, 'create_page', newPage(mcp))).ok, false);
  assert.equal(mcp.simulator.account.pages().length, 1);
});

test('in a store outage a grant that was good goes on reading, and all else waits', async (t) => {
  const mcp = await startMcp(t);
  const [seen, unseen, revoked] = [await mcp.token(), await mcp.token(), await mcp.token()];
  await mcp.oauth.post('/revoke', { ...CLAUDE, token: revoked });
  await Promise.all([mcp.call(seen), mcp.call(revoked)]);
  mcp.clock.advance(10 * MINUTE);
  const justIssued = await mcp.token();

  mcp.runtime.outage.documents = true;
  for (const token of [seen, justIssued]) assert.ok((await mcp.call(token)).ok);
  assert.match((await mcp.call(seen, 'create_page', newPage(mcp))).text, /cannot be confirmed/);
  assert.match((await mcp.call(unseen)).text, /cannot be confirmed/);
  assertChallenged(await mcp.call(revoked));

  mcp.runtime.outage.documents = false;
  assert.ok((await mcp.call(unseen)).ok);
  mcp.clock.advance(15 * SECOND);
  assert.ok((await mcp.call(seen, 'create_page', newPage(mcp))).ok);
});

test("an outside provider's tokens work for listed subjects only, and ours stop working", async (t) => {
  const [keys, strangerKeys] = [await generateKeyPair('ES256'), await generateKeyPair('ES256')];
  const keySet = JSON.stringify({ keys: [await exportJWK(keys.publicKey)] });
  let providerStatus = 500;
  const provider = await listen(t, (_req, res) => res.writeHead(providerStatus).end(keySet));
  const mcp = await startMcp(t, {
    AUTH_ISSUER: 'https://id.example/',
    AUTH_JWKS_URL: provider.url,
    AUTH_AUDIENCE: 'notes',
    AUTH_ALLOWED_SUBJECTS: 'idp|ann',
  });
  const good = {
    iss: 'https://id.example/',
    aud: 'notes',
    sub: 'idp|ann',
    scope: 'notes:read',
    exp: mcp.clock.now() / SECOND + 60,
  };
  const sign = (claims = {}, key = keys.privateKey, alg = 'ES256') =>
    new SignJWT({ ...good, ...claims }).setProtectedHeader({ alg }).sign(key);

  assert.equal((await mcp.ping(await sign())).status, 503, "the provider's outage is not the token's fault");
  providerStatus = 200;
  assert.ok((await mcp.call(await sign())).ok);
  assert.ok((await mcp.call(await sign({ scope: undefined, scp: ['notes:write'] }), 'create_page', newPage(mcp))).ok);
  assertChallenged(await mcp.call(await sign(), 'create_page', newPage(mcp)), 'insufficient_scope');
  assertChallenged(await mcp.call(await sign({ scope: 'openid' })), 'insufficient_scope');
  assert.equal((await mcp.ping(await sign({ sub: 'idp|bob' }))).status, 403);
  for (const claims of [
    { aud: 'other' },
    { iss: 'https://evil.example/' },
    { exp: 1 },
    { exp: undefined },
    { sub: undefined },
  ]) {
    assertChallenged(await mcp.ping(await sign(claims)));
  }
  const forged = [
    await sign({}, strangerKeys.privateKey),
    await sign({}, Buffer.from(keySet), 'HS256'),
    new UnsecuredJWT(good).encode(),
  ];
  for (const token of [...forged, await mcp.token()]) assertChallenged(await mcp.ping(token));
  const metadata = await (await fetch(`${mcp.origin}/.well-known/oauth-protected-resource`)).json();
  assert.deepEqual(metadata.authorization_servers, ['https://id.example/']);
});
