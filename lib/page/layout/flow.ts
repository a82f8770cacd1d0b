// Graph gives no heights and no line breaks. They are worked out here, from the fonts' widths and OneNote's habits. Content
// flows down a frame and comes out as pieces: lines, images, tags and rectangles, each at its place on the page.
import { type ChildNode, type Document, type Element, hasChildren, isTag, isText } from 'domhandler';
import { clamp } from '../../platform/numbers.ts';
import { itemNumbers, listStyleOf, numberLabel } from '../model/lists.ts';
import { bodyOf, isDroppedMarker, UNSEEN } from '../model/parse.ts';
import { positionOf, type Style, styleOf } from '../model/style.ts';
import { distinctTags, type Tag, tagsOf } from '../model/tags.ts';
import { DROPPED } from '../read/atoms.ts';
import { BLOCK_ELEMENTS, isCitation } from '../read/blocks.ts';
import { localName, readMath } from '../read/math.ts';
import { type Frame, facing, startsAtRight } from './frame.ts';
import { lengthOf, withinReach } from './lengths.ts';
import { type Span, wrap } from './lines.ts';
import type { Piece } from './pieces.ts';
import { layOutTable } from './table.ts';
import { BODY_TEXT, looksSame, pitchOf, styleInside, type TextStyle } from './text-style.ts';
import { collapsed, printable } from './whitespace.ts';

/** The height of a line of body text, and so of a `<br>`. */
export const LINE_PITCH = pitchOf(BODY_TEXT);

export const DEFAULT_OUTLINE = { left: 48, top: 120, width: 624 };
const PARAGRAPH_MARGIN = 5.5 * (96 / 72);
const LIST_INDENT = 36;
const MARKER_ROOM = 24;
const TAG_ROOM = 21;
const WIDEST_LINE = 5000;
const EMBED_SIZES = new Map([
  ['img', { width: 320, height: 240 }],
  ['iframe', { width: 480, height: 270 }],
  ['object', { width: 96, height: 72 }],
]);

/** Stacks the content of one outline or cell. */
class Flow {
  right: number;
  bottom: number;
  readonly #top: number;
  readonly #pieces: Piece[];
  /** Margins collapse into the largest, and count only between two things. */
  #margin = 0;
  #spans: Span[] = [];
  #afterSpace = false;
  /** These wait for the next line or image, and go beside its start. */
  #tags: Tag[] = [];
  #marker: { number: number | undefined; type: string } | undefined;

  constructor(left: number, top: number, pieces: Piece[]) {
    this.right = left;
    this.#top = this.bottom = top;
    this.#pieces = pieces;
  }

  fill(nodes: ChildNode[], frame: Frame): this {
    for (const node of nodes) this.#add(node, frame, frame.text);
    this.#endLine(frame);
    return this;
  }

  #add(node: ChildNode, frame: Frame, text: TextStyle): void {
    if (isTag(node) && positionOf(node)) layOutPositioned(node, text, this.#pieces, frame.lowestWanted);
    else if (this.bottom > (frame.lowestWanted ?? Infinity)) return;
    else if (isText(node)) this.#text(node.data, frame, text);
    else if (isDroppedMarker(node)) this.#text(DROPPED, frame, { ...text, color: 'gray' });
    else if (!isTag(node)) for (const child of hasChildren(node) ? node.children : []) this.#add(child, frame, text);
    else this.element(node, frame, text);
  }

  element(element: Element, frame: Frame, around: TextStyle): this {
    const { name } = element;
    if (UNSEEN.has(name)) return this;
    const style = styleOf(element);
    const text = styleInside(element, style, around);
    const isBlock = BLOCK_ELEMENTS.has(name) || isCitation(element);
    if (isBlock || EMBED_SIZES.has(name)) this.#endLine(frame);
    if (element.attribs['data-tag']) this.#tags = distinctTags([...this.#tags, ...tagsOf(element)]);

    if (name === 'br') this.#endLine(frame, pitchOf(text));
    else if (localName(element) === 'math') this.#text(readMath(element).latex, frame, text);
    else if (EMBED_SIZES.has(name)) this.#embed(element, style, frame);
    else if (isBlock) this.#block(element, style, { ...frame, text });
    else for (const child of element.children) this.#add(child, frame, text);
    return this;
  }

