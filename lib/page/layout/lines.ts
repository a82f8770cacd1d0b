import { LineBreaker } from 'linebreak';
import { clusterAt, type Shaping, shaperFor } from './clusters.ts';
import { type Directions, directionsOf } from './direction.ts';
import { faceOf, letterSize, pitchOf, type TextStyle } from './text-style.ts';

/** Text in one style. */
export interface Span {
  text: string;
  style: TextStyle;
}

/** The part of a span that runs in one direction. */
interface Stretch extends Span {
  /** Where it starts in its paragraph. */
  start: number;
  shaping: Shaping;
}

/** The part of a stretch that is on one line. */
export interface Fragment extends Stretch {
  /** The room that it takes in OneNote. */
  width: number;
  /** The width of each UTF-16 unit of its paragraph. A cluster's first unit has all of the cluster's. */
  widths: Float32Array;
}

export interface Line {
  /** From left to right. */
  fragments: Fragment[];
  width: number;
  height: number;
  missingGlyphs: boolean;
}

const [TAB, SPACE] = [9, 32];
const TAB_STOP = 48;
const KANA = /[\u3041-\u30fa]/;
/** Thai, Lao, Myanmar and Khmer, in parts of bounded length, since the segmenter slows down on long text. */
const UNSPACED = /[\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3]{2,500}/g;

function stretchesOf(spans: Span[], paragraph: string, directions: Directions | undefined): Stretch[] {
  const stretches: Stretch[] = [];
  const japanese = KANA.test(paragraph);
  let start = 0;
  for (const { text, style } of spans) {
    const spanEnd = start + text.length;
    while (start < spanEnd) {
      const level = directions?.levels[start] ?? 0;
      let end = directions ? start + 1 : spanEnd;
      while (end < spanEnd && directions?.levels[end] === level) end++;
      const { bold, italic } = faceOf(style);
      const shaping = { bold, italic, japanese, rightToLeft: level % 2 === 1 };
      stretches.push({ text: paragraph.slice(start, end), style, start, shaping });
      start = end;
    }
  }
  return stretches;
}

/** The width of each UTF-16 unit of a paragraph, and the offsets of the clusters that have no glyph. */
function measure(stretches: Stretch[], length: number) {
  const widths = new Float32Array(length);
  const missing: number[] = [];
  for (const { text, style, start, shaping } of stretches) {
    const shape = shaperFor(shaping);
    const size = letterSize(style);
    const { fixed, stretch } = style.typeface;
    for (let at = 0; at < text.length; ) {
      const cluster = clusterAt(text, at);
      const shaped = shape(cluster === '\t' ? ' ' : cluster);
      const ems = shaped.keepsWidth ? shaped.width : (fixed ?? shaped.width * stretch);
      widths[start + at] = size * ems;
      if (shaped.missing) missing.push(start + at);
      at += cluster.length;
    }
  }
  return { widths, missing };
}

export function widthBetween(widths: Float32Array, start: number, end: number): number {
  let width = 0;
  for (let at = start; at < end; at++) width += widths[at] ?? 0;
  return width;
}

let wordSegmenter: Intl.Segmenter | undefined;

/** Where a line may end, in rising order. In a script without spaces, words are found by dictionary. */
function breakOpportunities(text: string): number[] {
  const positions: number[] = [];
  const breaker = new LineBreaker(text);
  for (let found = breaker.nextBreak(); found; found = breaker.nextBreak()) positions.push(found.position);
  if (text.search(UNSPACED) < 0) return positions;
  for (const { 0: words, index: start } of text.matchAll(UNSPACED)) {
    wordSegmenter ??= new Intl.Segmenter('th', { granularity: 'word' });
    for (const { index } of wordSegmenter.segment(words)) if (index > 0) positions.push(start + index);
  }
  return positions.sort((a, b) => a - b);
}

/** Where each line ends: where Unicode allows, or inside a word that has a line to itself. Sets the tabs' widths. */
function lineEnds(text: string, widths: Float32Array, room: number): number[] {
  const ends: number[] = [];
  let opportunities: number[] | undefined;
  let passed = 0;
  let start = 0;
  let x = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === TAB) widths[at] = TAB_STOP - (x % TAB_STOP);
    const width = widths[at] ?? 0;
    x += width;
    if (x <= room || width === 0 || code === SPACE || at === start) continue;
    opportunities ??= breakOpportunities(text);
    while ((opportunities[passed] ?? Infinity) <= at) passed++;
    const lastBreak = opportunities[passed - 1] ?? 0;
    start = lastBreak > start ? lastBreak : at;
    ends.push(start);
    at = start - 1;
    x = 0;
  }
  return [...ends, text.length];
}

function sortLeftToRight(fragments: Fragment[], order: number[]): void {
  const places = new Map(order.map((offset, place) => [offset, place]));
  const placeOf = ({ start }: Fragment) => places.get(start) ?? 0;
  fragments.sort((a, b) => placeOf(a) - placeOf(b));
}

/** Wraps a paragraph to `room` px. */
export function wrap(spans: Span[], room: number, direction?: 'ltr' | 'rtl'): Line[] {
  const text = spans.map((span) => span.text).join('');
  const directions = directionsOf(text, direction);
  const unwrapped = stretchesOf(spans, text, directions);
  const { widths, missing } = measure(unwrapped, text.length);
  const lines: Line[] = [];
  let lineStart = 0;
  let next = 0;
  let missingPassed = 0;
  for (const lineEnd of lineEnds(text, widths, room)) {
    let visibleEnd = lineEnd;
    while (visibleEnd > lineStart + 1 && text[visibleEnd - 1] === ' ') visibleEnd--;
    const missingGlyphs = (missing[missingPassed] ?? Infinity) < lineEnd;
    while ((missing[missingPassed] ?? Infinity) < lineEnd) missingPassed++;
    const line: Line = { fragments: [], width: 0, height: 0, missingGlyphs };
    for (let stretch = unwrapped[next]; stretch && stretch.start < visibleEnd; stretch = unwrapped[++next]) {
      const stretchEnd = stretch.start + stretch.text.length;
      const start = Math.max(lineStart, stretch.start);
      const end = Math.min(visibleEnd, stretchEnd);
      if (start >= end) continue;
      const { style, shaping } = stretch;
      const width = widthBetween(widths, start, end);
      line.fragments.push({ text: text.slice(start, end), style, shaping, start, width, widths });
      line.width += width;
      line.height = Math.max(line.height, pitchOf(style));
      if (end < stretchEnd) break;
    }
    if (directions) sortLeftToRight(line.fragments, directions.visualOrder(lineStart, visibleEnd));
    lines.push(line);
    lineStart = lineEnd;
  }
  return lines;
}
