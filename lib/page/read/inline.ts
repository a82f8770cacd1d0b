// A paragraph's runs as Markdown. Neighbouring runs in one format make a segment, and a notation is how a format is written.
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

/** What stands round a stretch of Markdown. */
interface Surroundings {
  /** The characters on either side, if any. */
  before: string;
  after: string;
  /** The formats that are already open there. */
  open: number;
}

/** Whether Markdown would take this delimiter round `inner` for one. */
function isSeen(delimiter: string, inner: string, { before, after, open }: Surroundings): boolean {
  if (delimiter === '<' || before === delimiter[0]) return false;
  const opens = isWordCharacter(firstOf(inner)) || !isWordCharacter(before);
  const closes = isWordCharacter(lastOf(inner)) || !isWordCharacter(after);
  if (!opens || !closes) return false;
  // Stars that touch the text before them could be taken for the end of the stars around them.
  const insideStars = (open & (Format.bold | Format.italic)) > 0;
  if (delimiter[0] === '*' && insideStars && before.trim()) return false;
  const edges = [before + firstOf(inner), lastOf(inner) + after];
  const multiplies = delimiter === '*' && edges.some((pair) => /\d\d/.test(pair));
  return !multiplies;
}

function enclose({ delimiter, tag }: Notation, inner: string, around: Surroundings): string {
  return isSeen(delimiter, inner, around) ? delimiter + inner + delimiter : `<${tag}>${inner}</${tag}>`;
}

function codeSpan(code: string): string {
  const ticks = backticksFor(code, 1);
  return code.startsWith('`') || code.endsWith('`') ? `${ticks} ${code} ${ticks}` : ticks + code + ticks;
}

/** An address that Markdown links by itself, and ends in the right place. */
const BARE_URL = /^https?:\/\/[a-z\d][\w.:/?#@%+=&-]*[a-z\d/]$/i;

/** An address that Markdown links between angle brackets. */
const AUTOLINK = /^[a-z][a-z\d+.-]{1,31}:[^\s<>]*$/i;

function link(group: Segment[], label: string, { before, after, open }: Surroundings): string {
  const [first] = group;
  const href = first?.href ?? '';
  const standsAlone = !open && !(before + after).trim();
  if (label === href && standsAlone && BARE_URL.test(href)) return href;
  const isPlain = group.length === 1 && first?.formats === (open | LINK);
  if (isPlain && first.text.trim() === href && AUTOLINK.test(href)) return `<${href}>`;
  return `[${label}](${linkTarget(href)})`;
}

/** Where the format that the segment at `start` has comes to an end. */
function endOfFormat(segments: Segment[], start: number, format: number): number {
  const href = segments[start]?.href;
  let end = start + 1;
  for (let next = segments[end]; next; next = segments[++end]) {
    if (!(next.formats & format) || (format === LINK && next.href !== href)) break;
  }
  return end;
}

/** The format that reaches furthest from `start`, so that formats nest with the fewest delimiters. */
function widestNotation(segments: Segment[], start: number, open: number) {
  const unopened = (segments[start]?.formats ?? 0) & ~open;
  if (!unopened) return undefined;
  let widest: { notation: Notation; end: number } | undefined;
  for (const notation of NOTATIONS) {
    if (!(unopened & notation.format)) continue;
    // Nothing can be written inside a code span.
    if (notation.format === Format.code) return widest ?? { notation, end: start + 1 };
    const end = endOfFormat(segments, start, notation.format);
    if (!widest || end > widest.end) widest = { notation, end };
  }
  return widest;
}

/** A segment with no format left to open. */
function unformatted(segment: Segment, next: Segment | undefined, open: number, escapeText: Escape): string {
  const text = segment.atom ? segment.text : escapeText(segment.text);
  // An exclamation point before a bracket would make an image.
  const bracketFollows = next?.atom || (next?.formats ?? 0) & LINK & ~open;
  return bracketFollows ? text.replace(/!$/, '\\!') : text;
}

/** Writes segments that are inside the formats `open`. */
function render(segments: Segment[], open: number, escapeText: Escape): string {
  const parts: string[] = [];
  const add = (part: string): unknown => part && parts.push(part);
  let start = 0;
  for (let segment = segments[0]; segment; segment = segments[start]) {
    const widest = widestNotation(segments, start, open);
    if (!widest) {
      start++;
      add(unformatted(segment, segments[start], open, escapeText));
      continue;
    }
    const { notation, end } = widest;
    const group = segments.slice(start, end);
    start = end;
    const isCode = notation.format === Format.code;
    const whole = isCode ? segment.text : render(group, open | notation.format, escapeText);

    // Spaces at the edges go outside the delimiters.
    const inner = whole.trim();
    const leading = whole.slice(0, whole.length - whole.trimStart().length);
    add(leading);
    if (!inner) continue;
    const trailing = whole.slice(leading.length + inner.length);
    const before = lastOf(parts.at(-1) ?? '');
    const after = firstOf(trailing || (segments[end]?.text ?? ''));
    if (isCode) add(before === '`' ? `<code>${escapeText(inner)}</code>` : codeSpan(inner));
    else if (notation.format === LINK) add(link(group, inner, { before, after, open }));
    else add(enclose(notation, inner, { before, after, open }));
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
  const used = NOTATIONS.filter(({ format }) => formats & format);
  const markup = used.map(({ delimiter }) => delimiter).join('');
  const escapeText = escaperFor(text, sharesLine ? '*_~=`[' : markup);
  const rendered = lines.map((line, index) => {
    const markdown = renderLine(line, escapeText).trim();
    return markdown && indents[index] + markdown;
  });
  return rendered.slice(rendered.findIndex(Boolean), rendered.findLastIndex(Boolean) + 1);
}
