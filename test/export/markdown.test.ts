import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findAll, textContent } from 'domutils';
import { encodeXML } from 'entities';
import * as fc from 'fast-check';
import { parseDocument } from 'htmlparser2';
import MarkdownIt from 'markdown-it';
import { portableMarkdown } from '../../lib/page/read/portable.ts';
import { portableLines, portableText } from '../../lib/page/read/portable-text.ts';

/** CommonMark with tables and HTML, and none of our own notations. */
const renderer = new MarkdownIt({ html: true });
const markdownOf = (body) =>
  portableMarkdown(`<html><body><div>${body}</div></body></html>`, { attachments: new Map(), links: new Map() })
    .markdown;

test('what only our own Markdown knows is written as Obsidian and GitHub know it', () => {
  const mark = (text) => `<span style="background-color:yellow">${text}</span>`;
  const cases = [
    [
      '<ol type="A"><li>one<ol type="i"><li>sub</li></ol></li><li data-tag="to-do">two</li></ol>',
      '- A. one\n  - i. sub\n- [ ] B. two',
    ],
    [`<p>a ${mark('b <b>c</b>')} d</p>`, 'a <mark>b </mark>**<mark>c</mark>** d'],
    ['<p>one<br/>two</p>', 'one  \ntwo'],
    ['<p data-tag="call-back:completed, idea">Ring</p>', '- [x] Ring #call-back #idea'],
    ['<table><tr><td><p data-tag="to-do:completed">a|b</p></td></tr></table>', '| ☑ a\\|b |\n|---|'],
    ['<p>List&lt;String&gt; #1 %%a%% [[b]] $x$ ^c</p>', 'List\\<String> \\#1 \\%\\%a\\%\\% \\[\\[b\\]\\] \\$x\\$ \\^c'],
    ['<p>costs $5</p>', 'costs $5'],
    ['<pre>a&lt;b $1 $2\n#c</pre>', '```\na<b $1 $2\n#c\n```'],
    ['<p><math><mi>a</mi><mo>&lt;</mo><mi>b</mi></math></p>', '$a \\lt  b$'],
    [
      '<p><a href="javascript:alert(1)">click</a> <img src="x" alt="a ](b)"/></p>',
      'click \\[Picture not exported: a \\](b)\\]',
    ],
  ];
  for (const [html, markdown] of cases) assert.equal(markdownOf(html), markdown);
});

test('a transcript keeps its lines, checkboxes and equations', () => {
  assert.equal(
    portableLines('# Plan\n![x](http://a.example)\n- [x] $a<b$\nend'),
    '\\# Plan  \n!\\[x\\](http://a.example)\n- [x] $a\\lt b$\n\nend',
  );
});

test('whatever was typed, in a paragraph, a cell, a title or a link, renders as that text', () => {
  const pieces = [...'*_`~=[]()<>!#$%&\\|^-+.:;ab1 ', '==', '%%', '[[', '<b>', '<T>', '&amp;', '](', '1. ', '$$'];
  const typed = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 12 });
  const tidy = (text) => text.replace(/\s+/g, ' ').trim();
  const ALLOWED = /^(p|h1|a|mark|strong|b|table|thead|tr|th)$/;
  const property = fc.property(typed, typed, (first, second) => {
    const [a, b] = [first, second].map(encodeXML);
    const marked = `${a}<span style="background-color:yellow">${b}</span>`;
    const written = [
      markdownOf(`<p>${a}${b}</p>`),
      markdownOf(`<p>${marked}</p>`),
      markdownOf(`<p><b>${a}</b><a href="https://a.example">${b}</a></p>`),
      markdownOf(`<table><tr><td>${marked}</td></tr></table>`),
      `# ${portableText(first + second)}`,
      `[${portableText(first + second)}](a.md)`,
    ];
    for (const markdown of written) {
      const rendered = parseDocument(renderer.render(markdown));
      assert.equal(tidy(textContent(rendered)), tidy(first + second), markdown);
      assert.deepEqual(
        findAll(({ name }) => !ALLOWED.test(name), rendered.children),
        [],
        markdown,
      );
    }
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 300) });
});
