import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { contentFingerprint } from '../../lib/page/read/compare.ts';
import { readPage, trimmedHtml } from '../../lib/page/read/read.ts';
import { bold, code, outline, span, table } from './onenote.ts';

const fixture = (name) => readFileSync(new URL(`../fixtures/page/${name}`, import.meta.url), 'utf8');
const meeting = fixture('meeting.html');
const letters = (word) => [...word].map((letter) => `<mi>${letter}</mi>`).join('');
const math = (content) => `<p><math>${content}</math></p>`;
const column = '<mtable><mtr><mtd><mi>x</mi></mtd></mtr><mtr><mtd><mi>y</mi></mtd></mtr></mtable>';
const font = (family, text) => span(`font-family:${family}`, text);
const shaded = (color) => span(`background-color:${color}`, 'a');

const READINGS = {
  'outlines by top, then left': [
    outline(300, '<p>c</p>') + outline(90, '<p>b</p>', 400) + outline(90, '<p>a</p>'),
    'a\n\nb\n\nc',
  ],
  'citations, which are paragraphs': [
    outline(9, '<cite>a</cite><cite>b</cite><p>c <cite>d</cite></p>'),
    'a\n\nb\n\nc d',
  ],
  'a word split across spans': [`<p>${bold('un')}${bold('done')}<span> </span>work</p>`, '**undone** work'],
  'spaces at the edge of a span': [`<p>a${bold(' b ')}c</p>`, 'a **b** c'],
  'emphasis that Markdown would not see': [`<p>${bold('Note:')}this</p>`, '<b>Note:</b>this'],
  'overlapping formats': [`<p>${bold('a ')}${span('font-weight:bold;font-style:italic', 'b')}</p>`, '**a *b***'],
  'underline, strike and scripts': [
    `<p>${span('text-decoration:underline line-through', 'x')} H<sub>2</sub>O m<sup>3</sup></p>`,
    '~~<u>x</u>~~ H<sub>2</sub>O m<sup>3</sup>',
  ],
  'white is no highlight': [
    `<p>${span('background-color:white', 'a')} ${span('background-color:lime', 'b')}</p>`,
    'a ==b==',
  ],
  'a heading that is italic by its style': ['<h4 style="font-style:italic">a</h4>', '#### a'],
  'a delimiter at the edge of its own format': [
    `<p>${span('background-color:yellow', ' = a')}${span('font-style:italic', ' * ')}</p>`,
    '==\\= a== *\\**',
  ],
  'a line break and the source line end after it': ['<p>a<br />\n\tb</p>', 'a\nb'],
  'U+FFFC between text as a line break': ['<p>\ufffcone\ufffctwo \ufffc</p>', 'one\ntwo'],
  'U+FFFC as a character reference': ['<p>a&#65532;b</p>', 'a\nb'],
  'U+FFFC between lines of code': [
    code('cd logs\ufffc# tidy\ufffc\ufffc&nbsp;&nbsp;rm old.txt'),
    '```\ncd logs\n# tidy\n\n  rm old.txt\n```',
  ],
  'U+FFFC in a span of its own, a cell and an item': [
    `${table([`${bold('a')}<span>\ufffc</span>b`])}<ul><li>c\ufffcd\ufffc<ul><li>e</li></ul></li></ul>`,
    '| **a**<br>b |\n|---|\n\n- c\n  d\n  - e',
  ],
  'U+FFFC beside a break or an object': [
    '<p>a\ufffc<br />b \ufffc<math><mi>x</mi></math>\ufffc c</p><p>\ufffc</p>',
    'a\nb $x$ c',
  ],
  'Symbol letters': [`<p>5 ${font('Symbol', 'm')}g ${font("'symbol', serif", '\uf0b3&nbsp;D')}t</p>`, '5 μg ≥ Δt'],
  'Wingdings and their kin': [
    `<p>${font('Wingdings', 'Jü')} ${font('&quot;Wingdings 2&quot;', 'R')} ${font('Webdings', 'a')} ${font('Zapf Dingbats', '4H')}</p>`,
    '☺✓ ☑ ✔ ✔★',
  ],
  'a symbol font on a paragraph, and other fonts inside it': [
    `<p style="font-family:Symbol">${bold('a')} ${font('Calibri', 'a')} ${font('Segoe UI Symbol', 'a')} λ</p>`,
    '**α** a a λ',
  ],
  'lettered and Roman lists': [
    `<ol><li style="list-style-type:upper-alpha">a<ol type="i" start="4"><li>b</li></ol></li><li style="list-style-type:upper-alpha">c</li></ol>`,
    'A. a\n\n   iv. b\nB. c',
  ],
  'a list style on the list, past z': [
    '<ol style="list-style-type:lower-latin" start="26"><li>a</li><li>b</li></ol>',
    'z. a\naa. b',
  ],
  'nearly white backgrounds': [
    `<p>${['#fefefe', '#F6F8FA', 'rgb(250 250 250)', 'rgba(0,0,0,0)', 'hsl(0,0%,98%)', 'whitesmoke'].map(shaded).join('')}</p>`,
    'aaaaaa',
  ],
  'pale highlights': [`<p>${['#ffffcc', 'silver', 'hsl(60,100%,50%)'].map(shaded).join(' ')}</p>`, '==a== ==a== ==a=='],
  "an editor's dark theme behind code": [code(`${shaded('#1e1e1e')}<br />&nbsp;b`), '```\na\n b\n```'],
  'boxes that are nearly level from left to right': [
    outline(115, '<p>b</p>', 400) +
      outline(118, '<p>a</p>') +
      outline(110, '<p>c</p>', 800) +
      outline(150, '<p>d</p>', 9),
    'a\n\nb\n\nc\n\nd',
  ],
  'boxes that are nearly in one place from the top': [
    outline(112, '<p>b</p>', 46) + outline(100, '<p>a</p>'),
    'a\n\nb',
  ],
  'numbers that restart or jump': ['<ol><li value="7">a</li><li>b</li><li value="1">c</li></ol>', '7. a\n8. b\n1. c'],
  'a list nested without an item': ['<ul><li>a</li><ul><li>b</li></ul></ul>', '- a\n  - b'],
  'a second paragraph in an item': ['<ul><li><p>a</p><p>b</p></li></ul>', '- a\n\n  b'],
  'an empty checkbox': ['<p data-tag="to-do"><br /></p><p>a</p>', '- [ ] \n\na'],
  'several tags': ['<p data-tag="call-back:completed,  important">a</p>', '- [x] a {tag:call-back} {tag:important}'],
  'a checkbox on each line of a cell': [
    table(['<span data-tag="to-do">a</span><br /><span data-tag="to-do:completed">b</span>']),
    '| [ ] a<br>[x] b |\n|---|',
  ],
  'paragraphs, lists and pipes in cells': [
    table(['<p>a</p><p>b|c</p>', '<ul><li>d</li><li>e</li></ul>']),
    '| a<br>b\\|c | - d<br>- e |\n|---|---|',
  ],
  'a row longer than the first': [table(['a'], ['b', 'c']), '| a | |\n|---|---|\n| b | c |'],
  'a table in a table': [
    table(['a', table(['b', bold('c')])]),
    '| a | <table><tr><td>b</td><td>**c**</td></tr></table> |\n|---|---|',
  ],
  'code with indentation and a blank line': [
    `${code('if a:')}${code('&nbsp;&nbsp;b = `*`')}<br />${code('c')}<p>d</p>`,
    '```\nif a:\n  b = `*`\n\nc\n```\n\nd',
  ],
  'a fence inside code': [code('```'), '````\n```\n````'],
  'inline code': [`<p>run ${span('font-family:Consolas', 'a`b_')}</p>`, 'run ``a`b_``'],
  'a link with awkward characters': [
    '<p><a href="onenote:#My page&amp;page-id={1}">[see]</a></p>',
    '[\\[see\\]](<onenote:#My page&page-id={1}>)',
  ],
  'a link that shows its address': [
    '<p>(<a href="https://a.example/x_">https://a.example/x_</a>)</p>',
    '(<https://a.example/x_>)',
  ],
  'text after self-closed elements': [
    '<object data-attachment="a.pdf" data="u" /><iframe src="https://v.example/1" /><p>b</p>',
    '[a.pdf](file-1)\n\n[embedded content](https://v.example/1)\n\nb',
  ],
  'an equation': [
    `<p>so <math>${letters('sin')}<mi>𝜃</mi><mo>=</mo><mfrac><mi>𝑎</mi><mn>2</mn></mfrac><mrow /></math> holds</p>`,
    'so $sin \\theta = \\frac{a}{2}$ holds',
  ],
  'bold and plain letters in an equation': [
    math('<mi mathvariant="bold">v</mi><mi>t</mi><mo>+</mo><mi>𝑚</mi><mi>𝐚</mi><mi>𝔼</mi><mn>𝟎</mn>'),
    '$\\mathbf{v} t + m \\mathbf{a} \\mathbb{E} \\mathbf{0}$',
  ],
  'bold italic and bold Greek letters, in double brackets': [
    math('<mfenced open="⟦" close="⟧"><mrow><mi>𝒗</mi><mi>t</mi><mi mathvariant="bold">ω</mi></mrow></mfenced>'),
    '$\\left\\llbracket \\boldsymbol{v} t \\boldsymbol{\\omega}\\right\\rrbracket$',
  ],
  'a brace before a table': [
    math(`<mfenced open="{" close="">${column}</mfenced>`),
    '$\\begin{cases} x \\\\ y \\end{cases}$',
  ],
  'a matrix in round brackets': [math(`<mfenced>${column}</mfenced>`), '$\\begin{pmatrix} x \\\\ y \\end{pmatrix}$'],
  'a missing bracket': [
    math('<msub><mfenced open="" close="|"><mi>f</mi></mfenced><mn>0</mn></msub>'),
    '$\\left.f\\right|_{0}$',
  ],
  'accents, decimals and text in an equation': [
    math('<mover><mi>v</mi><mo>\u20d7</mo></mover><mo>=</mo><mn>1</mn><mo>.</mo><mn>5</mn><mtext>% a_b</mtext>'),
    '$\\vec{v} = 1.5 \\text{\\% a\\_b}$',
  ],
  'symbols that have a lookalike or an opposite': [
    math([...'∓∌⊀≢≉⊗⇅°'].map((symbol) => `<mo>${symbol}</mo>`).join('') + letters('⊕∘≤')),
    '$\\mp ∌ ⊀ ≢ ≉ \\otimes ⇅ ° \\oplus \\circ \\leq$',
  ],
  'Cyrillic text in an equation': [math('<mtext>при х</mtext>'), '$\\text{при х}$'],
  'a power of several letters': [
    math(['c', 'ab', 'sin'].map((base) => `<msup><mrow>${letters(base)}</mrow><mn>2</mn></msup>`).join('')),
    '$c^{2} {ab}^{2} sin^{2}$',
  ],
  'a power of a power': [
    math('<msup><mrow><msup><mi>x</mi><mn>2</mn></msup></mrow><mn>3</mn></msup>'),
    '$\\left(x^{2}\\right)^{3}$',
  ],
  'bars under and over': [
    math(`<munder><mi>A</mi><mo>_</mo></munder><mover><mrow>${letters('AB')}</mrow><mo>¯</mo></mover>`),
    '$\\underline{A} \\overline{AB}$',
  ],
  'a crossed-out term': [
    math('<menclose notation="updiagonalstrike downdiagonalstrike"><mi>x</mi></menclose>'),
    '$\\enclose{updiagonalstrike downdiagonalstrike}{x}$',
  ],
  'an equation with a part missing': ['<p><math><mfrac><mi>a</mi></mfrac></math></p>', '$a$'],
  'text after the end of the body': ['<html><body><p>a</p></body><p>b</p></html>', 'a\n\nb'],
  'characters that need no escape': [
    '<p>2*3 snake_case_name C:\\dir a < b [1] #1 R&amp;D ~5 to ~9 $5 a == b List&lt;String&gt;</p>',
    '2*3 snake_case_name C:\\dir a < b [1] #1 R&D ~5 to ~9 $5 a == b List<String>',
  ],
  'characters that do': [
    '<p>*a* _b_ `c` [d](e) &lt;b&gt; &amp;lt;</p>',
    '\\*a\\* \\_b\\_ \\`c\\` \\[d\\](e) \\<b> \\&lt;',
  ],
  'lines that start like markup': [
    '<p># a<br />1. b<br />- [ ] c<br />&gt; d<br />---</p>',
    '\\# a\n1\\. b\n\\- [ ] c\n\\> d\n\\---',
  ],
};

for (const [name, [html, markdown]] of Object.entries(READINGS)) {
  test(`reads ${name}`, () => assert.equal(readPage(html).markdown, markdown));
}

test('text in any monospace font is code, and keeps its indent', () => {
  const read = (family) => readPage(`<p>${font(family, 'if a:')}</p><p>${font(family, '&nbsp; b')}</p>`).markdown;
  const fixed = "Courier New;'courier';Menlo;Lucida Console;Cascadia Code;JetBrains Mono;SFMono-Regular;X, monospace";
  for (const family of fixed.split(';')) assert.equal(read(family), '```\nif a:\n  b\n```', family);
  for (const family of ['Monotype Corsiva', 'Lucida Sans Unicode']) assert.doesNotMatch(read(family), /`/, family);
});

