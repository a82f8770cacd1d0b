import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MINUTE } from '../../lib/simulator/clock.ts';
import { toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { worldFor } from '../support/world.ts';

test('a page too long for the main thread is indexed, drawn, replaced and removed', async (t) => {
  const long = (word) => `${`<p>${'Some plain words. '.repeat(50)}</p>`.repeat(300)}<p>${word}</p>`;
  const build = (account) => {
    const section = account.addSection(account.addNotebook('Home'), 'Notes');
    const ink = toInkml(writeLines(['over the text'], { x: 60, y: 130 }));
    account.addPage(section, { title: 'Short', html: '<p>other</p>' });
    return { page: account.addPage(section, { title: 'Long', html: long('quokka'), ink }) };
  };
  const world = await worldFor(t, { build });
  async function pagesWith(word) {
    world.clock.advance(5 * MINUTE);
    await world.sync();
    return (await world.call('search_pages', { query: `"${word}"` })).total;
  }
  assert.equal(await pagesWith('quokka'), 1);
  const read = await world.call('get_page_content', { pageId: world.page.id });
  assert.deepEqual([read.images.length, read.ink.tileCount], [1, 1]);

  world.account.editPage(world.page, { html: long('wombat') });
  assert.deepEqual([await pagesWith('quokka'), await pagesWith('wombat')], [0, 1]);
  world.account.deletePage(world.page);
  assert.equal(await pagesWith('wombat'), 0);
});
