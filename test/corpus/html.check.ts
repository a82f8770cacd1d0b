import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { textContent } from 'domutils';
import { planEdits } from '../../lib/page/edit/edit.ts';
import { bodyOf, parsePage } from '../../lib/page/model/parse.ts';
import { readPage } from '../../lib/page/read/read.ts';
import { composeFragment } from '../../lib/page/write/compose.ts';

const folder = new URL('../../../shared/corpus/html/', import.meta.url);
const source = (name) => readFileSync(new URL(name, folder), 'utf8');
const words = (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [];

for (const name of readdirSync(folder)) {
  test(`${name} keeps every word and tag, and shows no resource URL`, () => {
    const html = source(name);
    const { markdown, tags } = readPage(html);
    const shown = words(markdown);
    let at = 0;
    for (const word of words(textContent(bodyOf(parsePage(html))))) {
      at = shown.indexOf(word, at) + 1;
      assert.ok(at > 0, `lost "${word}"`);
    }
    assert.notEqual(markdown, '');
    assert.doesNotMatch(markdown, /\/resources\//);
    const tagged = [...html.matchAll(/<(?!title)\w+[^>]* data-tag="([^"]*)"/g)];
    assert.equal(tags.length, tagged.flatMap(([, list]) => list.split(',')).length);
    const states = (list) => list.map(({ tag, done }) => [tag, done]);
    assert.deepEqual(
      states(readPage(composeFragment({ markdown: markdown.replace(/\((?=(image|file)-\d)/g, '(1-ab/') })).tags),
      states(tags),
    );
  });
}

test('the nested lists hold 13 checkboxes, 3 of them ticked', () => {
  const { markdown, tags } = readPage(source('obsidian-nested-lists-todos.html'));
  const boxes = tags.filter(({ checkbox }) => checkbox);
  assert.deepEqual([boxes.length, boxes.filter(({ done }) => done).length], [13, 3]);
  assert.deepEqual([markdown.match(/\[[ x]\]/g).length, markdown.match(/\[x\]/g).length], [13, 3]);
});

test('a real replacement is planned against the generated id, with the margins kept', () => {
  const [before, after] = [source('wightsci-patch-before.html'), source('wightsci-patch-after.html')];
  const [oldText, newText] = [before, after].map((html) => readPage(html).markdown);
  const { commands } = planEdits(before, [{ oldText, newText }]);
  const [, target, style] = before.match(/<p id="([^"]*)" (style="[^"]*")/);
  assert.deepEqual(commands, [{ target, action: 'replace', content: `<p ${style}>${newText}</p>` }]);
});
