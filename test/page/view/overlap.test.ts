import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inkTouchesContent } from '../../../lib/page/layout/overlap.ts';
import { arrow, ellipse, highlight, writeLines } from '../../../lib/simulator/handwriting.ts';
import { image, inkOf, outline, p, page, table } from './pages.ts';

// The first line covers about x 48 to 270 and y 120 to 138; the second ends near x 100 and y 156.
const html = page(
  outline(p('The new site goes live on Friday at nine') + p('Tell Ann', 'data-tag="to-do"')) +
    outline(table([['', '']]), { top: 400 }) +
    image({ x: 48, y: 600, width: 400, height: 500 }),
  'Launch plan',
);
const line = (from, to) => arrow(from, to).slice(0, 1);
const words = (x, y) => writeLines(['Think it over'], { x, y });

for (const [name, strokes, expected] of [
  ['a circled word', ellipse({ x: 195, y: 113, width: 50, height: 30 }), true],
  ['a ring round all the text', ellipse({ x: -50, y: 70, width: 450, height: 140 }), true],
  ['an underline', line({ x: 48, y: 160 }, { x: 95, y: 161 }), true],
  ['a highlight', highlight({ x: 48, y: 129, width: 100 }), true],
  ['an arrow that stops short of the text', arrow({ x: 420, y: 90 }, { x: 288, y: 129 }), true],
  ['a tick in a checkbox', line({ x: 30, y: 148 }, { x: 38, y: 140 }), true],
  ['writing in an empty table cell', writeLines(['42'], { x: 55, y: 402, size: 16 }), true],
  ['a mark on a printout', words(100, 800), true],
  ['writing just below the text', words(48, 158), false],
  ['writing beside a short line, within its outline', words(130, 142), false],
  ['writing beside the text and the printout', [...words(310, 120), ...words(480, 800)], false],
  ['writing above and below the text', [...words(48, 80), ...words(48, 200)], false],
  ['a handwritten title', words(48, 25), false],
  ['no strokes', [], false],
]) {
  test(`${name} ${expected ? 'touches' : 'does not touch'} the content`, () => {
    assert.equal(inkTouchesContent(html, inkOf(strokes)), expected);
  });
}

test('blank lines are not content, and the text after them is', () => {
  const padded = page(outline(`${p('Above')}${p('&nbsp;')}${'<br/>'.repeat(10)}${p('Appended')}`));
  assert.equal(inkTouchesContent(padded, inkOf(words(48, 140), words(48, 250))), false);
  assert.equal(inkTouchesContent(padded, inkOf(highlight({ x: 48, y: 344, width: 50 }))), true);
});

test('an outline counts wherever it comes in the HTML', () => {
  const reversed = page(outline(p('Low'), { top: 900 }) + outline(p('High'), { top: 20 }));
  assert.equal(inkTouchesContent(reversed, inkOf(highlight({ x: 48, y: 29, width: 20 }))), true);
});