test('reads a whole page, however its source was saved', () => {
  for (const html of [meeting, `\ufeff${meeting.replaceAll('\n', '\r\n')}`, meeting.replace(/\n\s*/g, '')]) {
    const page = readPage(html);
    assert.equal(page.markdown, fixture('meeting.md').trimEnd());
    assert.equal(page.title, 'Café fit-out & budget');
    assert.deepEqual([page.hasInkMarker, page.droppedContent], [true, true]);
  }
});

test('the words of an equation stay apart in its searchable text', () =>
  assert.equal(readPage(`<p><math>${letters('net pay')}</math></p>`).text, 'net pay'));

test('lists tags with their text and the heading above', () => {
  assert.deepEqual(readPage(meeting).tags, [
    { tag: 'important', checkbox: false, done: false, text: 'Opening moves to 14 March.', heading: 'Decisions' },
    { tag: 'to-do', checkbox: true, done: false, text: 'Order the tiles', heading: 'Actions' },
    { tag: 'call-back', checkbox: true, done: true, text: 'Ring Zoë', heading: 'Actions' },
  ]);
});

test('numbers attachments in reading order, and keeps their URLs out of everything shown', () => {
  const { attachments, markdown, text } = readPage(meeting);
  assert.deepEqual(
    attachments.map(({ ref, name, type, url }) => [ref, name, type, url.split('/').at(-2)]),
    [
      ['file-1', 'quote.pdf', 'application/pdf', 'r3'],
      ['image-1', undefined, 'image/png', 'r1'],
    ],
  );
  assert.doesNotMatch(markdown + text + trimmedHtml(meeting), /resources|owner@/);
  assert.match(text, /^quote\.pdf$[\s\S]*^Floor plan with counter$/m);
});

