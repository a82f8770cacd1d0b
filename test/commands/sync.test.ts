import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ownOneNote, terminal } from '../support/cli.ts';

test('reports what it did, in words or as JSON, and a sweep finds what no stamp shows', async (t) => {
  const { env, simulator, account, section, typed } = await ownOneNote(t);
  account.addSection(account.notebooks[0], 'Safe', { locked: true });
  const user = terminal(t, env);
  const onScreen = { NODE_OPTIONS: '--import=data:text/javascript,process.stderr.isTTY=true' };
  const { stdout, stderr } = await user.run(['sync', '--json'], onScreen);
  assert.match(stderr, /\[#+\.+\] \d+ requests, about \d+ to go/);
  const report = JSON.parse(stdout);
  assert.deepEqual([report.requests, report.pagesUpdated, report.finished], [simulator.requests.length, 2, true]);

  account.editPage(typed, { title: 'Jobs' }, { silent: true });
  const words = await user.output(['sync', '--sweep'], { MIRROR_FROZEN_NOTEBOOKS: 'Bicycle' });
  assert.match(
    words,
    /\nLeft out: 1 section locked with a password.*\nNothing more to sync\.\n.*name no notebook: Bicycle\n$/,
  );
  const listing = ['call', 'list_pages', JSON.stringify({ sectionId: section.id })];
  assert.match(await user.output(listing, { MIRROR_MAX_AGE_SECONDS: '3600' }), /"title":"Jobs"/);
});

test('out of quota, it says when to come back and exits 0', async (t) => {
  const { env, simulator, account, section } = await ownOneNote(t);
  for (let number = 0; number < 20; number++) account.addPage(section, { title: `Day ${number}` });
  const user = terminal(t, { ...env, GRAPH_REQUESTS_PER_HOUR: '10' });
  assert.match(
    await user.output(['sync']),
    /Out of Microsoft's quota, with about \d+ requests to go. Run this again after 2/,
  );
  const { finished, stoppedBy, requests } = await user.json(['sync', '--json']);
  assert.deepEqual([finished, stoppedBy, requests], [false, 'throttled', 0]);
  assert.equal(simulator.requests.length, 9);
});

test('stopped halfway by anything else, it reports and then fails', async (t) => {
  const { env, simulator } = await ownOneNote(t);
  simulator.inject({ path: /content$/, status: 401, times: Infinity });
  const { status, stdout, stderr } = await terminal(t, env).run(['sync']);
  assert.match(stdout, /1 section listed/);
  assert.equal(status, 1);
  assert.match(stderr, /^onenote-mcp: The sync did not finish\. .*ONENOTE_ACCESS_TOKEN.*\n$/);
});

test('reset-mirror drops the mirror, and keeps the sign-in, grants and transcripts', async (t) => {
  const { env, inked } = await ownOneNote(t);
  const user = terminal(t, {
    ...env,
    ONENOTE_ACCESS_TOKEN: '',
    ONENOTE_CLIENT_ID: 'app',
    MIRROR_SYNC_INTERVAL_MINUTES: '0',
  });
  await user.output(['bootstrap', '--device-code']);
  const [{ call }] = await Promise.all([user.serve(), user.output(['sync'])]);
  const { ink } = await call('get_page_content', { pageId: inked.id });
  await call('save_transcript', { pageId: inked.id, inkId: ink.id, text: 'Wind from the west' });
  const clients = await user.output(['clients']);

  assert.match(await user.output(['reset-mirror']), /^Dropped the mirror \([1-9]\d* files\)/);
  assert.equal((await call('get_status')).coverage.pagesStored, 0);
  assert.equal((await user.json(['sync', '--json'])).pagesUpdated, 2);
  assert.equal((await call('search_pages', { query: 'west wind' })).matches[0].id, inked.id);
  assert.equal(await user.output(['clients']), clients);
});
