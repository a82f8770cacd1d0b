import assert from 'node:assert/strict';
import { test } from 'node:test';
import { planAppend } from '../../lib/page/edit/append.ts';
import { writingBottom } from '../../lib/page/edit/writing-bottom.ts';
import { readPage } from '../../lib/page/read/read.ts';
import { composeFragment } from '../../lib/page/write/compose.ts';
import { openOneNote, outline } from './onenote.ts';

const oneNote = await openOneNote();
const BREAK_HEIGHT = 19;

async function append(page, markdown, options = {}) {
  await page.apply({
    commands: planAppend(await page.html(), composeFragment({ markdown }), { position: 'end', ...options }),
  });
  const html = await page.html();
  return { markdown: readPage(html).markdown, breaks: html.match(/<br/g)?.length ?? 0 };
}

test('lands at the visual end or top, wherever those outlines are in the source', async () => {
  const page = oneNote.typed(outline(300, '<p>b</p>') + outline(500, '<p>c</p>') + outline(100, '<p>a</p>'));
  await append(page, 'end');
  assert.deepEqual(await append(page, 'top', { position: 'start', inkBottom: 900 }), {
    markdown: 'top\n\na\n\nb\n\nc\n\nend',
    breaks: 0,
  });
});

test('a long outline is lower than a side note that starts further down', async () => {
  const page = oneNote.typed(outline(200, '<p>aside</p>', 700) + outline(100, '<p>line</p>'.repeat(40)));
  assert.match((await append(page, 'end')).markdown, /line\n\nend\n\naside$/);
});

const BELOW = {
  ink: [outline(115, '<p>a</p>'), { inkBottom: 900 }],
  'ink on a page with no outline': ['', { inkBottom: 900 }],
  'a positioned image': [
    `${outline(115, '<p>a</p>')}<img src="${oneNote.picture}" height="600" style="position:absolute;top:300px" />`,
    {},
  ],
};
for (const [name, [html, options]] of Object.entries(BELOW)) {
  test(`pads once to get below ${name}`, async () => {
    const page = oneNote.typed(html);
    const { breaks } = await append(page, 'first', options);
    const top = 115 + breaks * BREAK_HEIGHT;
    assert.ok(top >= 900 && top < 1000, `starts at ${top}`);
    assert.equal((await append(page, 'second', options)).breaks, breaks);
  });
}

test('ink above the end of the text needs no padding, and a stray point gets a bounded amount once', async () => {
  assert.equal((await append(oneNote.typed('<p>line</p>'.repeat(30)), 'end', { inkBottom: 400 })).breaks, 0);
  const page = oneNote.typed('<p>a</p>');
  const { breaks } = await append(page, 'first', { inkBottom: 4e6 });
  assert.ok(breaks < 6000);
  assert.equal((await append(page, 'second', { inkBottom: 4e6 })).breaks, breaks);
});

test('a stray mark far below the writing does not count as its bottom, but more writing down there does', () => {
  assert.equal(writingBottom([300, 40_000, 900, 500]), 900);
  assert.equal(writingBottom([40_000]), undefined);
  assert.equal(writingBottom([300, 2000]), 2000);
  assert.equal(writingBottom([300, 40_000, 40_010, 40_020]), 40_020);
});

test('a lone outline is addressed without its id, which an earlier write may have changed', async () => {
  const html = await oneNote.typed('<p>a</p>').html();
  assert.equal(planAppend(html, '<p>b</p>', { position: 'end' })[0].target, 'body');
});

test('a web image, which an update would drop, becomes a link', async () => {
  const { markdown } = await append(
    oneNote.typed(''),
    '![plan](https://a.example/p.png)\n\nsee ![it](https://a.example/q.png)',
  );
  assert.equal(markdown, '[plan](https://a.example/p.png)\n\nsee [it](https://a.example/q.png)');
});
