import LineBreaker from 'linebreak';
import { PLACEHOLDER } from './fonts.ts';
import { fontOf, letterSize, pitchOf, type TextStyle } from './text-style.ts';

export interface Span {
  text: string;
  style: TextStyle;
}

export interface Run extends Span {
  /** The room that it takes in OneNote. */
  width: number;
  /** The share of that for each UTF-16 unit. */
  widths: Float32Array;
}

export interface Line {
  runs: Run[];
  width: number;
  height: number;
  missingGlyphs: boolean;
}

const [TAB, SPACE] = [9, 32];
const TAB_STOP = 48;
/** Chinese, Japanese, Korean and emoji start about here. They are an em wide. */
const FIRST_WIDE = 0x2e80;

/** The width of each UTF-16 unit, and which characters have no glyph. */
function measure(spans: Span[], length: number) {
  const widths = new Float32Array(length);
  const missing = new Uint8Array(length);
  let offset = 0;
  for (const { text, style } of spans) {
    const font = fontOf(style);
    const size = letterSize(style);
    const { fixed, stretch } = style.typeface;
    for (let at = 0; at < text.length; at++) {
      const codePoint = text.codePointAt(at) ?? SPACE;
      const glyph = font.glyph(codePoint === TAB ? SPACE : codePoint);
      const isMissing = glyph === PLACEHOLDER;
      widths[offset + at] = size * (isMissing && codePoint >= FIRST_WIDE ? 1 : (fixed ?? glyph.width * stretch));
      if (isMissing) missing[offset + at] = 1;
      if (codePoint > 0xffff) at++;
    }
    offset += text.length;
  }
  return { widths, missing };
}

/** Where each line ends: where Unicode allows, or inside a word that has a line to itself. Sets the tabs' widths. */
function lineEnds(text: string, widths: Float32Array, room: number): number[] {
  const ends: number[] = [];
  const breaker = new LineBreaker(text);
  let [start, x, nextBreak] = [0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === TAB) widths[at] = TAB_STOP - (x % TAB_STOP);
    const width = widths[at] ?? 0;
    x += width;
    if (x <= room || width === 0 || code === SPACE || at === start) continue;
    let lastBreak = start;
    for (; nextBreak <= at; nextBreak = breaker.nextBreak()?.position ?? Infinity) lastBreak = nextBreak;
    start = lastBreak > start ? lastBreak : at;
    ends.push(start);
    at = start - 1;
    x = 0;
  }
  return [...ends, text.length];
}

/** Wraps a paragraph to `room` px. */
export function wrap(spans: Span[], room: number): Line[] {
  const text = spans.map((span) => span.text).join('');
  const { widths, missing } = measure(spans, text.length);
  let [at, spanIndex, spanStart] = [0, 0, 0];
  return lineEnds(text, widths, room).map((end) => {
    const line: Line = { runs: [], width: 0, height: 0, missingGlyphs: false };
    let visibleEnd = end;
    while (visibleEnd > at + 1 && text[visibleEnd - 1] === ' ') visibleEnd--;
    for (let span = spans[spanIndex]; span && at < visibleEnd; span = spans[spanIndex]) {
      const spanEnd = spanStart + span.text.length;
      if (at >= spanEnd) {
        spanStart = spanEnd;
        spanIndex++;
        continue;
      }
      const start = at;
      let width = 0;
      for (const limit = Math.min(spanEnd, visibleEnd); at < limit; at++) {
        width += widths[at] ?? 0;
        line.missingGlyphs ||= missing[at] === 1;
      }
      line.runs.push({ text: text.slice(start, at), style: span.style, width, widths: widths.subarray(start, at) });
      line.width += width;
      line.height = Math.max(line.height, pitchOf(span.style));
    }
    at = end;
    return line;
  });
}
