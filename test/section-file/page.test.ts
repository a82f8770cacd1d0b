// What OneNote writes and the simulator does not, built object by object.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Text } from 'domhandler';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { readPage } from '../../lib/page/read/read.ts';
import { Property, Type } from '../../lib/section-file/schema.ts';
import { toInkml } from '../../lib/simulator/handwriting.ts';
import { inkContainers } from '../../lib/simulator/section-file/ink.ts';
import {
  flag,
  float,
  length,
  many,
  object,
  one,
  sets,
  short,
  text,
  word,
} from '../../lib/simulator/section-file/objects.ts';
import { writePackage } from '../../lib/simulator/section-file/package.ts';
import { textObject } from '../../lib/simulator/section-file/text.ts';
import { sectionSpace } from '../../lib/simulator/section-file/write.ts';
import { pagesOf } from './support.ts';

function pageOf(children, { properties = {}, metadata = {} } = {}) {
  const page = object(Type.page, { [Property.children]: many(children), ...properties });
  const roots = {
    1: object(Type.pageManifest, { [Property.content]: many([page]) }),
    2: object(Type.pageMetadata, metadata),
  };
  const space = { guid: '00000001-0000-4000-8000-000000000000', roots };
  return pagesOf(Buffer.concat(writePackage(sectionSpace('section', [space]), [space])))[0];
}

const elementOf = (content) => object(Type.element, { [Property.content]: many([content]) });
const parentOf = (type, children, more = {}) => object(type, { [Property.children]: many(children), ...more });
const outline = (...contents) => parentOf(Type.outline, contents.map(elementOf));
const markdownOf = (...children) => readPage(pageOf(children).content().html).markdown;
const paragraph = (words, more = {}) => object(Type.text, { [Property.text]: text(words), ...more });

const dot = () => inkContainers(toInkml([{ color: '#000000', width: 2, points: [{ x: 10, y: 20 }] }]))[0];
const pointsOf = (page) =>
  parseInk(page.content().ink()).strokes.map(({ points }) => [Math.round(points[0]), Math.round(points[1])]);

test('a tag is known by its icon in any language, and any box is a to-do', () => {
  const defined = (shape, label, status) => ({
    [Property.tagDefinition]: one(
      object(Type.tagDefinition, { [Property.tagShape]: short(shape), [Property.tagLabel]: text(label) }),
    ),
    [Property.tagStatus]: short(status),
  });
  const outlookTask = { [Property.tagShape]: short(93), [Property.tagStatus]: short(4) };
  const tags = [defined(3, 'Aufgabe', 1), defined(13, 'Wichtig', 1), defined(142, 'For Zoë', 1), outlookTask];
  const lines = markdownOf(outline(...tags.map((tag) => paragraph('x', { [Property.tags]: sets([tag]) }))));
  assert.deepEqual(lines.split(/\n+/), ['- [x] x', 'x {tag:important}', 'x {tag:for-zoë}', '- [ ] x']);
});

test('hidden text stays hidden, and markup in text stays text', () => {
  const hidden = paragraph('secret', {
    [Property.runStyles]: many([object(Type.style, { [Property.isHidden]: flag(true) })]),
  });
  const { html } = pageOf([outline(hidden, textObject([new Text('<img src="x"> &amp;')]))]).content();
  assert.equal(readPage(html).text.trim(), '<img src="x"> &amp;');
});

test('content of an unknown kind is reported as dropped', () => {
  assert.equal(readPage(pageOf([outline(paragraph('kept'), object(0x99))]).content().html).droppedContent, true);
});

test("a picture's alt text and what OneNote read in it are both kept, once", () => {
  const image = (alt, read) => object(Type.image, { [Property.altText]: text(alt), [Property.text]: text(read) });
  const lines = markdownOf(outline(image('A receipt', 'Total 12'), image('Sign: no\r\nentry', 'no entry')));
  assert.deepEqual(lines.split(/\n+/), ['![A receipt Total 12](image-1)', '![Sign: no entry](image-2)']);
});

test('ink is placed by its containers, scaled, and nested', () => {
  const inner = dot();
  Object.assign(inner.properties, { [Property.left]: length(100), [Property.scaleY]: float(2) });
  const outer = object(Type.inkContainer, { [Property.content]: many([inner]), [Property.top]: length(48) });
  assert.deepEqual(pointsOf(pageOf([outer])), [[110, 88]]);
});

test("a handwritten title is ink at the page's margin, and is called what OneNote read", () => {
  const data = dot().properties[Property.inkData];
  const title = parentOf(Type.title, [outline(paragraph('\ufffc', { [Property.inlineObjects]: data }))]);
  const properties = { [Property.titleNodes]: many([title]) };
  const page = pageOf([], { properties, metadata: { [Property.cachedTitle]: text('Chapter One') } });
  assert.equal(page.info.title, 'Chapter One');
  assert.deepEqual(pointsOf(page), [[58, 39]]);
});

test('handwritten words in an outline flow, wrap, and push later lines down', () => {
  const box = { [Property.inkWidth]: length(60), [Property.inkHeight]: length(30) };
  const line = (count) =>
    paragraph('\ufffc'.repeat(count), {
      [Property.inlineObjects]: many(
        Array.from({ length: count }, () => dot().properties[Property.inkData].objects[0]),
      ),
      [Property.runData]: sets(Array(count).fill(box)),
    });
  const written = outline(line(3), line(1));
  Object.assign(written.properties, { [Property.top]: length(100), [Property.width]: length(130) });
  assert.deepEqual(pointsOf(pageOf([written])).flat(), [10, 120, 70, 120, 10, 150, 10, 180]);
});

test('a deleted page is not listed', () => {
  assert.equal(pageOf([], { metadata: { [Property.deleted]: word(0) } }), undefined);
});

test('a cycle ends, shared content is read once, and endless depth fails the page', () => {
  const loop = elementOf(paragraph('once'));
  loop.properties[Property.children] = many([loop, loop]);
  assert.equal(markdownOf(parentOf(Type.outline, [loop, loop])), 'once');

  let deep = elementOf(paragraph('bottom'));
  for (let level = 0; level < 5000; level++) deep = parentOf(Type.element, [deep]);
  assert.throws(() => markdownOf(parentOf(Type.outline, [deep])), /nested too deeply/);
});