  #text(data: string, frame: Frame, style: TextStyle): void {
    const lines = style.preformatted ? data.split(/\r?\n/) : [collapsed(data)];
    for (const [index, line] of lines.entries()) {
      if (index > 0) this.#endLine(frame, pitchOf(style));
      let text = printable(line);
      const last = this.#spans.at(-1);
      if (!style.preformatted && (!last || this.#afterSpace)) text = text.replace(/^ |^\t+$/, '');
      if (!text) continue;
      this.#afterSpace = text.endsWith(' ');
      // Graph cuts words into spans where only the language changes, and their letters must still join.
      if (last && looksSame(last.style, style)) last.text += text;
      else this.#spans.push({ text, style });
    }
  }

  #block(element: Element, style: Style, outer: Frame): void {
    const { name } = element;
    const isList = name === 'ul' || name === 'ol';
    const margin = (side: string, usual = 0) => lengthOf(style.get(`margin-${side}`) ?? style.get('margin')) ?? usual;
    const spacing = name === 'p' ? PARAGRAPH_MARGIN : 0;
    const fromRight = startsAtRight(outer);
    const indent = isList || name === 'blockquote' ? LIST_INDENT : margin(fromRight ? 'right' : 'left');
    const frame = { ...outer, x: fromRight ? outer.x : outer.x + indent, width: outer.width - indent };
    if (isList) frame.itemNumbers = itemNumbers(element);
    if (name === 'li' && frame.itemNumbers) {
      this.#marker = { number: frame.itemNumbers.get(element), type: listStyleOf(element) };
    }

    this.#margin = Math.max(this.#margin, margin('top', spacing));
    const before = this.bottom;
    if (name === 'table') {
      const { right, bottom } = layOutTable(element, frame, this.#place(frame, 0).y, this.#pieces, flowCell);
      this.right = Math.max(this.right, right);
      this.bottom = bottom;
    } else this.fill(element.children, frame);
    if (this.bottom === before && /^(p|h\d|li|td|th|hr)$/.test(name)) this.#endLine(frame, pitchOf(frame.text));
    this.#margin = Math.max(this.#margin, margin('bottom', spacing));
  }

  #embed(element: Element, style: Style, frame: Frame): void {
    const [width, height] = ['width', 'height'].map(
      (side) => lengthOf(element.attribs[side] ?? style.get(side)) || undefined,
    );
    const usual = EMBED_SIZES.get(element.name) ?? { width: 1, height: 1 };
    const aspect = usual.width / usual.height;
    const size = {
      width: width ?? (height ?? usual.height) * aspect,
      height: height ?? (width ?? usual.width) / aspect,
    };
    const { x, y } = this.#place(frame, Math.min(size.height, LINE_PITCH));
    const box = { x, y, ...size };
    this.#put({ kind: 'embed', element, box: positionOf(element) ? box : facing(frame, box) });
  }

