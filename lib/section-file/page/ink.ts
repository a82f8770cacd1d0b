// Where a page's strokes are. Most ink is in containers with a place on the page. Ink can also flow in an outline or the
// title like words, and then its points are local.
import { Property, Type } from '../schema.ts';
import type { Properties, SpaceObject } from '../store/properties.ts';
import type { PlacedInk } from './inkml.ts';
import { lengthOf } from './markup.ts';
import { Walk } from './walk.ts';

/** In px. */
export interface Frame {
  left: number;
  top: number;
  width: number;
}

const LINE_BREAK = 0x27;

export const inlineInk = (paragraph: Properties): SpaceObject[] =>
  paragraph.objects(Property.inlineObjects).filter(({ type }) => type === Type.inkData || type === Type.inkContainer);

export class PageInk {
  readonly #sources: { object: SpaceObject; left: number; top: number }[] = [];

  get isEmpty(): boolean {
    return this.#sources.length === 0;
  }

  /** Takes a container or a set of strokes, and does not read it yet. */
  add(object: SpaceObject, left = 0, top = 0): void {
    this.#sources.push({ object, left, top });
  }

  /** Takes a container that is an outline's content, and returns its height. */
  addBlock(container: SpaceObject, frame: Frame): number {
    const length = (property: number) => lengthOf(container.properties, property) ?? 0;
    this.add(container, frame.left, frame.top);
    return length(Property.inkTop) + length(Property.inkHeight);
  }

  /** Takes a paragraph's handwritten words, wraps them to the frame, and returns their height. */
  addInline(paragraph: Properties, frame: Frame): number {
    const words = inlineInk(paragraph);
    if (words.length === 0) return 0;
    let [x, y, lineHeight, placed, unboxedHeight] = [0, 0, 0, 0, 0];
    const breakLine = () => {
      y += lineHeight;
      x = 0;
      lineHeight = 0;
    };
    for (const data of paragraph.sets(Property.runData)) {
      const length = (property: number) => lengthOf(data, property) ?? 0;
      const word = words[placed];
      if (data.has(Property.inkGapKind)) {
        if (((data.integer(Property.inkGapKind) ?? 0) & 0xffff) === LINE_BREAK) breakLine();
        else x += length(Property.inkGapWidth);
      } else if (word && data.has(Property.inkWidth)) {
        if (x > 0 && x + length(Property.inkWidth) > frame.width) breakLine();
        this.add(word, frame.left + x - length(Property.inkLeft), frame.top + y - length(Property.inkTop));
        x += length(Property.inkWidth);
        lineHeight = Math.max(lineHeight, length(Property.inkHeight));
        placed++;
      } else {
        unboxedHeight = Math.max(unboxedHeight, length(Property.inkBoundsTop) + length(Property.inkBoundsHeight));
      }
    }
    // A word with no box of its own is already where it belongs in the paragraph.
    for (const word of words.slice(placed)) this.add(word, frame.left, frame.top);
    return Math.max(y + lineHeight, unboxedHeight);
  }

  /** Reads the containers, which may nest. */
  place(): PlacedInk[] {
    const walk = new Walk();
    const placed: PlacedInk[] = [];
    const visit = ({ type, properties }: SpaceObject, outer: Omit<PlacedInk, 'strokes'>): void => {
      if (type === Type.inkData) {
        placed.push({ ...outer, strokes: walk.unseen(properties.objects(Property.strokes)) });
        return;
      }
      const place = {
        left: outer.left + (lengthOf(properties, Property.left) ?? 0),
        top: outer.top + (lengthOf(properties, Property.top) ?? 0),
        scaleX: properties.float(Property.scaleX) || outer.scaleX,
        scaleY: properties.float(Property.scaleY) || outer.scaleY,
      };
      const parts = [Property.inkData, Property.content, Property.children].flatMap((part) => properties.objects(part));
      for (const part of walk.unseen(parts)) walk.deeper(() => visit(part, place));
    };
    for (const { object, left, top } of this.#sources) visit(object, { left, top, scaleX: 1, scaleY: 1 });
    return placed;
  }
}
