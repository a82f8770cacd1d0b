import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findOne } from 'domutils';
import * as fc from 'fast-check';
import { LINE_PITCH, layOut, outlineBottom } from '../../../lib/page/layout/flow.ts';
import { parsePage } from '../../../lib/page/model/parse.ts';
import { outline, p, page, table } from './pages.ts';

const piecesOf = (content, place) => layOut(parsePage(page(outline(content, place))));
const round = (value) => Math.round(value * 10) / 10;
const linesOf = (content, place) =>
  piecesOf(content, place)
    .filter(({ kind }) => kind === 'text')
    .map(({ line, box }) => ({
      text: line.fragments.map(({ text }) => text).join(''),
      x: round(box.x),
      y: round(box.y),
      width: round(box.width),
    }));
const field = (name, content, place) => linesOf(content, place).map((line) => line[name]);

test('text has the widths of Calibri, and of Consolas for code', () => {
  // Calibri's digits are 1038 units of 2048 wide; its n is 1076, and 1099 in bold. 11pt is 14.67 px.
  const code = '<span style="font-family:Consolas">iiiii mmmm</span>';
  const lines = ['0123456789', 'n'.repeat(10), `<b>${'n'.repeat(10)}</b>`, code];
  assert.deepEqual(field('width', lines.map((line) => p(line)).join('')), [74.3, 77.1, 78.7, 80.7]);
});

test('lines are 17.9 px apart, and a break between paragraphs is a blank line', () => {
  assert.deepEqual(field('y', `${p('a<br/>b<br/>')}\n\t<br/>${p('c')}${p('')}${p('d')}`), [120, 137.9, 173.7, 209.5]);
});

test('margins collapse, default to 5.5pt, and do not move the first line', () => {
  assert.deepEqual(field('y', '<p>a</p><p>b</p><p style="margin-top:30px">c</p>'), [120, 145.2, 193.1]);
});

test('a line is as tall as its largest text, and headings have their usual size', () => {
  assert.deepEqual(field('y', `<h1>a</h1>${p('b <span style="font-size:22pt">c</span>')}${p('d')}`), [120, 146, 181.8]);
});

test('lines break at spaces and hyphens, across spans, and inside a word only when it must', () => {
  const wrapped = (text) => field('text', p(text), { width: 76 });
  assert.deepEqual(wrapped('12345 <b>67</b>890 ab-cdefghij'), ['12345', '67890 ab-', 'cdefghij']);
  assert.deepEqual(wrapped('会議の予定。次回'), ['会議の予', '定。次回']);
  assert.deepEqual(wrapped('123456789012345'), ['1234567890', '12345']);
  assert.deepEqual(wrapped('1 12345&nbsp;1234'), ['1', '12345\u00a01234']);
});

test('source indentation collapses, typed tabs reach the next stop, and invisible characters go', () => {
  assert.deepEqual(field('text', p('\n\t\ta  <b> b</b>\n\t\tc\u200b e\u0301\ufffc\n')), ['a b c é']);
  assert.deepEqual(field('text', p('Flat 1\ufffc2 Elm Road')), ['Flat 1', '2 Elm Road']);
  assert.deepEqual(field('width', p('1\t2')), [55.4]);
});

test('alignment and indents move a line', () => {
  const styled = (style) => `<p style="${style}">0123456789</p>`;
  const content = ['text-align:center', 'text-align:right', 'margin-left:.5in'].map(styled).join('');
  assert.deepEqual(field('x', content, { left: 0, width: 200 }), [62.8, 125.7, 48]);
});

test('lists indent by level and number as they are styled', () => {
  const inner = '<ol><li style="list-style-type:lower-alpha">inner</li></ol>';
  const lines = linesOf(
    `<ol><li>one${inner}</li><li value="14" style="list-style-type:upper-roman">x</li><li>y</li></ol>`,
  );
  assert.deepEqual(
    lines.map(({ text }) => text),
    ['1.', 'one', 'a.', 'inner', 'XIV.', 'x', '15.', 'y'],
  );
  assert.deepEqual([lines[1].x, lines[3].x], [84, 120]);
});

test('a tag hangs in the margin, except in a table cell', () => {
  const [tag, text] = piecesOf(p('Milk', 'data-tag="to-do:completed"'));
  assert.deepEqual([tag.tag, text.box.x], [{ name: 'to-do', done: true }, 48]);
  assert.ok(tag.box.x + tag.box.width < 48);
  const [cell, inCell] = piecesOf(table([['<span data-tag="to-do">Milk</span>']]));
  assert.ok(inCell.box.x > cell.box.x);
});

test('columns fit their text or their stated width, and the widest wraps to fit the outline', () => {
  const cellsOf = (content) =>
    piecesOf(content, { width: 400 }).flatMap(({ kind, box }) => (kind === 'rectangle' ? box : []));
  const [short, long] = cellsOf(table([['0123456789', 'word '.repeat(20)]]));
  assert.deepEqual([short.width, long.x, long.width], [85, 133, 315]);
  assert.deepEqual([Math.round(short.height), Math.round(long.height)], [60, 60]);
  assert.equal(cellsOf('<table><tbody><tr><td style="width:166">a</td></tr></tbody></table>')[0].width, 166);
});

test('an outline ends below its images, files and tables, and each break adds a line', () => {
  const bottomOf = (content) => outlineBottom(findOne(({ name }) => name === 'div', parsePage(page(outline(content)))));
  const content = `${p('a')}<img width="10" height="300"/><object data-attachment="a"/>${table([['b']])}`;
  assert.equal(round(bottomOf(content)), round(120 + 17.9 + 300 + 72 + 24.24));
  assert.equal(round(bottomOf(`${content}<br/><br/>`) - bottomOf(content)), round(2 * LINE_PITCH));
});

test('a page with no positions flows from the usual corner', () => {
  const [{ box }] = layOut(parsePage('<p>Loose</p>'));
  assert.deepEqual([box.x, box.y], [48, 120]);
});

test('tables nested 30 deep, long runs of white space and absurd numbers are laid out', () => {
  const nested = Array.from({ length: 30 }).reduce((inner) => table([['a', inner]]), 'b');
  assert.equal(linesOf(nested).length, 31);
  assert.equal(linesOf(p(`a${' \t'.repeat(100_000)}b`)).length, 2);
  const absurd = '<p>a</p><p style="margin-top:999999999px">b</p><img width="1" height="999999999"/>';
  assert.ok(piecesOf(absurd, { top: `1${'0'.repeat(30)}` }).every(({ box }) => box.y + box.height < 1.1e7));
});

test('wrapping keeps every character, in order and inside the outline', () => {
  const word = fc.stringMatching(/^[a-zA-Zéжλ会🙂 -]{0,20}$/u);
  const span = fc.tuple(fc.constantFrom('span', 'b', 'i', 'code', 'sup'), word);
  fc.assert(
    fc.property(fc.array(span, { maxLength: 20 }), fc.integer({ min: 40, max: 400 }), (spans, width) => {
      const lines = linesOf(p(spans.map(([name, text]) => `<${name}>${text}</${name}>`).join('')), { width });
      const letters = (texts) => texts.join('').replaceAll(' ', '');
      assert.equal(letters(lines.map(({ text }) => text)), letters(spans.map(([, text]) => text)));
      assert.ok(lines.every((line) => line.width <= width + 0.1 && line.text.isWellFormed()));
    }),
    { seed: 7, numRuns: 300 },
  );
});
