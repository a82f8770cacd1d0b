import { type ChildNode, cloneNode, type Element, isTag } from 'domhandler';
import { append, findOne, prepend } from 'domutils';
import { Failure } from '../../platform/errors.ts';
import { styleOf } from '../model/style.ts';
import { element, setChildren } from '../model/xhtml.ts';
import type { Row } from '../read/blocks.ts';
import { allowedBlocks, buildBlocks } from '../write/build.ts';
import { BREAK, type LinkDefinitions, markdownToHtml } from '../write/from-markdown.ts';
import { styled } from '../write/runs.ts';
import { cellsOfRow, rowOfCells } from '../write/table-rows.ts';
import { pairLines } from './align.ts';
import type { Draft } from './drafts.ts';
import type { Editor } from './editor.ts';
import { cellDraftsOf, draftsOf, isAmongLetters } from './excerpt.ts';
import type { Side } from './inserter.ts';
import { quotedParagraph, reconcile, type Unit } from './reconcile.ts';

type Cell = Row['cells'][number];

/** A cell as the caller wrote it. */
interface CellDraft {
  source: string;
  definitions: LinkDefinitions;
}

const cellDrafts = ({ cells = [], definitions }: Draft): CellDraft[] =>
  cells.map((source) => ({ source, definitions }));

function cellContent({ source, definitions }: CellDraft): ChildNode[] {
  const html = markdownToHtml(`${rowOfCells([source])}\n|---|`, definitions);
  const cell = findOne(({ name }) => name === 'td', buildBlocks(allowedBlocks(html)));
  return cell?.children ?? [];
}

/** A new cell has its neighbour's borders, width and alignment, but not its shading, which may be a header's. */
function newCell(written: CellDraft, model: Cell | undefined): Element {
  const style = model ? styleOf(model.element) : new Map<string, string>();
  style.delete('background-color');
  return element('td', styled(style), cellContent(written));
}

function editCell(editor: Editor, cell: Cell, quoted: string, written: CellDraft): void {
  if (cell.blocks.some(({ kind }) => kind === 'table')) {
    throw new Failure(
      'unsupported',
      'For text in a table inside a table, quote only the words to change. Nothing was written.',
    );
  }
  const places = editor.placesIn(cell.blocks);
  if (places.length === 0) {
    editor.claim(cell.element);
    // Comments stay, so that a cell which holds only ink is still refused.
    const comments = cell.element.children.filter(({ type }) => type === 'comment');
    editor.later(() => editor.changes.touch(setChildren(cell.element, [...comments, ...cellContent(written)])));
    return;
  }
  const hasBlocks = places.some(({ item, paragraph }) => item || paragraph.heading);
  const parse = hasBlocks ? draftsOf : cellDraftsOf;
  const surroundings = { boxesAnywhere: true, amongLetters: isAmongLetters(places), definitions: written.definitions };
  const several = places.length > 1;
  const units = places.map((place) => {
    const shown = several ? editor.markdown.text.slice(place.start, place.end).replaceAll('\\|', '|') : quoted;
    const indent = shown.length - shown.trimStart().length;
    return quotedParagraph(editor, place, parse(shown.replace(BREAK, '\n'), { ...surroundings, indent })[0]);
  });
  const hasBreaks = places.some(({ paragraph }) => paragraph.runs.some(({ text }) => text === '\n'));
  const lineIsParagraph = several && !hasBreaks;
  reconcile(units, parse(written.source.replace(BREAK, '\n'), { ...surroundings, lineIsParagraph }));
}

function addBeside(editor: Editor, node: Element, beside: Element, put: typeof append): void {
  editor.later(() => {
    put(beside, node);
    editor.changes.added(node);
  });
}

