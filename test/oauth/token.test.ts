import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY, HOUR, MINUTE, SECOND } from '../../lib/platform/clock.ts';
import { assertRefused, CLAUDE, startOAuth } from './support.ts';

const OTHER_CLIENT = { client_id: 'https://chatgpt.com/oauth/client.json' };

test('a code works once across instances, and replaying it revokes what it bought', async (t) => {
  const first = await startOAuth(t);
  const second = await first.another();
  const code = await first.code();
  const replies = await Promise.all(
    [first, second, first, second].map((at) => at.exchange(code, { code_verifier: first.verifier })),
  );
  const [won, ...lost] = replies.sort((a, b) => a.status - b.status);
  assert.deepEqual([won.status, won.expires_in, won.headers.get('cache-control')], [200, 8 * 3600, 'no-store']);
  for (const reply of lost) assertRefused(reply, 'invalid_grant');
  assertRefused(await first.refresh(won.refresh_token), 'invalid_grant');
  assertRefused(await first.exchange(code), 'invalid_grant');
});

test('a wrong verifier, redirect, client or audience is refused, and does not spend the code', async (t) => {
  const oauth = await startOAuth(t);
  const code = await oauth.code();
  assertRefused(await oauth.exchange(code, { code_verifier: 'x'.repeat(43) }), 'invalid_grant');
  assertRefused(await oauth.exchange(code, { code_verifier: undefined }), 'invalid_request');
  assertRefused(
    await oauth.exchange(code, { redirect_uri: 'https://claude.com/api/mcp/auth_callback' }),
    'invalid_grant',
  );
  assertRefused(await oauth.exchange(code, OTHER_CLIENT), 'invalid_grant');
  assertRefused(await oauth.exchange(code, { resource: 'https://other.example/mcp' }), 'invalid_target');
  assertRefused(await oauth.exchange(code, { grant_type: 'client_credentials' }), 'unsupported_grant_type');
  assertRefused(await oauth.exchange(await oauth.form()), 'invalid_grant');
  assert.equal((await oauth.exchange(code, { ...CLAUDE, resource: `${oauth.env.MCP_PUBLIC_URL}/mcp/` })).status, 200);
});

test('a code lasts 60 seconds', async (t) => {
  const oauth = await startOAuth(t);
  const [early, late] = [await oauth.code(), await oauth.code()];
  oauth.clock.advance(59 * SECOND);
  assert.equal((await oauth.exchange(early)).status, 200);
  oauth.clock.advance(2 * SECOND);
  assertRefused(await oauth.exchange(late), 'invalid_grant');
});

test('refresh tokens rotate, tolerate reuse for two minutes, and revoke the grant when reused later', async (t) => {
  const oauth = await startOAuth(t);
  const first = (await oauth.connect()).refresh_token;
  const second = (await oauth.refresh(first)).refresh_token;
  oauth.clock.advance(100 * SECOND);
  const third = (await oauth.refresh(second)).refresh_token;
  assert.equal(new Set([first, second, third]).size, 3);
  oauth.clock.advance(19 * SECOND);
  assert.equal((await oauth.refresh(first)).refresh_token, third);
  oauth.clock.advance(2 * SECOND);
  assert.equal((await oauth.refresh(second)).refresh_token, third);
  assertRefused(await oauth.refresh(first), 'invalid_grant');
  assertRefused(await oauth.refresh(third), 'invalid_grant');
});

test('the token before the current one yields the current one for a day, and using it does not extend the day', async (t) => {
  const oauth = await startOAuth(t);
  const stale = (await oauth.connect()).refresh_token;
  const current = (await oauth.refresh(stale)).refresh_token;
  for (const wait of [8 * MINUTE, DAY - 9 * MINUTE]) {
    oauth.clock.advance(wait);
    assert.equal((await oauth.refresh(stale)).refresh_token, current);
  }
  oauth.clock.advance(MINUTE);
  assertRefused(await oauth.refresh(stale), 'invalid_grant');
  assertRefused(await oauth.refresh(current), 'invalid_grant');
});

test('two windows that each keep their own tokens stay connected for a week', async (t) => {
  const oauth = await startOAuth(t);
  const windows = Array(2).fill(await oauth.connect());
  for (let turn = 0; turn < 42; turn++) {
    oauth.clock.advance(4 * HOUR);
    windows[turn % 2] = await oauth.refresh(windows[turn % 2].refresh_token);
    assert.equal(windows[turn % 2].status, 200);
  }
});

