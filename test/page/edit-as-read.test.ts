// Pages whose Markdown differs from the letters in their HTML must come through an edit unharmed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { planEdits } from '../../lib/page/edit/edit.ts';
import { readPage } from '../../lib/page/read/read.ts';
import { composeFragment } from '../../lib/page/write/compose.ts';
import { code, openOneNote, span, table } from './onenote.ts';

const oneNote = await openOneNote();

const dose = `Take 5 ${span('font-family:Symbol', 'm')}g daily`;
const courier = (text) => `<p style="font-family:'Courier New'">${text}</p>`;
const indented = (margin, text) => `<p style="font-family:Consolas;margin-left:${margin}px">${text}</p>`;
const program = code('if x:') + indented(36, 'y()<br/>z()') + indented(72, 'deep') + code('end');
const fenced = (lines) => `\`\`\`\n${lines}\n\`\`\``;
const lettered = (style, ...items) =>
  `<ol>${items.map((item) => `<li style="list-style-type:${style}">${item}</li>`).join('')}</ol>`;
const answers = lettered('upper-alpha', 'Rome', 'Paris');

const EDITS = {
  'beside a Symbol letter': [`<p>${dose}</p>`, 'daily', 'weekly', 'Take 5 μg weekly'],
  'of a Symbol letter': [`<p>${dose}</p>`, '5 μg', '5 mg', 'Take 5 mg daily'],
  'of a paragraph in Symbol': ['<p style="font-family:Symbol">a + b</p>', 'β', 'beta', 'α + beta'],
  'of another cell': [
    table([dose, 'a\ufffcb', 'old']),
    'old',
    'new',
    '| Take 5 μg daily | a<br>b | new |\n|---|---|---|',
  ],
  'after a U+FFFC': ['<p>Flat 1\ufffc2 Elm Road</p>', 'Elm', 'Oak', 'Flat 1\n2 Oak Road'],
  'across a U+FFFC': [code('cd logs\ufffcrm a'), 'logs\nrm a', 'tmp\nrm b', '```\ncd tmp\nrm b\n```'],
  'of code in Courier': [courier('if a:') + courier('&nbsp;&nbsp;b'), '  b', '  c*d*', '```\nif a:\n  c*d*\n```'],
  'of code that margins indent': [program, 'z()', 'w()', fenced('if x:\n    y()\n    w()\n        deep\nend')],
  'that adds to such code': [
    program,
    '        deep\nend',
    '        deeper\n    more\nend',
    fenced('if x:\n    y()\n    z()\n        deeper\n    more\nend'),
  ],
  'that outdents such code': [program, '        deep', '    deep', fenced('if x:\n    y()\n    z()\n    deep\nend')],
  'of one indented word of code': [
    `<p style="margin-left:36px">${span('font-family:Consolas', 'ls')}</p>`,
    '`ls`',
    '`ls` or `dir`',
    '\u00a0\u00a0\u00a0\u00a0`ls` or `dir`',
  ],
  'on a nearly white background': [`<p>${span('background-color:#fefefe', 'a b')}</p>`, 'b', '==c==', 'a ==c=='],
  'of a lettered item': [answers, 'Paris', 'Lyon', 'A. Rome\nB. Lyon'],
  'that quotes the letter': [answers, 'B. Paris', 'B. Lyon', 'A. Rome\nB. Lyon'],
  'that adds a lettered item': [answers, 'A. Rome', 'A. Rome\nB. Oslo', 'A. Rome\nB. Oslo\nC. Paris'],
  'that deletes a lettered item': [answers, 'B. Paris', '', 'A. Rome'],
  'that swaps Roman items': [lettered('lower-roman', 'a', 'b'), 'i. a\nii. b', 'i. b\nii. a', 'i. b\nii. a'],
  'that adds a Greek item': [lettered('lower-greek', 'a', 'b'), 'α. a', 'α. a\nβ. c', 'α. a\nβ. c\nγ. b'],
  'that swaps Hebrew items': [lettered('hebrew', 'a', 'b'), 'א. a\nב. b', 'א. b\nב. a', 'א. b\nב. a'],
  'of a katakana item': [lettered('katakana', 'a', 'b'), 'イ. b', 'イ. c', 'ア. a\nイ. c'],
  'beside a local file that the page names': ['<p>![[a.png]] b</p>', '![[a.png]] b', '![[a.png]] c', '![[a.png]] c'],
  'that names a local file in code': [code('a'), 'a', '[a](./b.md)', '```\n[a](./b.md)\n```'],
  'of an initial': ['<p>A. Smith</p>', 'A. Smith', 'B. Smith', 'B. Smith'],
};

for (const [name, [source, oldText, newText, markdown]] of Object.entries(EDITS)) {
  test(`an edit ${name}`, async () => {
    const page = oneNote.typed(source);
    await page.apply(planEdits(await page.html(), [{ oldText, newText }]));
    assert.equal(readPage(await page.html()).markdown, markdown);
  });
}

test('lettered and Roman lists are written as lists, and an initial as text', () => {
  for (const [markdown, items] of [
    ['1. one\n   a. [x] two\n      i. three\n      ii. four\n   b. five\n2. six', 6],
    ['H. a\nI. b\nJ. c', 3],
    ['- a\n  A. b', 2],
    ['A. Smith said so\n\netc. and\nvs. more', 0],
    ['```\na. b\nb. c\n```', 0],
  ]) {
    const html = composeFragment({ markdown });
    assert.equal(html.split('<li').length - 1, items, markdown);
    assert.equal(readPage(html).markdown, markdown);
  }
});
