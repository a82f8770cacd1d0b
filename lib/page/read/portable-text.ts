// Plain text and LaTeX, written so that Obsidian and GitHub both show them as they are.
import { escapeLineStart, LATEX } from './escape.ts';

/** What either would take for markup inside a line: also Obsidian's tags, comments, wiki links and block ids. */
const MARKUP = /[\\`*[\]<$~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w{1,32};)|==|%%|(?<!\S)[#^]/gu;

export const escapeEach = (characters: string): string => characters.replace(/./g, '\\$&');

/** One line of text, for a heading or a link's label. */
export const portableText = (text: string): string => text.replace(/\s+/g, ' ').trim().replace(MARKUP, escapeEach);

/** GitHub reads Markdown and HTML inside an equation before it reads the LaTeX. These mean the same and are neither. */
const COMMANDS = new Map([
  ['<', 'lt'],
  ['>', 'gt'],
  ['|', 'vert'],
  ['*', 'ast'],
  ['\\|', 'Vert'],
  ['\\{', 'lbrace'],
  ['\\}', 'rbrace'],
  ['\\\\', 'cr'],
]);

/** Takes an equation with its dollar signs. */
export function portableLatex(equation: string): string {
  const fence = equation.startsWith('$$') ? '$$' : '$';
  const latex = equation.slice(fence.length, -fence.length).replace(/\\.|[<>|*]|\](?=\()/g, (token) => {
    if (token === ']') return '] ';
    return COMMANDS.has(token) ? `\\${COMMANDS.get(token)} ` : token;
  });
  return fence + latex.trim() + fence;
}

function withEquations(text: string): string {
  let written = '';
  let end = 0;
  for (const { 0: equation, index } of text.matchAll(LATEX)) {
    written += text.slice(end, index).replace(MARKUP, escapeEach) + portableLatex(equation);
    end = index + equation.length;
  }
  return written + text.slice(end).replace(MARKUP, escapeEach);
}

const LIST_ITEM = /^ *(?:[-*]|\d{1,9}[.)]) (?:\[[ xX]\] )?(?=\S)/;

/** Lines that a model or OneNote read in handwriting. Lists, checkboxes and equations are kept, and all else is text. */
export function portableLines(text: string): string {
  const lines = text.trim().split(/\r\n?|\n/);
  const written = lines.map((line, index) => {
    const marker = LIST_ITEM.exec(line)?.[0] ?? '';
    const rest = escapeLineStart(withEquations(line.slice(marker.length).trim()));
    const next = lines[index + 1] ?? '';
    if (!rest || !next.trim() || LIST_ITEM.test(next)) return marker + rest;
    // A line right under an item would join it.
    return marker ? `${marker}${rest}\n` : `${rest}  `;
  });
  return written.join('\n');
}
