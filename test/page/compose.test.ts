import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { readPage } from '../../lib/page/read/read.ts';
import { composeFragment, hasMarker, markFragment, pageDocument } from '../../lib/page/write/compose.ts';
import { openOneNote } from './onenote.ts';

const oneNote = await openOneNote();
const stored = async (fragment, title = 'New') => (await oneNote.create(pageDocument(title, fragment))).html();
const readBack = async (content) => readPage(await stored(composeFragment(content))).markdown;

const SAME = [
  '# One\n\n###### Six',
  'a **b** *c* ~~d~~ ==e== `f` <u>g</u> H<sub>2</sub>O x<sup>2</sup> [***h***](https://a.example/?b=1&c=2)',
  'one line\nthe next\n\na new paragraph',
  '- [ ] a\n- [x] b {tag:important}\n- c\n- [ ] d {tag:call-back}\n  - [x] e\n    - f\n  - g',
  '3. a\n4. [ ] b\n   1. c',
  '## [x] A heading to tick',
  '| a | b |\n|---|---|\n| [ ] c<br>[x] d | **e** \\| f<br>g |\n|  | # of h |',
  '| a | <table><tr><td>b</td><td>c</td></tr></table> |\n|---|---|',
  '```\nif (a < b) {\n    c  = "*d*";\n\n}\n```',
  '- a\n\n  ```\n  b\n  c\n  ```',
  'a < b, List<String>, Map<K, V>, R&D, 2*3, snake_case_name, ~5 to ~9, $5, C:\\dir and [1]',
  'see https://a.example/b_c and [a page](onenote:#Plan&page-id={1-2})',
  '日本語 עברית 👩‍👩‍👧 e\u0301',
];
for (const markdown of SAME) {
  test(`reads back as written: ${JSON.stringify(markdown)}`, async () =>
    assert.equal(await readBack({ markdown }), markdown));
}