  /** Sets the waiting text. With none, leaves a blank line if given its height. */
  #endLine(frame: Frame, blankHeight?: number): void {
    if (this.#spans.length === 0) {
      if (blankHeight) this.bottom = this.#place(frame, blankHeight).y + blankHeight;
      return;
    }
    const x = this.#contentLeft(frame);
    const room = clamp(frame.x + frame.width - x, LIST_INDENT, WIDEST_LINE);
    const fromRight = startsAtRight(frame);
    const left = fromRight ? frame.x : x;
    const share = frame.width === Infinity ? 0 : (frame.text.align ?? (fromRight ? 1 : 0));
    for (const line of wrap(this.#spans, room, frame.text.direction)) {
      const { width, height } = line;
      const box = { x: left + share * (room - width), y: this.#place(frame, height).y, width, height };
      if (line.fragments.some(({ text }) => text.trim())) this.#put({ kind: 'text', line, box });
      else this.bottom = box.y + height;
    }
    this.#spans = [];
  }

  /** Where content would start if the frame ran from left to right. */
  #contentLeft(frame: Frame): number {
    const { x, width, cell } = frame;
    if (!cell) return x;
    const indent = startsAtRight(frame) ? cell.x + cell.width - (x + width) : x - cell.x;
    const needed = this.#tags.length * TAG_ROOM + (this.#marker ? MARKER_ROOM : 0);
    return x + Math.max(0, needed - indent);
  }

  /** Where the next thing goes. Its list marker and tags are put beside its first `height` px. */
  #place(frame: Frame, height: number): { x: number; y: number } {
    const x = this.#contentLeft(frame);
    const y = this.bottom + (this.bottom > this.#top ? this.#margin : 0);
    const square = (left: number, size: number) => ({ x: left, y: y + (height - size) / 2, width: size, height: size });
    let left = x;
    const marker = this.#marker?.type === 'none' ? undefined : this.#marker;
    if (marker?.number !== undefined) {
      const label = { text: numberLabel(marker.number, marker.type), style: frame.text };
      for (const line of wrap([label], Infinity, frame.text.direction)) {
        const box = { ...square(x - 8 - line.width, line.height), width: line.width };
        this.#pieces.push({ kind: 'text', line, box: facing(frame, box) });
        left = Math.min(x - MARKER_ROOM, box.x);
      }
    } else if (marker) {
      this.#pieces.push({ kind: 'bullet', shape: marker.type, box: facing(frame, square(x - 17, 5)) });
      left = x - MARKER_ROOM;
    }
    for (const tag of this.#tags.toReversed()) {
      left -= TAG_ROOM;
      this.#pieces.push({ kind: 'tag', tag, box: facing(frame, square(left, 14)) });
    }
    this.#margin = 0;
    this.#tags = [];
    this.#marker = undefined;
    return { x, y };
  }

  #put(piece: Piece): void {
    this.#pieces.push(piece);
    this.right = Math.max(this.right, piece.box.x + piece.box.width);
    this.bottom = piece.box.y + piece.box.height;
  }
}

function flowCell(cell: Element, frame: Frame, top: number, pieces: Piece[]): Flow {
  return new Flow(frame.x, top, pieces).element(cell, frame, frame.text);
}

function layOutPositioned(element: Element, text: TextStyle, pieces: Piece[], lowestWanted?: number): Flow {
  const position = positionOf(element) ?? DEFAULT_OUTLINE;
  const [left, top] = [withinReach(position.left), withinReach(position.top)];
  const frame = {
    x: left,
    width: lengthOf(styleOf(element).get('width')) || DEFAULT_OUTLINE.width,
    text,
    lowestWanted,
  };
  return new Flow(left, top, pieces).element(element, frame, text).fill([], frame);
}

const textAround = (node: ChildNode | null): TextStyle =>
  node && isTag(node) ? { ...styleInside(node, styleOf(node), BODY_TEXT), highlight: undefined } : BODY_TEXT;

/** Everything typed or placed on a page. What starts below `lowestWanted` may be left out. */
export function layOut(document: Document, lowestWanted?: number): Piece[] {
  const body = bodyOf(document);
  const pieces: Piece[] = [];
  const { left, top, width } = DEFAULT_OUTLINE;
  new Flow(left, top, pieces).fill(body.children, { x: left, width, text: textAround(body), lowestWanted });
  return pieces;
}

/** Where an outline's content ends, in px from the top of the page. */
export const outlineBottom = (outline: Element): number =>
  layOutPositioned(outline, textAround(outline.parent), []).bottom;
