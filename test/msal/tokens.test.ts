import assert from 'node:assert/strict';
import { request as forward } from 'node:http';
import { test } from 'node:test';
import { keepAlive } from '../../lib/msal/keepalive.ts';
import { readSignIn, restorePrevious, saveRefresh } from '../../lib/msal/store.ts';
import { DAY, MINUTE } from '../../lib/platform/clock.ts';
import { FORMAT } from '../../lib/platform/documents.ts';
import { ManualClock } from '../../lib/simulator/clock.ts';
import { serve } from '../graph/rig.ts';
import { startFunction } from '../support/functions.ts';
import { signedIn, signedOut, signIn } from './rig.ts';

const manual = () => ({ clock: new ManualClock(Date.now()) });
const authFailures = ({ logs }) => logs.filter(({ event }) => event === 'graph-auth-failure');
const stored = async ({ documents }) => (await documents.get('tokencache/msal')).data;

test('a valid access token is read once, and never refreshed', async (t) => {
  const { another, read, simulator } = await signedIn(t);
  const { tool, runtime, graph } = await another();
  await tool((me) => read(me).then(() => read(me)));
  assert.deepEqual([simulator.signIn.counts.refresh, runtime.counts.reads], [0, 3]);
  assert.equal((await graph.signInHealth()).state, 'ok');
});

test('with nobody signed in, a request says so and spends no quota', async (t) => {
  const { tool, read, simulator, graph, runtime } = await signedOut(t);
  await assert.rejects(tool(read), { kind: 'signed-out', message: /onenote-mcp bootstrap/ });
  assert.deepEqual([simulator.signIn.counts.requests, runtime.counts.writes], [0, 0]);
  assert.equal((await graph.signInHealth()).state, 'signed-out');
});

test('concurrent refreshes leave a usable token, and the previous cache', async (t) => {
  const { another, read, simulator, runtime, clock } = await signedIn(t, manual());
  const clients = await Promise.all([another(), another(), another()]);
  clock.advance(61 * MINUTE);
  await Promise.all(clients.flatMap(({ tool }) => [tool(read), tool(read)]));
  assert.equal(simulator.signIn.counts.refresh, 3);
  const { current, previous } = await stored(runtime);
  assert.notEqual(current.cache, previous.cache);
  assert.deepEqual(await keepAlive(runtime), { ok: true });
  await restorePrevious(runtime);
  assert.deepEqual(await keepAlive(runtime), { ok: true });
});

test('a token that Graph refuses is replaced once, and a write then lands once', async (t) => {
  const { tool, read, simulator, page, account } = await signedIn(t);
  await tool(read);
  simulator.signIn.revoke('access');
  await tool((me) => me.patchPage(page.id, [{ target: 'body', action: 'append', content: '<p>Added</p>' }]));
  assert.equal(account.htmlOf(page).match(/Added/g).length, 1);
  simulator.inject({ status: 401, times: Infinity });
  for (let count = 0; count < 3; count++) await assert.rejects(tool(read), { kind: 'signed-out' });
  assert.equal(simulator.signIn.counts.refresh, 2);
});

test('a dead credential says to sign in again, keeps the cache, and a new sign-in reaches a running server', async (t) => {
  const { tool, read, simulator, runtime, graph, another } = await signedIn(t);
  const { cache } = await readSignIn(runtime);
  simulator.signIn.revoke();
  await assert.rejects(tool(read), { kind: 'signed-out', message: /AADSTS50173.*password change.*Sign in again/ });
  assert.equal((await readSignIn(runtime)).cache, cache);
  assert.equal((await graph.signInHealth()).state, 'signed-out');
  assert.equal(authFailures(runtime)[0].retryable, false);
  await signIn((await another()).runtime);
  assert.equal((await tool(read)).title, 'Page');
});

test('an outage of sign-in or of the store says to try again, and an unexpired token stays in use', async (t) => {
  const { tool, read, simulator, runtime, clock, graph } = await signedIn(t, manual());
  await tool(read);
  const before = await stored(runtime);
  clock.advance(56 * MINUTE);
  runtime.outage.documents = true;
  await tool(read);
  assert.equal((await graph.signInHealth()).state, 'unknown');
  clock.advance(5 * MINUTE);
  await assert.rejects(tool(read), { kind: 'store-unavailable' });
  runtime.outage.documents = false;
  for (const outage of ['unavailable', 'cut']) {
    simulator.signIn.outage = outage;
    await assert.rejects(tool(read), { kind: 'unavailable', message: /try again/ });
  }
  assert.deepEqual(await stored(runtime), before);
  assert.deepEqual(new Set(authFailures(runtime).map(({ retryable }) => retryable)), new Set([true]));
  simulator.signIn.outage = false;
  await tool(read);
});

