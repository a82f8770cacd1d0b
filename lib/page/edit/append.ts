import { type Element, isTag } from 'domhandler';
import { LINE_PITCH, outlineBottom } from '../layout/flow.ts';
import { bodyOf, parsePage } from '../model/parse.ts';
import type { PatchCommand } from '../model/patch.ts';
import { inReadingOrder } from '../model/reading-order.ts';
import { pixels, positionOf, styleOf } from '../model/style.ts';

/** Where OneNote starts the outline of a page that has none. */
const FIRST_OUTLINE_TOP = 115;
const FILE_ICON_HEIGHT = 80;
/** Nothing further down is worth thousands more blank lines. */
const DEEPEST_PADDING = 100_000;

function pictureBottom(picture: Element): number {
  const height = pixels(picture.attribs.height) ?? pixels(styleOf(picture).get('height')) ?? FILE_ICON_HEIGHT;
  return (positionOf(picture)?.top ?? 0) + height;
}

/**
 * Adds a fragment at the page's visual top or end. Only line breaks make vertical space, so at the end enough of them
 * go first to clear ink and pictures. They then count towards the outline's height, and the next append needs none.
 */
export function planAppend(
  html: string,
  content: string,
  options: { position: 'end' | 'start'; inkBottom?: number | undefined },
): PatchCommand[] {
  const placed = inReadingOrder(bodyOf(parsePage(html))).filter(isTag);
  const outlines = placed.filter(({ name }) => name === 'div');
  // `body` means the first outline in the source. Unlike a generated id it never changes, so a lone outline goes by it.
  const targetOf = (outline: Element | undefined): string => (outlines.length > 1 && outline?.attribs.id) || 'body';
  if (options.position === 'start') return [{ target: targetOf(outlines[0]), action: 'prepend', content }];

  const measured = outlines.map((outline) => ({ outline, bottom: outlineBottom(outline) }));
  const lowest = measured.sort((a, b) => a.bottom - b.bottom).at(-1);
  const pictures = placed.filter((node) => node.name !== 'div' && positionOf(node));
  const toClear = pictures.map(pictureBottom).reduce((a, b) => Math.max(a, b), options.inkBottom ?? 0);
  const distance = Math.min(toClear, DEEPEST_PADDING) - (lowest?.bottom ?? FIRST_OUTLINE_TOP);
  // One line more than the estimate asks for, since OneNote may wrap the text above more tightly.
  const lines = distance > 0 ? Math.ceil(distance / LINE_PITCH) + 1 : 0;
  return [{ target: targetOf(lowest?.outline), action: 'append', content: '<br/>'.repeat(lines) + content }];
}
