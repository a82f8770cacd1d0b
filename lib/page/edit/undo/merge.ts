// A three-way merge. What differs between `before` and `after` is our change, and is reversed in `now`. What differs
// between `after` and `now` was done since, and stays. A piece that both changed is a conflict.
import { Failure } from '../../../platform/errors.ts';
import { pairLines } from '../align.ts';
import { blankLine, elementOf, MAX_DIFFERENCES, markersIn, mediaUnder, type Piece, UNNAMED_PICTURE } from './pieces.ts';
import type { Restorer } from './restorer.ts';

const MAX_QUOTED = 1200;

/** One container, as it was before our change, as the change left it, and as it is now. */
export interface Readings {
  before: Piece[];
  after: Piece;
  now: Piece;
}

export function conflict(written: Piece, now: Piece | undefined): Failure {
  const isSameText = now?.text === written.text;
  const present = now ? now.text.slice(0, MAX_QUOTED) : '(gone, moved or rewritten)';
  return new Failure(
    'conflict',
    `Nothing was written: the same text has been ${isSameText ? 'formatted' : 'changed'} since, and undoing would lose that. Undo any later change of ours first, or use edit_page.`,
    { quoted: `The change left:\n${written.text.slice(0, MAX_QUOTED)}\n\nIt is now:\n${present}` },
  );
}

const cannotTellWhich = ({ text }: Piece): Failure =>
  new Failure(
    'conflict',
    'Nothing was written: the page has changed since, and has had this more than once, so it is not clear which one the change made:',
    { quoted: text.slice(0, MAX_QUOTED) },
  );

const areAlike = (a: Piece | undefined, b: Piece | undefined): boolean => a?.type === b?.type && a?.shape === b?.shape;

/** OneNote may drop a colour that it was sent, and gives a picture with no text whatever words it reads in it. */
function isUnchanged(written: Piece, now: Piece): boolean {
  if (written.key === UNNAMED_PICTURE && elementOf(now)?.name === 'img') return true;
  return written.key === now.key && new Set(now.colors).isSubsetOf(new Set(written.colors));
}

const areCells = (a: Piece[], b: Piece[]): boolean => a[0]?.type === 'cell' && a.length === b.length;
const inStep = (cells: Piece[]): Map<number, number> => new Map(cells.map((_, index) => [index, index]));

/** The indexes of the pieces, with a -1 for each blank line between them. */
const withBlankLines = (pieces: Piece[]): number[] =>
  pieces.flatMap(({ followsBlankLine }, index) => (followsBlankLine ? [-1, index] : [index]));

/** An element that the change did not replace still has its id, and blank lines are still where they were. */
function pairWithBefore(before: Piece[], after: Piece[]): Map<number, number> {
  if (areCells(before, after)) return inStep(after);
  const idOf = (piece: Piece) => (piece.isBare ? undefined : elementOf(piece)?.attribs.id);
  const survivors = new Set(after.map(idOf)).intersection(new Set(before.map(idOf)));
  const nameOf = (piece: Piece | undefined) =>
    piece ? (survivors.has(idOf(piece)) && idOf(piece)) || piece.exactKey : '';
  const [linesBefore, linesAfter] = [withBlankLines(before), withBlankLines(after)];
  const namesBefore = linesBefore.map((index) => nameOf(before[index]));
  const namesAfter = linesAfter.map((index) => nameOf(after[index]));

  const pairs = new Map<number, number>();
  for (const [lineAfter, lineBefore] of pairLines(namesBefore, namesAfter, MAX_DIFFERENCES)) {
    const [index = -1, earlier = -1] = [linesAfter[lineAfter], linesBefore[lineBefore]];
    if (index >= 0 && areAlike(after[index], before[earlier])) pairs.set(index, earlier);
  }
  return pairs;
}

function pairWithNow(now: Piece[], after: Piece[]): Map<number, number> {
  if (areCells(now, after)) return inStep(after);
  const markersOf = (pieces: Piece[]) => new Set(pieces.flatMap(({ nodes }) => markersIn(nodes)));
  const shared = markersOf(after).intersection(markersOf(now));
  const nameOf = ({ key, nodes }: Piece) => key + markersIn(nodes).filter((marker) => shared.has(marker));
  const pairs = pairLines(now.map(nameOf), after.map(nameOf), MAX_DIFFERENCES);
  // Of two equal pieces, the one that still follows its neighbour is the likelier.
  for (const [index, piece] of after.entries()) {
    const next = (pairs.get(index - 1) ?? Infinity) + 1;
    const follower = now[next];
    if (follower && next < (pairs.get(index) ?? 0) && nameOf(follower) === nameOf(piece)) pairs.set(index, next);
  }
  return pairs;
}

class Merge {
  readonly #restorer: Restorer;
  readonly #before: Piece[];
  readonly #after: Piece[];
  readonly #now: Piece;
  /** Both by index in `after`. */
  readonly #inBefore: Map<number, number>;
  readonly #inNow: Map<number, number>;

  constructor(restorer: Restorer, { before, after, now }: Readings) {
    this.#restorer = restorer;
    this.#before = before;
    this.#after = after.children;
    this.#now = now;
    this.#inBefore = pairWithBefore(before, after.children);
    this.#inNow = pairWithNow(now.children, after.children);
  }

