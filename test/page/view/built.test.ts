import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { isPng, ownOneNote, terminal } from '../../support/cli.ts';

test('the built command finds its fonts and their shaping data', async (t) => {
  const { account, section, env } = await ownOneNote(t);
  const page = account.addPage(section, { title: '予定', html: '<p>مرحبا हिन्दी ไทย → 🙂</p>' });
  const program = [process.execPath, join(import.meta.dirname, '../../../dist/cli/cli.js')];
  const tools = await terminal(t, env, { program }).stdio();
  const { images, notes } = await tools.call('view_page', { pageId: page.id });
  assert.ok(isPng(images[0]));
  assert.doesNotMatch(notes.join(), /boxes/);
});
