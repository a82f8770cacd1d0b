import type { Element } from 'domhandler';
import type { Box } from '../../ink/parse/box.ts';
import type { TextStyle } from './text-style.ts';

/** The column that content flows down, with the style in force there. */
export interface Frame {
  x: number;
  width: number;
  text: TextStyle;
  /** Tags hang in the margin, but cannot hang out of a table cell. */
  cell?: { x: number; width: number };
  /** Nothing below this is wanted. */
  lowestWanted?: number;
  /** Set inside a list. */
  itemNumbers?: ReadonlyMap<Element, number>;
}

/** Whether indents, list markers and tags are on the right. An endless frame is a cell being measured. */
export const startsAtRight = ({ text, width }: Frame): boolean => text.direction === 'rtl' && width !== Infinity;

/** A box that was placed from the left, on the side where the frame starts. */
export function facing(frame: Frame, box: Box): Box {
  if (!startsAtRight(frame)) return box;
  const fromStart = box.x - frame.x;
  return { ...box, x: frame.x + frame.width - fromStart - box.width };
}
