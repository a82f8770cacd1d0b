import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isPng, ownOneNote, terminal } from '../support/cli.ts';

const byName = (list, name) => list.find((each) => (each.displayName ?? each.title) === name);

for (const transport of ['serve', 'stdio']) {
  test(`through ${transport}, a client browses the demo, sees handwriting, creates, appends and renames`, async (t) => {
    const { client, call } = await terminal(t)[transport](['--demo']);
    assert.equal((await client.listTools()).tools.length, 28);

    const containerId = byName((await call('list_notebooks')).notebooks, 'Journal').id;
    const { children } = await call('list_sections', { containerType: 'notebook', containerId });
    const sectionId = byName(children, 'Handwritten').id;
    const shopping = byName((await call('list_pages', { sectionId })).pages, 'Shopping list');
    const { images, ink } = await call('get_page_content', { pageId: shopping.id });
    assert.deepEqual(images.map(isPng), [true]);
    assert.ok(ink.strokeCount > 50);

    const { id: pageId } = await call('create_page', { sectionId, title: 'Draft', markdown: 'Crème & <tea> ☕' });
    await call('append_to_page', { pageId, markdown: '- [ ] Post it' });
    await call('update_page_title', { pageId, newTitle: 'Final' });
    const page = await call('get_page_content', { pageId });
    assert.equal(page.title, 'Final');
    assert.match(page.text, /Crème & \\?<tea\\?> ☕\n\n- \[ \] Post it/);
    assert.equal(byName((await call('list_pages', { sectionId })).pages, 'Final').id, pageId);
  });

  test(`through ${transport}, writes leave a page's ink byte for byte`, async (t) => {
    const { env, account, inked } = await ownOneNote(t);
    const { call } = await terminal(t, env)[transport]();
    const [pageId, inkml] = [inked.id, inked.ink];
    const before = await call('get_page_content', { pageId });

    await call('append_to_page', { pageId, markdown: 'Anchored by six' });
    await call('edit_page', { pageId, edits: [{ oldText: 'dawn', newText: 'noon' }] });
    await call('update_page_title', { pageId, newTitle: 'First passage' });

    const stored = account.page(pageId);
    assert.match(account.htmlOf(stored), /First passage.*Left at noon.*Anchored by six/s);
    assert.equal(stored.ink, inkml);
    const after = await call('get_page_content', { pageId });
    assert.deepEqual([after.ink.id, after.images], [before.ink.id, before.images]);
  });
}
