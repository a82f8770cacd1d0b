import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findAll, textContent } from 'domutils';
import * as fc from 'fast-check';
import { XMLValidator } from 'fast-xml-parser';
import { planEdits } from '../../lib/page/edit/edit.ts';
import { editOutcome } from '../../lib/page/edit/evidence.ts';
import { parsePage } from '../../lib/page/model/parse.ts';
import { readPage, trimmedHtml } from '../../lib/page/read/read.ts';
import { composeFragment } from '../../lib/page/write/compose.ts';
import { isFailure } from '../../lib/platform/errors.ts';
import { toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { openOneNote, outline, span, table } from './onenote.ts';

const oneNote = await openOneNote();
const runs = (numRuns) => ({
  seed: Number(process.env.FUZZ_SEED ?? 7),
  numRuns: numRuns * Number(process.env.FUZZ_TIMES ?? 1),
});
const joined = (item, maxLength, minLength = 1) =>
  fc.array(item, { minLength, maxLength }).map((items) => items.join(''));
const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const squeezed = (text) => text.replace(/\s+/g, '');

const STYLES = [
  'font-weight:bold',
  'font-style:italic',
  'text-decoration:line-through',
  'text-decoration:underline',
  'background-color:yellow',
  'font-family:Consolas',
  'color:red',
];
const AWKWARD = [
  ...'ab é😀  *_~=`[]()<>!#-+|\\&:.1$語',
  '**',
  '==',
  '```',
  '<b>',
  '&lt;',
  '[ ] ',
  '1. ',
  '---',
  '{tag:idea}',
];

/** OneNote pages whose paragraphs are made of `text`. */
function pagesOf(text) {
  const styled = fc
    .tuple(fc.subarray(STYLES, { minLength: 1, maxLength: 2 }), text)
    .map(([style, words]) => span(style.join(';').replace('line-through;text-decoration:', 'line-through '), words));
  const linked = fc.oneof(text, styled).map((words) => `<a href="https://a.example/x">${words}</a>`);
  const line = joined(fc.oneof({ arbitrary: text, weight: 2 }, { arbitrary: styled, weight: 2 }, linked), 3);
  const inline = fc.oneof(
    { arbitrary: line, weight: 5 },
    fc.tuple(line, line).map((lines) => lines.join('<br />')),
  );
  const tag = fc.constantFrom('', '', '', ' data-tag="to-do"', ' data-tag="call-back:completed, idea"');
  const paragraph = fc
    .tuple(tag, inline)
    .map(([tags, html]) => `<p${tags} style="margin-top:0pt;margin-bottom:0pt">${html}</p>`);
  const bare = fc.tuple(tag, inline).map(([tags, html]) => (tags ? `<span${tags}>${html}</span>` : html));
  const listOf = (item) =>
    fc
      .tuple(
        fc.constantFrom('ul', 'ol'),
        joined(
          item.map((html) => `<li>${html}</li>`),
          3,
        ),
      )
      .map(([name, items]) => `<${name}>${items}</${name}>`);
  const list = listOf(
    fc.oneof(
      bare,
      fc.tuple(fc.oneof(paragraph, bare), listOf(bare)).map((parts) => parts.join('')),
    ),
  );
  const cell = fc.oneof(bare, joined(paragraph, 2));
  const grid = fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 2 }).map((rows) => table(...rows));
  const heading = line.map(
    (html) => `<h2 style="font-size:14pt;color:#1e4e79;margin-top:0pt;margin-bottom:0pt">${html}</h2>`,
  );
  return joined(fc.oneof(paragraph, paragraph, heading, list, grid), 4);
}

const awkwardPages = pagesOf(joined(fc.constantFrom(...AWKWARD), 5).map(escaped));

test("a page's Markdown, read as Markdown, gives the page's text and tags and nothing else", () =>
  fc.assert(
    fc.property(awkwardPages, (html) => {
      const page = readPage(html);
      assert.equal(squeezed(page.text), squeezed(textContent(parsePage(html))));
      fc.pre(page.text !== '');
      const again = readPage(composeFragment({ markdown: page.markdown }));
      assert.equal(squeezed(again.text), squeezed(page.text), page.markdown);
      const tags = ({ tags }) => new Set(tags.filter(({ text }) => text).map(({ tag, done }) => `${tag} ${done}`));
      // A cell's Markdown does not say which of its lines start a paragraph.
      if (!html.includes('<td')) assert.deepEqual(tags(again), tags(page), page.markdown);
    }),
    runs(300),
  ));

