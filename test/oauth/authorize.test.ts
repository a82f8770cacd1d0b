import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { OAuthMetadataSchema } from '@modelcontextprotocol/sdk/shared/auth.js';
import { MINUTE } from '../../lib/platform/clock.ts';
import { CLAUDE, hiddenRequest, PASSPHRASE, sentBack, startOAuth } from './support.ts';

const TURN_MS = 25;

function assertStays(reply, status) {
  assert.deepEqual([reply.status, reply.headers.get('location')], [status, null]);
}

test('the metadata names a path-free issuer, whatever the request claims, and endpoints that exist', async (t) => {
  const { url } = await startOAuth(t);
  const reply = await fetch(`${url}/.well-known/oauth-authorization-server`, {
    headers: { 'x-forwarded-host': 'evil.example' },
  });
  const metadata = OAuthMetadataSchema.parse(await reply.json());
  assert.equal(metadata.issuer, url);
  assert.deepEqual(metadata.code_challenge_methods_supported, ['S256']);
  for (const name of ['authorization', 'token', 'registration', 'revocation']) {
    assert.equal((await fetch(metadata[`${name}_endpoint`], { method: 'POST' })).status, 400, name);
  }
});

test('the consent page names the client, the host and the access, and cannot be framed or cached', async (t) => {
  const reply = await (await startOAuth(t)).authorize();
  assert.match(await reply.text(), /Claude.*claude\.ai.*read and change your notes/s);
  assert.equal(reply.headers.get('cache-control'), 'no-store');
  assert.equal(reply.headers.get('x-frame-options'), 'DENY');
  assert.match(reply.headers.get('content-security-policy'), /default-src 'none'.*frame-ancestors 'none'/);
});

test('approval leaves by 303 with the code, the state and the issuer; denial needs no passphrase', async (t) => {
  const oauth = await startOAuth(t);
  const approved = await oauth.consent();
  assert.equal(approved.status, 303);
  assert.ok(approved.headers.get('location').startsWith(`${CLAUDE.redirect_uri}?code=`));
  assert.deepEqual({ ...sentBack(approved), code: '' }, { code: '', state: 'a b&c', iss: oauth.url });
  const denied = await oauth.consent({}, { decision: 'deny', passphrase: '' });
  assert.deepEqual(sentBack(denied), { error: 'access_denied', state: 'a b&c', iss: oauth.url });
  assert.equal(oauth.runtime.logs.filter(({ event }) => event === 'consent-granted').length, 1);
});

test('a wrong or missing passphrase gives no code, and the page keeps the choice for another try', async (t) => {
  const oauth = await startOAuth(t);
  for (const passphrase of ['wrong', '', undefined, PASSPHRASE.slice(0, -1), `${PASSPHRASE}x`]) {
    assertStays(await oauth.consent({}, { passphrase }), 403);
  }
  const again = await (await oauth.consent({}, { passphrase: 'wrong', access: 'read' })).text();
  assert.match(again, /value="read" checked.*not the passphrase/s);
  const asPasted = ` ${PASSPHRASE.normalize('NFD')}\n`;
  assert.ok(sentBack(await oauth.post('/consent', { request: hiddenRequest(again), passphrase: asPasted })).code);
});

/** An instance that has seen seven wrong guesses. From then on, a turn to be compared lasts until the test ends it. */
async function afterGuessing(t, env) {
  const seen = { pauses: [], turns: [], holding: false };
  function sleep(ms) {
    if (ms > TURN_MS) seen.pauses.push(ms);
    else if (seen.holding) return new Promise((resolve) => seen.turns.push(resolve));
    return Promise.resolve();
  }
  const oauth = await startOAuth(t, { env, clock: { now: Date.now, sleep } });
  const request = await oauth.form();
  const attempt = (passphrase, address = '', signal = undefined) =>
    fetch(`${oauth.url}/consent`, {
      method: 'POST',
      body: new URLSearchParams({ request, passphrase }),
      headers: { 'x-forwarded-for': address },
      redirect: 'manual',
      signal,
    }).then(
      ({ status }) => status,
      () => 'hung up',
    );
  for (let guess = 0; guess < 7; guess++) await attempt('wrong');
  seen.holding = true;

  return {
    ...seen,
    attempt,
    logs: oauth.runtime.logs,
    /** Resolves once the attempt is waiting. */
    async begin(...args) {
      const before = seen.pauses.length;
      const status = attempt(...args);
      while (seen.pauses.length === before) await nextTurn();
      return { status };
    },
    endTurns() {
      seen.holding = false;
      for (const end of seen.turns) end();
    },
  };
}

const statusesOf = (attempts) => Promise.all(attempts.map(({ status }) => status));

test("guesses are slowed and compared one at a time, and an owner at the guesser's address gets in", async (t) => {
  const { pauses, turns, begin, endTurns } = await afterGuessing(t, {});
  assert.deepEqual(pauses, [250, 500, 1000, 2000, 2000]);
  const attempts = [];
  for (let n = 0; n < 20; n++) attempts.push(await begin('wrong', `10.0.0.${n}`));
  attempts.push(await begin(PASSPHRASE));
  assert.equal(turns.length, 1, 'forged addresses share one queue');
  endTurns();
  assert.deepEqual(await statusesOf(attempts), [...Array(20).fill(403), 303]);
});

