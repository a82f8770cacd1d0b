import assert from 'node:assert/strict';
import { test } from 'node:test';
import { planEdits, planTodo } from '../../lib/page/edit/edit.ts';
import { readPage } from '../../lib/page/read/read.ts';
import { bold, code, openOneNote, outline, span, table } from './onenote.ts';

const oneNote = await openOneNote();
const image = (attributes = '') =>
  `<img src="${oneNote.picture}" data-src-type="image/png" alt="plan" ${attributes} />`;
const edits = (pairs) => pairs.map(([oldText, newText]) => ({ oldText, newText }));

async function change(source, plan) {
  const page = oneNote.typed(source);
  const planned = plan(await page.html());
  await page.apply(planned);
  const html = await page.html();
  return { ...planned, ...readPage(html), html, page };
}
const edit = (source, ...pairs) => change(source, (html) => planEdits(html, edits(pairs)));

const meeting = `<p>Meet on ${bold('Wednesday')} at noon</p>`;
const two = '<p>first one</p><p>second two</p>';
const list =
  '<ul><li>milk</li><li>fruit<ul><li><span data-tag="to-do">pears</span></li><li>figs</li></ul></li><li>tea</li></ul>';
const steps = '<ol><li value="5">a</li><li>b</li><li>c</li></ol>';
const lettered = `<ol>${['Oslo', 'Paris'].map((city) => `<li style="list-style-type:upper-alpha">${city}</li>`).join('')}</ol>`;
const grid = table(['Item', 'Cost'], ['Desk', bold('90')], ['Lamp', '<br />']);
const rows = (...lines) => ['| Item | Cost |', '|---|---|', ...lines].join('\n');
const program = `${code('if a:')}${code('&nbsp;&nbsp;b = 2*3*4')}`;
const link = '<p>See <a href="https://a.example/old">the plan</a>.</p>';

