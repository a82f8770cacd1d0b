import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { clusterAt, shaperFor } from '../../../lib/page/layout/clusters.ts';
import { layOut } from '../../../lib/page/layout/flow.ts';
import { parsePage } from '../../../lib/page/model/parse.ts';
import { outline, p, page } from './pages.ts';

const shaper = (options) => shaperFor({ bold: false, italic: false, rightToLeft: false, japanese: false, ...options });
const piecesOf = (content, width = 400) => layOut(parsePage(page(outline(content, { left: 0, width }))));
const linesOf = (content, width) => piecesOf(content, width).filter(({ kind }) => kind === 'text');
const fragmentsOf = (content, width) =>
  linesOf(content, width).map(({ line }) => line.fragments.map(({ text }) => text.trim()));

test('each script has glyphs, and different characters have different ones', () => {
  const characters = [...'会议臺の한ｶمאहকਕકକகకಕകකกກកကԱაአ→✓☐≤∑①₂⁻⅓₽🙂✅🗹'];
  const shaped = characters.map(shaper());
  assert.deepEqual(
    characters.filter((_, at) => shaped[at].missing),
    [],
  );
  assert.equal(new Set(shaped.map((cluster) => cluster.outline()).filter(Boolean)).size, characters.length);
});

test('Japanese and bold text have forms of their own', () => {
  const outlines = [{}, { japanese: true }, { bold: true }].map((options) => shaper(options)('直').outline());
  assert.equal(new Set(outlines).size, 3);
});

test('Arabic letters join, Devanagari ones form conjuncts, and emoji combine', () => {
  const shape = shaper();
  for (const text of ['سيسي', 'क्ष', '👨‍👩‍👧', '🇯🇵', '👍🏽']) {
    assert.equal(clusterAt(`${text} a`, 0), text);
    const apart = [...text].reduce((width, character) => width + shape(character).width, 0);
    assert.ok(shape(text).width < 0.85 * apart, text);
  }
  assert.deepEqual(fragmentsOf(p('<span lang="ar">مر</span><span lang="fa">حبا</span>')), [['مرحبا']]);
});

test('right-to-left text is ordered line by line, with numbers and Latin words inside it', () => {
  assert.deepEqual(fragmentsOf(p('אחת 12 <b>שתיים</b> two')), [['two', '', 'שתיים', '', '12', 'אחת']]);
  assert.deepEqual(fragmentsOf(p('one אחת <b>שתיים</b> two')), [['one', 'שתיים', 'אחת', 'two']]);
  assert.deepEqual(fragmentsOf(p('אחת <b>שתיים</b> שלוש'), 90), [['שתיים', 'אחת'], ['שלוש']]);
});

test('a right-to-left paragraph, list or table starts at the right', () => {
  const rightOf = ({ box }) => Math.round(box.x + box.width);
  assert.equal(rightOf(linesOf('<p style="direction:rtl">שלום</p>')[0]), 400);
  assert.deepEqual(linesOf('<ol dir="rtl"><li>שלום</li></ol>').map(rightOf), [383, 364]);
  const cells = piecesOf('<table dir="rtl"><tr><td>א</td><td>ב</td></tr></table>');
  assert.deepEqual(cells.filter(({ kind }) => kind === 'rectangle').map(rightOf), [400, 351]);
});

test('a vowel that is written before its consonant, and a stacked consonant, are shaped with it', () => {
  const shape = shaper();
  for (const [text, consonant, vowel] of [
    ['কে', 'ক', 'ে'],
    ['கெ', 'க', 'ெ'],
    ['කෙ', 'ක', 'ෙ'],
    ['កេ', 'ក', 'េ'],
  ]) {
    assert.equal(clusterAt(`${text} a`, 0), consonant + vowel);
    assert.ok(!shape(text).outline().startsWith(shape(consonant).outline()), text);
  }
  for (const text of ['ম্ম', 'ក្ក', 'ဒ္ဓ']) {
    assert.equal(clusterAt(`${text} a`, 0), text);
    assert.ok(shape(text).width < 1.7 * shape(text[0]).width, text);
  }
});

test('Thai and Khmer wrap between words', () => {
  assert.deepEqual(fragmentsOf(p('ប្រទេសកម្ពុជា'), 70).flat(), ['ប្រទេស', 'កម្ពុជា']);
  assert.deepEqual(fragmentsOf(p('ประเทศประชากรอร่อย'), 75).flat(), ['ประเทศ', 'ประชากร', 'อร่อย']);
});

test('any mixture of scripts keeps its letters and can be drawn', () => {
  const unit = fc.constantFrom(...'aب\u064eلاאָकि्षกำ้কে্ொក្ရ္ေ会 (1١\u200d\u200f\ufe0f🙂🏽🇯');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 30 }), (text) => {
      const fragments = linesOf(p(`a${text}`), 5000).flatMap(({ line }) => line.fragments);
      const inOrder = fragments.toSorted((a, b) => a.start - b.start).map((fragment) => fragment.text);
      assert.equal(inOrder.join(''), `a${text}`.normalize().replace(/ +/g, ' ').trimEnd());
      for (const fragment of fragments) {
        assert.doesNotMatch(shaperFor(fragment.shaping)(clusterAt(fragment.text, 0)).outline(), /NaN/);
      }
    }),
    { seed: 3, numRuns: 150 },
  );
});
