import type { Element } from 'domhandler';
import { Failure } from '../../platform/errors.ts';
import { distinctTags, isCheckbox, type Tag, takeTags } from '../model/tags.ts';
import type { Run } from '../read/blocks.ts';
import { Format } from '../read/formats.ts';
import { QUOTE_STYLE, RULE } from '../write/allowlist.ts';
import { allowedBlocks, flattened } from '../write/build.ts';
import { cellsOfRow, inlineMarkdownToHtml } from '../write/from-markdown.ts';

/** What the start and end of a line of Markdown say about its paragraph. */
export interface Shape {
  indent: number;
  list: 'ul' | 'ol' | undefined;
  heading: number;
  tags: Tag[];
  /** Whether list items are nested under it. */
  isParent?: boolean;
}

/** A paragraph or table row as the caller wrote it. */
export interface Draft {
  source: string;
  shape: Shape;
  runs: Run[];
  cells?: string[];
  /** A row with a line of dashes under it. */
  startsTable?: boolean;
  /** The element that it was before the edit moved it, whose look it keeps. */
  origin?: Element;
}

interface Reading {
  /** Whether a single line end starts a paragraph, and not a new line in the same one. */
  lineIsParagraph: boolean;
  codeLineIsParagraph?: boolean;
  /** Whether the text starts in the middle of a paragraph, where a dash or number is no list marker. */
  midLine?: boolean;
  /** Whether headings, lists, tables and fences are left as text, as they are in a table cell. */
  inlineOnly?: boolean;
  /** Text that is not Markdown: up to a closing fence, or all of it. */
  literal?: 'fenced' | 'all' | undefined;
}

export const NO_SHAPE: Shape = { indent: 0, list: undefined, heading: 0, tags: [] };
/** A to-do with nothing under it needs no list, and so shows no bullet beside its checkbox. */
export const isFlatTodo = ({ list, tags, isParent }: Shape): boolean =>
  list === 'ul' && tags.some(isCheckbox) && !isParent;

const PREFIX = /^([ \t]*)(?:([-+*])(?:[ \t]+|$)|(\d{1,9})[.)](?:[ \t]+|$))*(?:(#{1,6})(?:[ \t]+|$))?/;
const FENCE = /^[ \t]*(`{3,}(?=[^`]*$)|~{3,})/;
const RULE_LINE = /^ {0,3}([-*_])(?: *\1){2,} *$/;
const QUOTE_MARK = /^ {0,3}>(?: |$)/;
export const DASHES = /^[ \t]*\|(?=.*---)[-|: \t]+$/;

const literalRuns = (text: string, formats = 0): Run[] =>
  text.split(/(\n)/).map((part) => ({ text: part, formats, href: undefined, wrappers: [] }));

export const literalDraft = (source: string, formats = 0): Draft => ({
  source,
  shape: NO_SHAPE,
  runs: literalRuns(source, formats),
});

