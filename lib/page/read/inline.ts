import type { Run } from './blocks.ts';
import { backticksFor, type Escape, escaperFor, LATEX, linkTarget } from './escape.ts';
import { Format } from './formats.ts';

const LINK = 256;
/** Each format's delimiter, and the element that stands in where Markdown has none or would not see it. */
const NOTATIONS = [
  { format: LINK, delimiter: '[', tag: 'a' },
  { format: Format.bold, delimiter: '**', tag: 'b' },
  { format: Format.italic, delimiter: '*', tag: 'i' },
  { format: Format.strike, delimiter: '~~', tag: 's' },
  { format: Format.highlight, delimiter: '==', tag: 'mark' },
  { format: Format.underline, delimiter: '<', tag: 'u' },
  { format: Format.sub, delimiter: '<', tag: 'sub' },
  { format: Format.sup, delimiter: '<', tag: 'sup' },
  { format: Format.code, delimiter: '`', tag: 'code' },
];
type Notation = (typeof NOTATIONS)[number];

interface Segment {
  text: string;
  formats: number;
  href: string | undefined;
  /** An atom's text is Markdown already. */
  atom: boolean;
}

/** A U+FFFC that is no line break stands where OneNote had an object: it separates words and shows nothing. */
export const visible = (text: string): string =>
  /[\u00a0\ufffc]/.test(text)
    ? text.replace(/(?<=[^\s\ufffc])\ufffc+(?=[^\s\ufffc])|\u00a0/g, ' ').replaceAll('\ufffc', '')
    : text;

function linesOf(runs: Run[]): Segment[][] {
  let line: Segment[] = [];
  const lines = [line];
  for (const { text, formats: own, href, atom } of runs) {
    // OneNote underlines links by itself.
    const formats = href ? (own & ~Format.underline) | LINK : own;
    const last = line.at(-1);
    if (atom) line.push({ text: atom.markdown, formats, href, atom: true });
    else if (text === '\n') {
      line = [];
      lines.push(line);
    } else if (last && !last.atom && last.formats === formats && last.href === href) last.text += text;
    else line.push({ text, formats, href, atom: false });
  }
  return lines;
}

const isWordCharacter = (character: string): boolean => /[^\s\p{P}\p{S}]/u.test(character);
const firstOf = (text: string): string => [...text.slice(0, 2)][0] ?? '';
const lastOf = (text: string): string => [...text.slice(-2)].at(-1) ?? '';

function enclose(notation: Notation, inner: string, before: string, after: string, open: number): string {
  const { delimiter, tag } = notation;
  const opens = isWordCharacter(firstOf(inner)) || !isWordCharacter(before);
  const closes = isWordCharacter(lastOf(inner)) || !isWordCharacter(after);
  // Stars that touch the text before them could be taken for the end of the stars around them.
  const endsOuter = delimiter[0] === '*' && open & (Format.bold | Format.italic) && before.trim();
  const multiplies =
    delimiter === '*' && [before + firstOf(inner), lastOf(inner) + after].some((pair) => /\d\d/.test(pair));
  const seen = delimiter !== '<' && opens && closes && before !== delimiter[0] && !endsOuter && !multiplies;
  return seen ? delimiter + inner + delimiter : `<${tag}>${inner}</${tag}>`;
}

function codeSpan(code: string): string {
  const ticks = backticksFor(code, 1);
  return code.startsWith('`') || code.endsWith('`') ? `${ticks} ${code} ${ticks}` : ticks + code + ticks;
}

