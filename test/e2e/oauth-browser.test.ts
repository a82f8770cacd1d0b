// Set SCREENSHOTS to a folder to keep pictures of the consent page.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { smallAccount } from '../mcp/support.ts';
import { deploy } from '../oauth/deployment.ts';
import { CLAUDE, listen, PASSPHRASE, provider } from '../oauth/support.ts';
import { cloudEnvironment } from '../support/emulators.ts';
import { skipWithout } from '../support/required.ts';

const executablePath = ['google-chrome', 'chromium', 'chromium-browser']
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);
if (!executablePath) skipWithout('Chromium', 'Put chromium or google-chrome on PATH.');

const FLAGS = [
  '--headless',
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];

/** A phone with JavaScript off. Requests for outside hosts are answered inside the browser, redirects included. */
async function openPhone(t) {
  const { chromium } = await import('playwright-core');
  const browser = await chromium.launch({ executablePath, args: FLAGS, chromiumSandbox: process.getuid?.() !== 0 });
  t.after(() => browser.close());
  const page = await browser.newPage({
    viewport: { width: 375, height: 667 },
    isMobile: true,
    javaScriptEnabled: false,
  });
  const devtools = await page.context().newCDPSession(page);
  devtools.on('Fetch.requestPaused', ({ requestId }) =>
    devtools
      .send('Fetch.fulfillRequest', { requestId, responseCode: 200, body: btoa('Back at the client') })
      .catch(() => {}),
  );
  await devtools.send('Fetch.enable', { patterns: [{ urlPattern: 'https://*' }] });
  return page;
}

test('from a bare 401 to a tool call, on two instances of each function', { skip: !executablePath }, async (t) => {
  const information = { client_id: 'my-connector', client_secret: 'a secret for the connector' };
  const preRegistered = {
    MCP_OAUTH_CLIENT_ID: information.client_id,
    MCP_OAUTH_CLIENT_SECRET: information.client_secret,
  };
  const [account, cloud] = [await smallAccount(t), await cloudEnvironment()];
  const [{ url, flow, mcp, oauth }, page] = await Promise.all([
    deploy(t, { instances: 2, env: { ...cloud?.env, ...account.env, ...preRegistered } }),
    openPhone(t),
  ]);
  t.after(() => cloud?.close());
  const loopback = (await listen(t, (_req, res) => res.end('Back at the client'))).url;

  async function connect(authProvider) {
    const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
    const [client, first] = [new Client({ name: 'test', version: '1' }), transport()];
    await assert.rejects(client.connect(first), UnauthorizedError);
    await page.goto(authProvider.kept.authorizationUrl.href);
    const heading = await page.getByRole('heading').textContent();
    await page.getByLabel('Owner passphrase').fill(PASSPHRASE);
    await page.getByRole('button', { name: 'Approve' }).click();
    await page.waitForURL((at) => at.href.startsWith(authProvider.redirectUrl));
    const answer = new URL(page.url()).searchParams;
    assert.deepEqual([answer.get('state'), answer.get('iss')], ['some state', flow.url]);
    await first.finishAuth(answer.get('code'));
    await client.connect(transport());
    return { client, heading };
  }
  const assertReads = async (client) =>
    assert.match((await client.callTool({ name: 'list_notebooks' })).content[0].text, /"Home"/);

  for (const [kind, name, options] of [
    ['a metadata document', 'Claude', { metadataUrl: CLAUDE.client_id, redirect: CLAUDE.redirect_uri }],
    [
      'a metadata document',
      'Claude Code',
      { metadataUrl: 'https://claude.ai/oauth/claude-code-client-metadata', redirect: `${loopback}/callback` },
    ],
    [
      'a metadata document',
      'ChatGPT',
      { metadataUrl: 'https://chatgpt.com/oauth/client.json', redirect: 'https://chatgpt.com/connector/oauth/a1_B' },
    ],
    [
      'a metadata document',
      'VS Code',
      { metadataUrl: 'https://vscode.dev/oauth/client-metadata.json', redirect: `${loopback}/` },
    ],
    ['public registration', 'Test client', { redirect: `${loopback}/done` }],
    ['registration with a secret', 'Test client', { redirect: CLAUDE.redirect_uri, method: 'client_secret_post' }],
    ['pre-registration', 'my-connector', { redirect: CLAUDE.redirect_uri, information }],
  ]) {
    await t.test(`${name}, by ${kind}`, async () => {
      const { client, heading } = await connect(provider(options));
      assert.equal(heading, `Connect ${name} to your OneNote?`);
      await assertReads(client);
    });
  }

  await t.test('ten calls that all need a refresh leave the client connected', async () => {
    const authProvider = provider({ metadataUrl: CLAUDE.client_id, redirect: CLAUDE.redirect_uri });
    const { client } = await connect(authProvider);
    authProvider.kept.tokens.access_token = 'expired';
    const { refresh_token } = authProvider.kept.tokens;
    // The SDK's transport allows one 401 at a time, so each call has its own, as in separate conversations.
    const converse = async () => {
      const another = new Client({ name: 'test', version: '1' });
      await another.connect(new StreamableHTTPClientTransport(new URL(url), { authProvider }));
      await assertReads(another);
    };
    await Promise.all(Array.from({ length: 10 }, converse));
    await assertReads(client);
    assert.notEqual(authProvider.kept.tokens.refresh_token, refresh_token);
    assert.equal((await flow.refresh(authProvider.kept.tokens.refresh_token)).status, 200);
    for (const instance of [...mcp, ...oauth]) await instance.logged('request');
  });

  await t.test('on a phone, in light and dark: a slip, then read-only by the Enter key', async () => {
    const { url: consentUrl } = await flow.authorize();
    await page.goto(consentUrl);
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      const path = process.env.SCREENSHOTS && join(process.env.SCREENSHOTS, `consent-${colorScheme}.png`);
      if (path) await page.screenshot({ path, fullPage: true });
      const { x, width, height } = await page.getByRole('button', { name: 'Approve' }).boundingBox();
      assert.ok(x + width <= 375 && height >= 44, 'the style applies, and the button fits a thumb');
      await page.getByLabel('Read only').check();
      await page.getByLabel('Owner passphrase').fill(colorScheme === 'light' ? 'a slip' : PASSPHRASE);
      await page.keyboard.press('Enter');
      if (colorScheme === 'dark') break;
      assert.match(await page.getByRole('alert').textContent(), /not the passphrase/);
      assert.ok(
        (await page.locator('#passphrase:focus').boundingBox()).y < 667,
        'the field is in sight for another try',
      );
    }
    await page.waitForURL(/^https:\/\/claude\.ai\//);
    assert.equal((await flow.exchange(new URL(page.url()).searchParams.get('code'))).scope, 'notes:read');
  });
});
