import { type ChildNode, type Element, isTag, type ParentNode } from 'domhandler';
import { Failure } from '../../platform/errors.ts';
import { parsePage } from '../model/parse.ts';
import { styleOf } from '../model/style.ts';
import { isCheckbox, setTags } from '../model/tags.ts';
import { element } from '../model/xhtml.ts';
import { type Block, type Item, isBlank, PageContent, type Paragraph, type Row, type Run } from '../read/blocks.ts';
import { FORMAT_STYLES, Format } from '../read/formats.ts';
import { applyAllowlist, TEXT_STYLES } from './allowlist.ts';
import { withSvgAsImages } from './media.ts';
import { formatStyle, nodesOfRuns, styled } from './runs.ts';

/** Without margins of its own, a paragraph gets 5.5pt above and below. */
export const TIGHT = [
  ['margin-top', '0pt'],
  ['margin-bottom', '0pt'],
] as const;
const HEADER_SHADE = '#f2f2f2';
const MAX_CELLS = 200_000;

/** The content of HTML from outside, after the allowlist. */
export function allowedBlocks(html: string): Block[] {
  const document = parsePage(withSvgAsImages(html));
  applyAllowlist(document);
  return new PageContent(document).blocks;
}

function ancestry(node: ParentNode | null): Element[] {
  return node && isTag(node) ? [...ancestry(node.parent), node] : [];
}

function picked(sources: readonly Element[], properties: RegExp): Map<string, string> {
  return new Map(sources.flatMap((source) => [...styleOf(source)]).filter(([property]) => properties.test(property)));
}

/** One span a run, as OneNote itself writes text: it holds the fonts and colours of everything around the run. */
export function flattened(run: Run, inherited: ReadonlyMap<string, string>, around: number): Run {
  if (run.wrappers.length === 0 && inherited.size === 0 && run.formats === around) return run;
  const style = new Map([...inherited, ...picked(run.wrappers, TEXT_STYLES)]);
  for (const { property } of FORMAT_STYLES) if (/weight|style|decoration/.test(property)) style.delete(property);
  for (const [property, value] of formatStyle(around, run.formats))
    if (!style.has(property)) style.set(property, value);
  const cite = run.wrappers.some((wrapper) => wrapper.name === 'cite') ? [element('cite')] : [];
  return { ...run, wrappers: run.atom ? [] : [...cite, element('span', styled(style))] };
}

/** Without the white space at either end. Code keeps its indentation. */
function trimmedRuns(runs: Run[], isCode: boolean): Run[] {
  const first = runs.findIndex((run) => (isCode ? run.text && run.text !== '\n' : !isBlank(run)));
  const shown = runs.slice(first, runs.findLastIndex((run) => !isBlank(run)) + 1);
  return shown.map((run, index) => {
    const text = index === 0 && !isCode ? run.text.replace(/^[ \t]+/, '') : run.text;
    return { ...run, text: index === shown.length - 1 ? text.trimEnd() : text };
  });
}

function paragraphElement(paragraph: Paragraph, isNested: boolean): Element {
  const { heading, tags } = paragraph;
  const ancestors = ancestry(paragraph.holder);
  const textBlocks = ancestors.filter(({ name }) => /^(p|h\d|li)$/.test(name));
  const inherited = new Map([
    ...picked(ancestors, /^(color|font-size|font-family)$/),
    ...picked(textBlocks, /^background-color$/),
  ]);
  const ownFormats = paragraph.formats & Format.code;
  const runs = trimmedRuns(paragraph.runs, !!ownFormats).map((run) => flattened(run, inherited, ownFormats));

  // A cell keeps its alignment itself.
  const exceptCells = ancestors.filter(({ name }) => !/^t[dh]$/.test(name));
  const isTight = !heading && (isNested || tags.some(isCheckbox));
  const margins = isTight ? TIGHT : [];
  const style = new Map([...formatStyle(0, ownFormats), ...picked(exceptCells, /^text-align$/), ...margins]);
  const built = element(heading ? `h${heading}` : 'p', styled(style), nodesOfRuns(runs, ownFormats));
  setTags(built, paragraph.tags);
  const [only] = built.children;
  if (built.children.length > 1 || !only || !isTag(only) || !/^(img|object)$/.test(only.name)) return built;
  setTags(only, paragraph.tags);
  return only;
}

