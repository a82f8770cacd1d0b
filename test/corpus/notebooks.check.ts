// Section files that OneNote wrote, served with `--folder`. The expectations are those of the corpus's SOURCES.md.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { pagesOf } from '../section-file/support.ts';
import { terminal } from '../support/cli.ts';

const folder = join(import.meta.dirname, '../../../shared/corpus/notebooks');

/** Each section's page titles, in order, with a `>` for each level of subpage. */
const SECTIONS = {
  'Lectures/Algebra': ['Algelera information', '>Chapter One'],
  'Office/Attachment': ['Embedded doc sheet'],
  'Office/Picture': ['Page'],
  'Office/Tasks': ['My Page One', 'SOME Text here', '>>Sub Page', 'New Page'],
  'Office/Tour': ['OneNote: one place for all of your notes', 'OneNote Basics'],
  'Office/Web': ['Section1Page1', 'Section1Page2'],
  'Samples/Group/New Section 1': ['Test Page 2'],
  'Samples/Group/New Section 2': ['Test Page 3', 'Test Page 4'],
  'Samples/Handwriting': ['Test Page', 'Test Page'],
  'Samples/New Section 1': ['Test Page'],
  'Samples/Untitled': ['', ''],
};

const contentsOf = (path) => pagesOf(readFileSync(join(folder, `${path}.one`))).map((page) => page.content());

test('every stroke, recognised word, table and picture is read', () => {
  const inkCounts = ({ ink, recognised }) => [parseInk(ink() ?? '').strokes.length, recognised?.flat().length ?? 0];
  assert.deepEqual(contentsOf('Lectures/Algebra').flatMap(inkCounts), [198, 37, 1971, 415]);
  assert.deepEqual(contentsOf('Samples/Handwriting').flatMap(inkCounts), [62, 4, 0, 0]);
  const count = (path, pattern) => contentsOf(path).flatMap(({ html }) => html.match(pattern) ?? []).length;
  assert.deepEqual([count('Office/Tour', /<table/g), count('Office/Tour', /<img [^>]*src=/g)], [8, 36]);
  for (const path of ['Samples/Handwriting', 'Samples/New Section 1']) {
    assert.deepEqual([count(path, /<table/g), count(path, /<img/g), count(path, /data-tag/g)], [2, 1, 3]);
  }
  for (const path of Object.keys(SECTIONS)) assert.equal(count(path, /Processing \w+ failed/g), 0, path);
});

test('the folder is served', async (t) => {
  // Every page is read as fast as it comes, which is more than a model's burst.
  const notes = await terminal(t, { MCP_RATE_LIMIT_BURST: '1000' }).serve(['--folder', folder]);
  const search = async (query) => (await notes.call('search_pages', { query })).matches;
  const ids = {};
  const textOf = async (path, more) => (await notes.call('get_page_content', { pageId: ids[path][0], ...more })).text;

  await t.test('the first search finds handwriting that has no transcript', async () => {
    const [hit] = await search('midterm');
    assert.deepEqual([hit.path, hit.recognisedByOneNote], ['Lectures/Algebra', true]);
    assert.match(hit.createdDateTime, /^2024-10-03/);
  });

  await t.test('every section has its pages, and each can be read and drawn', async () => {
    for (const [path, titles] of Object.entries(SECTIONS)) {
      const { pages } = await notes.call('list_pages', { sectionId: path, order: 'notebook' });
      assert.deepEqual(
        pages.map(({ title, level = 0 }) => '>'.repeat(level) + title),
        titles,
      );
      ids[path] = pages.map(({ id }) => id);
      for (const { id: pageId, title } of pages) {
        assert.equal((await notes.call('get_page_content', { pageId })).source, 'files');
        assert.equal((await notes.call('view_page', { pageId })).images.length > 0, title !== '', path);
      }
    }
    assert.equal(new Set(Object.values(ids).flat()).size, 20);
  });

  await t.test('one page reads the same from both containers', async () => {
    for (const path of ['Samples/Handwriting', 'Samples/New Section 1']) {
      const text = await textOf(path);
      const expected = ['- [ ] ABCDEF\n- [x] ABCDEFG', '{tag:important}', '**Lorem** ipsum *dolor*', '$a = b$'];
      for (const part of [...expected, '[magna](https://example.com)', '| 1 | 2 | 3 |'])
        assert.ok(text.includes(part), part);
    }
  });

  await t.test("pictures, their text, links, attachments and the newest revision's tags are there", async () => {
    assert.match(await textOf('Office/Picture'), /Image below\s+!\[.*\]\(image-1\)\s+Image above/);
    assert.match(await textOf('Office/Tour'), /\[Clip from the web\]\(http/);
    assert.match(await textOf('Office/Tasks'), /- \[ \] Another task for forum queries/);
    assert.equal((await search('potatoes'))[0].title, 'OneNote Basics');
    const word = await notes.call('get_attachment', { pageId: ids['Office/Attachment'][0], attachment: 'file-1' });
    assert.match(word.text, /super cool embedded doc/i);
  });

  await t.test('recognised words can be read as lines', async () => {
    assert.match(await textOf('Lectures/Algebra', { ink: 'text' }), /Midterm exam/);
    assert.match(await textOf('Samples/Handwriting', { ink: 'text' }), /Hello World\s+Hello World/);
  });

  await t.test('three files are refused by name, and the recycle bin is not read', async () => {
    const { unreadableSections, coverage, failedPages } = await notes.call('get_status');
    const causes = unreadableSections.map(({ path, cause }) => `${path}: ${cause}`).join('\n');
    assert.match(causes, /^Refused\/Locked: .*password.*\nRefused\/Old: .*2007.*\nRefused\/Packed.onepkg: .*Unpack/);
    assert.deepEqual([coverage.sections, coverage.pagesStored, failedPages], [14, 20, []]);
  });
});
