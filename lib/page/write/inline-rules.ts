import type { MarkdownIt, StateInline } from 'markdown-it';
import { LATEX } from '../read/escape.ts';

const VERBATIM = new RegExp(String.raw`${LATEX.source}|(?<=^|\n)\$\$\n[^$]+\n\$\$(?=\n|$)|(?<=\d)\*(?=\d)`, 'uy');
/** `\(…\)` anywhere, and `\[…\]` as a paragraph or, with space inside it, as lines of their own. */
const BRACKETED =
  /(?<!\w)\\\(((?:(?!\\[()])[^$\n])+)\\\)|(?:^|(?<=\n)(?=\\\[\s))\\\[((?:(?!\\[[\]])[^$])+)\\\](?=\n|$)/y;
/** The same signs escape plain brackets, as in `\(see above\)`. */
const LOOKS_LIKE_MATH = /[_^=+<>]|\\[a-z]|^\s*[a-z](\(\w\))?\s*$/i;
const CJK_LETTER = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;

/** The formula that starts at `position`, between the dollar signs that pages are read with, and its length as written. */
function formulaAt(text: string, position: number): { formula: string; length: number } | undefined {
  VERBATIM.lastIndex = BRACKETED.lastIndex = position;
  const verbatim = VERBATIM.exec(text)?.[0];
  if (verbatim) return { formula: verbatim, length: verbatim.length };
  const [written, inline, display = ''] = BRACKETED.exec(text) ?? [];
  if (!written || !LOOKS_LIKE_MATH.test(inline ?? display)) return undefined;
  return { formula: inline ? `$${inline.trim()}$` : `$$${display}$$`, length: written.length };
}

/** Keeps LaTeX and products such as 2*3*4 as they are written. Markdown would take their stars and backslashes. */
export function keepFormulas(parser: MarkdownIt): void {
  parser.inline.ruler.before('escape', 'formulas', (state: StateInline, silent: boolean) => {
    const { formula, length = 0 } = formulaAt(state.src, state.pos) ?? {};
    if (!formula || state.pos + length > state.posMax) return false;
    for (const part of silent ? [] : formula.split(/(\n)/)) {
      if (part === '\n') state.push('softbreak', 'br', 0);
      else state.pending += part;
    }
    state.pos += length;
    return true;
  });
}

/** Markdown wants a space between a letter and emphasis that ends in punctuation. Chinese and Japanese have none. */
export function emphasiseWithoutSpaces(parser: MarkdownIt): void {
  parser.inline.State = class extends parser.inline.State {
    override scanDelims(start: number, canSplitWord: boolean) {
      const run = super.scanDelims(start, canSplitWord);
      const [before = ' ', after = ' '] = [this.src[start - 1], this.src[start + run.length]];
      if (!canSplitWord) return run;
      return {
        ...run,
        can_open: run.can_open || (CJK_LETTER.test(before) && /\S/.test(after)),
        can_close: run.can_close || (CJK_LETTER.test(after) && /\S/.test(before)),
      };
    }
  };
}
