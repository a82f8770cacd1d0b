import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Account } from '../../lib/simulator/account.ts';
import { writeSection } from '../../lib/simulator/section-file/write.ts';
import { serveFolder } from '../folder/support.ts';
import { tempFolder } from '../support/cli.ts';

test('under --folder, a section file that was saved again shows what changed', async (t) => {
  const account = new Account();
  const section = account.addSection(account.addNotebook('Home'), 'Diary');
  const page = account.addPage(section, { title: 'Walk', html: '<p>same</p><p>heron</p>' });
  const root = tempFolder();
  mkdirSync(join(root, 'Home'));
  const save = () => writeFileSync(join(root, 'Home', 'Diary.one'), writeSection(account, section));
  save();
  const notes = await serveFolder(t, root);
  await notes.sync();
  const [{ id: pageId }] = (await notes.call('search_pages', { query: 'heron' })).matches;

  account.editPage(page, { html: '<p>same</p><p>a grey kingfisher</p>' });
  save();
  const { text, changed, changes } = await notes.call('get_page_changes', { pageId });
  assert.match(text, /^-heron\n\+a grey kingfisher$/m);
  assert.deepEqual([changed, changes], [true, []]);
});
