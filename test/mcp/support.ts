import { mcpApp } from '../../lib/mcp/http.ts';
import { openNotes } from '../../lib/notes/notes.ts';
import { BRISK_QUIRKS } from '../../lib/simulator/quirks.ts';
import { startSimulator } from '../../lib/simulator/server.ts';
import { listen, startOAuth } from '../oauth/support.ts';
import { testRuntime } from '../support/runtime.ts';

export const JSON_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
export const bearer = (token) => ({ ...JSON_HEADERS, authorization: `Bearer ${token}` });
export const message = (method, params = {}, id = 1) => ({ jsonrpc: '2.0', id, method, params });

/** Plain JSON-RPC over HTTP, so that statuses and headers can be seen. */
export function endpointAt(url) {
  async function send(token, body, headers = {}) {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    const reply = await fetch(url, { method: 'POST', headers: { ...bearer(token), ...headers }, body: text });
    return { status: reply.status, headers: reply.headers, body: await reply.json().catch(() => undefined) };
  }
  return {
    url,
    send,
    ping: (token, headers = {}) => send(token, message('ping'), headers),
    async call(token, name = 'list_notebooks', args = {}) {
      const reply = await send(token, message('tools/call', { name, arguments: args }));
      const { content = [], isError } = reply.body.result ?? {};
      return {
        ...reply,
        ok: reply.status === 200 && content.length > 0 && !isError,
        text: content.map(({ text }) => text).join('\n'),
      };
    },
  };
}

/** A simulated account with one page, and the settings that point at it. */
export async function smallAccount(t, { clock = undefined, name = 'Home', html = '<p>Hello</p>' } = {}) {
  const simulator = await startSimulator({ clock, quirks: BRISK_QUIRKS });
  t.after(() => simulator.close());
  const section = simulator.account.addSection(simulator.account.addNotebook(name), name);
  const page = simulator.account.addPage(section, { title: name, html });
  return {
    simulator,
    section,
    page,
    env: { GRAPH_BASE_URL: simulator.graphUrl, ONENOTE_ACCESS_TOKEN: simulator.accessToken },
  };
}

/** Both apps in this process, on one store and one manual clock. `another()` starts a second mcp instance. */
export async function startMcp(t, env = {}) {
  const first = await listen(t);
  const oauth = await startOAuth(t, { env: { MCP_PUBLIC_URL: first.url, ...env } });
  const account = await smallAccount(t, { clock: oauth.clock });
  async function instance({ server, url }, changes = {}) {
    const runtime = await testRuntime({ env: { ...oauth.env, ...account.env, ...changes }, clock: oauth.clock });
    t.after(() => runtime.close());
    const app = mcpApp(runtime, openNotes(runtime));
    server.on('request', app);
    return { ...endpointAt(`${url}/mcp`), origin: url, runtime, app };
  }
  return {
    ...account,
    ...(await instance(first)),
    oauth,
    clock: oauth.clock,
    token: async (answer = {}) => (await oauth.connect({}, answer)).access_token,
    another: async (changes = {}) => instance(await listen(t), changes),
  };
}

/** A request as a 2026-07-28 client writes it. */
export function modernMessage(method, params = {}, id = 1, version = '2026-07-28') {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': version,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  return message(method, { ...params, _meta }, id);
}
