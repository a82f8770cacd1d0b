import { between, union } from '../parse/box.ts';
import { type Mark, toMark } from './marks.ts';

interface Axis {
  start(mark: Mark): number;
  end(mark: Mark): number;
  /** What is left of a mark that has been cut, which costs nothing to cut again. */
  part(mark: Mark, from: number, to: number): Mark;
}

export const DOWN: Axis = {
  start: (mark) => mark.y,
  end: (mark) => mark.y + mark.height,
  part: (mark, from, to) => toMark(between(mark.x, from, mark.x + mark.width, to), 0),
};

export const ACROSS: Axis = {
  start: (mark) => mark.x,
  end: (mark) => mark.x + mark.width,
  part: (mark, from, to) => toMark(between(from, mark.y, to, mark.y + mark.height), 0),
};

interface Slice {
  marks: Mark[];
  /** A tile's margin stays between these, so that it shows no scraps of its neighbours. */
  from: number;
  to: number;
  /** Whether the cut at its end passes through writing. */
  severs: boolean;
}

interface Cutting {
  /** The longest slice. */
  limit: number;
  /** Strokes this close together belong together, as an i and its dot do. */
  reach: number;
}

const STEPS = 1000;
/** Of cutting a letter in each place, and of leaving a whole slice empty. Powers of two, so that sums cancel exactly. */
const COST = { near: 1 / 16, tip: 1 / 2, middle: 2, waste: 2 };
/** As a share of the limit: the shortest slice that may end inside a mark, and the longest mark shown again whole. */
const SHORTEST_SEVERED = 0.7;
const LONGEST_REPEATED = 0.2;

const sorted = (marks: Mark[], { start }: Axis) => marks.toSorted((a, b) => start(a) - start(b));

/** Groups of marks, in order, with at least `gap` of empty space between one group and the next. */
export function splitAtGaps(marks: Mark[], axis: Axis, gap: number): Mark[][] {
  const all = toMark(union(marks), 0);
  if (marks.length > 0 && axis.end(all) - axis.start(all) < gap) return [marks];
  const groups: Mark[][] = [];
  let end = -Infinity;
  for (const mark of sorted(marks, axis)) {
    if (axis.start(mark) - end >= gap) groups.push([]);
    groups.at(-1)?.push(mark);
    end = Math.max(end, axis.end(mark));
  }
  return groups;
}

/** What a cut would cost in marks passed through, at each step from `start` to the limit. */
function crossings(marks: Mark[], axis: Axis, start: number, { limit, reach }: Cutting): Float64Array {
  const stepAt = (position: number) =>
    Math.min(STEPS + 1, Math.max(0, Math.ceil(((position - start) / limit) * STEPS)));
  const crossed = new Float64Array(STEPS + 2);
  const add = (from: number, to: number, cost: number) => {
    (crossed[stepAt(from)] as number) += cost;
    (crossed[stepAt(to)] as number) -= cost;
  };
  for (const mark of marks) {
    const from = axis.start(mark);
    const to = axis.end(mark);
    if (to - from > limit) continue;
    if (mark.weight <= 1) add(from - reach, to + reach, mark.weight * COST.near);
    add(from, to, mark.weight * COST.tip);
    add(from + (to - from) / 4, to - (to - from) / 4, mark.weight * COST.middle);
  }
  for (let step = 1; step <= STEPS; step++) (crossed[step] as number) += crossed[step - 1] as number;
  return crossed;
}

/** The share of the limit at which to cut: it trades marks cut through against room left unused. */
function cheapestCut(crossed: Float64Array): number {
  let best = STEPS;
  let bestCost = Infinity;
  for (let step = STEPS; step > STEPS / 50; step--) {
    const weight = crossed[step] as number;
    const cost = weight + COST.waste * (1 - step / STEPS);
    if (cost >= bestCost || (weight > 0 && step < SHORTEST_SEVERED * STEPS)) continue;
    best = step;
    bestCost = cost;
  }
  // The middle of a gap leaves a margin on both sides.
  let gapStart = best;
  while (best - gapStart < STEPS / 50 && crossed[gapStart - 1] === crossed[best]) gapStart--;
  return (best + gapStart) / 2 / STEPS;
}

/**
 * Cuts marks into slices, skipping empty space. Where there is no gap to cut in, a small mark on the cut goes whole
 * into the next slice, so the two overlap, and a long one is shared between them.
 */
export function slice(marks: Mark[], axis: Axis, cutting: Cutting): Slice[] {
  const { limit, reach } = cutting;
  const queue = sorted(marks, axis).reverse();
  const slices: Slice[] = [];
  let waiting: Mark[] = [];
  let from = -Infinity;
  while (waiting.length + queue.length > 0) {
    const start = waiting.concat(queue.slice(-1)).reduce((least, mark) => Math.min(least, axis.start(mark)), Infinity);
    const beyond = queue.findLastIndex((mark) => axis.start(mark) >= start + limit + reach);
    waiting = waiting.concat(queue.splice(beyond + 1));
    const allFit = queue.length === 0 && waiting.every((mark) => axis.end(mark) <= start + limit);
    const to = allFit ? Infinity : start + limit * cheapestCut(crossings(waiting, axis, start, cutting));
    const whole = waiting.filter((mark) => axis.end(mark) <= to);
    const crossing = waiting.filter((mark) => axis.start(mark) < to && axis.end(mark) > to);
    const repeats = (mark: Mark) => mark.weight >= 1 && axis.end(mark) - axis.start(mark) <= LONGEST_REPEATED * limit;
    const severs = crossing.some(repeats);
    slices.push({
      marks: whole.concat(crossing.map((mark) => axis.part(mark, axis.start(mark), to))),
      from,
      to,
      severs,
    });
    waiting = waiting
      .filter((mark) => axis.start(mark) >= to)
      .concat(crossing.map((mark) => (repeats(mark) ? mark : axis.part(mark, to, axis.end(mark)))));
    from = severs ? -Infinity : to;
  }
  return slices;
}
