import assert from 'node:assert/strict';
import { test } from 'node:test';
import { localTimestamp, parseDate } from '../../lib/notes/query/dates.ts';

const ZONE = 'Europe/Berlin';
const read = async (text, now = '2027-01-04T09:00:00Z') =>
  localTimestamp(await parseDate(text, Date.parse(now), ZONE), ZONE)
    .slice(0, 16)
    .replace('T00:00', '');

test('a period means its start, and months are those of the calendar', async () => {
  const understood = {
    '2027-01-01': ['this quarter', 'the current quarter', 'Q1', 'start of this year', 'this January'],
    '2026-10-01': ['last quarter', 'previous quarter', 'q4', '2026-Q4', '4th quarter 2026'],
    '2026-01-01': ['Q1 2026', '2026Q1', 'first quarter of 2026', 'last January'],
    '2026-03-01': ['last March', 'since last mar'],
    '2027-01-02': ['last weekend', 'this weekend', 'this past weekend'],
    '2026-07-04T10:00': ['6 months ago', '6mo', 'last 6 months', '2 quarters ago', '0.5y'],
    '2023-01-04T10:00': ['4 years ago'],
    '2026-12-28': ['28.12.26', '12/28/26', 'last Monday'],
    '2004-03-26': ['26-03-2004'],
  };
  for (const [start, spellings] of Object.entries(understood)) {
    for (const text of spellings) assert.equal(await read(text), start, text);
  }
  assert.equal(await read('1 month ago', '2027-03-31T08:00:00Z'), '2027-02-28T10:00');
  const sunday = '2027-05-09T08:00:00Z';
  assert.equal(await read('last weekend', sunday), '2027-05-01');
  assert.equal(await read('this weekend', sunday), '2027-05-08');
  assert.equal(await read('last March', sunday), '2027-03-01');
  assert.equal(await read('this quarter', sunday), '2027-04-01');
});

test('a date with two readings is refused, with the cause', async () => {
  for (const text of ['26-03-04', '26/3/14', '15.12.26']) await assert.rejects(read(text), /year or the day/, text);
  for (const text of ['last spring', 'Summer 2026']) await assert.rejects(read(text), /hemisphere.*2026-03/, text);
  for (const text of ['Q5 2026', 'last ma']) await assert.rejects(read(text), /cannot be read/, text);
});
