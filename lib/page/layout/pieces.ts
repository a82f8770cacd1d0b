import type { Element } from 'domhandler';
import type { Box } from '../../ink/parse/box.ts';
import type { Tag } from '../model/tags.ts';
import type { Line } from './lines.ts';

/** One thing to draw, at its place on the page. */
export type Piece = TextPiece | EmbedPiece | ShapePiece;

export interface TextPiece {
  kind: 'text';
  box: Box;
  line: Line;
}

/** An image, a file or a video. */
export interface EmbedPiece {
  kind: 'embed';
  box: Box;
  element: Element;
}

export type ShapePiece =
  | { kind: 'rectangle'; box: Box; fill: string | undefined; bordered: boolean }
  | { kind: 'bullet'; box: Box; shape: string }
  | { kind: 'tag'; box: Box; tag: Tag };
