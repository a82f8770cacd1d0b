import assert from 'node:assert/strict';
import { test } from 'node:test';
import { newestOf, sectionName } from '../../lib/folder/backups.ts';

test("a backup goes by its section's name, and a date that the user typed stays", () => {
  const backups = [
    'Diary.one (On 4-1-2027).one',
    'Diary (On 04.01.2027).ONE',
    'Diary (On 2027-01-04 - 2).one',
    'Diary (Am 04.01.27).one',
    'Diary (On 04-Jan-27).one',
    'Diary.one (2027年1月4日).one',
  ];
  assert.deepEqual(new Set(backups.map(sectionName)), new Set(['Diary']));
  for (const name of ['Minutes (2027-01-04)', 'Trip (May 4-5-2024)', 'Notes (on hold)', 'Notes (2)', 'a.one.b']) {
    assert.equal(sectionName(`${name}.one`), name);
  }
});

test('the newest backup is told by its date, and by its time only where the date is ambiguous', () => {
  // Each file's time is later than that of the one before it.
  const newest = (...dates) =>
    newestOf(dates.map((date, at) => ({ date, fileName: `A.one (On ${date}).one`, modifiedAt: 2e12 + at }))).date;
  assert.equal(newest('1-4-2027', '12-28-2026'), '1-4-2027');
  assert.equal(newest('02.10.2026', '28.09.2026'), '02.10.2026');
  assert.equal(newest('2026-10-02', '2026-09-28'), '2026-10-02');
  assert.equal(newest('3-4-2026', '4-3-2026'), '4-3-2026');
  assert.equal(newest('4-3-2026', '3-4-2026'), '3-4-2026');
  assert.equal(newest('3-4-2026', '3-4-2026 - 2'), '3-4-2026 - 2');
  assert.equal(newest('3-4-2026 - 10', '3-4-2026 - 2', '3-4-2026'), '3-4-2026 - 10');
  assert.equal(newest('04-Jan-27', '28-Dec-26'), '04-Jan-27');
  assert.equal(newest('2 October 2026', '28 Sept 2026'), '2 October 2026');
});

test('a backup that was copied later is as old as its name says', () => {
  const { savedAt } = newestOf([{ fileName: 'A (On 2020-05-17).one', modifiedAt: Date.UTC(2027, 0) }]);
  assert.equal(savedAt, Date.UTC(2020, 4, 17));
});
