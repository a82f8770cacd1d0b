// The converters read a run's letters and drop its format. Where the format changes the meaning, the letters are
// respelt first: they would read 10³ as 103, and a μ in the Symbol font as m.
import { inUnicode } from '../page/model/symbol-fonts.ts';

/** The parts of a run's format that change what its letters mean. */
export interface RunFormat {
  font?: string | undefined;
  /** Above zero for a superscript, and below it for a subscript. */
  rise?: number | undefined;
}

const PLAIN = '0123456789+-−–=()';
const RAISED = '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾';
const LOWERED = '₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎';
/** Already understood on the line: the endings of 1st and 2nd, and signs such as ®. */
const NEEDS_NO_SIGN = /^(st|nd|rd|th|[^\p{L}\p{N}]*)$/u;

function shifted(text: string, isRaised: boolean): string {
  const digits = isRaised ? RAISED : LOWERED;
  if ([...text].every((character) => PLAIN.includes(character))) {
    return text.replace(/./g, (character) => digits.charAt(PLAIN.indexOf(character)));
  }
  return NEEDS_NO_SIGN.test(text) ? text : `${isRaised ? '^' : '_'}(${text})`;
}

/** Changes a text, but not the spaces at its ends. */
const withinSpaces = (text: string, change: (words: string) => string): string => text.replace(/\S(?:.*\S)?/g, change);

/** Plain text that means what `text` does in a format. */
export function respell(text: string, { font, rise }: RunFormat): string {
  const characters = font ? inUnicode(text, font) : text;
  return rise ? withinSpaces(characters, (words) => shifted(words, rise > 0)) : characters;
}

/** Word can also just move text up or down, by half-points. The smallest move only aligns it with its neighbours. */
export const riseOfMove = (halfPoints: number): number => (Math.abs(halfPoints) >= 2 ? halfPoints : 0);

export const struck = (text: string, delimiter = '~~'): string =>
  withinSpaces(text, (words) => delimiter + words + delimiter);