const EDITS = {
  'a word in a span': [meeting, ['Wednesday', 'Friday'], 'Meet on **Friday** at noon'],
  'across spans, without the markup': [
    meeting,
    ['on Wednesday at noon', 'by Wednesday at ten'],
    'Meet by **Wednesday** at ten',
  ],
  'with the markup': [meeting, ['on **Wednesday**', 'on *Friday*'], 'Meet on *Friday* at noon'],
  'with half of the markup': [meeting, ['on **Wed', 'by **Wod'], 'Meet by **Wodnesday** at noon'],
  'with other markup than was shown': [meeting, ['on __Wednesday__', 'on Friday'], 'Meet on Friday at noon'],
  'bold taken off': [meeting, ['**Wednesday**', 'Wednesday'], 'Meet on Wednesday at noon'],
  'markup added': [
    meeting,
    ['noon', '==noon== [sharp](https://a.example)'],
    'Meet on **Wednesday** at ==noon== [sharp](https://a.example)',
  ],
  'words added to a span': [meeting, ['Wednesday', 'next Wednesday week'], 'Meet on **next Wednesday week** at noon'],
  'words deleted with their space': [meeting, [' at noon', ''], 'Meet on **Wednesday**'],
  'text that looks like HTML': [
    meeting,
    ['noon', 'a < b & List<String>'],
    'Meet on **Wednesday** at a < b & List<String>',
  ],
  'a marker in the middle of a line': [meeting, ['noon', '1. - #'], 'Meet on **Wednesday** at 1. - #'],
  'no-break spaces and Unicode forms': [
    '<p>cafe\u0301&nbsp;au lait</p>',
    ['café au', 'cafés au'],
    'cafe\u0301s au lait',
  ],
  'a word beside typed spaces': ['<p>One.  Two.</p>', ['Two', 'Six'], 'One.  Six.'],
  'a doubled space': ['<p>a &nbsp;b</p>', ['a  b', 'a b'], 'a b'],
  'literal stars, as shown': ['<p>2*3*4</p>', ['2\\*3\\*4', '2\\*3\\*5'], '2\\*3\\*5'],
  'literal stars, unescaped': ['<p>2*3*4</p>', ['2*3*4', '2*3*5'], '2\\*3\\*5'],
  'the address of a link': [link, ['example/old', 'example/new'], 'See [the plan](https://a.example/new).'],
  'the text of a link': [link, ['the plan', 'our map'], 'See [our map](https://a.example/old).'],
  'a link that shows its address': [
    '<p><a href="https://a.example/old">https://a.example/old</a></p>',
    ['old', 'new'],
    'https://a.example/new',
  ],
  'two paragraphs, with CRLF': [two, ['one\r\n\r\nsecond', '1\r\n\r\n2nd'], 'first 1\n\n2nd two'],
  'two paragraphs quoted as lines': [two, ['one\nsecond', '1\n2nd'], 'first 1\n\n2nd two'],
  'paragraphs joined': [two, ['one\n\nsecond', 'and'], 'first and two'],
  'a paragraph split': [meeting, ['Meet on ', 'Meet.\n\nOn '], 'Meet.\n\nOn **Wednesday** at noon'],
  'a line added': [two, ['first one', 'first one\nand more'], 'first one\nand more\n\nsecond two'],
  'a line deleted': ['<p>one<br />two<br />three</p>', ['two\n', ''], 'one\nthree'],
  'a number put before a heading': ['<h1>Intro</h1>', ['Intro', '1. Intro\nText'], '# 1. Intro\n\nText'],
  'a number put before an item': ['<ul><li>May</li></ul>', ['May', '3. May'], '- 3\\. May'],
  'a paragraph replaced by a dash': [two, ['first one', '-'], '\\-\n\nsecond two'],
  'a paragraph deleted': [two, ['first one\n\n', ''], 'second two'],
  'a paragraph added in front': [two, ['first', '# Title\n\nfirst'], '# Title\n\nfirst one\n\nsecond two'],
  'blocks added': [
    two,
    ['first one', 'first one\n\n- a\n  1. b\n- [ ] c\n\n| d |\n|---|\n| e |\n\n```\nf\n  g\n```'],
    'first one\n\n- a\n  1. b\n- [ ] c\n\n| d |\n|---|\n| e |\n\n```\nf\n  g\n```\n\nsecond two',
  ],
  'a heading level': ['<h1>Plan</h1>', ['# Plan', '### Plans'], '### Plans'],
  'a paragraph made a to-do': [two, ['first one', '- [ ] first one'], '- [ ] first one\n\nsecond two'],
  'paragraphs made a list': [
    two,
    ['first one\n\nsecond two', '1. first one\n2. second two'],
    '1. first one\n2. second two',
  ],
  'a box ticked': [
    '<p data-tag="call-back,idea">Ann</p>',
    ['[ ] Ann', '[x] Ann'],
    '- [x] Ann {tag:idea} {tag:call-back}',
  ],
  'a tag taken off': ['<p data-tag="idea">Ann</p>', [' {tag:idea}', ''], 'Ann'],
  'a to-do added': [
    '<p data-tag="to-do:completed">pay rent</p>',
    ['- [x] pay rent', '- [ ] get cash\n- [x] pay the rent'],
    '- [ ] get cash\n- [x] pay the rent',
  ],
  'a paragraph with a tagged word': ['<p>Ask <span data-tag="to-do">someone</span></p>', [' someone', ''], '- [ ] Ask'],
  'an item with a nested list': [list, ['fruit', 'veg'], '- milk\n- veg\n  - [ ] pears\n  - figs\n- tea'],
  'a tagged item': [list, ['pears', 'plums'], '- milk\n- fruit\n  - [ ] plums\n  - figs\n- tea'],
  'items added at two levels': [
    list,
    ['  - figs', '  - figs\n    - dry\n  - [x] kiwis\n- eggs'],
    '- milk\n- fruit\n  - [ ] pears\n  - figs\n    - dry\n  - [x] kiwis\n- eggs\n- tea',
  ],
  'an item split': ['<ul><li>a<ul><li>x, y</li></ul></li></ul>', ['x', 'b\n\n# c\n\nd'], '- a\n  - b\n\n# c\n\nd, y'],
  'an item added first': [list, ['- milk', '- jam\n- milk'], '- jam\n- milk\n- fruit\n  - [ ] pears\n  - figs\n- tea'],
  'an item indented': [list, ['- tea', '  - tea'], '- milk\n- fruit\n  - [ ] pears\n  - figs\n  - tea'],
  'bullets made numbers': ['<ul><li>a</li><li>b</li></ul>', ['- a\n- b', '1. a\n2. b'], '1. a\n2. b'],
  'one number made a bullet': [steps, ['6. b', '- b'], '5. a\n\n- b\n\n7. c'],
  'a parent bullet made a number': [
    list,
    ['- fruit', '1. fruit'],
    '- milk\n\n1. fruit\n   - [ ] pears\n   - figs\n\n- tea',
  ],
  'nested bullets made numbers': [
    list,
    ['  - [ ] pears\n  - figs', '  1. [x] pears\n  2. figs'],
    '- milk\n- fruit\n  1. [x] pears\n  2. figs\n- tea',
  ],
  'the first of a continued list deleted': [steps, ['5. a\n', ''], '5. b\n6. c'],
  'a step put first in a continued list': [steps, ['5. a', '5. new\n6. a'], '5. new\n6. a\n7. b\n8. c'],
  'a paragraph put between steps': [steps, ['5. a', '5. a\n\nThen'], '5. a\n\nThen\n\n6. b\n7. c'],
  'to-dos nested under a to-do': [
    '<p data-tag="to-do">shop</p><p data-tag="to-do">cook</p>',
    ['- [ ] shop', '- [ ] shop\n  - [ ] oats\n  - [x] soy'],
    '- [ ] shop\n  - [ ] oats\n  - [x] soy\n- [ ] cook',
  ],
  'to-dos swapped, quoted without their boxes': [
    '<p data-tag="to-do">shop</p><p data-tag="to-do:completed">cook</p>',
    ['shop\ncook', 'cook\nshop'],
    '- [x] cook\n- [ ] shop',
  ],
  'a quote and a rule added': [
    two,
    ['first one', 'first one\n> said\n> so\n\n---\nend'],
    `first one\n\n*said*\n*so*\n\n${'─'.repeat(24)}\n\nend\n\nsecond two`,
  ],
  'curly quotes, quoted as straight ones': ['<p>It’s “fine”</p>', ['It\'s "fine"', 'It\'s "good"'], 'It’s “good”'],
  'a curly quote made straight': ['<p>It’s</p>', ['It’s', "It's"], "It's"],
  'an item deleted': [list, ['- milk\n', ''], '- fruit\n  - [ ] pears\n  - figs\n- tea'],
  'a parent item deleted': [list, ['fruit', ''], '- milk\n- [ ] pears\n- figs\n- tea'],
  'a parent item deleted with its children': [list, ['- fruit\n  - [ ] pears\n  - figs', ''], '- milk\n- tea'],
  'a whole nested list deleted': [list, ['\n  - [ ] pears\n  - figs', ''], '- milk\n- fruit\n- tea'],
  'an item taken out of its list': ['<ul><li>a</li><li>b</li><li>c</li></ul>', ['- b', 'b'], '- a\n\nb\n\n- c'],
  'a paragraph after a list': [
    list,
    ['- tea', '- tea\n\nDone'],
    '- milk\n- fruit\n  - [ ] pears\n  - figs\n- tea\n\nDone',
  ],
  'a table with aligned columns and no outer pipes': [
    two,
    ['first one', 'a | b\n:-:|:-:\nc | d'],
    '| a | b |\n|---|---|\n| c | d |\n\nsecond two',
  ],
  'headings, underlined and closed': [
    two,
    ['first one', 'Title\n=====\n## Head ##'],
    '# Title\n\n## Head\n\nsecond two',
  ],
  'a reference link': [
    two,
    ['one', '[one][1]\n\n[1]: https://a.example'],
    'first [one](https://a.example)\n\nsecond two',
  ],
  'a lettered item added': [lettered, ['B. Paris', 'B. Paris\nC. Rome'], 'A. Oslo\nB. Paris\nC. Rome'],
  'a lettered item added after its words': [lettered, ['Oslo', 'Oslo\nB. Rome'], 'A. Oslo\nB. Rome\nC. Paris'],
  'an initial, outside a lettered list': [two, ['first one', 'A. Smith'], 'A. Smith\n\nsecond two'],
  'a step indented with its number': [steps, ['5. a\n6. b', '5. a\n   6. b'], '5. a\n   1. b\n6. c'],
  'a deeply nested item': [
    '<ol><li>a<ol><li>b<ol><li>c</li></ol></li></ol></li></ol>',
    ['1. c', '1. d\n      2. e\n   2. f'],
    '1. a\n   1. b\n      1. d\n      2. e\n   2. f',
  ],
  'a row of dashes': [
    grid,
    ['| Lamp | |', '| Lamp | 5 |\n| - | - |\nRug | 4'],
    rows('| Desk | **90** |', '| Lamp | 5 |', '| - | - |', '| Rug | 4 |'),
  ],
  'a header deleted': [grid, ['| Item | Cost |\n', ''], '| Desk | **90** |\n|---|---|\n| Lamp |  |'],
  'a header aligned': [
    grid,
    ['Cost |\n|---|---|', 'Price |\n|:-:|:-:|'],
    '| Item | Price |\n|---|---|\n| Desk | **90** |\n| Lamp |  |',
  ],
  'text after a closing fence': [
    `${program}<p>End</p>`,
    ['```\n\nEnd', '```\n\n*Fin*'],
    '```\nif a:\n  b = 2*3*4\n```\n\n*Fin*',
  ],
  'a cell': [grid, ['90', '95 | 99'], rows('| Desk | **95 \\| 99** |', '| Lamp |  |')],
  'a cell emptied': [grid, ['Desk', ''], rows('|  | **90** |', '| Lamp |  |')],
  'two cells': [grid, ['Desk | **90**', 'Table | **80**'], rows('| Table | **80** |', '| Lamp |  |')],
  'a row quoted without its formatting': [
    grid,
    ['| Desk | 90 |', '| Desk | 85 |'],
    rows('| Desk | **85** |', '| Lamp |  |'),
  ],
  'an empty cell filled and a row added': [
    grid,
    ['| Lamp | |', '| Lamp | 15 |\n| Rug | *40* |'],
    rows('| Desk | **90** |', '| Lamp | 15 |', '| Rug | *40* |'),
  ],
  'a row deleted': [grid, ['| Desk | **90** |\n', ''], rows('| Lamp |  |')],
  'a column added': [
    table(['a'], ['b']),
    ['| a |\n|---|\n| b |', '| a | c |\n|---|---|\n| b | d |'],
    '| a | c |\n|---|---|\n| b | d |',
  ],
  'a table deleted': [`${two}${table(['a'])}`, ['| a |\n|---|', ''], 'first one\n\nsecond two'],
  'a paragraph in a cell': [
    table(['<p>a</p><p>b</p>', 'c']),
    ['a<br>b', 'a<br>d<br>b'],
    '| a<br>d<br>b | c |\n|---|---|',
  ],
  'a nested table': [table(['a', table(['x1'])]), ['x1', 'y'], '| a | <table><tr><td>y</td></tr></table> |\n|---|---|'],
  code: [program, ['2*3*4', '*a* + `b`'], '```\nif a:\n  b = *a* + `b`\n```'],
  'lines of code': [program, ['if a:\n  b', 'if a:\n    # c\n    b'], '```\nif a:\n    # c\n    b = 2*3*4\n```'],
  'code with its fence': [program, ['4\n```', '5\n  c\n```\n\nEnd'], '```\nif a:\n  b = 2*3*5\n  c\n```\n\nEnd'],
  'text around an image': [
    `<p>a</p>${image()}<p>b</p>`,
    ['a\n\n![plan](image-1)\n\nb', 'c\n\n![plan](image-1)\n\nnew\n\nb'],
    'c\n\n![plan](image-1)\n\nnew\n\nb',
  ],
  'text beside an equation': ['<p>a</p><p><math><mi>x</mi></math></p>', ['a\n\n$x$', 'b\n\n$x$'], 'b\n\n$x$'],
};
for (const [name, [html, pair, expected]] of Object.entries(EDITS)) {
  test(`edits ${name}`, async () => assert.equal((await edit(html, pair)).markdown, expected));
}

