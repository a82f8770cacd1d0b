import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { promisify } from 'node:util';
import { unzipSync } from 'fflate';
import { saveSignIn } from '../../lib/msal/store.ts';
import { HOUR, systemClock } from '../../lib/platform/clock.ts';
import { loadSettings, SETTING_NAMES } from '../../lib/platform/settings.ts';
import { Account } from '../../lib/simulator/account.ts';
import { toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { BRISK_QUIRKS } from '../../lib/simulator/quirks.ts';
import { startSimulator } from '../../lib/simulator/server.ts';
import { startMcp } from '../mcp/support.ts';
import { cloudEnvironment } from '../support/emulators.ts';
import { publish, startFunction } from '../support/functions.ts';
import { testRuntime } from '../support/runtime.ts';
import { accessToken, rpc } from './client.ts';
import { matchesFilter, root, terraformPlans } from './plan.ts';

const run = promisify(execFile);
const project = `demo-${randomBytes(6).toString('hex')}`;
const plans = await terraformPlans(project);
const plan = plans?.two_variables_are_enough;
const topics = plan?.all('google_pubsub_topic').map(({ name }) => name);
const planned = (name) => plan.functions.find((each) => each.name === name);
const cloud = plan && (await cloudEnvironment({ project, topics, bucket: planned('mcp').env.MIRROR_BUCKET }));

describe('the Terraform plan', { skip: !plan && 'no Terraform' }, () => {
  test('makes exactly mcp and oauth public', () => {
    const open = plan.resources.filter(({ values }) => /"all(Authenticated)?Users"/.test(JSON.stringify(values)));
    assert.deepEqual(open.map(({ values }) => `${values.name} ${values.role}`).sort(), [
      'onenote-mcp roles/run.invoker',
      'onenote-oauth roles/run.invoker',
    ]);
  });

  const addressesOf = (type) =>
    plan.resources.filter((each) => type.test(each.type)).map(({ address }) => address.replace(/\[.*\]$/, ''));

  test("creates one function before the others, which would race to make Google's source bucket", () => {
    const functions = addressesOf(/^google_cloudfunctions2_function$/);
    const waitsForAnother = (address) => functions.some((other) => plan.prerequisitesOf(address).has(other));
    assert.equal(functions.length, 6);
    assert.equal(functions.filter((address) => !waitsForAnother(address)).length, 1);
  });

  test('creates the APIs, then accounts and grants, then the wait that covers them, then the functions', () => {
    const wait = 'google_firestore_field.unindexed';
    // A role on a function cannot come before the function.
    const identities = addressesOf(/^google_(service_account|(?!cloud_run).*_iam_member)$/);
    assert.ok(identities.length > 20);
    for (const address of identities) {
      assert.ok(plan.prerequisitesOf(address).has('google_project_service.api'), address);
      assert.ok(plan.prerequisitesOf(wait).has(address), address);
    }
    for (const address of addressesOf(/^google_cloudfunctions2_function$/)) {
      assert.ok(plan.prerequisitesOf(address).has(wait), address);
    }
  });

  test("stores no log of a stranger's requests, and keeps those of a connected client", async (t) => {
    const exclusions = plan.all('google_logging_project_exclusion').filter(({ disabled }) => !disabled);
    const isStored = (line) => !exclusions.some(({ filter }) => matchesFilter(filter, 'onenote-mcp', line));
    const mcp = await startMcp(t);
    const storedEvents = () =>
      [...mcp.oauth.runtime.logs, ...mcp.runtime.logs].filter(isStored).map(({ event }) => event);

    await mcp.oauth.consent({}, { passphrase: 'wrong' });
    await mcp.oauth.refresh('made up');
    await mcp.ping('made up');
    await fetch(`${mcp.origin}/health`);
    assert.ok(mcp.runtime.logs.length > 0);
    assert.deepEqual(storedEvents(), []);
    assert.deepEqual(
      [200, 401, 429, 504].filter((status) => isStored({ httpRequest: { status } })),
      [504],
    );

    await mcp.call(await mcp.token());
    for (const event of ['consent-granted', 'tool-call', 'request']) assert.ok(storedEvents().includes(event), event);
  });

  test('exempts from indexing every collection that the code can name', () => {
    const [union] = readFileSync(join(root, 'lib/platform/paths.ts'), 'utf8').match(/type Collection =[^;]+/);
    const exempt = plan.all('google_firestore_field').filter(({ field }) => field === 'json');
    for (const [, name] of union.matchAll(/'(\w+)'/g))
      assert.ok(
        exempt.some(({ collection }) => collection === name),
        name,
      );
  });

  test('sets only settings that the code knows, to values that it accepts', () => {
    for (const { env, secrets } of Object.values(plans).flatMap(({ functions }) => functions)) {
      for (const name of [...Object.keys(env), ...secrets.map(({ key }) => key)])
        assert.ok(SETTING_NAMES.includes(name), name);
      loadSettings(env);
    }
    const settings = loadSettings(plans.every_option.functions.find(({ name }) => name === 'mcp').env);
    assert.deepEqual(settings.ONENOTE_LOCATIONS, ['me', 'sites/host.example,1,2']);
    assert.deepEqual([settings.MIRROR_MAX_AGE_SECONDS, settings.MIRROR_READ_ENABLED], [0, false]);
  });

  test('has a variable for every Microsoft and mirror setting that applies when deployed', () => {
    const { env } = plans.every_option.functions.find(({ name }) => name === 'mcp');
    assert.deepEqual(
      SETTING_NAMES.filter((name) => /^(ONENOTE|GRAPH|MIRROR)_/.test(name) && !(name in env)),
      ['ONENOTE_ACCESS_TOKEN', 'ONENOTE_FOLDER', 'ONENOTE_MCP_DATA_DIR', 'MIRROR_SYNC_INTERVAL_MINUTES'],
    );
  });

  test('prints commands that carry the deployed settings through a shell', async () => {
    const [exports] = plans.every_option.output('bootstrap_command').split(' npm run ');
    const { stdout } = await run('sh', ['-c', `${exports} env`]);
    assert.match(stdout, /^MIRROR_NOTEBOOKS=Work,Zoë's \$notes$/m);
    assert.match(stdout, /^FIRESTORE_CACHE_DOC=notes\/sign-in$/m);
  });

  test('has exactly the topics that the code publishes to', () => {
    const code = Buffer.concat(plan.functions.flatMap(({ zip }) => Object.values(unzipSync(readFileSync(zip)))));
    const published = new Set(String(code).match(/(?<=\.publish\(")[\w-]+/g));
    const { PUBSUB_TOPIC_PREFIX } = loadSettings(planned('sync').env);
    assert.deepEqual([...published].map((topic) => PUBSUB_TOPIC_PREFIX + topic).sort(), topics.toSorted());
  });
});

describe('the bundles, installed and run as planned', { skip: !cloud && 'no Terraform or emulators' }, async () => {
  const work = mkdtempSync(join(tmpdir(), 'onenote-mcp-bundles-'));
  const account = new Account({ now: () => Date.now() - HOUR });
  const section = account.addSection(account.addNotebook('Journal'), 'May');
  const ink = toInkml(writeLines(['buy oat milk'], { x: 60, y: 400 }));
  const pdf = account.addResource(readFileSync(join(import.meta.dirname, 'receipt.pdf')), 'application/pdf');
  const html = `<p>Typed about quinces</p><object data-attachment="receipt.pdf" type="application/pdf" data="${pdf}" />`;
  const page = account.addPage(section, { title: 'Monday', html, ink });
  const simulator = await startSimulator({ account, clock: systemClock, quirks: BRISK_QUIRKS });
  const { GOOGLE_CLOUD_PROJECT: _, MIRROR_BUCKET: __, ...emulators } = cloud.env;
  const outside = { ...emulators, GRAPH_BASE_URL: simulator.graphUrl, ONENOTE_AUTHORITY: simulator.authority };
  const secretValues = Object.fromEntries(
    plan.all('google_secret_manager_secret').map(({ secret_id }) => [secret_id, randomBytes(24).toString('hex')]),
  );
  const running = {};

  async function deploy({ name, zip, target, topic, env, secrets }) {
    const source = join(work, name);
    mkdirSync(source);
    for (const [file, bytes] of Object.entries(unzipSync(readFileSync(zip)))) writeFileSync(join(source, file), bytes);
    await run('npm', ['ci', '--prefer-offline', '--no-audit', '--no-fund'], { cwd: source });
    const given = Object.fromEntries(secrets.map(({ key, secret }) => [key, secretValues[secret]]));
    const platform = { K_SERVICE: `onenote-${name}`, TMPDIR: work, LOG_EXECUTION_ID: 'true' };
    running[name] = await startFunction({ source, target, topic, env: { ...env, ...given, ...platform, ...outside } });
  }

  before(() => Promise.all(plan.functions.map(deploy)));
  after(async () => {
    await Promise.all([simulator, cloud, ...Object.values(running)].map((each) => each.close()));
    rmSync(work, { recursive: true, force: true });
  });

  const job = (name) => plan.all('google_cloud_scheduler_job').find((each) => each.name === `onenote-${name}`);
  const callKeepalive = () => fetch(running.keepalive.url, { method: job('keepalive').http_target[0].http_method });
  function schedule(name) {
    const [{ topic_name, data }] = job(name).pubsub_target;
    return publish(cloud.env, topic_name.split('/').pop(), atob(data));
  }
  const filter = (metric) => plan.all('google_logging_metric').find(({ name }) => name === `onenote_${metric}`).filter;
  const counted = (metric, name) =>
    running[name].logged((line) => matchesFilter(filter(metric), `onenote-${name}`, line));
  const operator = (output, flags = '') => {
    const command = plan
      .output(output)
      .replace(/npm run (cli -- )?(\w+)( --(?= ))?/, '"$0" scripts/onenote-mcp.mjs $2');
    return run('/bin/sh', ['-c', `${command} ${flags}`, process.execPath], { cwd: root, env: outside });
  };

  test('before bootstrap, a sync counts as stalled', async () => {
    await schedule('sync');
    const report = await counted('stalled_sync', 'sync');
    assert.equal(matchesFilter(filter('healthy_sync'), 'onenote-sync', report), false);
  });

  test('the bootstrap command signs in where keepalive finds it', async () => {
    assert.match((await operator('bootstrap_command', '--device-code')).stdout, /Found 1 notebook/);
    assert.equal((await callKeepalive()).status, 200);
  });

  test('the scheduled messages run sync, which runs render-ink, and sweep', async () => {
    await schedule('sync');
    assert.equal((await counted('healthy_sync', 'sync')).pagesUpdated, 1);
    assert.equal((await running['render-ink'].logged('render-report')).tiles, 1);
    await schedule('sweep');
    assert.equal((await running.sweep.logged('sweep-report')).stalled, false);
  });

  test('the passphrase command names the secret that consent takes, and mcp answers with it', async () => {
    const [, secret] = plan.output('passphrase_command').match(/--secret=(\S+)/);
    const token = await accessToken(running.oauth.url, secretValues[secret]);
    await counted('new_consent', 'oauth');
    const metadata = await (await fetch(`${running.mcp.url}/.well-known/oauth-protected-resource/mcp`)).json();
    assert.equal(metadata.resource, plan.output('connector_url'));

    // Between them these load every package that the bundle installs.
    const call = async (name, args) =>
      JSON.stringify(await rpc(running.mcp.url, token, 'tools/call', { name, arguments: args }));
    assert.match(await call('get_page_content', { pageId: page.id }), /Typed about quinces.*image\/png/);
    assert.match(await call('search_pages', { query: 'quince' }), /Monday/);
    assert.match(await call('view_page', { pageId: page.id }), /"type":"image"/);
    assert.match(await call('get_attachment', { pageId: page.id, attachment: 'file-1' }), /Two jars/);
    await call('append_to_page', { pageId: page.id, markdown: 'Added from the bundle' });
    assert.match(account.htmlOf(page), /Added from the bundle/);
  });

  test('every collection is exempt from indexing, and every expiry is under a TTL policy', async () => {
    const { FIRESTORE_DATABASE, MIRROR_ROOT_DOC } = planned('mcp').env;
    const api = `http://${cloud.env.FIRESTORE_EMULATOR_HOST}/v1/projects/${project}/databases/${FIRESTORE_DATABASE}`;
    const ask = async (path, method) =>
      (
        await fetch(`${api}/documents/${MIRROR_ROOT_DOC}${path}`, {
          method,
          headers: { authorization: 'Bearer owner' },
        })
      ).json();
    const configured = plan.all('google_firestore_field');
    const policies = configured.filter(({ ttl_config }) => ttl_config.length > 0);
    const expiring = [];
    for (const collection of (await ask(':listCollectionIds', 'POST')).collectionIds) {
      assert.ok(
        configured.some((each) => each.collection === collection && each.field === 'json'),
        collection,
      );
      for (const { fields } of (await ask(`/${collection}`, 'GET')).documents ?? []) {
        const timestamp = Object.keys(fields).find((field) => fields[field].timestampValue);
        if (timestamp) expiring.push(`${collection}.${timestamp}`);
      }
    }
    const covered = new Set(policies.map(({ collection, field }) => `${collection}.${field}`));
    assert.ok(expiring.length > 0);
    assert.deepEqual([...new Set(expiring).difference(covered)], []);
  });

  test('an outage is not a dead credential, and a revoked sign-in is', async () => {
    simulator.signIn.outage = 'unavailable';
    assert.equal((await callKeepalive()).status, 503);
    const outage = await running.keepalive.logged('graph-auth-failure');
    assert.equal(matchesFilter(filter('dead_credential'), 'onenote-keepalive', outage), false);
    simulator.signIn.outage = false;
    simulator.signIn.revoke();
    await callKeepalive();
    await counted('dead_credential', 'keepalive');
  });

  test('a refused token-cache write logs what its alert matches', async (t) => {
    const runtime = await testRuntime();
    t.after(runtime.close);
    await assert.rejects(saveSignIn(runtime, { cache: '{}' }));
    assert.ok(matchesFilter(filter('refused_cache'), 'onenote-keepalive', runtime.logs[0]));
  });
});
