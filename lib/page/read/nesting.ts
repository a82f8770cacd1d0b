// What a line stands under, on a typed page or in a transcript: headings, and the lines that it is nested in.

export interface TaggedLine {
  tag: string;
  checkbox: boolean;
  done: boolean;
  text: string;
  /** The nearest one. */
  heading?: string | undefined;
  /** The lines that it is nested under, outermost first, and the other cells of its table row. */
  context?: string | undefined;
  /** What else it stands under, which is searched and not shown: outer headings, and its column's header. */
  unshown?: string | undefined;
}

export interface Heading {
  level: number;
  text: string;
}

export interface Line {
  indent: number;
  hasBox: boolean;
  /** A function, as most lines are above no tag and their text is not needed. */
  text: () => string;
  /** It introduces the checkboxes that follow at its own indent. Unset until a checkbox follows. */
  isLabel?: boolean | undefined;
}

/** For each line or cell of a context. */
export const MAX_PART = 200;
export const MAX_CELLS = 20;

/** Up to three words that are no sentence, or anything that ends in a colon. */
const LABEL = /^(?!.{40})(?:\S+ ){0,2}\S*[^\s.!?。]$|[:：]\**$/;

/** Which of the lines above, outermost first, this line stands under. */
export function parentsOf({ indent, hasBox }: Line, above: Line[]): Line[] {
  const previous = above.at(-1);
  if (previous)
    previous.isLabel ??= hasBox && !previous.hasBox && previous.indent === indent && LABEL.test(previous.text());
  return above.filter((line) => line.indent < indent || (line.indent === indent && line.isLabel && hasBox));
}

/** The fields that place a tagged line, without the empty ones. */
export function placeOf(headings: Heading[], context: string[], unshown: string[]) {
  const outerHeadings = headings.slice(0, -1).map(({ text }) => text.slice(0, MAX_PART));
  const place = {
    heading: headings.at(-1)?.text,
    context: context.filter(Boolean).join(' > '),
    unshown: [...outerHeadings, ...unshown].filter(Boolean).join('\n'),
  };
  return Object.fromEntries(Object.entries(place).filter(([, text]) => text)) as Partial<typeof place>;
}

/**
 * From whether each cell has a checkbox, row by row: whether the first row is a header, and whether it is needed to tell
 * the to-dos apart, as with a column for each person.
 */
export function headerOf(boxes: boolean[][]): { hasHeader: boolean; isShown: boolean } {
  const columns = new Set(boxes.flatMap((row) => row.flatMap((hasBox, column) => (hasBox ? [column] : []))));
  return { hasHeader: !boxes[0]?.includes(true), isShown: columns.size > 1 };
}
