// Ink stays where it is when typed text moves, so a ring can end up round other words. This finds the words that each
// stroke marks, lays the page out again as a write would leave it, and sees whether they are still under their strokes.
import Flatbush from 'flatbush';
import { type Box, grown, intersection, overlaps } from '../../ink/parse/box.ts';
import { parseInk, type Stroke } from '../../ink/parse/parse.ts';
import { POINT_SIZE } from '../../ink/parse/stroke.ts';
import { Failure } from '../../platform/errors.ts';
import { areasMarked, inkTouchesContent } from '../layout/overlap.ts';
import { parsePage } from '../model/parse.ts';
import type { PatchCommand } from '../model/patch.ts';
import { stretches } from './align.ts';
import { pageAfter } from './apply.ts';
import { type Word, wordsOf } from './words.ts';

/** In px. The layout is an estimate, and a ring has about this much room round its word. */
const UNNOTICED_SHIFT = 6;
/** In px. A stroke this near a marked word that is changed, such as the arrow to its ring, belongs with that word. */
const SAME_ANNOTATION = 12;
/** The share of a line's height, and of a word's width, that ink must cover. */
const COVERED = { height: 0.6, width: 0.5 };
const TOUCHED_HEIGHT = 0.3;
/** The ends of an arrow are at least this share of its length apart. Those of a ring are not. */
const STRAIGHTNESS = 0.7;
const MAX_WORD_DIFFERENCES = 3000;
const WORDS_SHOWN = 30;

/** An area of ink and the words that it marks. */
interface Mark {
  area: Box;
  words: Word[];
}

function isStraight({ points }: Stroke): boolean {
  const distance = (from: number, to: number): number =>
    Math.hypot((points[to] ?? 0) - (points[from] ?? 0), (points[to + 1] ?? 0) - (points[from + 1] ?? 0));
  const last = points.length - POINT_SIZE;
  let length = 0;
  for (let at = 0; at < last; at += POINT_SIZE) length += distance(at, at + POINT_SIZE);
  return distance(0, last) > STRAIGHTNESS * length;
}

/** Whether an area is on a word's line, by the share of the thinner of the two that they have in common. */
function isOnLine(area: Box, { box }: Word, share: number): boolean {
  return overlaps(area, box) && intersection(area, box).height >= share * Math.min(area.height, box.height);
}

function covers(area: Box, word: Word): boolean {
  return isOnLine(area, word, COVERED.height) && intersection(area, word.box).width >= COVERED.width * word.box.width;
}

function sharedArea(area: Box, { box }: Word): number {
  const { width, height } = intersection(area, box);
  return width * height;
}

function marksOf(strokes: Stroke[], words: Word[]): Mark[] {
  if (words.length === 0) return [];
  const index = new Flatbush(words.length);
  for (const { box } of words) index.add(box.x, box.y, box.x + box.width, box.y + box.height);
  index.finish();

  /** The words that an area covers, or else the one that it reaches furthest into. */
  function markIn(area: Box): Mark[] {
    const near = index
      .search(area.x, area.y, area.x + area.width, area.y + area.height)
      .flatMap((at) => words[at] ?? []);
    const touched = near.filter((word) => isOnLine(area, word, TOUCHED_HEIGHT));
    const covered = touched.filter((word) => covers(area, word));
    const closest = touched.sort((a, b) => sharedArea(area, b) - sharedArea(area, a)).slice(0, 1);
    return touched.length > 0 ? [{ area, words: covered.length > 0 ? covered : closest }] : [];
  }

  return strokes.flatMap((stroke) => {
    const [body, ...ends] = areasMarked(stroke);
    // A slanting line points at what is at its ends, and not at what it passes.
    const slants = ends.length > 0 && stroke.box.width < 4 * stroke.box.height && isStraight(stroke);
    const marks = body && !slants ? markIn(body) : [];
    return marks.length > 0 ? marks : ends.flatMap(markIn);
  });
}

