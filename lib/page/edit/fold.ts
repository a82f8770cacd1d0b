/** White space, and a character with the accents or Hangul letters that combine with it. */
const SPACE = String.raw`[\s\ufffc]+`;
const COMBINING = String.raw`[\p{M}\u1160-\u11ff]`;
export const UNITS = new RegExp(`${SPACE}|[^]${COMBINING}{0,30}`, 'gu');
/** What folding may change. That leaves out the lone space before an ASCII word, of which a page has thousands. */
const IRREGULAR = new RegExp(`(?! [!-~])${SPACE}|[^]${COMBINING}{1,30}|[^\\0-\\x7f]`, 'gu');

export const isSpace = (text: string): boolean => !/[^\s\ufffc]/.test(text);

/** OneNote curls quotation marks as they are typed, and callers type straight ones. */
const STRAIGHT: Record<string, string> = { '‘': "'", '’': "'", '“': '"', '”': '"' };

function foldUnit(unit: string): string {
  if (isSpace(unit)) return /[\r\n]/.test(unit) ? '\n' : ' ';
  return STRAIGHT[unit] ?? unit.normalize();
}

/** Text as it is compared: one Unicode form, straight quotes, and one space or line end for each run of white space. */
export const fold = (text: string): string => text.replace(IRREGULAR, foldUnit);

export interface Range {
  start: number;
  end: number;
}

/** The index of the last item whose `start` is at or before `offset`; -1 if there is none. */
export function lastStartingBy(items: readonly { start: number }[], offset: number): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((items[middle]?.start ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Searches text in its folded form, and answers in offsets of the original. */
export class SearchableText {
  readonly text: string;
  readonly #folded: string;
  /** From each `start` in the folded text on, the original is `by` characters further along. */
  readonly #shifts: { start: number; by: number }[] = [];

  constructor(text: string) {
    this.text = text;
    let by = 0;
    this.#folded = text.replace(IRREGULAR, (unit, offset: number) => {
      const folded = foldUnit(unit);
      if (folded.length !== unit.length) {
        by += unit.length - folded.length;
        this.#shifts.push({ start: offset + unit.length - by, by });
      }
      return folded;
    });
  }

  #original(offset: number): number {
    return offset + (this.#shifts[lastStartingBy(this.#shifts, offset)]?.by ?? 0);
  }

  /** Up to `limit` matches, overlapping ones included. White space at the sought text's ends must be there, but is not part of a match. */
  find(sought: string, limit: number): Range[] {
    const padded = fold(sought);
    const core = padded.trim();
    const isEdge = (offset: number): boolean => isSpace(this.#folded[offset] ?? '');
    const needsSpaceBefore = padded !== padded.trimStart();
    const needsSpaceAfter = padded !== padded.trimEnd();
    const ranges: Range[] = [];
    let at = core ? this.#folded.indexOf(core) : -1;
    while (at >= 0 && ranges.length < limit) {
      const end = at + core.length;
      const fits = (!needsSpaceBefore || isEdge(at - 1)) && (!needsSpaceAfter || isEdge(end));
      if (fits) ranges.push({ start: this.#original(at), end: this.#original(end) });
      at = this.#folded.indexOf(core, at + 1);
    }
    return ranges;
  }
}