test('ten concurrent refreshes on two instances leave the client connected, whichever answer it keeps', async (t) => {
  const first = await startOAuth(t);
  const second = await first.another();
  const { refresh_token } = await first.connect();
  const replies = await Promise.all(
    Array.from({ length: 10 }, (_, n) => (n % 2 ? first : second).refresh(refresh_token)),
  );
  assert.deepEqual(
    replies.map(({ status }) => status),
    Array(10).fill(200),
  );
  assert.equal(new Set(replies.map((reply) => reply.refresh_token)).size, 1);
  first.clock.advance(DAY);
  assert.equal((await second.refresh(replies[3].refresh_token)).status, 200);
});

test('a connection slides for 30 days', async (t) => {
  const oauth = await startOAuth(t);
  let tokens = await oauth.connect();
  for (let month = 0; month < 3; month++) {
    oauth.clock.advance(29 * DAY);
    tokens = await oauth.refresh(tokens.refresh_token);
    assert.equal(tokens.status, 200);
  }
  oauth.clock.advance(30 * DAY);
  assertRefused(await oauth.refresh(tokens.refresh_token), 'invalid_grant');
});

test('lifetimes are settings', async (t) => {
  const env = {
    MCP_ACCESS_TOKEN_TTL_SECONDS: '5',
    MCP_PREVIOUS_REFRESH_TOKEN_TTL_SECONDS: '0',
    MCP_REFRESH_GRACE_SECONDS: '0',
    MCP_CODE_TTL_SECONDS: '2',
  };
  const oauth = await startOAuth(t, { env });
  const [tokens, code] = [await oauth.connect(), await oauth.code()];
  assert.equal((await oauth.refresh(tokens.refresh_token)).expires_in, 5);
  assertRefused(await oauth.refresh(tokens.refresh_token), 'invalid_grant');
  oauth.clock.advance(3 * SECOND);
  assertRefused(await oauth.exchange(code), 'invalid_grant');
});

test('a refresh is bound to its client, and never widens the grant', async (t) => {
  const oauth = await startOAuth(t);
  const { refresh_token, access_token } = await oauth.connect({}, { access: 'read' });
  assertRefused(await oauth.refresh(refresh_token, OTHER_CLIENT), 'invalid_grant');
  assertRefused(await oauth.refresh(access_token), 'invalid_grant');
  assertRefused(await oauth.refresh(refresh_token, { scope: 'notes:write' }), 'invalid_scope');
  assert.equal((await oauth.refresh(refresh_token, { scope: 'notes:read notes:write' })).scope, 'notes:read');
});

test('either token revokes its grant, for its own client only', async (t) => {
  const oauth = await startOAuth(t);
  for (const kind of ['access_token', 'refresh_token']) {
    const tokens = await oauth.connect();
    assert.equal((await oauth.post('/revoke', { ...OTHER_CLIENT, token: tokens[kind] })).status, 200);
    const { refresh_token } = await oauth.refresh(tokens.refresh_token);
    assert.equal((await oauth.post('/revoke', { ...CLAUDE, token: tokens[kind] })).status, 200);
    assertRefused(await oauth.refresh(refresh_token), 'invalid_grant');
  }
});

test('a store outage says to try again, and costs neither the code nor the connection', async (t) => {
  const oauth = await startOAuth(t);
  const [{ refresh_token }, code] = [await oauth.connect(), await oauth.code()];
  oauth.runtime.outage.documents = true;
  assertRefused(await oauth.refresh(refresh_token), 'temporarily_unavailable', 503);
  assertRefused(await oauth.exchange(code), 'temporarily_unavailable', 503);
  oauth.runtime.outage.documents = false;
  assert.equal((await oauth.refresh(refresh_token)).status, 200);
  assert.equal((await oauth.exchange(code)).status, 200);
});

test('the store holds one small document for a connection, and no part of a token', async (t) => {
  const oauth = await startOAuth(t);
  let tokens = await oauth.connect();
  for (let hour = 0; hour < 30; hour++) {
    oauth.clock.advance(3600 * SECOND);
    tokens = await oauth.refresh(tokens.refresh_token);
  }
  const stored = await Array.fromAsync(oauth.runtime.documents.list('onenoteMirror/default/grants'));
  const text = JSON.stringify(stored);
  assert.ok(stored.length === 1 && text.length < 500, text);
  for (const part of `${tokens.access_token}.${tokens.refresh_token}`.split('.')) assert.ok(!text.includes(part));
});
