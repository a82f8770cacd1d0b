import type { Tile } from '../../ink/tiling/tiles.ts';
import { clusterAt, SCRIPT_RISE, shaperFor, UNITS_PER_EM } from '../layout/clusters.ts';
import { mirrored } from '../layout/direction.ts';
import { type Fragment, widthBetween } from '../layout/lines.ts';
import type { TextPiece } from '../layout/pieces.ts';
import { letterSize, pitchOf, type TextStyle } from '../layout/text-style.ts';
import { Format } from '../read/formats.ts';
import { legibleColor, readColor } from './colors.ts';
import { inTile } from './layer.ts';

/** The share of a line's height that is above its baseline. */
const ASCENT = 0.78;
// In ems, downwards from the baseline.
const RULES = [
  { format: Format.underline, top: 0.1 },
  { format: Format.strike, top: -0.28 },
];
const RULE_HEIGHT = 0.065;

function baselineShift({ formats, size }: TextStyle): number {
  if (formats & Format.sub) return -size * SCRIPT_RISE.sub;
  return formats & Format.sup ? -size * SCRIPT_RISE.sup : 0;
}

/** Each cluster sits in the middle of the room measured for it, and is narrowed if it would not fit. */
function glyphsOf({ text, style, shaping, start, width, widths }: Fragment, left: number): string {
  const shape = shaperFor(shaping);
  const size = letterSize(style);
  const y = baselineShift(style);
  let paths = '';
  let passed = 0;
  for (let at = 0; at < text.length; ) {
    const cluster = clusterAt(text, at);
    const room = widthBetween(widths, start + at, start + at + cluster.length);
    const middle = left + (shaping.rightToLeft ? width - passed - room / 2 : passed + room / 2);
    at += cluster.length;
    passed += room;
    if (!cluster.trim()) continue;
    const shaped = shape(shaping.rightToLeft && cluster.length === 1 ? mirrored(cluster) : cluster);
    const across = shaped.width > 0 ? Math.min(size * style.typeface.stretch, room / shaped.width) : size;
    const x = (middle - (across * shaped.width) / 2).toFixed(2);
    const matrix = `${across / UNITS_PER_EM} 0 0 ${-size / UNITS_PER_EM} ${x} ${y}`;
    paths += `<path transform="matrix(${matrix})" d="${shaped.outline()}"/>`;
  }
  return paths;
}

function fragmentMarkup(fragment: Fragment, left: number): string {
  const { style, width } = fragment;
  const bar = (top: number, height: number, paint = '') =>
    `<rect x="${left}" y="${top}" width="${width}" height="${height}" ${paint}/>`;
  const background = readColor(style.highlight);
  const band = background ? bar(-ASCENT * pitchOf(style), pitchOf(style), `fill="${background.css}"`) : '';
  const rules = RULES.filter(({ format }) => style.formats & format).map(({ top }) =>
    bar(top * style.size, RULE_HEIGHT * style.size),
  );
  return `${band}<g fill="${legibleColor(style.color, style.highlight)}">${glyphsOf(fragment, left)}${rules.join('')}</g>`;
}

/** A line as glyph outlines, so that no text of the page reaches the SVG. */
export function textMarkup({ box, line }: TextPiece, tile: Tile): string {
  const { x, y, height } = inTile(box, tile);
  let markup = '';
  let left = 0;
  for (const fragment of line.fragments) {
    markup += fragmentMarkup(fragment, left);
    left += fragment.width;
  }
  // A baseline on a whole pixel keeps small letters sharp.
  return `<g transform="translate(${x} ${Math.round(y + ASCENT * height)}) scale(${tile.scale})">${markup}</g>`;
}
