import { isTag } from 'domhandler';
import type { Run } from '../read/blocks.ts';
import { isSafeLink } from '../write/allowlist.ts';
import { commonEnds, stretches } from './align.ts';
import { fold, isSpace, UNITS } from './fold.ts';

/** An image or equation counts as the Markdown that shows it. */
const shownAs = (run: Run): string => run.atom?.markdown ?? run.text;

export const textOf = (runs: Run[]): string => runs.map(shownAs).join('');
export const keyOf = (runs: Run[]): string => fold(textOf(runs)).trim();

export const hasLineBreak = (runs: Run[]): boolean => textOf(runs).trim().includes('\n');

/** Cuts runs at rising offsets into their `textOf`. An atom goes with the part that it starts in. */
export function cutRuns(runs: Run[], offsets: number[]): Run[][] {
  const parts: Run[][] = Array.from({ length: offsets.length + 1 }, () => []);
  let part = 0;
  let at = 0;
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

/** The smallest step of a comparison: a letter with its accents, a stretch of white space, a picture or a file. */
interface Character {
  /** Its text as it is compared. */
  key: string;
  text: string;
  runs: Run[];
}

const isAttachment = ({ atom }: Run): boolean => !!atom && isTag(atom.node) && /^(img|object)$/.test(atom.node.name);

function charactersOf(runs: Run[]): Character[] {
  const units = [...textOf(runs).matchAll(UNITS)];
  const starts = units.map(({ index }) => index);
  const parts = cutRuns(runs, starts.slice(1));
  const characters: Character[] = [];
  let next = 0;
  units.forEach(({ 0: unit, index: start }, at) => {
    if (start < next) return;
    const own = parts[at] ?? [];
    const text = own.some(isAttachment) ? textOf(own) : unit;
    characters.push({ key: fold(text), text, runs: own });
    next = start + text.length;
  });
  return characters;
}

/** Whole words, and everything else a character at a time. `starts` ends with the number of characters. */
function tokensOf(characters: Character[]): { keys: string[]; starts: number[] } {
  const keys: string[] = [];
  const starts: number[] = [];
  let inWord = false;
  characters.forEach(({ key }, index) => {
    const isLetter = /^[\p{L}\p{N}]/u.test(key);
    if (isLetter && inWord) keys[keys.length - 1] += key;
    else {
      keys.push(key);
      starts.push(index);
    }
    inWord = isLetter;
  });
  return { keys, starts: [...starts, characters.length] };
}

/** The old character that a new one keeps, or else the one whose format it takes. */
interface Origin {
  index: number;
  kept: boolean;
}

/** The origins of the characters that replace the old ones from `from` up to `to`. */
function originsIn(old: Character[], from: number, to: number, added: Character[]): Origin[] {
  const { head, tail } = commonEnds(old.slice(from, to), added, (a, b) => a?.key === b?.key);
  const firstChanged = from + head;
  const replaces = firstChanged < to - tail;
  // Text added after a space belongs with the next word when it has no space of its own to end in.
  const leansBack = firstChanged > 0 && !(head === 0 && tail > 0);
  const model = replaces || !leansBack ? firstChanged : firstChanged - 1;
  return added.map((_, at) => {
    if (at < head) return { index: from + at, kept: true };
    if (at < added.length - tail) return { index: model, kept: false };
    return { index: to - added.length + at, kept: true };
  });
}

function origins(old: Character[], next: Character[]): Origin[] {
  const oldTokens = tokensOf(old);
  const nextTokens = tokensOf(next);
  return stretches(oldTokens.keys, nextTokens.keys).flatMap((stretch) => {
    const [from = 0, to = 0] = stretch.old.map((token) => oldTokens.starts[token]);
    const added = next.slice(...stretch.next.map((token) => nextTokens.starts[token]));
    return originsIn(old, from, to, added);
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
  const onPage = charactersOf(actual);
  const asQuoted = charactersOf(quoted ?? []);
  const asWritten = charactersOf(written);
  let restyling = false;
  return origins(onPage, asWritten).flatMap(({ index, kept }, at) => {
    const old = onPage[index];
    const quote = asQuoted[index];
    const next = asWritten[at];
    if (!next) return [];
    const from = quote?.runs[0];
    const to = next.runs[0];
    // Such as a curly quotation mark that was quoted as curly and written as straight.
    const isRespelt = quote && quote.text.normalize() !== next.text.normalize();
    if (kept && old && !isRespelt) {
      // Markdown cannot show the format of a space at the edge of a span, so a space follows the text before it.
      const space = isSpace(next.key);
      if (!space) restyling = from?.formats !== to?.formats || from?.href !== to?.href;
      return restyling || !space ? old.runs.map((run) => reformatted(run, from, to)) : old.runs;
    }
    restyling = true;
    const model = old?.runs[0];
    if (!model || model.atom) return next.runs;
    return next.runs.map((run) => (run.atom ? run : { ...reformatted(model, from, run), text: run.text }));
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
  const before = charactersOf(old);
  const after = charactersOf(next);
  const { head, tail } = commonEnds(before, after, (a, b) => a?.text === b?.text && sameFormat(a?.runs[0], b?.runs[0]));
  const offsetOf = (count: number): number => before.slice(0, count).reduce((sum, { text }) => sum + text.length, 0);
  const runs = after.slice(head, after.length - tail).flatMap((character) => character.runs);
  return { start: offsetOf(head), end: offsetOf(before.length - tail), runs };
}