test('a guess whose sender hung up is not compared, and takes no turn', async (t) => {
  const { begin, endTurns, logs } = await afterGuessing(t, {});
  const [first, sender] = [await begin('wrong'), new AbortController()];
  await begin(PASSPHRASE, '', sender.signal);
  sender.abort();
  while (!logs.some(({ status }) => status === 'abandoned')) await nextTurn();
  const last = await begin('wrong');
  endTurns();
  assert.deepEqual(await statusesOf([first, last]), [403, 403]);
  assert.ok(!logs.some(({ event }) => event === 'consent-granted'));
});

test('deployed, one network may have 250 guesses waiting, and the owner does not wait behind them', async (t) => {
  const env = {
    MCP_OAUTH_URL: 'https://oauth.example',
    GOOGLE_CLOUD_PROJECT: 'demo-guesses',
    FIRESTORE_EMULATOR_HOST: '127.0.0.1:1',
  };
  const { attempt, begin, turns, endTurns } = await afterGuessing(t, env);
  const attempts = [];
  for (let n = 0; n < 250; n++) attempts.push(await begin('wrong', `192.0.2.1, 2001:db8:0:1::${n}`));
  assert.equal(await attempt('wrong', '2001:db8:0:1::ffff'), 429);
  const owner = await begin(PASSPHRASE, '192.0.2.1');
  turns[1]();
  assert.equal(await owner.status, 303);
  endTurns();
  assert.deepEqual(await statusesOf(attempts), Array(250).fill(403));
});

test('a form that was edited, has expired or comes from another site is refused', async (t) => {
  const oauth = await startOAuth(t);
  const request = await oauth.form();
  const [header, payload, signature] = request.split('.');
  const claims = { ...JSON.parse(Buffer.from(payload, 'base64url')), redirect: 'https://evil.example/' };
  const edited = [header, Buffer.from(JSON.stringify(claims)).toString('base64url'), signature].join('.');
  for (const forged of [edited, undefined, await oauth.code()])
    assertStays(await oauth.consent({}, { request: forged }), 400);
  for (const headers of [{ origin: 'https://evil.example' }, { origin: 'null' }, { 'sec-fetch-site': 'cross-site' }]) {
    assertStays(await oauth.consent({}, {}, headers), 403);
  }
  oauth.clock.advance(31 * MINUTE);
  assertStays(await oauth.consent({}, { request }), 400);
});

test('the grant is what was asked for or less, and the form cannot widen it', async (t) => {
  const oauth = await startOAuth(t);
  for (const [scope, access, granted] of [
    [undefined, undefined, 'notes:read notes:write'],
    ['claudeai offline_access', 'write', 'notes:read notes:write'],
    ['notes:read notes:write', 'read', 'notes:read'],
    ['notes:read offline_access', 'write', 'notes:read'],
  ]) {
    assert.equal((await oauth.connect({ scope }, { access })).scope, granted);
  }
});

test("an unknown client or a redirect that is not the client's own is never redirected to", async (t) => {
  const oauth = await startOAuth(t);
  const claudeCode = 'https://claude.ai/oauth/claude-code-client-metadata';
  for (const asked of [
    { client_id: undefined },
    { client_id: 'http://evil.example/client.json' },
    { client_id: 'https://evil.example/client.json', redirect_uri: 'https://evil.example/' },
    { client_id: 'https://evil.example/client.json', redirect_uri: undefined },
    { redirect_uri: undefined },
    { redirect_uri: 'https://evil.example/api/mcp/auth_callback' },
    { redirect_uri: `${CLAUDE.redirect_uri}/more` },
    { redirect_uri: `${CLAUDE.redirect_uri}?next=1` },
    { client_id: claudeCode, redirect_uri: 'http://localhost:5000/other' },
    { client_id: claudeCode, redirect_uri: 'http://user@localhost:5000/callback' },
    { client_id: claudeCode, redirect_uri: 'http://localhost:5000/callback#fragment' },
    { client_id: claudeCode, redirect_uri: 'http://localhost.evil.example/callback' },
    { client_id: 'https://chatgpt.com/oauth/client.json', redirect_uri: 'https://chatgpt.com/connector/oauth/../../x' },
  ]) {
    assertStays(await oauth.authorize(asked), 400);
  }
});

test('other faults go back to the client with its state', async (t) => {
  const oauth = await startOAuth(t);
  for (const [asked, expected] of [
    [{ code_challenge: undefined }, 'invalid_request'],
    [{ code_challenge_method: 'plain' }, 'invalid_request'],
    [{ code_challenge_method: undefined }, 'invalid_request'],
    [{ response_type: 'token' }, 'unsupported_response_type'],
    [{ resource: 'https://other.example/mcp' }, 'invalid_target'],
  ]) {
    const { error, state, iss } = sentBack(await oauth.authorize(asked));
    assert.deepEqual({ error, state, iss }, { error: expected, state: 'a b&c', iss: oauth.url });
  }
});
