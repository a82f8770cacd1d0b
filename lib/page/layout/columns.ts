export interface Column {
  /** The width that its cells state. */
  stated: number | undefined;
  /** The width of its longest line. */
  wanted: number;
}

const NARROWEST = 49;

/** A column is as wide as its text, as in OneNote. When the table would pass `room`, the widest ones share what is left. */
export function fitColumns(columns: Column[], room: number): number[] {
  const free = columns.flatMap(({ stated, wanted }) => (stated ? [] : Math.max(NARROWEST, wanted)));
  let left = columns.reduce((rest, { stated = 0 }) => rest - stated, room);
  let widest = Infinity;
  for (const [index, wanted] of free.sort((a, b) => a - b).entries()) {
    const share = left / (free.length - index);
    if (wanted > share) {
      widest = share;
      break;
    }
    left -= wanted;
  }
  return columns.map(({ stated, wanted }) => stated ?? Math.max(NARROWEST, Math.min(wanted, widest)));
}
