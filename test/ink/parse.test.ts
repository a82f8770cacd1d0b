import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inkId } from '../../lib/ink/parse/ink-id.ts';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { fixture, inkOf, line, positions } from './support.ts';

const PIXELS = '<traceFormat><channel name="X" units="px"/><channel name="Y" units="px"/></traceFormat>';
const inPixels = (content) => parseInk(`<ink>${PIXELS}${content}</ink>`);
const shapes = (ink) => ink.strokes.map((stroke) => positions(stroke).join(' '));
const brush = (id, color) => `<brush xml:id="${id}"><brushProperty name="color" value="${color}"/></brush>`;

test("reads Graph's dialect: each trace's own channels, nested groups, dots, values past max", () => {
  const ink = parseInk(fixture('graph'));
  assert.equal(ink.damage, undefined);
  assert.deepEqual(shapes(ink), ['96,1920 96,2016', '144,2016', '192,2016 192,2016', '48,1968 192,1968']);
  assert.deepEqual(
    ink.strokes.map(({ pressed, brush }) => [pressed, brush.highlighter, brush.opacity]),
    [
      [true, false, 1],
      [false, false, 1],
      [false, false, 1],
      [false, true, 0.5],
    ],
  );
  assert.equal((ink.bounds.y + ink.bounds.height).toFixed(1), '2019.5');
});

test("reads Office's dialect: differences, resolutions, channel order, inherited references, penUp", () => {
  const ink = parseInk(fixture('office'));
  assert.equal(ink.damage, undefined);
  assert.deepEqual(shapes(ink), ['100,100 110,90 125,82 135,76 90,50']);
  const { color, width, height, opacity } = ink.strokes[0].brush;
  assert.deepEqual([color, width.toFixed(1), height.toFixed(1), opacity], ['#004f8b', '4.8', '4.8', 0.8]);
});

for (const [text, expected] of Object.entries({
  '1.5 -.25,+2e1 3.': '1.5,-0.25 20,3',
  '#1F-#A': '31,-10',
  '\r\n\t1  2 ,\n3\t4,\n': '1,2 3,4',
  "0 0,' 1 ' 2,* *,? 3": '0,0 1,2 2,4 3,7',
  '0 0,&apos;1&#39;1,&quot;1&#x22;0': '0,0 1,1 3,2',
  '<![CDATA[1 2, 3 4]]>': '1,2 3,4',
  '1 2,<!-- 9 9, -->3 4': '1,2 3,4',
})) {
  test(`reads the trace ${JSON.stringify(text)}`, () => {
    const ink = inPixels(`<trace>${text}</trace>`);
    assert.deepEqual([shapes(ink), ink.damage], [[expected], undefined]);
  });
}

for (const [name, change] of Object.entries({
  'a byte order mark': (xml) => `\uFEFF${xml}`,
  'Windows line ends': (xml) => xml.replaceAll('\n', '\r\n'),
  'single quotes': (xml) => xml.replaceAll('"', "'"),
  'another prefix': (xml) => xml.replaceAll('inkml', 'ns0'),
  'a DOCTYPE': (xml) => xml.replace('?>', '?><!DOCTYPE ink>'),
  'spaces inside tags': (xml) => xml.replaceAll('trace>', 'trace >').replaceAll('Ref=', 'Ref = '),
  'a trace in a comment': (xml) => xml.replace('<inkml:trace ', '<!-- <trace>1 1</trace> --><inkml:trace '),
  'a wrapper element': (xml) => `${xml.replace('?>', '?><paper>')}</paper>`,
})) {
  test(`reads the same ink with ${name}`, () => {
    assert.deepEqual(parseInk(change(fixture('graph'))), parseInk(fixture('graph')));
  });
}