/** The content of a list item or cell: bare text where that says it all. */
function contentOf(blocks: Block[]): ChildNode[] {
  const nodes = buildBlocks(blocks, true);
  const [only] = nodes;
  const isPlain = only?.name === 'p' && !only.attribs['data-tag'] && styleOf(only).size === TIGHT.length;
  return nodes.length === 1 && isPlain ? only.children : nodes;
}

const isLoneTodo = ({ blocks, number }: Item): boolean => {
  const [only, ...others] = blocks.filter((block) => block.kind !== 'gap');
  return number === undefined && others.length === 0 && only?.kind === 'paragraph' && only.tags.some(isCheckbox);
};

/**
 * Graph ignores a tag on an `li` in a list, so tags go on a `p`. A to-do that is not nested and has nothing nested
 * under it leaves the list altogether, and shows a checkbox with no bullet beside it.
 */
function listElements(items: Item[], nested: boolean): Element[] {
  const elements: Element[] = [];
  let list: Element | undefined;
  let expected = 1;
  for (const item of items) {
    if (!nested && isLoneTodo(item)) {
      elements.push(...buildBlocks(item.blocks, true));
      list = undefined;
      continue;
    }
    const content = contentOf(item.blocks);
    if (content.length === 0) continue;
    const { number } = item;
    const value = number !== undefined && number !== expected ? String(number) : undefined;
    expected = (number ?? 0) + 1;
    if (!list) {
      list = element(number === undefined ? 'ul' : 'ol', value ? { start: value } : {});
      elements.push(list);
    }
    const style = picked(ancestry(item.element ?? null).slice(-2), /^list-style-type$/);
    const li = element('li', { ...styled(style), ...(value && { value }) }, content);
    li.parent = list;
    list.children.push(li);
  }
  return elements;
}

function cellElement(table: Element, row: Row, { element: cell, blocks }: Row['cells'][number]): Element {
  const style = new Map<string, string>(cell.name === 'th' ? [['background-color', HEADER_SHADE]] : []);
  const shared = picked([table, row.element, cell], /^(background-color|text-align)$/);
  for (const [property, value] of [...shared, ...picked([cell], /^width$/)]) style.set(property, value);
  return element('td', styled(style), contentOf(blocks));
}

/** OneNote has no merged cells, so each becomes a cell followed by empty ones. */
function tableElement(source: Element, rows: Row[]): Element {
  const grid: (Element | undefined)[][] = rows.map(() => []);
  let columns = 0;
  let covered = 0;
  rows.forEach((row, y) => {
    const line = grid[y] ?? [];
    let x = 0;
    for (const cell of row.cells) {
      while (line[x]) x++;
      const { colspan, rowspan } = cell.element.attribs;
      const width = Number(colspan) || 1;
      const spannedLines = grid.slice(y, y + (Number(rowspan) || 1));
      columns = Math.max(columns, x + width);
      covered += width * spannedLines.length;
      if (Math.max(covered, columns * rows.length) > MAX_CELLS) {
        throw new Failure('too-large', `A table may have at most ${MAX_CELLS.toLocaleString('en')} cells.`);
      }
      for (const spanned of spannedLines) {
        for (let column = x; column < x + width; column++) spanned[column] = element('td');
      }
      line[x] = cellElement(source, row, cell);
    }
  });
  const filled = grid.map((line) => Array.from({ length: columns }, (_, x) => line[x] ?? element('td')));
  const rowElements = filled.map((cells) => element('tr', {}, cells));
  return element('table', { border: source.attribs.border === '0' ? '0' : '1' }, rowElements);
}

/** Two of these in a row would run together as one. */
const isListing = (block: Block | undefined): boolean =>
  block?.kind === 'paragraph' && isTag(block.holder) && block.holder.name === 'pre';

/** Builds blocks afresh out of the few elements that OneNote keeps. */
export function buildBlocks(blocks: Block[], nested = false): Element[] {
  const elements = blocks.flatMap((block, index) => {
    if (block.kind === 'gap') return block.isLine ? [element('br')] : [];
    if (block.kind === 'list') return listElements(block.items, nested);
    if (block.kind === 'table') return [tableElement(block.element, block.rows)];
    if (block.runs.every(isBlank)) return [];
    const gap = isListing(block) && isListing(blocks[index - 1]) ? [element('br')] : [];
    return [...gap, paragraphElement(block, nested)];
  });
  const isContent = ({ name }: Element): boolean => name !== 'br';
  return elements.slice(elements.findIndex(isContent), elements.findLastIndex(isContent) + 1);
}
