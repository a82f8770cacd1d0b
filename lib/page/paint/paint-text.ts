import type { Tile } from '../../ink/tiling/tiles.ts';
import { UNITS_PER_EM } from '../layout/fonts.ts';
import type { Run } from '../layout/lines.ts';
import type { TextPiece } from '../layout/pieces.ts';
import { fontOf, letterSize, pitchOf } from '../layout/text-style.ts';
import { Format } from '../read/formats.ts';
import { legibleColor, readColor } from './colors.ts';
import { inTile } from './layer.ts';

/** The share of a line's height that is above its baseline. */
const ASCENT = 0.78;
// In ems, downwards from the baseline.
const SHIFT = { sub: 0.14, sup: -0.33 };
const RULES = [
  { format: Format.underline, top: 0.1 },
  { format: Format.strike, top: -0.28 },
];
const RULE_HEIGHT = 0.065;

/** Each glyph sits in the middle of the room measured for it, and is narrowed if it would not fit. */
function glyphsOf({ text, style, widths }: Run, left: number): string {
  const font = fontOf(style);
  const size = letterSize(style);
  const y = style.size * (style.formats & Format.sub ? SHIFT.sub : style.formats & Format.sup ? SHIFT.sup : 0);
  let paths = '';
  let x = left;
  for (const { 0: character, index } of text.matchAll(/./gsu)) {
    const room = widths[index] ?? 0;
    x += room;
    if (!character.trim()) continue;
    const glyph = font.glyph(character.codePointAt(0) ?? 0);
    const across = glyph.width > 0 ? Math.min(size * style.typeface.stretch, room / glyph.width) : size;
    const start = (x - (room + across * glyph.width) / 2).toFixed(2);
    const matrix = `${across / UNITS_PER_EM} 0 0 ${-size / UNITS_PER_EM} ${start} ${y}`;
    paths += `<path transform="matrix(${matrix})" d="${glyph.outline()}"/>`;
  }
  return paths;
}

function runMarkup(run: Run, left: number): string {
  const { style, width } = run;
  const bar = (top: number, height: number, paint = '') =>
    `<rect x="${left}" y="${top}" width="${width}" height="${height}" ${paint}/>`;
  const background = readColor(style.highlight);
  const band = background ? bar(-ASCENT * pitchOf(style), pitchOf(style), `fill="${background.css}"`) : '';
  const rules = RULES.filter(({ format }) => style.formats & format).map(({ top }) =>
    bar(top * style.size, RULE_HEIGHT * style.size),
  );
  return `${band}<g fill="${legibleColor(style.color, style.highlight)}">${glyphsOf(run, left)}${rules.join('')}</g>`;
}

/** A line as glyph outlines, so that no text of the page reaches the SVG. */
export function textMarkup({ box, line }: TextPiece, tile: Tile): string {
  const { x, y, height } = inTile(box, tile);
  let runs = '';
  let left = 0;
  for (const run of line.runs) {
    runs += runMarkup(run, left);
    left += run.width;
  }
  // A baseline on a whole pixel keeps small letters sharp.
  return `<g transform="translate(${x} ${Math.round(y + ASCENT * height)}) scale(${tile.scale})">${runs}</g>`;
}