/** An address that Markdown links by itself, and ends in the right place. */
const BARE_URL = /^https?:\/\/[a-z\d][\w.:/?#@%+=&-]*[a-z\d/]$/i;

/** The format that reaches furthest from `start`, so that formats nest with the fewest delimiters. */
function widestNotation(
  segments: Segment[],
  start: number,
  open: number,
): { notation: Notation; end: number } | undefined {
  const first = segments[start];
  const waiting = (first?.formats ?? 0) & ~open;
  let widest: { notation: Notation; end: number } | undefined;
  for (const notation of waiting ? NOTATIONS : []) {
    if (!(waiting & notation.format)) continue;
    let end = start + 1;
    // Nothing can be written inside a code span.
    if (notation.format === Format.code) return widest ?? { notation, end };
    while (
      (segments[end]?.formats ?? 0) & notation.format &&
      (notation.format !== LINK || segments[end]?.href === first?.href)
    )
      end++;
    if (!widest || end > widest.end) widest = { notation, end };
  }
  return widest;
}

function render(segments: Segment[], open: number, escapeText: Escape): string {
  const parts: string[] = [];
  const add = (part: string): unknown => part && parts.push(part);
  for (let start = 0, segment = segments[0]; segment; segment = segments[start]) {
    const widest = widestNotation(segments, start, open);
    if (!widest) {
      const next = segments[++start];
      const text = segment.atom ? segment.text : escapeText(segment.text);
      add(next?.atom || (next?.formats ?? 0) & LINK & ~open ? text.replace(/!$/, '\\!') : text);
      continue;
    }
    const { notation, end } = widest;
    const group = segments.slice(start, end);
    const whole = notation.format === Format.code ? segment.text : render(group, open | notation.format, escapeText);
    const inner = whole.trim();
    const trailing = whole.slice(whole.trimEnd().length);
    const address = group.length === 1 && segment.formats === (open | LINK) ? segment.text.trim() : '';
    start = end;
    add(inner ? whole.slice(0, whole.length - whole.trimStart().length) : whole);
    if (!inner) continue;
    const before = lastOf(parts.at(-1) ?? '');
    const after = firstOf(trailing || (segments[end]?.text ?? ''));
    if (notation.format === Format.code) add(before === '`' ? `<code>${escapeText(inner)}</code>` : codeSpan(inner));
    else if (notation.format !== LINK) add(enclose(notation, inner, before, after, open));
    else if (inner === segment.href && !open && BARE_URL.test(inner) && !(before + after).trim()) add(inner);
    else if (address === segment.href && /^[a-z][a-z\d+.-]{1,31}:[^\s<>]*$/i.test(address)) add(`<${address}>`);
    else add(`[${inner}](${linkTarget(segment.href ?? '')})`);
    add(trailing);
  }
  return parts.join('');
}

/** LaTeX is written back as it stands, so a stretch that has gained markup or a backslash must not pass for LaTeX. */
function renderLine(segments: Segment[], escapeText: Escape): string {
  const markdown = render(segments, 0, escapeText);
  const typed = new Set(markdown.includes('$') ? segments.flatMap(({ text }) => text.match(LATEX) ?? []) : []);
  const isSafe = (markdown.match(LATEX) ?? []).every((latex) => typed.has(latex));
  return isSafe ? markdown : render(segments, 0, (text) => escapeText(text).replaceAll('$', '\\$'));
}

/**
 * A paragraph's lines as Markdown, without blank ones at either end. Indentation by no-break spaces is kept. Where it
 * `sharesLine` with others, as in a cell, any of its delimiters could find a partner in them.
 */
export function inlineMarkdown(runs: Run[], sharesLine: boolean): string[] {
  const lines = linesOf(runs);
  let formats = 0;
  let text = '';
  const indents = lines.map((line) => {
    const indent = line[0]?.text.match(/^\u00a0[\u00a0 ]*/)?.[0].length ?? 0;
    for (const segment of line) {
      segment.text = visible(segment.text);
      formats |= segment.formats | (segment.atom ? LINK : 0);
      if (!segment.atom) text += segment.text;
    }
    text += '\n';
    return '\u00a0'.repeat(indent);
  });
  const markup = formats
    ? NOTATIONS.map((notation) => (formats & notation.format ? notation.delimiter : '')).join('')
    : '';
  const escapeText = escaperFor(text, sharesLine ? '*_~=`[' : markup);
  const rendered = lines.map((line, index) => {
    const markdown = renderLine(line, escapeText).trim();
    return markdown && indents[index] + markdown;
  });
  return rendered.slice(rendered.findIndex(Boolean), rendered.findLastIndex(Boolean) + 1);
}
