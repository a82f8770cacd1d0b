import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as LegacyTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { smallAccount } from '../mcp/support.ts';
import { deploy } from '../oauth/deployment.ts';
import { flows, hiddenRequest, PASSPHRASE, provider, SECRETS, sentBack } from '../oauth/support.ts';
import { terminal } from '../support/cli.ts';

const INFO = { name: 'test', version: '1' };
const PINNED = { pin: '2026-07-28' };

const modern = (mode) => ({
  newClient: () => new Client(INFO, { versionNegotiation: { mode } }),
  Transport: StreamableHTTPClientTransport,
  era: 'modern',
});
const legacy = { newClient: () => new LegacyClient(INFO), Transport: LegacyTransport };

/** A client whose requests to the endpoint carry these headers. `undefined` leaves one out. */
const withHeaders = (kind, changes) => ({
  ...kind,
  fetch(url, init) {
    if (!String(url).endsWith('/mcp')) return fetch(url, init);
    const all = Object.entries({ ...Object.fromEntries(new Headers(init?.headers)), ...changes });
    return fetch(url, { ...init, headers: all.filter(([, value]) => value !== undefined) });
  },
});

const CLIENTS = {
  'a 2.x client pinned to 2026-07-28': modern(PINNED),
  'a 2.x client that negotiates': modern('auto'),
  'a 1.x client': legacy,
  'the 2026 header on calls after initialize': withHeaders(legacy, { 'mcp-protocol-version': '2026-07-28' }),
  '2026 bodies under a 2025 header': withHeaders(modern(PINNED), { 'mcp-protocol-version': '2025-11-25' }),
  '2026 bodies with only the headers of 2025': withHeaders(modern(PINNED), {
    'mcp-protocol-version': '2025-11-25',
    'mcp-method': undefined,
    'mcp-name': undefined,
  }),
};

const SERVERS = {
  serve: async (t, env) => (await terminal(t, { ...env, ...SECRETS, MIRROR_SYNC_INTERVAL_MINUTES: '0' }).serve()).url,
  'the built bundles': async (t, env) => (await deploy(t, { env, built: true })).url,
};

/** Plays the owner at the consent page, and returns what the client is sent back with. */
async function approve(authorizationUrl) {
  const request = hiddenRequest(await (await fetch(authorizationUrl)).text());
  return sentBack(await flows(authorizationUrl.origin).post('/consent', { request, passphrase: PASSPHRASE }));
}

for (const [where, start] of Object.entries(SERVERS)) {
  test(`every kind of client gets through OAuth and calls a tool, against ${where}`, async (t) => {
    const url = new URL(await start(t, (await smallAccount(t)).env));
    for (const [name, { newClient, Transport, fetch, era }] of Object.entries(CLIENTS)) {
      await t.test(name, async (t) => {
        const authProvider = provider({ redirect: 'http://127.0.0.1:1/done' });
        const refused = new Transport(url, { authProvider, fetch });
        await assert.rejects(newClient().connect(refused));
        const { code, iss } = await approve(authProvider.kept.authorizationUrl);
        await refused.finishAuth(code, iss);

        const client = newClient();
        await client.connect(new Transport(url, { authProvider, fetch }));
        t.after(() => client.close());
        assert.equal(client.getProtocolEra?.(), era);
        assert.match(client.getInstructions(), /OneNote/);
        assert.ok((await client.listTools()).tools.some((tool) => tool.name === 'list_notebooks'));
        assert.match((await client.callTool({ name: 'list_notebooks', arguments: {} })).content[0].text, /"Home"/);
      });
    }
  });
}
