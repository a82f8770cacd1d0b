// Section files that OneNote wrote, in each container, downloaded beside a simulated Graph that lists their pages.
import assert from 'node:assert/strict';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { isFailure } from '../../lib/platform/errors.ts';
import { pagesOf } from '../section-file/support.ts';
import { inkOf } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

const folder = join(import.meta.dirname, '../../../shared/corpus/notebooks');

function readable(bytes) {
  try {
    return pagesOf(bytes);
  } catch (error) {
    if (!isFailure(error)) throw error;
    return undefined;
  }
}

test('every file joins its listing or is named, and handwriting is found with no transcript', async (t) => {
  const world = await worldFor(t, { env: { MIRROR_SECTION_FILES: 'true' } });
  const { account, simulator, clock } = world;
  const notebook = account.addNotebook('Corpus');
  const unreadable = [];
  const names = globSync('**/*.one', { cwd: folder });
  for (const [at, name] of names.entries()) {
    const bytes = readFileSync(join(folder, name));
    const section = account.addSection(notebook, `File ${at}`);
    simulator.sectionFiles.set(section.id, bytes);
    const pages = readable(bytes);
    if (!pages) {
      unreadable.push(`Corpus/${section.name}`);
      account.addPage(section, { title: 'Listed' });
    }
    for (const { info, content } of pages ?? []) {
      const ink = content().hasInk ? inkOf('ink') : undefined;
      account.addPage(section, { title: info.title, modified: Date.parse(info.created), ink });
    }
  }
  clock.advance(600_000);
  await world.sync();
  const { sectionsRead, skipped = [], pagesNotMatched } = (await world.call('get_status')).sectionFiles;
  assert.deepEqual(skipped.map(({ path }) => path).sort(), unreadable.sort());
  assert.deepEqual([sectionsRead, pagesNotMatched], [names.length - unreadable.length, undefined]);
  const [match] = (await world.call('search_pages', { query: 'midterm' })).matches;
  assert.deepEqual([match.title, match.recognisedByOneNote], ['Algelera information', true]);
  assert.match((await world.call('get_page_content', { pageId: match.id, ink: 'text' })).text, /midterm/i);
});
