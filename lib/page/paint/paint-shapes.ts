import type { Box } from '../../ink/parse/box.ts';
import type { Tile } from '../../ink/tiling/tiles.ts';
import type { ShapePiece } from '../layout/pieces.ts';
import { isCheckbox, type Tag } from '../model/tags.ts';
import { readColor } from './colors.ts';
import { inTile } from './layer.ts';

// Icons are drawn in a square of 14 units.
const CHECKBOX = '<rect x="1" y="1" width="12" height="12" fill="#fff" stroke="#3b6fb6" stroke-width="1.2"/>';
const TICK = '<path d="M3.5 7l2.7 3L11 3.5" fill="none" stroke="#c42b1c" stroke-width="2"/>';
const LABEL = '<path d="M1 3h8l4 4-4 4H1z" fill="#2f9e8f"/>';
const TAG_ICONS = new Map([
  ['important', '<path d="M7 0l2 4.8 5 .4-3.8 3.4 1.2 5L7 11l-4.4 2.6 1.2-5L0 5.2l5-.4z" fill="#f0a500"/>'],
  ['question', '<path d="M4 4.5a3 3 0 1 1 4.5 2.6Q7 8 7 10m0 1.5v2" fill="none" stroke="#8540b5" stroke-width="2"/>'],
  ['critical', '<path d="M7 1v8m0 2v2.5" stroke="#d11" stroke-width="2.6"/>'],
  ['idea', '<circle cx="7" cy="5.5" r="4.5" fill="#f5c400"/><path d="M5 10h4v3.5H5z" fill="#777"/>'],
]);
const DISC = '<circle cx="7" cy="7" r="7"/>';
const BULLETS = new Map([
  ['circle', '<circle cx="7" cy="7" r="6.5" fill="none" stroke="#000" stroke-width="2.5"/>'],
  ['square', '<path d="M0 0h14v14H0z"/>'],
]);

const tagIcon = (tag: Tag): string =>
  isCheckbox(tag) ? CHECKBOX + (tag.done ? TICK : '') : (TAG_ICONS.get(tag.name) ?? LABEL);

/** On the middle of whole pixels, so that borders are sharp. */
function rectangle({ x, y, width, height }: Box, paint: string): string {
  const [left, top, right, bottom] = [x, y, x + width, y + height].map((edge) => Math.floor(edge) + 0.5);
  return `<path d="M${left} ${top}H${right}V${bottom}H${left}z" ${paint}/>`;
}

export function shapeMarkup(piece: ShapePiece, tile: Tile): string {
  const box = inTile(piece.box, tile);
  if (piece.kind === 'rectangle') {
    const stroke = piece.bordered ? '#a3a3a3' : 'none';
    return rectangle(box, `fill="${readColor(piece.fill)?.css ?? 'none'}" stroke="${stroke}"`);
  }
  const icon = piece.kind === 'tag' ? tagIcon(piece.tag) : (BULLETS.get(piece.shape) ?? DISC);
  return `<g transform="translate(${box.x} ${box.y}) scale(${box.width / 14})">${icon}</g>`;
}
