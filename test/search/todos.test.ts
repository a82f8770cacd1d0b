// Whose a to-do is, on typed pages and in transcripts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { checkboxesIn } from '../../lib/transcripts/checkboxes.ts';
import { ALL, setUp } from './fixture.ts';

const hers = '<p data-tag="to-do">hers</p>';
const his = '<p data-tag="to-do">his</p>';
const table = (...rows) =>
  `<table>${rows.map((cells) => `<tr><td>${cells.join('</td><td>')}</td></tr>`).join('')}</table>`;
// The fixture puts a page's HTML inside one `div`.
const outline = (left, top, html) => `</div><div style="position:absolute;left:${left}px;top:${top}px">${html}`;

const LAYOUTS = {
  columns: table(['Priya Rao', 'Tom'], [hers, his]),
  'columns under headings': table(['<h2>Tom</h2>', '<h2>Priya Rao</h2>'], [his, hers]),
  'rows without a header': table(['Priya Rao', hers], ['Tom', his]),
  'headings in cells': table([`<h2>Priya Rao</h2>${hers}`], [`<h2>Tom</h2>${his}`]),
  subheadings: `<h1>Priya Rao</h1><h2>This week</h2>${hers}<h1>Tom</h1><h3>Later</h3>${his}`,
  'starred lines': `<p data-tag="important">Priya Rao</p><ul><li>${hers}</li></ul><p data-tag="question">Tom</p><ul><li>${his}</li></ul>`,
  labels: `<p>Priya Rao</p><p data-tag="to-do:completed">old</p>${hers}<p>What is left for Tom:</p>${his}`,
  'a sentence above': `<h2>Priya Rao</h2>${hers}<h2>Tom</h2><p>Priya Rao was away.</p>${his}`,
  'outlines side by side': outline(40, 100, `<h2>Priya Rao</h2>${hers}`) + outline(400, 100, `<p><b>Tom</b></p>${his}`),
  'stacked outlines':
    outline(40, 100, `<h2>Priya Rao</h2><div><p>a</p></div>${hers}`) + outline(40, 400, table(['Tom', his])),
  'headings in outlines of their own':
    outline(40, 100, '<h2>Priya Rao</h2>') +
    outline(400, 100, '<h2>Tom</h2>') +
    outline(48, 150, hers) +
    outline(390, 150, his),
};

test("a person's to-dos are found in every layout, and nobody else's", async (t) => {
  const { notebook, ask, index, transcripts } = await setUp(t);
  const list = async (query) => (await ask(() => index.todos({ status: 'open', query, ...ALL }))).todos;
  const texts = async (query) => (await list(query)).map(({ text }) => text);
  for (const [layout, html] of Object.entries(LAYOUTS)) {
    notebook.put('p', { html });
    assert.deepEqual(
      [await texts('Priya'), await texts('"Priya Rao"'), await texts('Tom')],
      [['hers'], ['hers'], ['his']],
      layout,
    );
  }
  notebook.put('p', { html: LAYOUTS.columns });
  assert.equal((await list('Priya'))[0].context, 'Priya Rao > his');

  // Saving a transcript rewrites the page's rows from those that are stored.
  notebook.put('p', { html: LAYOUTS.subheadings, inkId: 'i' });
  assert.equal((await list('Priya'))[0].heading, 'This week');
  const text = '# Priya\n## Today\n- [ ] inked\n# Others\n| Priya |\n|---|\n| ☐ ruled |\n\n☐ nobody';
  await transcripts.save({ pageId: 'p', inkId: 'i', text, tileCount: 1 });
  assert.deepEqual(await texts('Priya'), ['hers', 'inked', 'ruled']);
});

const TRANSCRIPTS = {
  '| Priya | [ ] flyers |': ['☐ flyers (Priya)'],
  '| Priya | Tom |\n|---|---|\n| [ ] a<br>[x] b | |\n| | ☐ c |': ['☐ a (Priya)', '☑ b (Priya)', '☐ c (Tom)'],
  '| [x] | flyers | Priya |': ['☑ flyers | Priya'],
  'Priya: [ ] rent\r\nTom – [X] keys': ['☐ rent (Priya:)', '☑ keys (Tom –)'],
  'Priya [ ] rent': ['☐ rent (Priya)'],
  'a. [ ] x\n(iv) [x] y\n1.2. ☐ z': ['☐ x', '☑ y', '☐ z'],
  '> - [ ] x\n>   - [ ] y': ['☐ x', '☐ y (x)'],
  '☐ milk ☐ eggs ☑ bread': ['☐ milk', '☐ eggs', '☑ bread'],
  '☐ $5 milk [x] $6 eggs': ['☐ $5 milk', '☑ $6 eggs'],
  'milk ☐ eggs ☑\nrent [x]': ['☐ milk', '☑ eggs', '☑ rent'],
  '## [ ] Move house': ['☐ Move house'],
  'Priya:\n\n- [ ] a\n- [ ] b\n\n- [ ] c': ['☐ a (Priya:)', '☐ b (Priya:)', '☐ c'],
  '- Priya\n- [ ] a': ['☐ a'],
  '- [ ] prove $a + [x] > 0$': ['☐ prove $a + [x] > 0$'],
  'Let [x] be the floor\nint[] a\nlist = [ ]\nSo it is even. □\n3 + □ = 5\n[x](url)\n[ ]': [],
};

test("a transcript's checkboxes are found wherever they stand, and notation is not", () => {
  const shown = ({ done, text, context }) => `${done ? '☑' : '☐'} ${text}${context ? ` (${context})` : ''}`;
  for (const [transcript, expected] of Object.entries(TRANSCRIPTS)) {
    assert.deepEqual(checkboxesIn(transcript).map(shown), expected, transcript);
  }
});

test('any row of boxes gives each its own text and state', () => {
  const item = fc.record({ box: fc.constantFrom('[ ]', '[x]', '☐', '☑'), text: fc.stringMatching(/^[a-z]{1,8}$/) });
  const lead = fc.constantFrom('', '- ', '> b) ', 'Priya: ', '| Priya | ');
  const isRead = (start, items) => {
    const line = start + items.map(({ box, text }) => `${box} ${text}`).join(' ');
    assert.deepEqual(
      checkboxesIn(line).map(({ done, text }) => [done, text]),
      items.map(({ box, text }) => [/[x☑]/.test(box), text]),
    );
  };
  fc.assert(fc.property(lead, fc.array(item, { maxLength: 5 }), isRead), { seed: 4 });
});
