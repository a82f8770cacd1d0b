// Random writes, undone in reverse order, leave the page as it began. UNDO_SEEDS=500 runs more of them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { MINUTE } from '../../lib/simulator/clock.ts';
import { openWorld } from '../support/world.ts';
import { bytesOn, dataAddress, square, twoSections, unwrapped } from './support.ts';

const RUNS = Number(process.env.UNDO_SEEDS ?? 2);
const [red, blue] = await Promise.all(['red', 'blue'].map(square));
const CELL = '<td style="border:1px solid">';

/** Writes aim at words such as `w12`, and the user at those such as `user1`. */
function richPage(account) {
  const picture = `<img alt="plan" width="80" height="60" src="${account.addResource(red, 'image/png')}" />`;
  return [
    '<h1 style="font-size:16pt;color:#1e4e79">w1 heading</h1>',
    '<p><span style="color:red">w2 in red</span> and <span style="font-weight:bold">w3 bold</span></p>',
    '<p data-tag="important">w4 <a href="https://example.com/">a link</a></p>',
    '<p>user1</p><p>user2</p>',
    '<p data-tag="to-do">w5 task</p><p data-tag="to-do:completed">w6 done</p>',
    '<ul><li>w7 one<ul><li><span style="color:green">w8 nested</span></li><li>user3</li></ul></li>',
    '<li><span data-tag="to-do">w9 boxed</span></li><li>w10 three</li></ul>',
    '<p>twin</p><p>w11 between</p><p>twin</p><br /><p style="text-align:center">w12 after a gap</p>',
    '<ol><li>w13 first</li><li>w14 second</li></ol>',
    `<table style="border:1px solid;border-collapse:collapse"><tr>${CELL}Item</td>${CELL}user4</td></tr>`,
    `<tr><td style="background-color:#ffff00;border:1px solid">w15</td>${CELL}<span style="color:blue">w16</span></td></tr>`,
    `<tr>${CELL}w17</td>${CELL}<br /></td></tr><tr>${CELL}Picture</td>${CELL}${picture}</td></tr></table>`,
    '<p>w18 last</p>',
  ].join('');
}

const BLOCKS = [
  (word) => `${word} added`,
  (word) => `twin\n\n${word} **loud**`,
  (word) => `- ${word} item\n  - deeper\n- [ ] ${word}x box`,
  (word) => `## ${word} title\n\n1. one\n2. two`,
  (word) => `| ${word} | b |\n|---|---|\n| c | d |`,
  (word) => `${word} shows\n\n![](${dataAddress(blue)})`,
  (word) => `[${word}.csv](${dataAddress(Buffer.from('a,b'), 'text/csv')})`,
];

