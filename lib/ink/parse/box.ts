/** In CSS pixels from the page's top left corner. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export const between = (left: number, top: number, right: number, bottom: number): Box => ({
  x: left,
  y: top,
  width: right - left,
  height: bottom - top,
});

export function union(boxes: readonly Box[]): Box {
  let left = Infinity;
  let top = Infinity;
  let right = -Infinity;
  let bottom = -Infinity;
  boxes.forEach(({ x, y, width, height }) => {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x + width);
    bottom = Math.max(bottom, y + height);
  });
  return between(left, top, right, bottom);
}

export const overlaps = (a: Box, b: Box): boolean =>
  a.y < b.y + b.height && b.y < a.y + a.height && a.x < b.x + b.width && b.x < a.x + a.width;

export const intersection = (a: Box, b: Box): Box =>
  between(
    Math.max(a.x, b.x),
    Math.max(a.y, b.y),
    Math.min(a.x + a.width, b.x + b.width),
    Math.min(a.y + a.height, b.y + b.height),
  );

export const grown = ({ x, y, width, height }: Box, margin: number): Box =>
  between(x - margin, y - margin, x + width + margin, y + height + margin);