function editRow(editor: Editor, row: Row, quoted: string[], written: CellDraft[]): void {
  const sources = written.map(({ source }) => source);
  const inPlace = new Map(quoted.map((_, index) => [index, index]));
  const pairs = quoted.length === written.length ? inPlace : pairLines(quoted, sources);
  const kept = new Set(pairs.values());
  row.cells.forEach((cell, index) => {
    if (!kept.has(index)) editor.removeCells(cell.element, [cell]);
  });
  let previous: Element | undefined;
  written.forEach((draft, at) => {
    const index = pairs.get(at) ?? -1;
    const cell = row.cells[index];
    if (cell) {
      if (quoted[index] !== draft.source) editCell(editor, cell, quoted[index] ?? '', draft);
      previous = cell.element;
      return;
    }
    const added = newCell(draft, row.cells[at] ?? row.cells.at(-1));
    if (previous) addBeside(editor, added, previous, append);
    else if (row.cells[0]) addBeside(editor, added, row.cells[0].element, prepend);
    previous = added;
  });
}

/** A row that has moved keeps its look, and a new one takes that of its neighbour. */
function newRow(draft: Draft, neighbour: Row): Element {
  if (draft.origin) return cloneNode(draft.origin, true);
  const cells = cellDrafts(draft).map((cell, index) => newCell(cell, neighbour.cells[index]));
  return element('tr', {}, cells);
}

/** Splits drafts that go beside a row into the rows that join its table, and the rest. */
function splitJoining(side: Side, drafts: Draft[]): { joining: Draft[]; rest: Draft[] } {
  if (side === 'before') {
    const cut = drafts.findLastIndex(({ cells }) => !cells) + 1;
    return { joining: drafts.slice(cut), rest: drafts.slice(0, cut) };
  }
  const firstOther = drafts.findIndex(({ cells, dashes }) => !cells || dashes);
  const cut = firstOther < 0 ? drafts.length : firstOther;
  return { joining: drafts.slice(0, cut), rest: drafts.slice(cut) };
}

/** Text goes above or below the table, whichever leaves the rows that remain together. */
function insertBesideTable(editor: Editor, table: Element, row: Row, side: Side, drafts: Draft[]): void {
  const rows = editor.markdown.rows.map((place) => place.row.element);
  const siblings = rows.filter(({ parent }) => parent === row.element.parent);
  const cut = siblings.indexOf(row.element) + (side === 'after' ? 1 : 0);
  const remains = (other: Element): boolean => !editor.isClaimed(other);
  const hasRowsAbove = siblings.slice(0, cut).some(remains);
  if (hasRowsAbove && siblings.slice(cut).some(remains)) {
    throw new Failure(
      'invalid',
      'The edit would put text between the rows of a table. Nothing was written. Start each row with |, and write a line break in a cell as <br>.',
    );
  }
  editor.insert(table, hasRowsAbove ? 'after' : 'before', drafts);
}

/** A row of an outermost table, and the line of Markdown that quotes it. */
export function quotedRow(editor: Editor, row: Row, line: string): Unit {
  let table = row.element;
  while (table.name !== 'table' && table.parent && isTag(table.parent)) table = table.parent;
  const quoted = cellsOfRow(line);
  const key = rowOfCells(quoted);
  const checkWidth = ({ cells }: Draft): void => {
    if (cells?.length !== row.cells.length) editor.requireRectangular(table);
  };
  return {
    key,
    takes: ({ cells }) => !!cells,
    edit(draft) {
      if (draft.source === key) return undefined;
      checkWidth(draft);
      editRow(editor, row, quoted.slice(0, row.cells.length), cellDrafts(draft));
      return undefined;
    },
    remove: () => editor.removeCells(row.element, row.cells),
    move: (draft) => ({ ...draft, origin: row.element }),
    join(side, drafts) {
      const { joining, rest } = splitJoining(side, drafts);
      let previous = row.element;
      for (const draft of joining) {
        checkWidth(draft);
        const added = newRow(draft, row);
        if (side === 'after') addBeside(editor, added, previous, append);
        else addBeside(editor, added, row.element, prepend);
        previous = added;
      }
      return rest;
    },
    insert: (side, drafts) => editor.later(() => insertBesideTable(editor, table, row, side, drafts)),
  };
}
