import assert from 'node:assert/strict';
import { test } from 'node:test';
import { forceRefresh } from '../../lib/msal/refresh.ts';
import { readSignIn } from '../../lib/msal/store.ts';
import { cloudEnvironment } from '../support/emulators.ts';
import { cli, signedIn, signedOut, signIn } from './rig.ts';

/** Does what a browser does with Microsoft's self-submitting form. */
async function browse(output) {
  const [url] = /http:\S+\/authorize\S+/.exec(output) ?? [];
  if (!url) return;
  const form = await (await fetch(url)).text();
  const fields = [...form.matchAll(/name="(\w+)" value="([^"]*)"/g)].map(([, name, value]) => [name, value]);
  const action = /action="([^"]+)"/.exec(form)[1].replace('localhost', '127.0.0.1');
  await fetch(action, { method: 'POST', body: new URLSearchParams(fields) });
}

test('bootstrap signs in by browser, says where it wrote, and counts notebooks', async (t) => {
  const { env, tool, read } = await signedOut(t);
  const ambient = { GOOGLE_CLOUD_PROJECT: 'demo-other-work', ONENOTE_ACCESS_TOKEN: 'expired' };
  const { status, output } = await cli(['bootstrap', '--no-browser'], { ...env, ...ambient }, browse);
  assert.equal(status, 0, output);
  assert.ok(output.includes(`local data folder ${env.ONENOTE_MCP_DATA_DIR}`));
  assert.match(output, /Found 1 notebook\.\nUnset ONENOTE_ACCESS_TOKEN/);
  assert.equal((await tool(read)).title, 'Page');
});

test('bootstrap signs in by device code, and can restore the sign-in that it replaced', async (t) => {
  const { env, runtime } = await signedIn(t);
  const { id } = await readSignIn(runtime);
  assert.match((await cli(['bootstrap', '--device-code'], env)).output, /enter the code \w+.*Found 1 notebook/s);
  assert.notEqual((await readSignIn(runtime)).id, id);
  assert.match((await cli(['bootstrap', '--restore-previous'], env)).output, /Restored.*Found 1 notebook/s);
  assert.equal((await readSignIn(runtime)).id, id);
});

test('a refusal in the browser ends bootstrap with one explained line', async (t) => {
  const { env, simulator } = await signedOut(t);
  simulator.signIn.refusal = { aadsts: 65004, error: 'access_denied' };
  const { status, output } = await cli(['bootstrap', '--no-browser'], env, browse);
  assert.equal(status, 1);
  assert.match(output, /\nonenote-mcp: [^\n]*AADSTS65004[^\n]*Consent was declined[^\n]*\n$/);
});

test('a failed sign-in is explained, and leaves the stored one alone', async (t) => {
  const { runtime, simulator, another } = await signedIn(t);
  const before = await readSignIn(runtime);
  await assert.rejects(signIn((await another({ ONENOTE_CLIENT_ID: '' })).runtime), { message: /ONENOTE_CLIENT_ID/ });
  const withGroup = await another({ ONENOTE_LOCATIONS: 'groups/g' });
  await assert.rejects(signIn(withGroup.runtime), { message: /AADSTS70011.*Personal accounts/ });
  simulator.signIn.deviceCodeBlocked = true;
  await assert.rejects(signIn(runtime), { message: /AADSTS530035.*without --device-code/ });
  simulator.signIn.refusal = { aadsts: 70002, error: 'invalid_client' };
  await assert.rejects(signIn(runtime), { message: /AADSTS70002.*Allow public client flows/ });
  assert.deepEqual(await readSignIn(runtime), before);
});

test('bootstrap --project writes to Firestore alone, where doctor finds it', async (t) => {
  const cloud = await cloudEnvironment();
  if (!cloud) return t.skip('No emulators');
  t.after(() => cloud.close());
  const { env, runtime } = await signedOut(t);
  const { GOOGLE_CLOUD_PROJECT: project, MIRROR_BUCKET: _, ...emulators } = cloud.env;
  const { output } = await cli(['bootstrap', '--device-code', '--project', project], { ...emulators, ...env });
  assert.match(output, new RegExp(`Firestore, project ${project}, document tokencache/msal.\nFound 1`));
  assert.equal(await readSignIn(runtime), undefined);
  const checked = await cli(['doctor', '--project', project], { ...emulators, ...env });
  assert.equal(checked.status, 0, checked.output);
  assert.match(checked.output, /ok +Bucket.*ok +Sign-in.*warn +Last sync .*Cloud Scheduler/s);
});

test('bootstrap --files says what it opens, and fails at once when the sign-in cannot be renewed', async (t) => {
  const { env, simulator } = await signedOut(t);
  const { output } = await cli(['bootstrap', '--device-code', '--files'], env);
  assert.match(output, /whole OneDrive.*Found 1 notebook/s);
  assert.equal(simulator.signIn.counts.refresh, 1);
  assert.ok(simulator.signIn.lastScopes.some((scope) => scope.endsWith('/Files.Read')));

  const { answer } = simulator.signIn;
  simulator.signIn.answer = function (request) {
    if (String(request.body).includes('grant_type=refresh_token')) this.refusal = { aadsts: 70000 };
    return answer.call(this, request);
  };
  const refused = await cli(['bootstrap', '--device-code'], env);
  assert.equal(refused.status, 1);
  assert.match(refused.output, /renewing it failed.*AADSTS70000.*consumers/);
});

for (const workAccount of [false, true]) {
  test(`a ${workAccount ? 'work' : 'personal'} account that signed in through common can be refreshed`, async (t) => {
    const { runtime, simulator, tool, read } = await signedIn(t, { quirks: { workAccount } });
    await forceRefresh(runtime);
    await forceRefresh(runtime);
    simulator.signIn.revoke('access');
    assert.equal((await tool(read)).title, 'Page');
    assert.equal(simulator.signIn.counts.refresh, 3);
  });
}

test("Graph's refusals of a whole account name their causes", async (t) => {
  const { simulator, tool, read } = await signedIn(t);
  for (const [code, message] of [
    [30121, /SharePoint licence.*consumers/],
    [30108, /OneDrive.*consumers/],
    [10008, /files of any kind/],
  ]) {
    simulator.inject({ status: 404, code });
    await assert.rejects(tool(read), { kind: 'forbidden', message });
  }
});
