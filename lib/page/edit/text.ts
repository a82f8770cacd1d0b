import type { Run } from '../read/blocks.ts';
import { isSafeLink } from '../write/allowlist.ts';
import { stretches } from './align.ts';
import { fold, isSpace, UNITS } from './fold.ts';

/** An image or equation counts as the Markdown that shows it. */
const shownAs = (run: Run): string => run.atom?.markdown ?? run.text;

export const textOf = (runs: Run[]): string => runs.map(shownAs).join('');
export const keyOf = (runs: Run[]): string => fold(textOf(runs)).trim();

export const hasLineBreak = (runs: Run[]): boolean => textOf(runs).trim().includes('\n');

/** Cuts runs at rising offsets into their `textOf`. An atom goes with the part that it starts in. */
export function cutRuns(runs: Run[], offsets: number[]): Run[][] {
  const parts: Run[][] = Array.from({ length: offsets.length + 1 }, () => []);
  let [part, at] = [0, 0];
  for (const run of runs) {
    const end = at + shownAs(run).length;
    for (let from = at; from < end; ) {
      while ((offsets[part] ?? Infinity) <= from) part++;
      const to = run.atom ? end : Math.min(end, offsets[part] ?? end);
      parts[part]?.push(run.atom ? run : { ...run, text: run.text.slice(from - at, to - at) });
      from = to;
    }
    at = end;
  }
  return parts;
}

/** One character, or one run of white space. */
interface Cell {
  key: string;
  text: string;
  runs: Run[];
}

function cellsOf(runs: Run[]): Cell[] {
  const units = [...textOf(runs).matchAll(UNITS)];
  const parts = cutRuns(
    runs,
    units.slice(1).map(({ index }) => index),
  );
  return units.map(([text], index) => ({ key: fold(text), text, runs: parts[index] ?? [] }));
}

/** Words, and everything else a cell at a time. */
function tokensOf(cells: Cell[]): { keys: string[]; starts: number[] } {
  const keys: string[] = [];
  const starts: number[] = [];
  let inWord = false;
  cells.forEach(({ key }, index) => {
    const isLetter = /[\p{L}\p{N}]/u.test(key);
    if (isLetter && inWord) keys[keys.length - 1] += key;
    else {
      keys.push(key);
      starts.push(index);
    }
    inWord = isLetter;
  });
  return { keys, starts: [...starts, cells.length] };
}

/** For each new cell: the old cell that it keeps, or else the one whose format it takes. */
function origins(old: Cell[], next: Cell[]): { index: number; kept: boolean }[] {
  const [a, b] = [tokensOf(old), tokensOf(next)];
  return stretches(a.keys, b.keys).flatMap((stretch) => {
    const [from = 0, to = 0] = stretch.old.map((token) => a.starts[token]);
    const added = next.slice(...stretch.next.map((token) => b.starts[token]));
    const shorter = Math.min(to - from, added.length);
    let [head, tail] = [0, 0];
    while (head < shorter && old[from + head]?.key === added[head]?.key) head++;
    while (head + tail < shorter && old[to - 1 - tail]?.key === added.at(-1 - tail)?.key) tail++;
    const replaces = from + head < to - tail;
    // Text added after a space belongs with the next word when it has no space of its own to end in.
    const leansBack = from + head > 0 && !(head === 0 && tail > 0);
    const model = replaces || !leansBack ? from + head : from + head - 1;
    return added.map((_, at) => {
      if (at < head) return { index: from + at, kept: true };
      return at < added.length - tail ? { index: model, kept: false } : { index: to - added.length + at, kept: true };
    });
  });
}

/** `actual`, with whatever differs between the format that the caller quoted and the one they wrote. */
function reformatted(actual: Run, quoted: Run | undefined, written: Run | undefined): Run {
  const changed = (quoted?.formats ?? 0) ^ (written?.formats ?? 0);
  const href = quoted?.href === written?.href ? actual.href : written?.href;
  return { ...actual, formats: (actual.formats & ~changed) | ((written?.formats ?? 0) & changed), href };
}

/**
 * A three-way merge of the text on the page, the same text as it was quoted, and what was written in its place. Text
 * that stays keeps its runs; new text takes the format of what it replaces, so colours and fonts carry over.
 */
export function mergeText(actual: Run[], quoted: Run[] | undefined, written: Run[]): Run[] {
  const [old, said, next] = [cellsOf(actual), cellsOf(quoted ?? []), cellsOf(written)];
  let restyling = false;
  return origins(old, next).flatMap(({ index, kept }, at) => {
    const [was, saidCell, cell] = [old[index], said[index], next[at]];
    if (!cell) return [];
    const [model, from, to] = [was?.runs[0], saidCell?.runs[0], cell.runs[0]];
    const space = isSpace(cell.key);
    if (kept && was && !(saidCell && saidCell.text.normalize() !== cell.text.normalize())) {
      // Markdown cannot show the format of a space at the edge of a span, so a space follows the text before it.
      if (!space) restyling = from?.formats !== to?.formats || from?.href !== to?.href;
      return restyling || !space ? was.runs.map((run) => reformatted(run, from, to)) : was.runs;
    }
    restyling = true;
    if (!model || model.atom) return cell.runs;
    return cell.runs.map((run) => (run.atom ? run : { ...reformatted(model, from, run), text: run.text }));
  });
}

/** Joins neighbours of the same format. A link that showed its own address follows an edit of that address. */
export function tidied(runs: Run[], original: Run[]): Run[] {
  const bare = new Set(original.filter(({ text, href }) => text.trim() === href).map(({ href }) => href));
  const joined: Run[] = [];
  for (const run of runs) {
    const last = joined.at(-1);
    const isText = last && !last.atom && !run.atom && last.text !== '\n' && run.text !== '\n';
    if (isText && last.wrappers === run.wrappers && last.formats === run.formats && last.href === run.href)
      last.text += run.text;
    else joined.push({ ...run });
  }
  return joined.map((run) => {
    const address = run.text.trim();
    return bare.has(run.href) && isSafeLink(address) && !/\s/.test(address) ? { ...run, href: address } : run;
  });
}

const sameFormat = (a: Run | undefined, b: Run | undefined): boolean =>
  a?.formats === b?.formats && a?.href === b?.href && a?.wrappers === b?.wrappers;

export function isSameText(a: Run[], b: Run[]): boolean {
  if (textOf(a) !== textOf(b)) return false;
  const others = tidied(b, []);
  return tidied(a, []).every((run, index) => run.text === others[index]?.text && sameFormat(run, others[index]));
}

/** The smallest part of `old` that has to be replaced to make `next`, in offsets of its `textOf`. */
export function difference(old: Run[], next: Run[]): { start: number; end: number; runs: Run[] } {
  const [a, b] = [cellsOf(old), cellsOf(next)];
  const same = (x: Cell | undefined, y: Cell | undefined): boolean =>
    x?.text === y?.text && sameFormat(x?.runs[0], y?.runs[0]);
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && same(a[head], b[head])) head++;
  while (head + tail < shorter && same(a.at(-1 - tail), b.at(-1 - tail))) tail++;
  const length = (count: number): number => a.slice(0, count).reduce((sum, { text }) => sum + text.length, 0);
  return {
    start: length(head),
    end: length(a.length - tail),
    runs: b.slice(head, b.length - tail).flatMap(({ runs }) => runs),
  };
}
