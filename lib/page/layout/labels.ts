import { type Box, grown, intersection, overlaps } from '../../ink/parse/box.ts';
import type { Ink } from '../../ink/parse/parse.ts';
import { oneLine } from '../read/atoms.ts';
import { DEFAULT_OUTLINE } from './flow.ts';
import { wrap } from './lines.ts';
import type { EmbedPiece, Piece, TextPiece } from './pieces.ts';
import { BODY_TEXT, type TextStyle } from './text-style.ts';
import { printable } from './whitespace.ts';

const LONGEST_LABEL = 400;
/** Where OneNote shows a title. The HTML does not say. */
const TITLE_AREA = { x: DEFAULT_OUTLINE.left, y: 22, width: DEFAULT_OUTLINE.width, height: 66 };
/** A ring or an underline is a stroke or two. More than this on the title is handwriting. */
const MOST_STROKES_ON_TITLE = 3;

/** As many lines of `text` as fit the area. */
function fitted(text: string, style: TextStyle, area: Box): TextPiece[] {
  return wrap([{ text: printable(text.slice(0, LONGEST_LABEL)), style }], area.width)
    .filter((line, index) => line.width > 0 && (index + 1) * line.height <= area.height)
    .map((line, index) => {
      const { width, height } = line;
      return { kind: 'text', line, box: { x: area.x, y: area.y + index * height, width, height } };
    });
}

/** Stands in for a file, a video or an image that cannot be drawn, and is labelled in the part that is in view. */
export function labelledBox(
  { element, box }: EmbedPiece,
  view: Box,
  { ref = 'embedded content', unreadable }: { ref: string | undefined; unreadable: boolean },
): Piece[] {
  const { alt, 'data-attachment': name, 'data-original-src': address } = element.attribs;
  const state = element.name !== 'img' ? '' : unreadable ? ' cannot be drawn' : ' not loaded';
  const label = `[${ref}${state}] ${oneLine(name ?? address ?? alt)}`;
  return [
    { kind: 'rectangle', box, fill: '#e4e4e4', bordered: true },
    ...fitted(label, { ...BODY_TEXT, size: 13, color: '#444' }, grown(intersection(box, view), -4)),
  ];
}

/** The title, unless something else is in its place or it would be far from everything, and so cost a tile. */
export function titlePieces(title: string, content: Box[], { strokes }: Ink): TextPiece[] {
  const lines = fitted(title, { ...BODY_TEXT, size: 26.67 }, TITLE_AREA);
  const onTitle = (other: Box) => lines.some(({ box }) => overlaps(box, other));
  const inked = strokes.map(({ box }) => box);
  const all = [...content, ...inked];
  const near = grown(TITLE_AREA, 300);
  const alone = all.length > 0 && !all.some((box) => overlaps(box, near));
  return alone || content.some(onTitle) || inked.filter(onTitle).length > MOST_STROKES_ON_TITLE ? [] : lines;
}
