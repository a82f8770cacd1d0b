import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PublicClientApplication } from '@azure/msal-node';
import { DomUtils, parseDocument } from 'htmlparser2';
import { DAY, HOUR } from '../../lib/simulator/clock.ts';
import { caller, setUp } from './client.ts';

const scopesOf = (...names) => names.map((name) => `https://graph.microsoft.com/${name}`);
const scopes = scopesOf('Notes.Read', 'Notes.ReadWrite');

/** The real MSAL, which insists on HTTPS, pointed at the simulator and at nothing else. */
function msal({ authority }) {
  const { host } = new URL(authority);
  const reach = (url) => {
    assert.equal(new URL(url).host, host);
    return url.replace('https:', 'http:');
  };
  const send = (method) => async (url, options) => {
    const response = await fetch(reach(url), { ...options, method });
    return { status: response.status, headers: {}, body: await response.json() };
  };
  const app = new PublicClientApplication({
    auth: { clientId: 'client', authority: authority.replace('http:', 'https:'), knownAuthorities: [host] },
    system: { networkClient: { sendGetRequestAsync: send('GET'), sendPostRequestAsync: send('POST') } },
  });
  async function openBrowser(url) {
    const page = parseDocument(await (await fetch(reach(url))).text());
    const [form] = DomUtils.getElementsByTagName('form', page);
    const fields = DomUtils.getElementsByTagName('input', page).map(({ attribs }) => [attribs.name, attribs.value]);
    await fetch(form.attribs.action, { method: 'POST', body: new URLSearchParams(fields), redirect: 'manual' });
  }
  return {
    byBrowser: (wanted = scopes) => app.acquireTokenInteractive({ scopes: wanted, openBrowser }),
    byDevice: () => app.acquireTokenByDeviceCode({ scopes, deviceCodeCallback() {} }),
    refresh: ({ account }) => app.acquireTokenSilent({ scopes, account, forceRefresh: true }),
    redeem: (refreshToken) => app.acquireTokenByRefreshToken({ scopes, refreshToken }),
    refreshToken: () => Object.values(JSON.parse(app.getTokenCache().serialize()).RefreshToken)[0].secret,
  };
}

const reads = async (simulator, { accessToken }, location?) =>
  (await caller(simulator, { token: accessToken, location })('GET', 'notebooks')).outcome;

test('MSAL signs in by browser, and each refresh gives a new token and leaves the old one valid for 90 days', async (t) => {
  const { simulator, clock } = await setUp(t, { quirks: { commonRefusesRefresh: false } });
  const client = msal(simulator);
  const signedIn = await client.byBrowser();
  assert.deepEqual([signedIn.account.username, await reads(simulator, signedIn)], ['owner@example.com', '200']);
  clock.advance(HOUR);
  assert.equal(await reads(simulator, signedIn), '401/40001');

  const first = client.refreshToken();
  clock.advance(89 * DAY);
  assert.equal(await reads(simulator, await client.refresh(signedIn)), '200');
  assert.notEqual(client.refreshToken(), first);
  assert.equal(await reads(simulator, await msal(simulator).redeem(first)), '200');
  clock.advance(DAY);
  await assert.rejects(msal(simulator).redeem(first), /AADSTS700082/);
  await client.refresh(signedIn);
  assert.deepEqual([simulator.signIn.counts.authorizationCode, simulator.signIn.counts.refresh], [1, 3]);
});

test('MSAL signs in by device code, unless that is blocked; an outage passes and a revocation does not', async (t) => {
  const { simulator } = await setUp(t, { quirks: { commonRefusesRefresh: false } });
  const { signIn } = simulator;
  const client = msal(simulator);
  signIn.deviceCodeBlocked = true;
  await assert.rejects(client.byDevice(), /invalid_grant/);
  Object.assign(signIn, { deviceCodeBlocked: false, pendingPolls: 1 });
  const signedIn = await client.byDevice();

  for (const outage of ['unavailable', 'cut']) {
    signIn.outage = outage;
    await assert.rejects(client.refresh(signedIn), /network_error/);
  }
  Object.assign(signIn, { outage: false, refusal: { aadsts: 70002, error: 'invalid_client' } });
  await assert.rejects(client.refresh(signedIn), /AADSTS70002/);
  signIn.refusal = undefined;
  const refreshed = await client.refresh(signedIn);
  signIn.revoke();
  assert.equal(await reads(simulator, refreshed), '401/40001');
  await assert.rejects(client.refresh(signedIn), /AADSTS50173/);
});

test('team notebooks need the wider scopes, which only a work account can have', async (t) => {
  const { simulator, account } = await setUp(t, { quirks: { commonRefusesRefresh: false } });
  account.addNotebook('Team', { location: 'groups/team' });
  const wide = scopesOf('Notes.ReadWrite.All');
  await assert.rejects(msal(simulator).byBrowser(wide), /AADSTS70011/);
  simulator.quirks.workAccount = true;
  const narrow = await msal(simulator).byBrowser();
  assert.equal(await reads(simulator, narrow, 'groups/team'), '403/40004');
  assert.equal(await reads(simulator, await msal(simulator).byBrowser(wide), 'groups/team'), '200');
  simulator.quirks.meNeedsAllScopes = true;
  assert.equal(await reads(simulator, narrow), '403/40004');
});
