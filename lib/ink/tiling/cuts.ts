// Chooses where to cut. Everything here works from the top down: to cut from left to right, transpose first.
import { between } from '../parse/box.ts';
import { type Footprint, toFootprint } from './footprints.ts';

export interface Slice {
  footprints: Footprint[];
  /** A tile's margin stays between these, so that it shows no scraps of its neighbours. */
  from: number;
  to: number;
  /** Whether the cut at its end passes through writing. */
  cutsWriting: boolean;
}

interface Cutting {
  /** How tall a slice of this width may be. It never grows with the width. */
  tallestAt(width: number): number;
  /** Strokes this close together belong together, as an i and its dot do. */
  reach: number;
}

const STEPS = 1000;
/** Of cutting a letter in each place, and of leaving a whole slice empty. Powers of two, so that sums cancel exactly. */
const COST = { near: 1 / 16, tip: 1 / 2, middle: 2, waste: 2 };
/** A bracket or a dividing line reads well enough in two parts, so it is not worth a half-empty tile. */
const LONG_STROKE_WEIGHT = 1 / 8;
/** In page pixels. Rounding must not let a slice take in the wide line that it stops above. */
const CLEARANCE = 0.001;

// As shares of the tallest that the slice may be.
const SHORTEST_SLICE = 0.02;
const SHORTEST_THAT_CUTS = 0.7;
/** A stroke on a cut is shown again whole, up to this height. */
const TALLEST_REPEATED = 0.2;

export const transposed = (footprints: Footprint[]): Footprint[] =>
  footprints.map(({ x, y, width, height, weight }) => ({ x: y, y: x, width: height, height: width, weight }));

export const fromTheTop = (footprints: Footprint[]): Footprint[] => footprints.toSorted((a, b) => a.y - b.y);

/** What is left of a footprint that has been cut, which costs nothing to cut again. */
const partOf = ({ x, width }: Footprint, from: number, to: number) => toFootprint(between(x, from, x + width, to), 0);

/** Groups of sorted footprints, with at least `gap` of empty space between one group and the next. */
export function splitAtGaps(sorted: Footprint[], gap: number): Footprint[][] {
  const starts: number[] = [];
  let bottom = -Infinity;
  sorted.forEach(({ y, height }, index) => {
    if (y - bottom >= gap) starts.push(index);
    if (y + height > bottom) bottom = y + height;
  });
  return starts.map((start, group) => sorted.slice(start, starts[group + 1]));
}

/** As `splitAtGaps`, from left to right. Each column stays sorted from the top. */
export function splitIntoColumns(sorted: Footprint[], gap: number): Footprint[][] {
  // Most ink has no such gap, and sorting bare numbers shows that quickly.
  const lefts = new Float64Array(sorted.map(({ x }) => x)).sort();
  const rights = new Float64Array(sorted.map(({ x, width }) => x + width)).sort();
  const hasGap = rights.some((right, index) => (lefts[index + 1] ?? right) - right >= gap);
  if (!hasGap) return [sorted];
  const columns = splitAtGaps(fromTheTop(transposed(sorted)), gap);
  return columns.map((column) => fromTheTop(transposed(column)));
}

/** How far a slice can reach. The wider it gets the shorter it must be, so it may do better to stop above a wide line. */
function heightLimit(sorted: Footprint[], top: number, { tallestAt }: Cutting): number {
  let left = Infinity;
  let right = -Infinity;
  let limit = Infinity;
  sorted.every(({ x, y, width }) => {
    if (y - top >= limit) return false;
    if (x >= left && x + width <= right) return true;
    left = Math.min(left, x);
    right = Math.max(right, x + width);
    limit = Math.max(y - top - CLEARANCE, tallestAt(right - left));
    return true;
  });
  return limit;
}

/** Records a cost for the steps around `middle`, as a rise where it starts and a fall where it ends. */
function addCost(changes: Float64Array, middle: number, half: number, cost: number): void {
  const start = Math.max(0, Math.ceil(middle - half) | 0);
  const end = Math.max(0, Math.ceil(middle + half) | 0);
  if (start <= STEPS) (changes[start] as number) += cost;
  if (end <= STEPS) (changes[end] as number) -= cost;
}

