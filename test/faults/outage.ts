import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, ownOneNote, terminal } from '../support/cli.ts';
import { cloudEnvironment } from '../support/emulators.ts';
import { addOldPages, occurrences, proxyFor } from './support.ts';

const ADDRESSES = {
  Firestore: 'FIRESTORE_EMULATOR_HOST',
  'Cloud Storage': 'STORAGE_EMULATOR_HOST',
  'Pub/Sub': 'PUBSUB_EMULATOR_HOST',
  Graph: 'GRAPH_BASE_URL',
  'sign-in': 'ONENOTE_AUTHORITY',
};

/** The product on the emulators, with a proxy in front of one service. Undefined where there are no emulators. */
export async function behindProxy(t, service, settings = {}) {
  const cloud = ['Graph', 'sign-in'].includes(service) ? { env: {}, close() {} } : await cloudEnvironment();
  if (!cloud) return undefined;
  t.after(cloud.close);
  const onenote = await ownOneNote(t);
  const env = { ...cloud.env, ...onenote.env, MIRROR_SYNC_INTERVAL_MINUTES: '0', MIRROR_MAX_AGE_SECONDS: '0' };
  const proxy = await proxyFor(t, env[ADDRESSES[service]]);
  if (service === 'Graph') onenote.account.origin = new URL(proxy.address).origin;
  if (service === 'sign-in') Object.assign(env, { ONENOTE_ACCESS_TOKEN: '', ONENOTE_CLIENT_ID: 'client' });
  const shell = terminal(t, { ...env, [ADDRESSES[service]]: proxy.address, ...settings });
  if (service === 'sign-in') await shell.output(['bootstrap', '--device-code']);
  return { ...onenote, proxy, shell };
}

/** A server that has filled its mirror. */
export async function warmServer({ shell, inked }) {
  const server = await shell.stdio();
  await eventually(async () => (await server.attempt('search_pages', { query: 'tiller' })).matches?.length);
  await eventually(async () => !(await server.attempt('get_page_content', { pageId: inked.id })).isError);
  return server;
}

/**
 * Reads and writes through an outage, and repeats what failed once it is over. Checks that no answer was false and
 * that each write landed once. Resolves to the answers given during the outage, each with its `ms`.
 */
export async function useThrough(outage, { account, section, typed, inked, simulator, proxy }, { attempt }) {
  const word = `${outage.mode}word`;
  // In a section that has long been quiet, so that the original goes at once.
  const [loose] = addOldPages(account, account.addSection(section.parent, `Loose ${outage.mode}`), 1);
  const drawer = account.addSection(section.parent, outage.mode);
  account.editPage(inked, { html: `<p>${word}</p>` });
  simulator.signIn.revoke('access');
  const calls = {
    get_page_content: { pageId: inked.id },
    search_pages: { query: word },
    get_status: {},
    append_to_page: { pageId: typed.id, markdown: `${outage.mode}note` },
    move_page: { pageId: loose.id, sectionId: drawer.id },
  };

  Object.assign(proxy, outage, { arrivals: 0 });
  const started = performance.now();
  const timed = async ([name, args]) => [name, { ...(await attempt(name, args)), ms: performance.now() - started }];
  const answers = Object.fromEntries(await Promise.all(Object.entries(calls).map(timed)));
  assert.ok(proxy.arrivals > 0, 'The service was never used');
  proxy.mend();

  for (const { error, message } of Object.values(answers)) {
    assert.ok(!['internal', 'signed-out', 'not-found'].includes(error), message);
  }
  const { get_page_content: page, search_pages: search } = answers;
  assert.ok(page.source !== 'onenote' || page.text.includes(word), page.blocks[0]);
  assert.ok(search.source !== 'onenote' || search.total === 1 || search.coverage.notCovered, search.blocks[0]);

  await eventually(async () => (await attempt('search_pages', calls.search_pages)).total === 1);
  const repeats = {};
  for (const name of ['append_to_page', 'move_page'].filter((each) => answers[each].isError)) {
    repeats[name] = await attempt(name, calls[name]);
    assert.ok(!repeats[name].isError, repeats[name].message);
  }
  // A move that was too slow to see that its section is quiet leaves the original for two minutes.
  if ((repeats.move_page ?? answers.move_page).originalPending) {
    await sleep(125_000);
    await attempt('move_page', calls.move_page);
  }
  assert.equal(occurrences(account.htmlOf(typed), calls.append_to_page.markdown), 1);
  assert.deepEqual([drawer.pages.length, account.page(loose.id)], [1, undefined]);
  assert.match((await attempt('get_page_content', { pageId: typed.id })).text, RegExp(calls.append_to_page.markdown));
  return answers;
}
