// A user's first hour, from `npm start`, on Microsoft's own pages and ink with every quirk on. The lags are cut to
// seconds, since the clock is real. FULL_LAGS=1 leaves them at their worst, and then it takes about ten minutes.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR, MINUTE } from '../../lib/simulator/clock.ts';
import { isPng, ownOneNote, terminal } from '../support/cli.ts';
import { later } from '../support/later.ts';

const root = join(import.meta.dirname, '../..');
const corpus = join(root, '../shared/corpus');
const SHORT_LAGS = { contentLagMs: 3000, newPageHiddenMs: 3000, resourceLagMs: 3500 };
const PIXEL = Buffer.from('R0lGODlhAQABAIAAAMzMzAAAACwAAAAAAQABAAACAkQBADs=', 'base64');

const filesIn = (folder) =>
  readdirSync(join(corpus, folder)).map((name) => [name, readFileSync(join(corpus, folder, name), 'utf8')]);

function addCorpus(account, section) {
  const served = (html) =>
    html.replace(/https:[^"]*\/resources\/[^"]*/g, () => account.addResource(PIXEL, 'image/gif'));
  const bodyOf = (html) => /<body[^>]*>(.*)<\/body>/s.exec(html)?.[1] ?? html;
  const typed = filesIn('html').map(([title, html]) => account.addPage(section, { title, html: served(bodyOf(html)) }));
  const inked = filesIn('ink').map(([title, ink]) => account.addPage(section, { title, html: '<p>Caption</p>', ink }));
  return { typed, inked };
}

test('every corpus page is read, and pages are created, appended to, edited, moved and deleted', async (t) => {
  const onenote = await ownOneNote(t, { quirks: process.env.FULL_LAGS ? {} : SHORT_LAGS });
  const { account, section: drawer } = onenote;
  account.clock.behindMs = HOUR;
  const shelf = account.addSection(drawer.parent, 'Corpus');
  const { typed, inked } = addCorpus(account, shelf);
  account.clock.behindMs = 0;
  const { PATH, HOME } = process.env;
  const shell = terminal(t, onenote.env);
  const npm = terminal(
    t,
    { ...shell.env, PATH, HOME, npm_config_update_notifier: 'false' },
    { program: ['npm'], cwd: root },
  );
  const server = await npm.listening(['start']);

  /** As a model would: it repeats a call whose error says to. */
  async function call(name, args) {
    for (let tries = 1; ; tries++) {
      const result = await server.attempt(name, args);
      if (!result.isError) return result;
      assert.ok(result.error === 'unavailable' && tries < 8, `${name}: ${result.message}`);
      await sleep(5000);
    }
  }

  for (const { id, title } of typed) {
    const page = await call('get_page_content', { pageId: id });
    assert.deepEqual([page.source, page.title, page.text.length > 50], ['onenote', title, true]);
  }
  for (const { id, title } of inked) {
    const page = await call('get_page_content', { pageId: id });
    assert.ok(page.ink && page.images.length > 0 && page.images.every(isPng), title);
  }

  const created = await call('create_page', { sectionId: drawer.id, title: 'Stores', markdown: '- [ ] rope' });
  await call('append_to_page', { pageId: created.id, markdown: 'Two shackles' });
  await call('edit_page', { pageId: created.id, edits: [{ oldText: 'Two', newText: 'Three' }] });
  await call('append_to_page', { pageId: inked[0].id, markdown: 'Seen' });
  const moved = await call('move_page', { pageId: created.id, sectionId: shelf.id });
  const deleted = await call('delete_page', { pageId: inked[0].id, title: inked[0].title });
  const rest = [...typed, ...inked.slice(1)];
  const filed = await call('move_pages', { moves: rest.map(({ id }) => ({ pageId: id, sectionId: drawer.id })) });
  assert.deepEqual(filed.refused, []);
  assert.match((await call('get_page_content', { pageId: moved.id })).text, /- \[ \] rope\s+Three shackles/);
  await server.stop();

  for (let syncs = 0; syncs < 3; syncs++) await shell.output(['sync'], later(account, 3 * MINUTE));
  const titlesIn = ({ pages }) => pages.map(({ title }) => title).sort();
  assert.deepEqual(titlesIn(shelf), ['Stores']);
  assert.deepEqual(titlesIn(drawer), titlesIn({ pages: [onenote.typed, onenote.inked, ...rest] }));
  const binned = account.page(deleted.id);
  assert.deepEqual(
    [binned.section.name, binned.ink, binned.body.match(/Seen/g)],
    ['Deleted by Claude', inked[0].ink, ['Seen']],
  );
  assert.equal((await shell.json(['call', 'get_status'], later(account, 0))).moves, undefined);
});