const staysPut = (a: Word, b: Word): boolean => Math.hypot(a.box.x - b.box.x, a.box.y - b.box.y) <= UNNOTICED_SHIFT;

/** What a write does to the words of a page. */
interface Fates {
  /** Where each word that is not changed will be. */
  kept: Map<Word, Word>;
  /** Words that are changed, and whose replacement will be somewhere else. */
  replacedElsewhere: Set<Word>;
}

/** A word that only loses its capital, as others are put before it, is still that word. */
const keyOf = ({ text }: Word): string => text.toLowerCase();

function fatesOf(before: Word[], after: Word[]): Fates {
  const texts = (words: Word[]): string[] => words.map(keyOf);
  const kept = new Map<Word, Word>();
  const replacedElsewhere = new Set<Word>();
  const gone: Word[] = [];
  const added: Word[] = [];
  for (const { same, old, next } of stretches(texts(before), texts(after), MAX_WORD_DIFFERENCES)) {
    const oldWords = before.slice(...old);
    const newWords = after.slice(...next);
    const shifts = !!oldWords[0] && !!newWords[0] && !staysPut(oldWords[0], newWords[0]);
    oldWords.forEach((word, index) => {
      if (same) kept.set(word, newWords[index] ?? word);
      else gone.push(word);
      if (!same && shifts) replacedElsewhere.add(word);
    });
    if (!same) for (const word of newWords) added.push(word);
  }
  // A word that goes from one place and comes in another has moved.
  const arrivals = Map.groupBy(added.reverse(), keyOf);
  for (const word of gone) {
    const arrival = arrivals.get(keyOf(word))?.pop();
    if (arrival) kept.set(word, arrival);
  }
  return { kept, replacedElsewhere };
}

/** The marked words that would no longer be under their ink. */
function displacedWords(marks: Mark[], { kept, replacedElsewhere }: Fates): Set<Word> {
  const marked = new Set(marks.flatMap(({ words }) => words));
  const changedInPlace = [...marked].filter((word) => !kept.has(word) && !replacedElsewhere.has(word));
  const displaced = new Set<Word>();
  for (const { area, words } of marks) {
    const surroundings = grown(area, SAME_ANNOTATION);
    if (changedInPlace.some(({ box }) => overlaps(box, surroundings))) continue;
    for (const word of words) {
      const later = kept.get(word);
      const isLost = later ? !staysPut(word, later) && !covers(area, later) : replacedElsewhere.has(word);
      if (isLost) displaced.add(word);
    }
  }
  return displaced;
}

/** Words that follow one another share a line. */
function quote(words: Word[], chosen: Set<Word>): string {
  const phrases: string[][] = [];
  let shown = 0;
  words.forEach((word, index) => {
    if (!chosen.has(word) || ++shown > WORDS_SHOWN) return;
    const previous = words[index - 1];
    if (!previous || !chosen.has(previous)) phrases.push([]);
    phrases.at(-1)?.push(word.text);
  });
  return phrases.map((phrase) => JSON.stringify(phrase.join(' '))).join('\n');
}

/** Refuses commands that would move text away from the ink that marks it. Changing the marked text itself is allowed. */
export function refuseToMoveMarkedText(html: string, inkml: string, commands: PatchCommand[]): void {
  const ink = parseInk(inkml);
  if (!inkTouchesContent(html, ink)) return;
  const words = wordsOf(parsePage(html));
  const fates = fatesOf(words, wordsOf(pageAfter(html, commands)));
  const displaced = displacedWords(marksOf(ink.strokes, words), fates);
  if (displaced.size === 0) return;
  throw new Failure(
    'unsupported',
    'Nothing was written. Ink (a ring, underline, highlight or arrow) marks text that this would move. Ink stays where it is, so it would then mark something else. ' +
      'Add the text at the end instead or, if the user accepts that, repeat the call with ignoreInk: true. The marked text is:',
    { quoted: quote(words, displaced) },
  );
}