test('edits are matched against the page as it was read, and share one replacement', async () => {
  const { markdown, commands } = await edit('<p>cat chases dog</p><p>other</p>', ['cat', 'dog'], ['dog', 'cat']);
  assert.equal(markdown, 'dog chases cat\n\nother');
  assert.deepEqual(
    commands.map(({ action, target }) => [action, target.slice(0, 3)]),
    [['replace', 'p:{']],
  );
});

const sent = ({ commands }) =>
  commands.map(({ action, content }) => `${action} ${content.replace(/<(?!div)[^>]*>|\s/g, '')}`);

test('an element is deleted with an empty div, after what is nested under it', async () => {
  assert.deepEqual(sent(await edit(two, ['first one', ''])), ['replace <div>']);
  const deletion = 'replace <div>';
  assert.deepEqual(sent(await edit(list, ['fruit', 'veg'])), [deletion, 'replace vegpearsfigs']);
});

test('what has not changed is not replaced', async () => {
  const nested = '<ul><li><p>fruit</p><ul><li>figs</li></ul></li></ul>';
  assert.deepEqual(sent(await edit(nested, ['fruit', 'veg'])), ['replace veg']);
  assert.deepEqual(sent(await edit(two, ['one\n\nsecond', 'one\n\n2nd'])), ['replace 2ndtwo']);
  assert.deepEqual(sent(await edit('<p>a*b</p>', ['a*b', 'a*b'])), []);
  assert.deepEqual(sent(await edit(list, ['- tea', '1. tea'])), ['insert tea', 'replace <div>']);
  assert.deepEqual(sent(await edit(steps, ['6. b', '6. b\n\nThen'])), ['insert Thenc', 'replace <div>']);
});

