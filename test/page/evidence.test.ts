import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { planEdits, planTodo } from '../../lib/page/edit/edit.ts';
import { editOutcome } from '../../lib/page/edit/evidence.ts';
import { editEvidenceSchema } from '../../lib/page/edit/evidence-schema.ts';

const items = (lines) => lines.map((line, index) => `<li id="li:${index}">${line}</li>`).join('');
const list = (lines) => `<ol id="ol">${items(lines)}</ol>`;
const listOf = (text) => list(text.split(','));

function outcome(before, oldText, newText, later) {
  const { evidence } = planEdits(listOf(before), [{ oldText, newText }]);
  return editOutcome(editEvidenceSchema.parse(JSON.parse(JSON.stringify(evidence))), listOf(later));
}

const shortened = ['jam,milk and eggs,tea', 'milk and eggs', 'milk'];
const added = ['jam,milk,tea', '2. milk', '2. milk\n3. eggs'];
const deleted = ['jam,milk,tea', 'milk', ''];
const swapped = ['jam,milk,tea,rice', 'milk\ntea', 'tea\nmilk'];
const CASES = [
  [shortened, 'honey,milk and eggs,tea', 'not-applied'],
  [shortened, 'honey,milk,tea', 'applied'],
  [shortened, 'rice,oats,jam,milk,tea', 'applied'],
  [shortened, 'jam,milk and ham,tea', 'unknown'],
  [shortened, 'jam,milk and eggs,tea,milk', 'unknown'],
  [added, 'honey,milk,eggs,tea', 'applied'],
  [added, 'jam,oat milk,eggs,tea', 'applied'],
  [added, 'jam,oat milk,tea', 'not-applied'],
  [added, 'jam,milk,tea,more eggs', 'not-applied'],
  [added, 'jam,milk,six eggs,tea', 'unknown'],
  [deleted, 'honey,tea', 'applied'],
  [deleted, 'honey,milk,tea', 'not-applied'],
  [deleted, 'jam,oat milk,tea', 'unknown'],
  [deleted, 'all,is,new,here', 'unknown'],
  [swapped, 'honey,tea,milk,rice', 'applied'],
  [swapped, 'honey,milk,tea,rice', 'not-applied'],
];
for (const [edit, later, expected] of CASES) {
  test(`${JSON.stringify(edit)} is ${expected} on ${later}`, () => assert.equal(outcome(...edit, later), expected));
}

test('a tick is not taken for the same box ticked last week', () => {
  const todo = (text, done) => `<p id="p" data-tag="to-do${done ? ':completed' : ''}">${text}</p>`;
  const week = (done) => todo('swim', true) + todo('gym', done) + todo('run', true);
  const { evidence } = planTodo(week(true) + week(false), { text: 'gym', done: true, occurrence: 2 });
  assert.equal(editOutcome(evidence, `${week(true)}${week(false)}<p>note</p>`), 'not-applied');
  assert.equal(editOutcome(evidence, `${week(true)}${week(true)}<p>note</p>`), 'applied');
});

test('the evidence of a long edit is small, and holds no text', () => {
  const lines = Array.from({ length: 2000 }, (_, index) => `secret${index}x`);
  const edits = lines.filter((_, index) => index % 20 === 0).map((oldText) => ({ oldText, newText: `${oldText}!` }));
  const stored = JSON.stringify(planEdits(list(lines), edits).evidence);
  assert.ok(stored.length < 5000 && !stored.includes('secret'), stored);
});

test('whichever other line the user rewrites, the outcome is known and right', () => {
  const replacements = fc.constantFrom([], ['new'], ['§', 'new'], ['new', '§'], ['§ more']);
  const property = fc.property(
    fc.integer({ min: 2, max: 9 }),
    fc.nat(),
    fc.nat(),
    replacements,
    (length, a, b, put) => {
      const lines = Array.from({ length }, (_, index) => `w${index}x`);
      const edited = lines[a % length];
      const other = lines.filter((line) => line !== edited)[b % (length - 1)];
      const written = put.map((line) => line.replace('§', edited));
      const edit = [lines.join(), `1. ${edited}`.replace('1', lines.indexOf(edited) + 1)];
      const newText = written.map((line) => `1. ${line}`).join('\n');
      const later = (page) => page.join().replace(other, 'typed');
      const applied = lines.flatMap((line) => (line === edited ? written : line));
      assert.equal(outcome(...edit, newText, later(lines)), 'not-applied');
      assert.equal(outcome(...edit, newText, later(applied)), 'applied');
    },
  );
  fc.assert(property, { seed: 7, numRuns: 200 });
});