const NAMES = 'p h1 ul ol li table tr td a img span b pre div script iframe object math mi svg title br input'.split(
  ' ',
);
const ATTRIBUTES = [
  '',
  ' /',
  ' onload="x"',
  ' href="javascript:x"',
  ' src="https://a.example/&quot;"',
  ' data-tag="to-do"',
  ' style="color:red;x:url(y)"',
  ' colspan=3',
  ' "=',
];
const soup = joined(
  fc.oneof(
    fc
      .tuple(fc.constantFrom('', '', '/'), fc.constantFrom(...NAMES), fc.constantFrom(...ATTRIBUTES))
      .map((parts) => `<${parts.join('')}>`),
    fc.constantFrom(
      ...AWKWARD,
      '\n',
      '\n\n',
      '\r\n',
      '\n- ',
      '\n  - [x] ',
      '\n|-|\n',
      '&#0;',
      '&#xffff;',
      '\ud800',
      '<!--',
      '<![CDATA[',
      ']]>',
      'https://a.example',
    ),
    fc.string({ unit: 'binary', maxLength: 3 }),
  ),
  30,
);

/** The result of `work`, or nothing if it refuses; any other error is a bug. */
function unlessRefused(work) {
  try {
    return work();
  } catch (error) {
    if (!isFailure(error)) throw error;
  }
}

