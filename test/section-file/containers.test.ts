import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { readPage } from '../../lib/page/read/read.ts';
import { isFailure } from '../../lib/platform/errors.ts';
import { uint } from '../../lib/simulator/section-file/objects.ts';
import { pageSpace, sectionSpace } from '../../lib/simulator/section-file/write.ts';
import { seeded } from '../../lib/simulator/vocabulary.ts';
import { desktopHeader, writeDesktop } from './desktop.ts';
import { pagesOf, sample } from './support.ts';

const { account, section, typed, file: packaged } = sample();
const spaces = section.pages.map((page) => pageSpace(account, page));
const desktop = writeDesktop(
  sectionSpace('section', spaces),
  spaces.map((space) => [{ space }]),
);

/** All that a file gives, apart from ids and offsets. */
const readingOf = (file) =>
  pagesOf(file).map(({ info, content }) => {
    const { html, recognised, files, ink } = content(() => 'file');
    const embedded = files.map(({ type, offset, length }) => [type, file.subarray(offset, offset + length)]);
    return { info, html, recognised, embedded, ink: ink() };
  });

/** A desktop file's one page, whose revisions each have a `text`. */
function pageWith(...revisions) {
  const history = revisions.map(({ text, ...revision }) => ({
    space: pageSpace(account, { ...typed, body: `<div><p>${text}</p></div>` }),
    ...revision,
  }));
  return pagesOf(writeDesktop(sectionSpace('section', [history[0].space]), [history]))[0];
}
const textOf = (...revisions) => readPage(pageWith(...revisions).content().html).markdown;

test('the three containers give the same pages', () => {
  const header = desktopHeader();
  Buffer.concat([uint(1024, 8), uint(64)]).copy(header, 160);
  const hybrid = Buffer.concat([header, Buffer.alloc(64), packaged]);
  assert.equal(readingOf(packaged).length, 2);
  assert.deepEqual(readingOf(desktop), readingOf(packaged));
  assert.deepEqual(readingOf(hybrid), readingOf(packaged));
});

test('only the current revision is read', () => {
  const [deleted, current] = [{ text: 'deleted' }, { text: 'current' }];
  assert.equal(textOf(deleted, current), 'current');
  assert.equal(textOf(deleted, current, { empty: true }), 'current');
  assert.equal(textOf(deleted, { ...current, role: 4, promoted: true }), 'current');
  assert.equal(textOf(current, { text: 'pending', role: 4 }), 'current');
  assert.equal(textOf(current, { text: 'history', context: true }), 'current');
  assert.equal(textOf(current, { text: 'half saved', uncommitted: true }), 'current');
});

test('an encrypted revision never gives way to an older, plain one', () => {
  assert.throws(pageWith({ text: 'secret' }, { encrypted: true }).content, /password-protected/);
});

test('a desktop file that is cut off, or in the 2007 format, says so', () => {
  assert.throws(() => pagesOf(desktop.subarray(0, -1)), /cut off/);
  assert.throws(() => pagesOf(Buffer.from(desktop).fill(0x1b, 64, 65)), /2007 format/);
});

test('a damaged page fails alone, and keeps its name', () => {
  const pages = pagesOf(writeDesktop(sectionSpace('section', spaces), [[{ space: spaces[1] }]]));
  assert.equal(pages[0].info.title, typed.title);
  assert.throws(pages[0].content, /damaged/);
  assert.equal(pages[1].content().hasInk, true);
});

for (const [name, original] of Object.entries({ package: packaged, desktop })) {
  test(`a mutated ${name} file gives readable pages or a failure, and nothing else`, () => {
    const random = seeded(Number(process.env.SEED ?? 1));
    const below = (limit) => Math.floor(random() * limit);
    const outcomes = { read: 0, refused: 0 };
    for (let run = 0; run < Number(process.env.RUNS ?? 300); run++) {
      const file = Buffer.from(original);
      for (let edits = 1 + below(4); edits > 0; edits--) {
        const at = below(file.length - 8);
        const from = below(file.length - 8);
        if (random() < 0.3) original.copy(file, at, from, from + 8);
        else file.fill([0, 0xff, below(256)][below(3)], at, at + 1 + below(4));
      }
      try {
        for (const { html, ink } of readingOf(file)) {
          readPage(html);
          parseInk(ink ?? '');
        }
        outcomes.read++;
      } catch (error) {
        assert.ok(isFailure(error), `run ${run}: ${error.stack}`);
        outcomes.refused++;
      }
    }
    assert.ok(outcomes.read > 0 && outcomes.refused > 0, JSON.stringify(outcomes));
  });
}
