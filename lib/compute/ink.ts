import { inkId, parseInk } from '../ink/parse/parse.ts';

export function parseInkWithId(inkml: string) {
  const ink = parseInk(inkml);
  return { ...ink, id: ink.strokes.length > 0 ? inkId(ink) : null };
}
