import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { writeSection } from '../../lib/simulator/section-file/write.ts';
import { sample } from '../section-file/support.ts';
import { isPng, tempFolder, terminal } from '../support/cli.ts';
import { serveFolder } from './support.ts';

const { account, section, file } = sample();
const SAVED = new Date('2026-03-05T10:00:00Z');

function fileSaying(...texts) {
  const own = account.addSection(section.parent, 'Other');
  for (const text of texts) account.addPage(own, { title: 'Note', html: `<p>${text}</p>` });
  return writeSection(account, own);
}

function folderOf(files) {
  const root = tempFolder();
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), bytes);
    utimesSync(join(root, name), SAVED, SAVED);
  }
  return root;
}

const found = async (notes, query) => (await notes.call('search_pages', { query: `"${query}"` })).matches;
const pathsWith = async (notes, query) => (await found(notes, query)).map(({ path }) => path).sort();

test('a folder is served as notebooks, groups and sections', async (t) => {
  const root = folderOf({
    'Study/Biology.one': file,
    'Study/Term 1/Week 2/Copy.one': file,
    'Study/OneNote_RecycleBin/OneNote_DeletedPages.one': fileSaying('binned'),
    'Study/._Biology.one': 'resource fork',
    'Home/Diary.one (On 1-4-2026).one': fileSaying('newer backup'),
    'Home/Diary.one (On 12-28-2025).one': fileSaying('older backup'),
    'Home/Long.one': fileSaying(...Array(60).fill('plenty')),
    'Home/Secret.one': writeSection(account, { ...section, locked: true }),
    'Home/Half.one': file.subarray(0, 900),
    'Export.zip': 'PK\x03\x04'.padEnd(99),
    'Photos/cat.jpg': 'not a notebook',
  });
  symlinkSync(root, join(root, 'Study', 'Loop'), 'junction');
  const before = readdirSync(root, { withFileTypes: true });
  const notes = await serveFolder(t, root);

  await t.test('the first search is complete, and says how old the files are', async () => {
    const answer = await notes.call('search_pages', { query: 'plenty' });
    assert.deepEqual([answer.total, answer.source, answer.filesSavedAt], [60, 'files', '2026-03-05T10:00:00Z']);
  });

  await t.test('copies of a page have ids of their own, which last from run to run', async () => {
    const ids = async (served) => (await found(served, 'osmosis')).map(({ id }) => id).sort();
    assert.deepEqual(await pathsWith(notes, 'osmosis'), ['Study/Biology', 'Study/Term 1/Week 2/Copy']);
    assert.equal(new Set(await ids(notes)).size, 2);
    assert.deepEqual(await ids(await serveFolder(t, root)), await ids(notes));
  });

  await t.test('only the newest backup counts, and the recycle bin does not', async () => {
    assert.deepEqual(await pathsWith(notes, 'newer'), ['Home/Diary']);
    assert.deepEqual([...(await found(notes, 'older')), ...(await found(notes, 'binned'))], []);
  });

  await t.test('each file that cannot be read is named with its cause', async () => {
    const { unreadableSections } = await notes.call('get_status');
    const causes = unreadableSections.map(({ path, cause }) => `${path}: ${cause}`).join('\n');
    assert.equal(unreadableSections.length, 3);
    for (const line of [/Home\/Secret: .*password/, /Home\/Half: .*cut off/, /Export.zip: .*Unpack/])
      assert.match(causes, line);
    assert.match(await notes.refusal('list_pages', { sectionId: 'Home/Secret' }), /password/);
  });

  await t.test('pages, to-dos, pictures and attachments are read', async () => {
    const { pages, source } = await notes.call('list_pages', { sectionId: 'Study/Biology' });
    const pageId = pages.find(({ title }) => title.startsWith('Cells')).id;
    const page = await notes.call('get_page_content', { pageId });
    assert.match(page.text, /# Osmosis/);
    assert.deepEqual([source, page.source], ['files', 'files']);
    assert.equal((await notes.call('list_todos', { path: 'Study/Biology' })).total, 1);
    assert.match((await notes.call('get_attachment', { pageId, attachment: 'file-1' })).text, /oak,3/);
    assert.ok(isPng((await notes.call('get_attachment', { pageId, attachment: 'image-1' })).images[0]));
    assert.match(await notes.refusal('get_page_content', { pageId: `${pageId}0` }), /no page/);
  });

  await t.test('handwriting is found by what OneNote read, and takes a transcript', async () => {
    const [hit] = await found(notes, 'midterm');
    assert.deepEqual([hit.title, hit.recognisedByOneNote], ['Lecture', true]);
    const { ink, images } = await notes.call('get_page_content', { pageId: hit.id });
    assert.ok(isPng(images[0]));
    await notes.call('save_transcript', { pageId: hit.id, inkId: ink.id, text: 'Midterm examination' });
    assert.ok((await found(notes, 'examination')).some(({ id }) => id === hit.id));
  });

  await t.test('nothing can be written', async () => {
    const names = (await notes.client.listTools()).tools.map(({ name }) => name);
    assert.ok(names.includes('save_transcript') && !names.includes('create_page'));
    assert.match(await notes.refusal('create_notebook', { name: 'New' }), /section files/);
    assert.deepEqual(readdirSync(root, { withFileTypes: true }), before);
  });
});

test('the next call sees a changed, added, broken or removed file', async (t) => {
  const edited = sample();
  const root = folderOf({ 'Biology.one': edited.file });
  const path = join(root, 'Biology.one');
  const notes = await serveFolder(t, root);
  const [{ id: pageId }] = await found(notes, 'osmosis');

  // Neither the page's own time nor the file's moves.
  edited.account.editPage(edited.typed, { html: '<p>Diffusion</p>' }, { silent: true });
  writeFileSync(path, writeSection(edited.account, edited.section));
  utimesSync(path, SAVED, SAVED);
  assert.match((await notes.call('get_page_content', { pageId })).text, /Diffusion/);
  assert.deepEqual(await found(notes, 'osmosis'), []);

  writeFileSync(join(root, 'Fresh.one'), fileSaying('just saved'));
  const fresh = await notes.call('search_pages', { query: 'saved' });
  assert.deepEqual([fresh.total, fresh.source], [1, 'files']);
  assert.ok(Date.parse(fresh.filesSavedAt) > SAVED.getTime());
  assert.equal((await notes.call('get_page_content', { pageId })).filesSavedAt, '2026-03-05T10:00:00Z');
  assert.equal((await notes.call('read_pages', { pageIds: [pageId] })).pages[0].filesSavedAt, '2026-03-05T10:00:00Z');
  assert.equal((await notes.call('read_pages', { pageIds: ['unknown'] })).source, 'files');

  writeFileSync(path, edited.file.subarray(0, 900));
  assert.match((await notes.call('get_page_content', { pageId })).reason, /cut off/);
  writeFileSync(path, edited.file);
  assert.equal((await found(notes, 'osmosis')).length, 1);

  rmSync(path);
  assert.deepEqual(await found(notes, 'osmosis'), []);
  assert.match(await notes.refusal('get_page_content', { pageId }), /no page/);
});

test('the command line takes --folder or ONENOTE_FOLDER, and keeps folders apart', async (t) => {
  const user = terminal(t);
  const search = ['call', 'search_pages', '{"query":"osmosis"}'];
  assert.equal((await user.json([...search, '--folder', folderOf({ 'Biology.one': file })])).total, 1);
  const other = await user.json(search, { ONENOTE_FOLDER: folderOf({ 'Biology.one': fileSaying('other') }) });
  assert.deepEqual([other.total, other.source], [0, 'files']);
  assert.match((await user.run(['sync', '--folder', tempFolder()])).stderr, /no OneNote section files/);
});
