import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ManualClock } from '../../lib/simulator/clock.ts';
import { titles } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

function build(account) {
  const notebook = account.addNotebook('Café Straße');
  const year = account.addGroup(notebook, '2026');
  for (const [parent, name] of [
    [notebook, '062 - February'],
    [notebook, 'March'],
    [notebook, '03. March'],
    [notebook, '2024 Taxes'],
    [notebook, '12 June'],
    [year, 'February'],
    [year, 'March'],
    [year, 'April'],
    [account.addGroup(year, 'Drafts'), 'May'],
    [account.addGroup(notebook, '2025'), 'April'],
  ]) {
    account.addPage(account.addSection(parent, name), { title: 'Page' });
  }
}

test('names match exactly, then without an ordering prefix, then for reads by substring', async (t) => {
  const world = await worldFor(t, { build });
  const notebookName = ' CAFE\u0301  STRASSE ';
  for (const [names, path, matchedBy, writable] of [
    [{ sectionName: 'march' }, 'March', 'exact', true],
    [{ sectionName: 'March', sectionGroupName: '2026' }, '2026/March', 'exact', true],
    [{ sectionName: 'February' }, '062 - February', 'without-prefix', true],
    [{ sectionName: 'May' }, '2026/Drafts/May', 'exact', true],
    [{ sectionName: 'May', sectionGroupName: '2026 / drafts' }, '2026/Drafts/May', 'exact', true],
    [{ sectionName: 'Café Straße/2025/April' }, '2025/April', 'exact', true],
    [{ sectionName: 'April', sectionGroupName: 2026 }, '2026/April', 'exact', true],
    [{ sectionName: 'June' }, '12 June', 'substring', false],
    [{ sectionName: 'Taxes' }, '2024 Taxes', 'substring', false],
    [{ sectionName: 'March', notebookName: 'cafe' }, 'March', 'substring', false],
  ]) {
    const read = await world.call('list_pages_by_name', { notebookName, ...names });
    assert.deepEqual([read.path, read.matchedBy], [`Café Straße/${path}`, matchedBy]);
    const written = await world.attempt('append_to_page_by_name', {
      notebookName,
      ...names,
      pageTitle: 'page',
      markdown: 'x',
    });
    assert.equal(written.path, writable ? read.path : undefined);
  }
  assert.match(
    await world.refusal('list_pages_by_name', { notebookName, sectionName: 'April' }),
    /ambiguous.*202\d\/April.*202\d\/April/,
  );
  assert.match(
    await world.refusal('list_pages_by_name', { notebookName, sectionName: 'Febuary' }),
    /Use one of: "[^"]*February"/,
  );
  const missed = await world.call('find_page_by_name', { notebookName, sectionName: 'May', pageTitle: 'Leaf' });
  assert.deepEqual([missed.matches, missed.neighbours], [[], ['Page']]);
});

test('dates are taken as people write them, and ambiguous ones are refused', async (t) => {
  const days = { Dec13: [2026, 11, 13], Dec28: [2026, 11, 28], Jan1: [2027, 0, 1], Jan2: [2027, 0, 2] };
  const world = await worldFor(t, {
    clock: new ManualClock(new Date(2027, 0, 2, 18).getTime()),
    build(account) {
      const section = account.addSection(account.addNotebook('Book'), 'Days');
      for (const [title, day] of Object.entries(days))
        account.addPage(section, { title, html: '<p>entry</p>', modified: new Date(...day, 9).getTime() });
    },
  });
  await world.sync();
  for (const [count, spellings] of [
    [
      1,
      [
        '2027-01-02',
        '2027/1/2',
        '20270102',
        'today',
        '12h',
        '2 Jan 2027',
        'January 2, 2027',
        new Date(2027, 0, 2, 9).toISOString(),
        '2027-01-01 10:00',
      ],
    ],
    [2, ['yesterday', '2027', '2027-01', '2 days ago', ' 2D ', 'Friday', '01/01/2027', 'Jan 2027']],
    [
      3,
      [
        '7d',
        'P7D',
        'since monday',
        '2026-12-27T00:00:00.1234567Z',
        '1w',
        'past week',
        'past 7 days',
        'this week',
        '28/12/2026',
        '12/28/2026',
        '28.12.2026',
        '28 December',
        'Monday',
      ],
    ],
    [4, ['1mo', 'December', '2026-12-13T00:00:00+14:00']],
  ]) {
    for (const since of spellings) assert.equal((await world.call('list_recent_pages', { since })).total, count, since);
  }
  for (const since of ['01/02/2027', '1.2.27', '3m'])
    assert.match(await world.refusal('list_recent_pages', { since }), /ambiguous/);
  for (const since of ['soon', '2027-02-30', '2027-13-01', '7', 'today or so'])
    assert.match(await world.refusal('list_recent_pages', { since }), /Write it as/, since);
  const between = await world.call('search_pages', {
    query: 'entry',
    modifiedAfter: '2026-12-28',
    modifiedBefore: '2027-01-02',
  });
  assert.deepEqual(titles(between.matches), ['Dec28', 'Jan1']);
});
