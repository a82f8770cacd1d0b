const PLAIN = '0123456789+-−=()';
const RAISED = '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾';
const LOWERED = '₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎';
/** Already understood on the line: the endings of 1st and 2nd, and signs such as ®. */
const NEEDS_NO_SIGN = /^\s*(st|nd|rd|th|[^\p{L}\p{N}]*)\s*$/u;

function shifted(text: string, isRaised: boolean): string {
  const digits = isRaised ? RAISED : LOWERED;
  if ([...text.trim()].every((character) => PLAIN.includes(character))) {
    return text.replace(/\S/g, (character) => digits.charAt(PLAIN.indexOf(character)));
  }
  return NEEDS_NO_SIGN.test(text) ? text : `${isRaised ? '^' : '_'}(${text})`;
}

/** Respells the text in a run's XML as a superscript or subscript. The converter would read 10³ as 103. */
export const withScripts = (run: string, isRaised: boolean): string =>
  run.replace(/(<(?:\w+:)?t(?: [^>]*)?>)([^<]+)/g, (_, tag: string, text: string) => tag + shifted(text, isRaised));
