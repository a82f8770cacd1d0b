import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { arrow, ellipse, highlight, toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { MILD_QUIRKS } from '../../lib/simulator/quirks.ts';
import { openWorld } from '../support/world.ts';

const world = await openWorld({
  quirks: MILD_QUIRKS,
  build: (account) => ({ section: account.addSection(account.addNotebook('Notes'), 'Pages') }),
});
after(world.close);

const LINES = [
  'Going live',
  'The new site goes live on Friday at nine in the morning.',
  'Back up the database',
  'Done',
];
const ring = ellipse({ x: 194, y: 150, width: 49, height: 30 });
const pointer = arrow({ x: 330, y: 124 }, { x: 241, y: 151 });
const band = highlight({ x: 48, y: 183, width: 135 });
const note = writeLines(['remember'], { x: 50, y: 260, size: 22 });

function inkedPage(...strokes) {
  const text = LINES.map((line) => `<p>${line}</p>`).join('');
  const html = `<div style="position:absolute;left:48px;top:138px;width:480px">${text}</div>`;
  return world.account.addPage(world.section, { title: 'Plan', html, ink: toInkml(strokes.flat()) });
}

const EDITS = {
  'words put before a ringed word': [[ring], 'The new site', 'We hope that the new site', 'Friday'],
  'words taken from before it': [[ring], 'new site ', '', 'Friday'],
  'a line put above it': [[ring], 'Going live', 'Going live\n\nSoon', 'Friday'],
  'a line deleted above it': [[ring], 'Going live', '', 'Friday'],
  'its line moved down': [[ring], `${LINES[1]}\n${LINES[2]}`, `${LINES[2]}\n${LINES[1]}`, 'Friday'],
  'the ringed word changed and moved': [
    [ring],
    'The new site goes live on Friday',
    'So the old site goes live on Monday',
    'Friday',
  ],
  'a line put above a highlight': [[band], 'morning.', 'morning.\n\nThen', 'Back up the database'],
  'words put before the tip of an arrow': [
    [arrow({ x: 330, y: 60 }, { x: 218, y: 156 })],
    'The new',
    'Now the new',
    'Friday',
  ],
  'words put before a highlight': [[band], 'Back up', 'Please do back up', 'database'],
  'the ringed word changed': [[ring, pointer, band], 'Friday', 'Wednesday next'],
  'the ringed word deleted': [[ring, pointer], ' on Friday', ''],
  'the ringed word made bold': [[ring, pointer], 'Friday', '**Friday**'],
  'words changed after it': [[ring, pointer, band], 'morning', 'evening, probably'],
  'a highlighted word changed': [[ring, band], 'Back up', 'Make a copy of'],
  'a line changed above it': [[ring, band], 'Going live', 'Launching soon'],
  'a line added below it': [[ring, band, note], 'Done', 'Done\n\nand dusted'],
};

for (const [name, [strokes, oldText, newText, marked]] of Object.entries(EDITS)) {
  test(`${name}: ${marked ? 'refused until the call says to go ahead' : 'allowed'}`, async () => {
    const args = { pageId: inkedPage(...strokes).id, edits: [{ oldText, newText }] };
    if (marked) {
      const refused = await world.attempt('edit_page', args);
      assert.match(refused.message ?? '', /Nothing was written.*ignoreInk: true/);
      assert.match(refused.blocks.join(), new RegExp(`"${marked}\\\\?"`));
    }
    assert.equal((await world.call('edit_page', { ...args, ignoreInk: !!marked })).changed, true);
  });
}

test('an append at the start is refused only where it would move marked text', async () => {
  const args = { pageId: inkedPage(ring).id, markdown: 'First', position: 'start' };
  assert.match(await world.refusal('append_to_page', args), /ignoreInk/);
  await world.call('append_to_page', { ...args, position: 'end' });
  await world.call('append_to_page', { ...args, ignoreInk: true });
  await world.call('append_to_page', { ...args, pageId: inkedPage(note).id });
});
