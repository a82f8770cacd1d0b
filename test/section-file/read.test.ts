import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inkId } from '../../lib/ink/parse/ink-id.ts';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { readPage } from '../../lib/page/read/read.ts';
import { isFailure } from '../../lib/platform/errors.ts';
import { openSection } from '../../lib/section-file/section-file.ts';
import { demoAccount } from '../../lib/simulator/demo.ts';
import { guid } from '../../lib/simulator/ids.ts';
import { writeSection } from '../../lib/simulator/section-file/write.ts';
import { PNG, pagesOf, sample } from './support.ts';

const { account, section, typed, handwritten, file } = sample();

test('a section lists its pages in order, with titles, levels, times and link ids', () => {
  const time = '2026-03-04T05:06:07Z';
  assert.deepEqual(
    pagesOf(file).map(({ info: { key, ...info } }) => info),
    [
      { linkId: guid(typed.id), title: typed.title, created: time, modified: time, level: 0, order: 0 },
      { linkId: guid(handwritten.id), title: 'Lecture', created: time, modified: time, level: 1, order: 1 },
    ],
  );
});

test('text, styles, links, tags, lists, tables and embedded files read as Markdown', () => {
  const { html, files, hasInk } = pagesOf(file)[0].content();
  assert.deepEqual(readPage(html).markdown.split(/\n+/), [
    '# Osmosis',
    "Water **moves** to H<sub>2</sub>O's [other side](https://example.com/?a=1&b=2).",
    '- [ ] Revise',
    '- [x] Read 第三章 {tag:important}',
    '3. Soak',
    '   - in brine',
    '4. Weigh',
    '| Hour | Grams |',
    '|---|---|',
    '| 1 | 12 |',
    '![Vacuole diagram](image-1)',
    '[leaves.csv](file-1)',
  ]);
  assert.equal(hasInk, false);
  assert.deepEqual(
    files.map(({ type, offset, length }) => [type, file.subarray(offset, offset + length)]),
    [
      ['image/png', PNG],
      ['text/csv', Buffer.from('leaf,count\noak,3\n')],
    ],
  );
});

test('ink keeps its geometry, so its id, and comes with the recognised words', () => {
  const content = pagesOf(file)[1].content();
  const ink = parseInk(content.ink());
  assert.equal(inkId(ink), inkId(parseInk(handwritten.ink)));
  assert.equal(ink.strokes[0].brush.color, '#1f4fbf');
  assert.deepEqual(content.recognised, [[['Midterm', 'Modern'], ['exam']]]);
});

test("every demo page reads from its section's file as it does from Graph", () => {
  const demo = demoAccount(account.clock);
  // Ink has its own test, and the demo's takes long to draw.
  for (const page of demo.pages()) Object.defineProperty(page, 'ink', { value: undefined });
  for (const demoSection of demo.sections().filter(({ locked }) => !locked)) {
    const pages = pagesOf(writeSection(demo, demoSection));
    for (const [index, page] of demoSection.pages.entries()) {
      assert.equal(readPage(pages[index].content().html).markdown, readPage(demo.htmlOf(page)).markdown);
    }
  }
});

test('embedded files are located, and not read', () => {
  const big = sample();
  const url = big.account.addResource(Buffer.alloc(20_000_000), 'audio/mpeg');
  big.account.addPage(big.section, { title: 'Talk', html: `<object data-attachment="talk.mp3" data="${url}" />` });
  const bytes = writeSection(big.account, big.section);
  let bytesRead = 0;
  const read = (offset, length) => {
    bytesRead += length;
    return bytes.subarray(offset, offset + length);
  };
  const contents = [...openSection({ size: bytes.length, read }).pages()].map((page) => page.content());
  assert.equal(contents[2].files[0].length, 20_000_000);
  assert.ok(bytesRead < 300_000, `${bytesRead} bytes were read`);
});

test('each kind of file that cannot be read is refused in its own words', () => {
  const locked = writeSection(account, { ...section, locked: true });
  for (const [bytes, message] of [
    [locked, /password-protected/],
    [Buffer.from('MSCF'.padEnd(100)), /\.onepkg.*Unpack it/],
    [Buffer.from('PK\x03\x04'.padEnd(100)), /zip archive\. Unpack it/],
    [Buffer.from('Shopping: eggs, flour, milk'.repeat(9)), /not a OneNote section/],
    ...[0, 30, 70, file.length >> 1, file.length - 5].map((length) => [file.subarray(0, length), /cut off/]),
  ]) {
    assert.throws(
      () => pagesOf(bytes),
      (error) => isFailure(error) && message.test(error.message),
    );
  }
});