  run(): void {
    // Pieces go back first, while all of their neighbours are still in place.
    let previous = { after: -1, before: -1 };
    const pairs = [...this.#inBefore].sort(([a], [b]) => a - b);
    for (const [after = 0, before = 0] of [...pairs, [this.#after.length, this.#before.length]]) {
      if (before > previous.before + 1) this.#putBack([previous.before + 1, before], [previous.after + 1, after]);
      previous = { after, before };
    }
    const doubtful = this.#doubtfulKeys();
    for (const [index, written] of this.#after.entries()) {
      const earlier = this.#before[this.#inBefore.get(index) ?? -1];
      if (earlier?.exactKey === written.exactKey) continue;
      const now = this.#nowOf(index);
      if (!now || !areAlike(written, now)) throw conflict(written, now);
      if (doubtful.has(written.key) && !this.#isMarked(written, now)) throw cannotTellWhich(written);
      this.#reverse(earlier, written, now);
    }
  }

  #nowOf(index: number): Piece | undefined {
    return this.#now.children[this.#inNow.get(index) ?? -1];
  }

  #isMarked(written: Piece, now: Piece): boolean {
    return markersIn(written.nodes).some((marker) => markersIn(now.nodes).includes(marker));
  }

  /** What has lost a twin since may be the twin, and one picture with no name looks like any other. */
  #doubtfulKeys(): Set<string> {
    const lost = this.#after.filter((_, index) => !this.#inNow.has(index) && this.#inBefore.has(index));
    const paired = new Set(this.#inNow.values());
    const newPictures = this.#now.children.filter(
      ({ nodes }, index) => !paired.has(index) && mediaUnder(nodes).length > 0,
    );
    return new Set([...lost, ...newPictures].map(({ key }) => key));
  }

  #reverse(earlier: Piece | undefined, written: Piece, now: Piece): void {
    const restorer = this.#restorer;
    if (earlier?.exactKey === now.exactKey) return;
    if (written.type === 'paragraph' || (!earlier && written.type !== 'list')) {
      if (!isUnchanged(written, now)) throw conflict(written, now);
      if (earlier) restorer.replace(now, earlier);
      else restorer.remove(now);
      return;
    }
    if (!earlier && isUnchanged(written, now)) {
      restorer.remove(now);
      return;
    }
    if (earlier && earlier.look !== written.look) restorer.restoreLook(now, earlier);
    merge(restorer, { before: earlier?.children ?? [], after: written, now });
  }

  /** Puts back the pieces in a range of `before`, whose place is taken by a range of `after`, which may be empty. */
  #putBack([from, to]: [number, number], [start, end]: [number, number]): void {
    const indexes = [...this.#after.keys()];
    const inNow = (candidates: number[]) => candidates.find((index) => this.#inNow.has(index)) ?? -1;
    const aboveAt = this.#inNow.get(inNow(indexes.slice(0, start).reverse())) ?? -1;
    const belowAt = this.#inNow.get(inNow(indexes.slice(end))) ?? this.#now.children.length;
    const pieces = this.#notRetyped(this.#before.slice(from, to), aboveAt, belowAt);
    if (pieces.length === 0) return;

    const standIn = this.#nowOf(inNow(indexes.slice(start, end)));
    const above = this.#now.children[aboveAt];
    const below = this.#now.children[belowAt] ?? (above ? undefined : this.#now.children[0]);
    const hasBlankWithin = pieces.slice(1).some(({ followsBlankLine }) => followsBlankLine);
    if (standIn && !hasBlankWithin) this.#restorer.insertBeside(standIn, 'after', pieces);
    else if (this.#now.type === 'outline') this.#putInOutline(pieces, this.#before[to], above, below);
    else if (above) this.#restorer.insertBeside(above, 'after', pieces);
    else if (below) this.#restorer.insertBeside(below, 'before', pieces);
    else this.#restorer.fill(this.#now, pieces);
  }

  /**
   * Blank lines are still where they were, and nothing can be put between two of them. What came after the last one
   * goes below them all. The rest goes above, with new blank lines where it had any.
   */
  #putInOutline(pieces: Piece[], next: Piece | undefined, above: Piece | undefined, below: Piece | undefined): void {
    const restorer = this.#restorer;
    const lastBlank = [...pieces, next].findLastIndex((piece) => piece?.followsBlankLine);
    const split = lastBlank >= 0 ? lastBlank : above || !below ? pieces.length : 0;
    const upper = pieces.slice(0, split).flatMap((piece) => (piece.followsBlankLine ? [blankLine(), piece] : [piece]));
    const lower = pieces.slice(split);
    if (above) restorer.insertBeside(above, 'after', upper);
    else restorer.extend(elementOf(this.#now), 'prepend', upper);
    if (below) restorer.insertBeside(below, 'before', lower);
    else restorer.extend(elementOf(this.#now), 'append', lower);
  }

  /** Leaves out what the user has already typed again in that place. */
  #notRetyped(pieces: Piece[], aboveAt: number, belowAt: number): Piece[] {
    const paired = new Set(this.#inNow.values());
    const typed = this.#now.children.filter((_, index) => index > aboveAt && index < belowAt && !paired.has(index));
    const typedKeys = new Set(typed.map(({ key }) => key));
    return pieces.filter(({ key }) => !typedKeys.has(key));
  }
}

export function merge(restorer: Restorer, readings: Readings): void {
  new Merge(restorer, readings).run();
}