const edit = (oldText, newText) => ['edit_page', { edits: [{ oldText, newText }] }];
const textOf = (line) => line.replace(/^\s*(#+|-|\d+\.)? ?(\[.\] )?/, '');
const isRow = (line) => line.startsWith('|');

/** Each makes a tool call from a line of the page, a word in it, a new word and a block of Markdown. */
const WRITES = {
  reword: ({ word, fresh }) => edit(`${word} `, `${fresh} `),
  embolden: ({ word }) => edit(`${word} `, `**${word}** `),
  deleteLine: ({ line }) => edit(line, ''),
  addLine: ({ line, fresh }) => edit(line, `${line}\n${line.replace(/w\d+/g, fresh)}`),
  addBlock: ({ line, block }) => edit(line, `${line}\n\n${block}`),
  replaceLine: ({ line, block }) => edit(line, block),
  makeItem: ({ line }) => edit(line, `1. ${textOf(line)}`),
  makeParagraph: ({ line }) => edit(line, textOf(line)),
  indent: ({ line }) => edit(line, `  ${line}`),
  fillCell: ({ line, fresh }) => edit(line, isRow(line) ? line.replace(/[^|]*\|$/, ` ${fresh} |`) : `${line} ${fresh}`),
  swap: ({ line, next }) => edit(`${line}\n${next}`, `${next}${/^ *([-|]|\d+\.)/.test(line) ? '\n' : '\n\n'}${line}`),
  tick: ({ pick }) => ['set_todo', { text: ['task', 'done', 'boxed'][pick % 3], done: pick % 2 === 0, occurrence: 1 }],
  append: ({ block }) => ['append_to_page', { markdown: block }],
  prepend: ({ block }) => ['append_to_page', { markdown: block, position: 'start' }],
  rename: ({ fresh }) => ['update_page_title', { newTitle: fresh }],
  move: ({ otherSection }) => ['move_page', { sectionId: otherSection }],
  delete: ({ title }) => ['delete_page', { title }],
};

const TYPING = [
  (html, word) => html.replace('user1', `user1 ${word}`),
  (html, word) => html.replace(/<p[^>]*>user2/, `<p>${word}</p>$&`),
  (html, word) => html.replace('user3', `user3 ${word}`),
  (html, word) => html.replace('user4', `user4 ${word}`),
];

/** Graph takes an item's tag only on a paragraph inside it, and cannot remove a blank line. */
function comparable(html) {
  return html
    .replace(/<li><span( data-tag="[^"]*")>(.*?)<\/span>/g, '<li><p$1>$2</p>')
    .replace(/<li><p>((?:(?!<\/p>).)*)<\/p>/g, '<li>$1')
    .replace(/(<br\/>\s*)+/g, '<br/>')
    .replaceAll('><', '>\n<');
}

const step = fc.record({
  write: fc.constantFrom(...Object.keys(WRITES)),
  pick: fc.nat(1000),
  typing: fc.option(fc.nat(TYPING.length - 1), { freq: 2 }),
  redoes: fc.boolean(),
});

async function writeAndUndo(world, steps, userTypes) {
  const { account, clock, inbox, archive } = world;
  const html = richPage(account);
  const [first, control] = [0, 1].map(() => account.addPage(inbox, { title: 'Plan', html }));
  let pageId = first.id;
  let count = 100;

  /** As a patient caller would, it repeats what it is told to repeat. */
  async function patiently(name, args) {
    for (let tries = 0; ; tries++) {
      const result = await world.attempt(name, args);
      // Generated ids can trail a rename.
      const mayPass =
        /code 20120/.test(result.message) || ['unavailable', 'outcome-unknown', 'throttled'].includes(result.error);
      if (!mayPass || tries === 8) return result;
      clock.advance(MINUTE);
    }
  }
  async function read(id, format) {
    clock.advance(3 * MINUTE);
    return unwrapped((await world.call('get_page_content', { pageId: id, format })).text);
  }
  function type(typing) {
    if (!userTypes || typing === null) return;
    const word = `typed${count++}`;
    const page = account.page(pageId);
    if (TYPING[typing](page.body, word) === page.body) return;
    for (const each of [page, control]) account.editPage(each, { html: TYPING[typing](each.body, word) });
    // Graph has no conditional write, so what it does not show yet cannot be spared.
    clock.advance(2 * MINUTE);
  }
  async function undo(changeId) {
    const result = await patiently('undo_change', { changeId });
    assert.equal(result.isError, false, result.message);
    pageId = result.id;
    return result.changeId;
  }

  const done = [];
  for (const { write, pick, typing, redoes } of steps) {
    const lines = (await read(pageId)).split('\n');
    const aims = lines.filter((line) => /w\d+/.test(line) && !/user|typed/.test(line));
    const line = aims[pick % aims.length];
    const next = aims[(pick + 1) % aims.length];
    const { title, section } = account.page(pageId);
    const fresh = `w${count++}`;
    const otherSection = (section === inbox ? archive : inbox).id;
    const aim = { line, next, word: /w\d+/.exec(line)[0], fresh, block: BLOCKS[pick % BLOCKS.length](fresh) };
    const [name, args] = WRITES[write]({ ...aim, pick, title, otherSection });
    const result = await patiently(name, { pageId, ...args });
    // A random edit may be one that the editor refuses.
    if (result.isError) assert.match(result.error, /invalid|unsupported/, result.message);
    if (result.isError || result.changed === false) continue;
    pageId = result.id;
    done.push({ changeId: result.changeId, typing, redoes });
    type(typing);
  }
  for (const { changeId, typing, redoes } of done.toReversed()) {
    const undoId = await undo(changeId);
    if (redoes && undoId) await undo(await undo(undoId));
    type(typing);
  }

  assert.equal(comparable(await read(pageId, 'html')), comparable(await read(control.id, 'html')));
  assert.equal(await read(pageId), await read(control.id));
  await world.sync();
  const page = account.page(pageId);
  assert.deepEqual([page.title, page.section.name, bytesOn(account, page)], ['Plan', 'Inbox', [red]]);
  account.deletePage(control);
  account.deletePage(page);
  const left = account.pages().map(({ title }) => title);
  assert.deepEqual(left, ['Neighbour']);
}

const SETTINGS = {
  'on an ordinary day, with generated ids that last': { quirks: { untouchedIdsSurvive: true } },
  'while the user types elsewhere, and generated ids change': { userTypes: true },
  'on the slowest day, while the user types elsewhere': { slow: true, userTypes: true },
};

for (const [index, [name, { userTypes, ...options }]] of Object.entries(SETTINGS).entries()) {
  test(`random writes undone in reverse order leave the page as it began, ${name}`, async () => {
    const property = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 7, size: 'max' }), async (steps) => {
      const world = await openWorld({ build: twoSections, ...options });
      await writeAndUndo(world, steps, userTypes).finally(world.close);
    });
    await fc.assert(property, {
      seed: Number(process.env.UNDO_SEED ?? 1) + index,
      numRuns: RUNS,
      includeErrorInReport: true,
    });
  });
}