/** What a cut would cost in footprints passed through, at each step from `top` to the limit. */
function costsOfCuts(footprints: Footprint[], top: number, limit: number, reach: number): Float64Array {
  const costs = new Float64Array(STEPS + 1);
  const stepsPerPixel = STEPS / limit;
  footprints.forEach(({ y, height, weight: fullWeight }) => {
    if (height > limit) return;
    const isStroke = fullWeight <= 1;
    const weight = isStroke && height > TALLEST_REPEATED * limit ? fullWeight * LONG_STROKE_WEIGHT : fullWeight;
    const middle = (y + height / 2 - top) * stepsPerPixel;
    const half = (height / 2) * stepsPerPixel;
    if (isStroke) addCost(costs, middle, half + reach * stepsPerPixel, weight * COST.near);
    addCost(costs, middle, half, weight * COST.tip);
    addCost(costs, middle, half / 2, weight * COST.middle);
  });
  for (let step = 1; step <= STEPS; step++) (costs[step] as number) += costs[step - 1] as number;
  return costs;
}

/** The share of the limit at which to cut: it trades footprints cut through against room left unused. */
function cheapestCut(costs: Float64Array): number {
  let best = STEPS;
  let bestCost = Infinity;
  for (let step = STEPS; step > SHORTEST_SLICE * STEPS; step--) {
    const waste = COST.waste * (1 - step / STEPS);
    if (waste >= bestCost) break;
    const crossed = costs[step] as number;
    if (crossed + waste >= bestCost || (crossed > 0 && step < SHORTEST_THAT_CUTS * STEPS)) continue;
    best = step;
    bestCost = crossed + waste;
  }
  // The middle of a gap leaves a margin on both sides.
  let gapStart = best;
  while (best - gapStart < SHORTEST_SLICE * STEPS && costs[gapStart - 1] === costs[best]) gapStart--;
  return (best + gapStart) / 2 / STEPS;
}

/** How many of the sorted footprints start above `y`. */
function countAbove(sorted: Footprint[], y: number): number {
  const count = sorted.findIndex((footprint) => footprint.y >= y);
  return count < 0 ? sorted.length : count;
}

/**
 * Cuts sorted footprints into slices, skipping empty space. Where there is no gap to cut in, a small footprint on the
 * cut goes whole into the next slice, so the two overlap, and a long one is shared between them.
 */
export function slice(sorted: Footprint[], cutting: Cutting): Slice[] {
  const { reach } = cutting;
  const slices: Slice[] = [];
  let rest = sorted;
  let from = -Infinity;
  while (rest[0]) {
    const top = rest[0].y;
    const limit = heightLimit(rest, top, cutting);
    if (rest.every(({ y, height }) => y + Math.max(0, height) <= top + limit)) {
      slices.push({ footprints: rest, from, to: Infinity, cutsWriting: false });
      break;
    }
    const inReach = rest.slice(0, countAbove(rest, top + limit + reach));
    const to = top + limit * cheapestCut(costsOfCuts(inReach, top, limit, reach));

    const footprints = inReach.slice(0, countAbove(inReach, to));
    const carried: Footprint[] = [];
    let cutsWriting = false;
    footprints.forEach((footprint, index) => {
      const { y, height, weight } = footprint;
      if (y + height <= to) return;
      const isRepeated = weight >= 1 && height <= TALLEST_REPEATED * limit;
      cutsWriting ||= isRepeated;
      footprints[index] = partOf(footprint, y, to);
      carried.push(isRepeated ? footprint : partOf(footprint, to, y + height));
    });
    slices.push({ footprints, from, to, cutsWriting });
    rest = fromTheTop(carried).concat(rest.slice(footprints.length));
    from = cutsWriting ? -Infinity : to;
  }
  return slices;
}