function inlineOf(markdown: string): { runs: Run[]; tags: Tag[] } {
  if (!/[\\*_~=`[<&:]/.test(markdown)) return { runs: literalRuns(markdown), tags: [] };
  // The full stops make a paragraph of text that would otherwise be too blank to count as one.
  const blocks = allowedBlocks(`<p>.${inlineMarkdownToHtml(markdown.trim())}.</p>`);
  const [only, other] = blocks;
  if (only?.kind !== 'paragraph' || other) {
    throw new Failure(
      'unsupported',
      'An edit takes Markdown, not HTML paragraphs, lists or tables. For text in a table inside a table, quote only the words.',
    );
  }
  const runs = only.runs.map((run, index) => {
    const text = run.text.slice(index === 0 ? 1 : 0, index === only.runs.length - 1 ? -1 : undefined);
    return flattened({ ...run, text }, new Map(), 0);
  });
  const edge = (text: string): Run[] => (text ? literalRuns(text) : []);
  const leading = markdown.slice(0, markdown.length - markdown.trimStart().length);
  return { runs: [...edge(leading), ...runs, ...edge(markdown.slice(markdown.trimEnd().length))], tags: only.tags };
}

function paragraphDraft(lines: string[], prefix: 'none' | 'box' | 'all'): Draft {
  const source = lines.join('\n');
  if (prefix === 'all' && RULE_LINE.test(source)) return { ...literalDraft(RULE), source };
  if (prefix === 'all' && QUOTE_MARK.test(source)) {
    const quote = lines.map((line) => line.replace(QUOTE_MARK, '')).join('\n');
    return { source, shape: NO_SHAPE, runs: inlineOf(`<span style="${QUOTE_STYLE}">${quote}</span>`).runs };
  }
  const [marker = '', indent = '', bullet, number, hashes = ''] = (prefix === 'all' && source.match(PREFIX)) || [];
  const body = source.slice(marker.length).replace(/\n[ \t]+/g, '\n');
  const { tags, rest } = takeTags(prefix === 'none' ? body.replace(/^\[[ xX]\]\s/, '\\$&') : body);
  const inline = inlineOf(rest);
  const list = number ? 'ol' : bullet ? 'ul' : undefined;
  const shape: Shape = {
    indent: indent.replaceAll('\t', '    ').length,
    list,
    heading: hashes.length,
    tags: distinctTags([...tags, ...inline.tags]),
  };
  return { source, shape, runs: inline.runs };
}

/** Whether a line ends the paragraph that began with `opening`, though no blank line comes between. */
const startsBlock = (line: string, opening: string): boolean =>
  /\S/.test(line.match(PREFIX)?.[0] ?? '') ||
  /^#{1,6} /.test(opening) ||
  RULE_LINE.test(line) ||
  RULE_LINE.test(opening) ||
  (QUOTE_MARK.test(line) && !QUOTE_MARK.test(opening));

/** Splits Markdown into paragraphs and rows. A blank line at either end gives an empty draft there. */
export function draftsOf(markdown: string, reading: Reading): Draft[] {
  const drafts: Draft[] = [];
  let fence = reading.literal === 'fenced' ? '```' : undefined;
  let lines: string[] = [];
  const flush = (): void => {
    const source = lines.join('\n');
    if (lines.length === 0) return;
    if (fence || reading.literal === 'all') drafts.push(literalDraft(source, fence ? Format.code : 0));
    else
      drafts.push(
        paragraphDraft(lines, reading.midLine && drafts.length === 0 ? 'none' : reading.inlineOnly ? 'box' : 'all'),
      );
    lines = [];
  };
  const all = markdown.split('\n');
  all.forEach((line, index) => {
    const isMarkup = !reading.inlineOnly && reading.literal !== 'all' && !(reading.midLine && index === 0);
    const ticks = isMarkup ? line.match(FENCE)?.[1] : undefined;
    const last = drafts.at(-1);
    if (ticks && (!fence || (ticks.startsWith(fence) && line.trim() === ticks))) {
      flush();
      fence = fence ? undefined : ticks;
    } else if (fence) {
      if (reading.codeLineIsParagraph) flush();
      if (line.trim() || lines.length > 0) lines.push(line);
    } else if (!line.trim() && index > 0 && index < all.length - 1) flush();
    else if (isMarkup && last?.cells && lines.length === 0 && DASHES.test(line)) last.startsTable = true;
    else if (isMarkup && /^[ \t]*\|/.test(line)) {
      flush();
      drafts.push({ source: line.trim(), shape: NO_SHAPE, runs: [], cells: cellsOfRow(line) });
    } else {
      const isBox = reading.literal !== 'all' && /^\[[ xX]\] /.test(line);
      if (reading.lineIsParagraph || isBox || (isMarkup && startsBlock(line, lines[0] ?? ''))) flush();
      lines.push(line);
    }
  });
  flush();
  drafts.forEach(({ shape }, index) => {
    const next = drafts[index + 1]?.shape;
    if (shape.list && next?.list && next.indent > shape.indent + 1) shape.isParent = true;
  });
  return drafts;
}
