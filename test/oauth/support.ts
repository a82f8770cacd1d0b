import assert from 'node:assert/strict';
import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { oauthApp } from '../../lib/oauth/app.ts';
import { ManualClock } from '../../lib/simulator/clock.ts';
import { testRuntime } from '../support/runtime.ts';

export const PASSPHRASE = 'velvet harbour café moon ladder';
export const SECRETS = { MCP_TOKEN_SIGNING_KEY: hash('sha256', 'signing key'), MCP_OWNER_PASSPHRASE: PASSPHRASE };
export const CLAUDE = {
  client_id: 'https://claude.ai/oauth/mcp-oauth-client-metadata',
  redirect_uri: 'https://claude.ai/api/mcp/auth_callback',
};

/** A loopback server that lasts as long as the test. */
export async function listen(t, handler = undefined) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** For what fetch will not do: forge a Host, or leave a body unfinished. */
export async function rawRequest(url, { body = undefined, unfinished = false, ...options }) {
  const outgoing = request(url, { agent: false, ...options });
  if (unfinished) outgoing.write(body);
  else outgoing.end(body);
  const [reply] = await once(outgoing, 'response');
  const content = await (reply.headers['content-type']?.includes('json') ? json : text)(reply);
  outgoing.on('error', () => {}).destroy();
  return { status: reply.statusCode, headers: reply.headers, body: content };
}

const form = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined));
export const hiddenRequest = (html) => html.match(/name="request" value="([^"]+)"/)[1];
export const sentBack = (reply) => Object.fromEntries(new URL(reply.headers.get('location')).searchParams);

/** Plays the client and the owner against an authorization server. Redirects are read and never followed. */
export function flows(url, passphrase = PASSPHRASE) {
  const verifier = randomBytes(32).toString('base64url');
  const post = (path, fields, headers = {}) =>
    fetch(`${url}${path}`, { method: 'POST', body: form(fields), headers, redirect: 'manual' });
  const withBody = async (reply) => ({ status: reply.status, headers: reply.headers, ...(await reply.json()) });
  const token = (fields, headers) => post('/token', { client_id: CLAUDE.client_id, ...fields }, headers).then(withBody);

  const steps = {
    url,
    verifier,
    post,
    token,
    register: (metadata) =>
      fetch(`${url}/register`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(metadata),
      }).then(withBody),
    authorize(asked = {}) {
      const pkce = { code_challenge: hash('sha256', verifier, 'base64url'), code_challenge_method: 'S256' };
      const query = form({ ...CLAUDE, ...pkce, response_type: 'code', state: 'a b&c', ...asked });
      return fetch(`${url}/authorize?${query}`, { redirect: 'manual' });
    },
    form: async (asked = {}) => hiddenRequest(await (await steps.authorize(asked)).text()),
    consent: async (asked = {}, answer = {}, headers = {}) =>
      post('/consent', { request: await steps.form(asked), passphrase, ...answer }, headers),
    code: async (asked = {}, answer = {}) => sentBack(await steps.consent(asked, answer)).code,
    exchange: (code, fields = {}, headers = {}) =>
      token({ grant_type: 'authorization_code', code, code_verifier: verifier, ...fields }, headers),
    refresh: (refresh_token, fields = {}) => token({ grant_type: 'refresh_token', refresh_token, ...fields }),
    async connect(asked = {}, answer = {}) {
      const tokens = await steps.exchange(await steps.code(asked, answer), {
        client_id: asked.client_id ?? CLAUDE.client_id,
      });
      assert.equal(tokens.status, 200);
      return tokens;
    },
  };
  return steps;
}

/** The oauth app in this process. `another()` starts a second instance on the same store. */
export async function startOAuth(t, { env = {}, clock = new ManualClock() } = {}) {
  const { server, url } = await listen(t);
  const settings = { ...SECRETS, MCP_PUBLIC_URL: 'http://127.0.0.1:1', MCP_OAUTH_URL: url, ...env };
  const runtime = await testRuntime({ env: settings, clock });
  t.after(() => runtime.close());
  server.on('request', oauthApp(runtime));
  const shared = { ...settings, ONENOTE_MCP_DATA_DIR: runtime.settings.ONENOTE_MCP_DATA_DIR };
  const another = (changes = {}) => startOAuth(t, { env: { ...shared, ...changes }, clock });
  return { ...flows(url), runtime, clock, env: shared, another };
}

export const assertRefused = (reply, error, status = 400) =>
  assert.deepEqual([reply.status, reply.error, reply.access_token], [status, error, undefined]);

/** Where an SDK client keeps its OAuth state. `kept` shows it to the test. */
export function provider({ redirect, information = undefined, metadataUrl = undefined, method = 'none' }) {
  const kept = { information };
  const keep = (name) => (value) => {
    kept[name] = value;
  };
  return {
    kept,
    redirectUrl: redirect,
    clientMetadataUrl: metadataUrl,
    clientMetadata: { client_name: 'Test client', redirect_uris: [redirect], token_endpoint_auth_method: method },
    state: () => 'some state',
    clientInformation: () => kept.information,
    saveClientInformation: keep('information'),
    tokens: () => kept.tokens,
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep('discovery'),
    saveTokens: keep('tokens'),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep('verifier'),
    redirectToAuthorization: keep('authorizationUrl'),
  };
}