test('trimmed HTML keeps structure, styles and tags, and drops ids and margins', () => {
  const html = outline(
    9,
    `\n<p id="p:{1}{2}" data-tag="idea" style="margin-top:0pt">${bold('a')} <span lang="en">b</span></p>\n<img src="u" alt="c" />`,
  );
  assert.equal(trimmedHtml(html), outline(9, `<p data-tag="idea">${bold('a')} b</p><img alt="c" src="image-1"/>`));
});

test('a copy has the fingerprint of its original, and a damaged copy does not', () => {
  const original = contentFingerprint(meeting);
  assert.equal(
    contentFingerprint(meeting.replaceAll('{a1}', '{b2}').replaceAll('resources/r', 'resources/s')),
    original,
  );
  for (const lost of ['tiles', ':completed', /<img[^>]*>/, /<object[^>]*>/, '/terms']) {
    assert.notEqual(contentFingerprint(meeting.replace(lost, '')), original, String(lost));
  }
});

test('refuses nesting past 100 levels, and entity declarations', () => {
  const nested = (levels) => `<html><body>${outline(0, `${'<span>'.repeat(levels)}deep`)}</body></html>`;
  assert.equal(readPage(nested(100)).markdown, 'deep');
  assert.throws(() => readPage(nested(101)), { kind: 'too-large', message: /100 levels/ });
  assert.throws(() => readPage('<!DOCTYPE a [<!ENTITY b "c">]><p>&b;</p>'), { kind: 'invalid', message: /entity/ });
});
