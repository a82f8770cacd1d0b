// A draft is a paragraph or a table row as the caller of an edit wrote it, before it is put on the page.
import { type Element, isTag } from 'domhandler';
import { Failure } from '../../platform/errors.ts';
import { distinctTags, isCheckbox, type Tag, takeTags } from '../model/tags.ts';
import type { Run } from '../read/blocks.ts';
import { escapeBox } from '../read/escape.ts';
import { Format } from '../read/formats.ts';
import { QUOTE_STYLE } from '../write/allowlist.ts';
import { allowedBlocks, flattened } from '../write/build.ts';
import { inlineMarkdownToHtml, type LinkDefinitions } from '../write/from-markdown.ts';
import { referenceIn } from '../write/sources.ts';

/** What the start and end of a line of Markdown say about its paragraph. */
export interface Shape {
  /** The column of an item's marker, or of any other text inside an item. */
  indent: number;
  list: 'ul' | 'ol' | undefined;
  /** The number that an item was written with. It counts only where the item starts a new list. */
  number?: number | undefined;
  /** The CSS that gives an item a letter or Roman numeral. It too counts only in a new list. */
  markerStyle?: string;
  heading: number;
  tags: Tag[];
  /** Whether an item holds more than this paragraph. */
  isParent?: boolean;
}

export interface Draft {
  /** Its Markdown in one spelling, which is the same for two drafts that say the same. */
  source: string;
  shape: Shape;
  runs: Run[];
  inCodeBlock?: boolean;
  /** The Markdown of a row's cells. */
  cells?: string[];
  /** For a header row, the line of dashes under it. */
  dashes?: string;
  /** What the links in `cells` may refer to. */
  definitions?: LinkDefinitions;
  /** The element that it was before the edit moved it, whose look it keeps. */
  origin?: Element | undefined;
}

export const NO_SHAPE: Shape = { indent: 0, list: undefined, heading: 0, tags: [] };

/** A to-do with nothing under it needs no list, and so shows no bullet beside its checkbox. */
export const isFlatTodo = ({ list, tags, isParent }: Shape): boolean =>
  list === 'ul' && tags.some(isCheckbox) && !isParent;

function literalRuns(text: string, formats = 0): Run[] {
  const parts = text.split(/(\n)/).filter(Boolean);
  return parts.map((part) => ({ text: part, formats, href: undefined, wrappers: [] }));
}

/** A paragraph of text that is not Markdown. */
export function literalDraft(source: string, formats = 0): Draft {
  return { source, shape: NO_SHAPE, runs: literalRuns(source, formats) };
}

export const codeDraft = (code: string, inCodeBlock = true): Draft => ({
  ...literalDraft(code, Format.code),
  inCodeBlock,
});

/**
 * Reading numbers a picture or file by its place. One that is written shows its source instead, so that a quoted
 * `image-2` is the page's own, and a new picture is like none of them.
 */
function withOwnSource(run: Run, { markdown, node }: NonNullable<Run['atom']>): Run {
  const source = isTag(node) ? (node.attribs.src ?? node.attribs.data ?? '') : '';
  const label = markdown.slice(0, markdown.lastIndexOf('('));
  return { ...run, wrappers: [], atom: { node, markdown: `${label}(${referenceIn(source) ? source : 'new'})` } };
}

function markedUpRuns(html: string): { runs: Run[]; tags: Tag[] } {
  // The full stops make a paragraph of text that would otherwise be too blank to count as one.
  const [only, other] = allowedBlocks(`<p>.${html}.</p>`);
  if (only?.kind !== 'paragraph' || other) {
    throw new Failure(
      'unsupported',
      'An edit takes Markdown, not HTML paragraphs, lists or tables. For text in a table inside a table, quote only the words.',
    );
  }
  const runs = only.runs.map((run, index) => {
    const start = index === 0 ? 1 : 0;
    const end = index === only.runs.length - 1 ? -1 : undefined;
    return run.atom
      ? withOwnSource(run, run.atom)
      : flattened({ ...run, text: run.text.slice(start, end) }, new Map(), 0);
  });
  return { runs, tags: only.tags };
}

interface Setting {
  shape: Shape;
  takesBox: boolean;
  inQuote?: boolean;
  definitions?: LinkDefinitions;
}

/** White space at either end is kept, since the text may be only a part of a paragraph. */
function inlineOf(markdown: string, { inQuote, definitions }: Setting): { runs: Run[]; tags: Tag[] } {
  const core = markdown.trim();
  const isPlain = !inQuote && !/[\\*_~=`[<&:\n]/.test(core);
  if (isPlain) return { runs: literalRuns(markdown), tags: [] };
  const html = inlineMarkdownToHtml(core, definitions);
  const { runs, tags } = markedUpRuns(inQuote ? `<span style="${QUOTE_STYLE}">${html}</span>` : html);
  const leading = markdown.slice(0, markdown.length - markdown.trimStart().length);
  const trailing = markdown.slice(leading.length + core.length);
  return { runs: [...literalRuns(leading), ...runs, ...literalRuns(trailing)], tags };
}

/** A paragraph, from the Markdown that follows its list marker or hashes. */
export function paragraphDraft(markdown: string, setting: Setting): Draft {
  const { tags, rest } = takeTags(setting.takesBox ? markdown : escapeBox(markdown));
  const inline = inlineOf(rest, setting);
  const shape = { ...setting.shape, tags: distinctTags([...tags, ...inline.tags]) };
  const marker = shape.list ? { ul: '- ', ol: '1. ' }[shape.list] : '';
  const prefix = ' '.repeat(shape.indent) + (setting.inQuote ? '>' : '') + marker + '#'.repeat(shape.heading);
  return { source: prefix + markdown, shape, runs: inline.runs };
}