test('any input reads without error, and composes to well-formed, allowed XHTML or is refused', () =>
  fc.assert(
    fc.property(soup, fc.constantFrom('markdown', 'htmlFragment'), (source, kind) => {
      readPage(source);
      trimmedHtml(source);
      const fragment = unlessRefused(() => composeFragment({ [kind]: source }));
      if (!fragment) return;
      assert.equal(XMLValidator.validate(`<body>${fragment}</body>`), true, fragment);
      assert.doesNotMatch(fragment, /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u);
      for (const { name, attribs } of findAll(() => true, parsePage(fragment).children)) {
        assert.match(name, /^(p|h[1-6]|ul|ol|li|table|tr|td|a|img|span|sub|sup|cite|br)$/);
        assert.doesNotMatch(JSON.stringify(attribs), /onload|javascript|url\(/);
      }
    }),
    runs(800),
  ));

const ink = toInkml(writeLines(['ink'], { x: 50, y: 400 }));

/** A page of unique words, `w1x` to `wNx`, in the simulator. */
function wordPage(template) {
  let count = 0;
  const html = template.replaceAll('§', () => `w${++count}x`);
  const picture = `<img src="${oneNote.picture}" data-src-type="image/png" alt="plan" />`;
  return { count, page: oneNote.typed(outline(700, `<p>aside</p>${picture}`) + outline(100, html), ink) };
}
const wordPages = pagesOf(fc.constantFrom('§ ', '§ § ', '§, '));

/** Each word with the formats, link, tags, list and cell that it is in. */
function formatsByWord(html) {
  const words = new Map();
  const visit = (node, around) => {
    if (node.type === 'text')
      for (const word of node.data.match(/\w+/g) ?? []) words.set(word, [...new Set(around)].sort());
    const { style = '', href, 'data-tag': tags = '' } = node.attribs ?? {};
    const own = [
      ...style.split(';').filter((rule) => !rule.startsWith('margin')),
      href,
      ...tags.split(/, */),
      /^(h2|ul|ol|td)$/.exec(node.name)?.[0],
    ];
    for (const child of node.children ?? []) visit(child, [...around, ...own.filter(Boolean)]);
  };
  visit(parsePage(html), []);
  return words;
}

test('replacing words changes those words and nothing else, ink included', () =>
  fc.assert(
    fc.asyncProperty(wordPages, fc.array(fc.nat(), { minLength: 1, maxLength: 3 }), async (template, picks) => {
      const { count, page } = wordPage(template);
      const before = await page.html();
      const edits = [...new Set(picks.map((pick) => (pick % count) + 1))].map((n) => ({
        oldText: `w${n}x`,
        newText: `new${n}`,
      }));
      const plan = planEdits(before, edits);
      await page.apply(plan);
      const expected = edits.reduce((html, { oldText, newText }) => html.replace(oldText, newText), before);
      const after = await page.html();
      assert.equal(readPage(after).markdown, readPage(expected).markdown);
      assert.equal(editOutcome(plan.evidence, after), 'applied');
      assert.deepEqual(formatsByWord(after), formatsByWord(expected));
      assert.deepEqual(readPage(after).attachments, readPage(before).attachments);
      assert.equal(page.ink(), ink);
    }),
    runs(60),
  ));

const wordsIn = (text) => text.match(/w\d+x|new\d|aside|plan/g);

test('replacing any stretch of the Markdown keeps every other word, in order', () =>
  fc.assert(
    fc.asyncProperty(
      wordPages,
      fc.nat(),
      fc.nat(6),
      fc.constantFrom(
        '',
        'new1',
        '**new1** new2',
        'new1\nnew2',
        'new1\n\nnew2',
        'new1\n- [ ] new2\n  - new3',
        'new1\n\n# new2\n\nnew3',
      ),
      async (template, from, length, newText) => {
        const { count, page } = wordPage(template);
        const before = await page.html();
        const { markdown } = readPage(before);
        const first = (from % count) + 1;
        const last = `w${Math.min(first + length, count)}x`;
        const oldText = markdown.slice(markdown.indexOf(`w${first}x`), markdown.indexOf(last) + last.length);
        const plan = unlessRefused(() => planEdits(before, [{ oldText, newText }]));
        // Only a stretch that cuts through a table can leave rows that no table has.
        if (!plan) return assert.match(markdown, /\|---/, oldText);
        await page.apply(plan);
        assert.notEqual(editOutcome(plan.evidence, await page.html()), 'not-applied');
        const [actual, expected] = [readPage(await page.html()).text, markdown.replace(oldText, newText)].map(wordsIn);
        // Nested items stay with their parent, ahead of an item that is added after it.
        const ordered =
          newText.includes('\n- ') && /^ +(-|\d\.) /m.test(markdown) ? (words) => words.toSorted() : (words) => words;
        assert.deepEqual(ordered(actual), ordered(expected), JSON.stringify({ markdown, oldText }));
        assert.equal(page.ink(), ink);
      },
    ),
    runs(100),
  ));

const phrase = fc
  .array(
    fc.constantFrom(
      ...[
        'plain',
        'two words',
        '**bold**',
        '_it_',
        '`a|b`',
        '~~out~~',
        '==lit==',
        '<u>under</u>',
        '2*3*4',
        'a\\*b',
        'R&D',
      ],
      ...['[link](https://a.example/x)', '[named][ref]', '<https://a.example/y>', '![web](https://a.example/p.png)'],
      ...['Vec<T>', '&copy;', '$x_1^*$', '[y]', '語'],
    ),
    { minLength: 1, maxLength: 3 },
  )
  .map((words) => words.join(' '));
const filled = (...templates) =>
  fc.tuple(fc.constantFrom(...templates), fc.array(phrase, { minLength: 4, maxLength: 4 })).map(([template, phrases]) =>
    template.replaceAll(/§|¤/g, (slot, at) => {
      const value = phrases[template.slice(0, at).replace(/[^§¤]/g, '').length];
      return slot === '¤' ? value.replaceAll('|', '\\|') : value;
    }),
  );
const markdownBlock = filled(
  ...['§', '§\n§', '§  \n§', '§\\\n  §', '§ {tag:idea}', '> §\n> §', '> # §\n>\n> - §\n>   - §', '***', '- - -'],
  ...['# §', '## § ##', '§\n=====', '§\n---', '### [ ] §'],
  ...[
    '- §\n- §',
    '* §\n  * §\n    * §\n* §',
    '1. §\n  - §\n2. §',
    '3) §\n4) §',
    'A. §\nB. §\n   i. §',
    '- §\n§',
    '+ §\n\t+ §',
    '1. §\n   2. §',
  ],
  ...['- [ ] §\n- [x] §', '- [ ] §\n  - [x] §\n- §', '1. [ ] §', '- §\n\n  §\n- §', '- §\n  - §\n\n  §', '- # §'],
  ...['1. §\n\n   ```\n   a\n     b\n   ```\n2. §', '- §\n\n  | ¤ |\n  |---|\n  | ¤ |'],
  ...[
    '| ¤ | ¤ |\n|:-:|--:|\n| ¤ | ¤ |',
    '¤ | ¤\n-|-\n¤ | ¤',
    '| ¤ | ¤ |\n|---|---|\n| ¤ |',
    '| ¤ |\n|-|\n| [ ] ¤<br>¤ |',
  ],
  ...['```js\n§\n\n  §\n```', '~~~\n§\n~~~', '§\n\n    §\n      §', '| ¤ | ¤ |'],
);
const markdownDocument = fc
  .array(markdownBlock, { minLength: 1, maxLength: 3 })
  .map((blocks) => blocks.join('\n\nand\n\n'))
  .map((text) => (text.includes('[ref]') ? `${text}\n\n[ref]: https://a.example/r` : text));

test('an edit and an append of the same Markdown read back alike', () =>
  fc.assert(
    fc.asyncProperty(markdownDocument, fc.constantFrom('slot', '# Top\n\nslot'), async (markdown, oldText) => {
      const appended = oneNote.typed('<h1>Top</h1>');
      await appended.apply({
        commands: [{ target: 'body', action: 'append', content: composeFragment({ markdown }) }],
      });
      const edited = oneNote.typed('<h1>Top</h1><p>slot</p>');
      const newText = oldText.replace('slot', () => markdown);
      await edited.apply(planEdits(await edited.html(), [{ oldText, newText }]));
      assert.equal(readPage(await edited.html()).markdown, readPage(await appended.html()).markdown, markdown);
    }),
    runs(100),
  ));
