import assert from 'node:assert/strict';
import { test } from 'node:test';
import { manifestSchema } from '../../lib/mirror/store/records.ts';
import { worldFor } from '../support/world.ts';

const inOutlook = (url) =>
  `https://eur01.safelinks.protection.outlook.com/?url=${encodeURIComponent(url)}&data=05%7C01%7C0a1b2c3d-0000-4000-8000-00000000abcd%7C0&reserved=0`;

test('a link opens its page however it was passed on, or gets advice that fits it', async (t) => {
  const build = (account) => {
    const section = account.addSection(account.addNotebook('Home'), 'Recipes');
    return { page: account.addPage(section, { title: '100% rye (a|b)', html: '<p>Bread</p>' }) };
  };
  const world = await worldFor(t, { build });
  await world.sync();
  const headers = { authorization: `Bearer ${world.simulator.accessToken}` };
  const reply = await fetch(`${world.simulator.graphUrl}/me/onenote/pages/${world.page.id}`, { headers });
  const { links } = await reply.json();
  const web = links.oneNoteWebUrl.href;
  for (const pageId of [
    inOutlook(web),
    inOutlook(links.oneNoteClientUrl.href),
    inOutlook(inOutlook(web)).replace('https://', ''),
    web.replace('https://', ''),
    `<${web.slice(0, -20)}\r\n${web.slice(-20)}>`,
  ]) {
    assert.equal((await world.call('get_page_content', { pageId })).id, world.page.id, pageId);
  }
  for (const pageId of [
    'https://1drv.ms/o/s!AbC?e=1',
    '1drv.ms/u/s!AbC',
    inOutlook('https://a.sharepoint.com/:o:/g/E1'),
  ]) {
    const advice = await world.refusal('get_page_content', { pageId });
    assert.match(advice, /sharing link.*find_page_by_name/);
    assert.doesNotMatch(advice, /Copy Link/);
  }
});

test("a placeholder address that was stored as a page's is not read back", () => {
  const stored = (webUrl) => ({ pages: [{ id: 'a', title: '', stamp: '', addedAt: 0, webUrl }] });
  const read = (webUrl) => manifestSchema.parse(stored(webUrl)).pages.get('a').webUrl;
  assert.equal(read('https://www.onenote.com/notebooks'), undefined);
  assert.equal(read('https://www.onenote.com/notebooks/a'), 'https://www.onenote.com/notebooks/a');
});