test('each root has its own definitions, with or without a declaration', () => {
  const root = (color) => `<ink><definitions>${brush('b', color)}</definitions><trace brushRef="#b">1 1</trace></ink>`;
  const ink = parseInk(`${root('#F00')}${root('#00FF00')}\n<?xml version="1.0"?>${root('#FF0000FF')}`);
  assert.deepEqual(
    [ink.strokes.map(({ brush }) => brush.color), ink.damage],
    [['#ff0000', '#00ff00', '#0000ff'], undefined],
  );
});

test('contexts and brushes inherit by reference, by group and from the stream', () => {
  const ink = parseInk(`<ink><definitions>${brush('red', '#ff0000')}${brush('blue', '#0000ff')}
    <brush xml:id="wide" brushRef="#red"><brushProperty name="width" value="6" units="pt"/></brush>
    ${PIXELS.replace('<traceFormat', '<traceFormat xml:id="px"')}
    <context xml:id="base" traceFormatRef="#px" brushRef="#blue"/><context xml:id="child" contextRef="#base"/>
    <trace>7 7</trace></definitions>
    <trace contextRef="#child">1 1</trace>
    <traceGroup contextRef="#child" brushRef="#wide"><traceGroup><trace>2 2</trace></traceGroup></traceGroup>
    <context contextRef="#base"/><context brushRef="#red"/><trace>3 3</trace></ink>`);
  assert.deepEqual(shapes(ink), ['1,1', '2,2', '3,3']);
  assert.deepEqual(
    ink.strokes.map(({ brush }) => `${brush.color} ${brush.width}`),
    ['#0000ff 0', '#ff0000 8', '#ff0000 0'],
  );
});

test('a page without ink is not damaged', () => {
  for (const xml of ['', ' \r\n', '<ink/>', toInkml([])]) {
    assert.deepEqual(parseInk(xml), { strokes: [], bounds: undefined, damage: undefined });
  }
});

test('a document cut off anywhere is damaged, keeps its whole strokes and invents no point', () => {
  const xml = fixture('graph').trimEnd();
  const whole = shapes(parseInk(xml));
  for (let length = 1; length < xml.length; length++) {
    const ink = parseInk(xml.slice(0, length));
    assert.ok(ink.damage, `cut at ${length}`);
    assert.ok(ink.strokes.length >= xml.slice(0, length).split('</inkml:trace>').length - 1, `cut at ${length}`);
    assert.ok(
      shapes(ink).every((shape, index) => `${whole[index]} `.startsWith(`${shape} `)),
      `cut at ${length}`,
    );
  }
});

test('a cut-off part does not hide the next', () => {
  const ink = parseInk(fixture('graph').slice(0, -60) + fixture('office'));
  assert.deepEqual([ink.strokes.length, ink.damage], [5, 'the XML is cut off or malformed']);
});

for (const text of ['1 1, x 2', '1 1, 2', '1 1, NaN NaN', '1 1, 1e999 2', '1 1, 2 İ', '1 1, - 2', '1 1 2 2']) {
  test(`the trace "${text}" is damage, and the rest is kept`, () => {
    const ink = inPixels(`<trace>${text}</trace><trace>5 5</trace>`);
    assert.deepEqual([shapes(ink), ink.damage], [['1,1', '5,5'], 'there are unreadable points in 1 stroke']);
  });
}

test('undefined and circular references still draw', () => {
  const missing = inPixels('<trace brushRef="#gone">1 1</trace>');
  assert.deepEqual([shapes(missing), missing.damage], [['1,1'], 'a brush is referred to but not defined']);
  const circle = '<definitions><brush xml:id="a" brushRef="#b"/><brush xml:id="b" brushRef="#a"/></definitions>';
  assert.deepEqual(shapes(inPixels(`${circle}<trace brushRef="#a">1 1</trace>`)), ['1,1']);
});