test('colours, alignment, margins and borders survive', async () => {
  const paragraph = `<p style="text-align:center;margin-top:0pt;margin-bottom:0pt">${span('color:red', 'hot')} tea</p>`;
  const { html } = await edit(paragraph + table(['pot']), ['hot', 'iced'], ['pot', 'cup']);
  assert.ok(html.replace(/ id="[^"]*"|\n\s*/g, '').includes(paragraph.replace('hot', 'iced') + table(['cup'])), html);
});

test('paragraphs and rows that change places take their colours with them', async () => {
  const colours = ['red', 'green', 'blue'];
  const shaded = (colour) => `<tr><td style="background-color:${colour}">${colour}</td></tr>`;
  for (const [source, line] of [
    [colours.map((colour) => `<p>${span(`color:${colour}`, colour)}</p>`).join(''), (colour) => `${colour}\n`],
    [
      colours.map((colour) => `<p data-tag="to-do" style="color:${colour}">${colour}</p>`).join(''),
      (colour) => `- [ ] ${colour}`,
    ],
    [`<table><tr><td>name</td></tr>${colours.map(shaded).join('')}</table>`, (colour) => `| ${colour} |`],
  ]) {
    const { html } = await edit(
      source,
      [colours, colours.toReversed()].map((order) => order.map(line).join('\n')),
    );
    assert.equal(html.match(/\b(red|green|blue)\b/g).join(' '), 'blue blue green green red red', html);
  }
});

test('a paragraph that joins a list keeps its own colour', async () => {
  const { html, markdown } = await edit('<p style="color:red">hot</p>', ['hot', '- hot']);
  assert.deepEqual([markdown, html.includes('color:red')], ['- hot', true]);
});

test('an image in a replaced table travels in the request', async () => {
  const { markdown, attachments } = await edit(table(['room', image()]), ['room', 'hall']);
  assert.equal(markdown, '| hall | ![plan](image-1) |\n|---|---|');
  assert.equal((await oneNote.download(attachments[0].url)).bytes.toString(), 'a picture');
});

test('the reported changes reverse the edit', async () => {
  for (const name of ['with the markup', 'a paragraph deleted', 'an item deleted', 'a row deleted', 'blocks added']) {
    const [source, pair] = EDITS[name];
    const { changes, page, html } = await edit(source, pair);
    await page.apply(
      planEdits(
        html,
        changes.map(({ before, after }) => ({ oldText: after, newText: before })),
      ),
    );
    assert.equal(readPage(await page.html()).markdown, readPage(source).markdown, name);
  }
});

const REFUSALS = {
  'no match, showing the closest': [
    meeting,
    [['Wendesday at', 'x']],
    'invalid',
    /not on the page[\s\S]*\*\*Wednesday\*\* at/,
  ],
  'two matches, showing both': [
    '<p>red tea</p><p>green tea</p>',
    [['tea', 'x']],
    'invalid',
    /2 places[\s\S]*red tea[\s\S]*green tea/,
  ],
  'a second match split by markup': [`<p>tea</p><p>t${bold('ea')}</p>`, [['tea', 'x']], 'invalid', /2 places/],
  'overlapping matches': ['<p>aaa</p>', [['aa', 'b']], 'invalid', /2 places/],
  'overlapping edits': [
    meeting,
    [
      ['Meet on', 'a'],
      ['on Wed', 'b'],
    ],
    'invalid',
    /same text/,
  ],
  'empty oldText': [meeting, [[' ', 'x']], 'invalid', /empty/],
  'too many edits': [meeting, Array(101).fill(['a', 'b']), 'too-large', /100 edits/],
  'an equation': ['<p>area <math><mi>x</mi></math></p>', [['area', 'size']], 'unsupported', /equation/],
  'dropped content': [
    table(['room', '<!-- Processing ParagraphNode failed -->']),
    [['room', 'x']],
    'unsupported',
    /could not export/,
  ],
  'ink in the paragraph': [
    '<p>word <!-- InkNode is not supported --></p>',
    [['word', 'x']],
    'unsupported',
    /handwriting/,
  ],
  'a file in the table': [
    table(['room', '<object data-attachment="a" data="u" />']),
    [['room', 'x']],
    'unsupported',
    /attached file/,
  ],
  'deleting an image': [image(), [['![plan](image-1)', '']], 'unsupported', /image/],
  'the text of a positioned image': [
    image('style="position:absolute;top:9px"'),
    [['plan', 'x']],
    'unsupported',
    /image/,
  ],
  'a cell added to one row only': [grid, [['| Desk |', '| Desk | x |']], 'invalid', /every row/],
};
for (const [name, [html, pairs, kind, message]] of Object.entries(REFUSALS)) {
  test(`refuses ${name}`, () =>
    assert.rejects(edit(html, ...pairs), (error) => {
      assert.equal(error.kind, kind);
      assert.match([error.message, error.quoted].filter(Boolean).join('\n'), message);
      return true;
    }));
}

const tick = (source, text, done = true, occurrence = undefined) =>
  change(source, (html) => planTodo(html, { text, done, occurrence }));

const CARRIERS = {
  paragraph: (tag) => `<p data-tag="${tag}">plan</p>`,
  heading: (tag) => `<h2 data-tag="${tag}">plan</h2>`,
  item: (tag) => `<ul><li data-tag="${tag}"><p>plan</p><ul><li data-tag="to-do">other</li></ul></li></ul>`,
  'span in an item': (tag) => `<ol><li><span data-tag="${tag}">${bold('plan')}</span></li></ol>`,
  'span in a cell': (tag) => table([`<span data-tag="${tag}">plan</span>`, '<span data-tag="to-do">other</span>']),
  image: (tag) => image(`data-tag="${tag}"`),
};
for (const [name, carrier] of Object.entries(CARRIERS)) {
  test(`ticks and clears every kind of checkbox on a ${name}, keeping other tags`, async () => {
    for (const kind of ['to-do', 'to-do-priority-2', 'discuss-with-manager']) {
      const [open, done] = [carrier(`${kind},idea`), carrier(`${kind}:completed,idea`)];
      assert.equal((await tick(open, 'plan')).markdown, readPage(done).markdown);
      assert.equal((await tick(done, 'plan', false)).markdown, readPage(open).markdown);
    }
  });
}

test('finds a checkbox by its whole text first, then by part, then by occurrence', async () => {
  const todos = ['Call Ann', 'Call Ann back', 'Pay', 'Pay'].map((text) => `<p data-tag="to-do">${text}</p>`).join('');
  const ticked = async (...query) => (await tick(todos, ...query)).tags.findIndex(({ done }) => done);
  assert.deepEqual(
    [await ticked('call ann'), await ticked('- [ ] Call Ann'), await ticked('back'), await ticked('Pay', true, 2)],
    [0, 0, 1, 3],
  );
  assert.deepEqual((await tick(todos, 'back', false)).commands, []);
  await assert.rejects(tick(todos, 'Pay'), { kind: 'invalid', message: /2 checkboxes[\s\S]*occurrence/ });
  await assert.rejects(tick(todos, 'Pay', true, 3), { kind: 'invalid' });
  await assert.rejects(tick(todos, 'Cal Anne'), { kind: 'invalid', message: /closest/, quoted: /Call Ann/ });
});

test('refuses to tick a positioned image, which Graph cannot target', () =>
  assert.rejects(tick(outline(9, '<p>a</p>') + image('data-tag="to-do" style="position:absolute;top:90px"'), 'plan'), {
    kind: 'unsupported',
  }));
