// The converter reads a run's letters and drops its format. Where the format changes the meaning, the letters are
// respelt first: it would read 10³ as 103, and a μ in the Symbol font as m.
import { decodeXML, escapeUTF8 } from 'entities';
import { inUnicode } from '../../page/model/symbol-fonts.ts';

const PLAIN = '0123456789+-−=()';
const RAISED = '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾';
const LOWERED = '₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎';
/** Already understood on the line: the endings of 1st and 2nd, and signs such as ®. */
const NEEDS_NO_SIGN = /^\s*(st|nd|rd|th|[^\p{L}\p{N}]*)\s*$/u;
const TEXT = /(<(?:\w+:)?t(?: [^>]*)?>)([^<]+)/g;

function shifted(text: string, isRaised: boolean): string {
  const digits = isRaised ? RAISED : LOWERED;
  if ([...text.trim()].every((character) => PLAIN.includes(character))) {
    return text.replace(/\S/g, (character) => digits.charAt(PLAIN.indexOf(character)));
  }
  return NEEDS_NO_SIGN.test(text) ? text : `${isRaised ? '^' : '_'}(${text})`;
}

/** Changes the text in a run's XML. */
export const respelt = (run: string, change: (text: string) => string): string =>
  run.replace(TEXT, (_, tag: string, text: string) => tag + escapeUTF8(change(decodeXML(text))));

export const withScripts = (run: string, isRaised: boolean): string => respelt(run, (text) => shifted(text, isRaised));

/** For Word and Excel, which mark superscripts and subscripts alike. */
export function withVerticalAlignment(run: string): string {
  const position = /<(?:\w+:)?vertAlign (?:w:)?val="(superscript|subscript)"/.exec(run)?.[1];
  return position ? withScripts(run, position === 'superscript') : run;
}

/** `naming` captures the name of the run's font. */
export function withSymbols(run: string, naming: RegExp): string {
  const font = naming.exec(run)?.[1];
  return font ? respelt(run, (text) => inUnicode(text, font)) : run;
}