test('refuses entities, deep nesting and what is not InkML, each with its reason', () => {
  const nested = (depth) =>
    `<ink>${'<traceGroup>'.repeat(depth - 1)}<trace>1 1</trace>${'</traceGroup>'.repeat(depth - 1)}</ink>`;
  assert.equal(parseInk(nested(100)).strokes.length, 1);
  for (const [xml, reason] of [
    ['<!DOCTYPE ink [<!ENTITY a "1 1">]><ink><trace>&a;</trace></ink>', /entity declarations/],
    [nested(101), /more than 100 levels/],
    [nested(50_000), /more than 100 levels/],
    ['<html><body>Service unavailable</body></html>', /not InkML/],
    ['{"error":1}', /not InkML/],
    ['x'.repeat(30e6), /malformed/],
    [Buffer.from(`\uFEFF${fixture('graph')}`, 'utf16le').toString(), /not UTF-8/],
  ]) {
    const ink = parseInk(xml);
    assert.match(ink.damage, reason);
    assert.deepEqual(ink.strokes, []);
  }
});

test('the id follows geometry alone', () => {
  const strokes = writeLines(['same ink'], { x: 0, y: 0 });
  const id = inkId(inkOf(strokes));
  assert.equal(inkId(inkOf(strokes.toReversed().map((stroke) => ({ ...stroke, color: '#ff0000' })))), id);
  const others = [
    strokes.slice(1),
    [...strokes, line([[1, 1]])],
    [...strokes, strokes[0]],
    writeLines(['same ink'], { x: 0.1, y: 0 }),
  ];
  assert.equal(new Set([id, ...others.map((other) => inkId(inkOf(other)))]).size, 5);
});

test('the id of stored ink does not change between releases, since transcripts hang on it', () => {
  assert.equal(inkId(parseInk(fixture('graph'))), '513aa7334567b5bc93edfedf7fb23112');
});

test('ink with no units is given the size of handwriting, whatever it spans and wherever it lies', () => {
  const strokes = writeLines(['no units here', 'nor on this line'], { x: 0, y: 0, sampling: 4 });
  const { bounds: expected } = inkOf(strokes);
  const nib = '<brush><brushProperty name="width" value="900000"/></brush>';
  const inSteps = '<traceFormat><channel name="X" units="dev"/><channel name="Y" units="dev"/></traceFormat>';
  for (const [span, offset, settings] of [
    [2, 0, ''],
    [2, 5e9, inSteps],
    [1e-60, 0, ''],
    [0.01, -45, inSteps],
    [300, 0, ''],
    [1e6, 0, nib],
    [1e40, 1e41, nib],
  ]) {
    const place = (value) => offset + (value * span) / expected.width;
    const traces = strokes.map(({ points }) => `<trace>${points.map(({ x, y }) => `${place(x)} ${place(y)}`)}</trace>`);
    const { bounds, damage } = parseInk(`<ink>${settings}${traces.join('')}</ink>`);
    assert.equal(damage, undefined);
    assert.ok(bounds.width > 500 && bounds.width < 1000, `${span} units became ${bounds.width} px`);
    assert.ok(Math.abs(bounds.width / bounds.height / (expected.width / expected.height) - 1) < 0.05);
  }
  assert.deepEqual(shapes(parseInk('<ink><trace>0 0, 1 2, 2 0</trace></ink>')), ['0,0 300,600 600,0']);
  assert.deepEqual(shapes(parseInk('<ink><trace>7 7</trace><trace>9 7</trace></ink>')), ['0,0', '600,0']);
});

test('ink keeps its place and id if it names a unit, however small it is, or if it has the size of himetric', () => {
  const speck = toInkml([
    line([
      [96, 96],
      [96.08, 96.08],
    ]),
  ]);
  assert.deepEqual(shapes(parseInk(speck)), ['96,96 96.08,96.08']);
  const note = toInkml(writeLines(['a note'], { x: 48, y: 120 }));
  assert.equal(inkId(parseInk(note.replaceAll(/ units="[^"]*"/g, ''))), inkId(parseInk(note)));
});