test("a proxy's page, a hang or an empty answer is an outage, and changes nothing", async (t) => {
  const { simulator, another } = await signedOut(t);
  let answer = null;
  const { origin } = await serve(t, (request, response) => {
    if (answer) return answer[0] && response.writeHead(answer[0]).end(answer[1]);
    const { method, headers, url } = request;
    request.pipe(forward(new URL(url, simulator.authority), { method, headers }, (reply) => reply.pipe(response)));
  });
  await signIn((await another({ ONENOTE_AUTHORITY: `${origin}/common` })).runtime);
  const { runtime } = await another({ GRAPH_TIMEOUT_SECONDS: '0.2' });
  const before = await stored(runtime);
  for (answer of [[400, '<html>'], [200, '<html>'], [200, '{}'], [400, '{"error":"temporarily_unavailable"}'], []]) {
    assert.equal((await keepAlive(runtime)).retryable, true, String(answer));
    assert.deepEqual(await stored(runtime), before);
  }
});

test('an empty cache never replaces a full one', async (t) => {
  const { runtime } = await signedIn(t);
  const full = await readSignIn(runtime);
  for (const cache of ['', '{}', JSON.stringify({ ...JSON.parse(full.cache), RefreshToken: {} })]) {
    await assert.rejects(saveRefresh(runtime, { ...full, cache }), { kind: 'unavailable' });
  }
  assert.deepEqual(await readSignIn(runtime), full);
  assert.equal(runtime.logs.filter(({ event }) => event === 'token-cache-write-refused').length, 3);
});

test('a slow refresh never undoes a new sign-in, and the replaced one outlives refreshes', async (t) => {
  const { runtime } = await signedIn(t);
  const first = await readSignIn(runtime);
  await signIn(runtime);
  await saveRefresh(runtime, first);
  assert.notEqual((await readSignIn(runtime)).id, first.id);
  await keepAlive(runtime);
  await restorePrevious(runtime);
  assert.deepEqual(await readSignIn(runtime), first);
});

test('the wider scopes are asked for only with a site or group', async (t) => {
  const { simulator, another } = await signedIn(t, { quirks: { workAccount: true } });
  const asked = () => simulator.signIn.lastScopes.filter((scope) => scope.includes('Notes'));
  assert.deepEqual(asked(), ['https://graph.microsoft.com/Notes.Read', 'https://graph.microsoft.com/Notes.ReadWrite']);
  await signIn((await another({ ONENOTE_LOCATIONS: 'me,groups/g' })).runtime);
  await keepAlive((await another()).runtime);
  assert.ok(asked().includes('https://graph.microsoft.com/Notes.ReadWrite.All'));
});

test('keepalive slides the 90 days, and is not ok until the new token is stored', async (t) => {
  const { runtime, clock, simulator } = await signedIn(t, manual());
  for (let count = 0; count < 2; count++) {
    clock.advance(80 * DAY);
    assert.deepEqual(await keepAlive(runtime), { ok: true });
  }
  assert.deepEqual((await runtime.documents.get('onenoteMirror/default/status/keepalive')).data, {
    format: FORMAT,
    at: clock.now(),
    ok: true,
  });
  const underWay = keepAlive(runtime);
  runtime.outage.documents = true;
  assert.equal((await underWay).retryable, true);
  assert.equal(simulator.signIn.counts.refresh, 3);
  assert.doesNotMatch(JSON.stringify(runtime.logs), /(access|refresh)-[\da-f]{8}|@/);
});

test('the keepalive function tells success, an outage and a dead credential apart', async (t) => {
  const { env, simulator } = await signedIn(t);
  const keepalive = await startFunction({ source: 'functions/keepalive.ts', target: 'keepalive', env });
  t.after(() => keepalive.close());
  const call = async () => {
    const response = await fetch(keepalive.url, { method: 'POST' });
    return [response.status, (await response.json()).retryable];
  };
  assert.deepEqual(await call(), [200, undefined]);
  assert.equal(simulator.signIn.counts.refresh, 1);
  simulator.signIn.outage = 'unavailable';
  assert.deepEqual(await call(), [503, true]);
  simulator.signIn.outage = false;
  simulator.signIn.revoke();
  assert.deepEqual(await call(), [500, false]);
  await keepalive.logged(({ event, retryable }) => event === 'graph-auth-failure' && !retryable);
});

test('a token that Graph took and then refuses is replaced, however soon after the last', async (t) => {
  const { tool, read, simulator } = await signedIn(t);
  for (const refreshes of [1, 2]) {
    simulator.signIn.revoke('access');
    await tool(read);
    assert.equal(simulator.signIn.counts.refresh, refreshes);
  }
});