const KEPT_AS_TEXT = [
  'the <div> tag and Vec<T>',
  '<script>alert(1)</script>',
  '[a](javascript:alert(1))',
  '<!-- a note -->',
  '[todo]: mailto:a',
  'between <svg> and </svg>, or in an <img>',
  'It works![1][2]',
  'handlers[i](event.data), [1](see above) and [[a page]]',
  '2*3*4 = 24',
  'so $a*b*c$ is in $\\{x\\}$, or $$ a \\\\ b_{1} c_{2} $$',
  '$$\na &= b \\\\\nc &= \\{d\\}\n$$',
];
for (const markdown of KEPT_AS_TEXT) {
  test(`stays text: ${markdown}`, async () => {
    const html = await stored(composeFragment({ markdown }));
    assert.equal(readPage(html).text, markdown);
    assert.doesNotMatch(html, /<script|href="javascript/);
  });
}

const AS_MEANT = {
  '\\(x_1\\) and \\( a = \\frac{1}{2} \\) \\(see above\\)': '$x_1$ and $a = \\frac{1}{2}$ (see above)',
  '\\[x^2\\]\n\n\\[draft\\]': '$$x^2$$\n\n[draft]',
  '`[a](./b.pdf)` `![[c.png]]`': '`[a](./b.pdf)` `![[c.png]]`',
  '1. a\n  - b\n    - c\n\n      d\n2. e\n  1. f\n3. g': '1. a\n   - b\n     - c\n\n       d\n2. e\n   1. f\n3. g',
  '1. a\n  ```\n  1. b\n    c\n  ```\n2. d': '1. a\n\n   ```\n   1. b\n     c\n   ```\n2. d',
  '```\n1. a\n  - b\n```\n\n```\nc\n```': '```\n1. a\n  - b\n\nc\n```',
  '**重要：**これは**「太字」**です': '<b>重要：</b>これは<b>「太字」</b>です',
  'from $5 to **$9** or ($) *a* ($)': 'from $5 to **$9** or ($) *a* ($)',
  '\\$a\\*b\\*c\\$ 1<i>2</i>3': '\\$a\\*b\\*c\\$ 1<i>2</i>3',
};
for (const [markdown, expected] of Object.entries(AS_MEANT)) {
  test(`is taken as it was meant: ${JSON.stringify(markdown)}`, async () =>
    assert.equal(await readBack({ markdown }), expected));
}

test('Markdown reads the same with a byte order mark, CRLF or control characters', async () => {
  const page = readFileSync(new URL('../fixtures/page/meeting.md', import.meta.url), 'utf8');
  const markdown = page.replace(/\((?=(image|file)-)/g, '(1-ab/');
  const saved = `\ufeff${markdown.replaceAll('\n', '\r\n').replace('Opening', '\u001b[32mOpen\u001b[0m\u0000\u0008\ud800\uffffing')}`;
  assert.equal(composeFragment({ markdown: saved }), composeFragment({ markdown }));
});

test('a flat to-do is a paragraph, a table has borders, and a reference link is a link', () => {
  assert.match(composeFragment({ markdown: '* [X] a' }), /^<p [^>]*data-tag="to-do:completed">a<\/p>$/);
  assert.match(composeFragment({ markdown: 'a | b\n--|--' }), /^<table border="1">/);
  assert.equal(
    composeFragment({ markdown: '[a][1]\n\n[1]: https://a.example' }),
    '<p><a href="https://a.example">a</a></p>',
  );
});

const FROM_HTML = {
  '<P ONCLICK="x()">a<script>b</script><style>p{}</style><iframe src="https://a.example"></iframe>': '<p>a</p>',
  '<a href=" JaVa\tScript:x">a</a> <a href="data:text/html,b">b</a>': '<p>a b</p>',
  '<img src="data:image/png;base64,AA" onerror="y" alt="a">': '<img src="data:image/png;base64,AA" alt="a"/>',
  '<p style="color:red;position:absolute;background:url(https://a.example)">a</p>':
    '<p><span style="color:red">a</span></p>',
  '<html><head><title>t</title></head><body>a &copy; & b<br>c</body></html>': '<p>a © &amp; b<br/>c</p>',
  '<p data-tag="made-up, idea" data-id="x" id="y">a</p>': '<p data-tag="idea">a</p>',
  '<table><tr><td colspan=2>a<td rowspan=2>b<tr><td>c<td>d</table>':
    '<table border="1"><tr><td>a</td><td></td><td>b</td></tr><tr><td>c</td><td>d</td><td></td></tr></table>',
};
for (const [htmlFragment, expected] of Object.entries(FROM_HTML)) {
  test(`the allowlist on ${htmlFragment}`, () => assert.equal(composeFragment({ htmlFragment }), expected));
}

test('checkboxes in HTML lists survive OneNote', async () => {
  const htmlFragment =
    '<ol><li data-tag="to-do">a<li><input type=checkbox checked> b<li><span data-tag="to-do">c</span></ol>';
  assert.equal(await readBack({ htmlFragment }), '1. [ ] a\n2. [x] b\n3. [ ] c');
});

test('an HTML list keeps the letters of its type', async () => {
  const htmlFragment = '<ol type="A"><li>a<ol type="i" start="2"><li>b</ol><li>c</ol>';
  assert.equal(await readBack({ htmlFragment }), 'A. a\n\n   ii. b\nB. c');
});

test('what a saved SVG starts with is not typed', () => {
  const svg = '<svg width="9" height="9"><rect width="9" height="9"/></svg>';
  const file = `<?xml version="1.0"?>\n<!-- Made by X -->\n<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN"\n  "svg11.dtd">\n\n${svg}`;
  for (const kind of ['markdown', 'htmlFragment']) {
    assert.equal(composeFragment({ [kind]: file }), composeFragment({ [kind]: svg }));
  }
});

test('labelled checkboxes on their own lines stay apart', async () => {
  const htmlFragment = '<label><input type=checkbox checked> a</label><br><label><input type=checkbox> b</label>';
  assert.equal(await readBack({ htmlFragment }), '- [x] a\n- [ ] b');
});

test('refuses content that would come to nothing, lose a cell, or pass a limit', () => {
  const refusals = [
    [{ markdown: ' \n\u0000' }, 'invalid', /empty/],
    [{ markdown: '- [ ] ' }, 'invalid', /empty/],
    [{ htmlFragment: '<script>a</script><p>&nbsp;</p><br>' }, 'invalid', /empty/],
    [{ markdown: '| a |\n|---|\n| b | c |' }, 'invalid', /line 3 has 2 cells/],
    [{ markdown: 'é'.repeat(2_000_001) }, 'too-large', /4 MB/],
    [{ markdown: '&'.repeat(1_000_001) }, 'too-large', /4 MB/],
    [{ markdown: 'a\n'.repeat(500_000) }, 'too-large', /100,000 line ends/],
    [{ markdown: 'a\r'.repeat(500_000) }, 'too-large', /100,000 line ends/],
    [{ markdown: `${'- '.repeat(45)}a\n`.repeat(30_000) }, 'too-large', /100,000/],
    [{ htmlFragment: '<p>a'.repeat(500_000) }, 'too-large', /100,000 HTML tags/],
    [{ markdown: `${'> '.repeat(500)}a` }, 'too-large', /100 levels/],
    [{ htmlFragment: '<table><tr><td colspan=999999999>a' }, 'too-large', /cells/],
  ];
  for (const [content, kind, message] of refusals) assert.throws(() => composeFragment(content), { kind, message });
});

test('a title stays text', async () => {
  assert.equal(readPage(await stored('<p>a</p>', '</title> & <b>\u0001')).title, '</title> & <b>');
});

test('a marker survives whatever the content starts with', async () => {
  for (const markdown of ['a', '- a', '- [ ] a\n  - b', '| |\n|-|', '![](data:image/png;base64,AAAA)', '```\na\n```']) {
    const html = await stored(markFragment(composeFragment({ markdown }), 'write-1'));
    assert.deepEqual([hasMarker(html, 'write-1'), hasMarker(html, 'write-2')], [true, false], markdown);
  }
  assert.equal(hasMarker('<p>data-id="write-1"</p>', 'write-1'), false);
});

test('an image on the web becomes a link, so that nobody fetches an address that a note dictated', () => {
  const link = '<a href="https://a.example/x.png?d=1">plan</a>';
  for (const content of [
    { markdown: '![plan](https://a.example/x.png?d=1)' },
    { markdown: '![plan][p]\n\n[p]: https://a.example/x.png?d=1' },
    { markdown: '<img alt="plan" src="https://a.example/x.png?d=1">' },
    { htmlFragment: '<IMG alt=plan SRC=" https://a.example/x.png?d=1" data-render-src="https://a.example">' },
  ]) {
    assert.equal(composeFragment(content), `<p>${link}</p>`);
  }
});
