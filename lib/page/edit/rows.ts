import { type ChildNode, cloneNode, type Element, isTag } from 'domhandler';
import { append, prepend } from 'domutils';
import { Failure } from '../../platform/errors.ts';
import { styleOf } from '../model/style.ts';
import { element, setChildren } from '../model/xhtml.ts';
import type { Row } from '../read/blocks.ts';
import { allowedBlocks, buildBlocks } from '../write/build.ts';
import { BREAK, cellsOfRow, markdownToHtml } from '../write/from-markdown.ts';
import { styled } from '../write/runs.ts';
import { pairLines } from './align.ts';
import { type Draft, draftsOf } from './drafts.ts';
import type { Editor } from './editor.ts';
import { quotedParagraph, reconcile, type Unit } from './reconcile.ts';

type Cell = Row['cells'][number];

function cellContent(source: string): ChildNode[] {
  const [table] = buildBlocks(allowedBlocks(markdownToHtml(`| ${source.replaceAll('|', '\\|')} |\n|---|`)));
  return table && isTag(table) ? (table.children.find(isTag)?.children.find(isTag)?.children ?? []) : [];
}

/** A new cell has its neighbour's borders, width and alignment, but not its shading, which may be a header's. */
function newCell(source: string, model: Cell | undefined): Element {
  const style = model ? styleOf(model.element) : new Map<string, string>();
  style.delete('background-color');
  return element('td', styled(style), cellContent(source));
}

function editCell(editor: Editor, cell: Cell, quoted: string, source: string): void {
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
    editor.later(() => editor.changes.touch(setChildren(cell.element, [...comments, ...cellContent(source)])));
    return;
  }
  const inlineOnly = !places.some(({ item, paragraph }) => item || paragraph.heading);
  const read = (text: string, lineIsParagraph: boolean): Draft[] =>
    draftsOf(text.replace(BREAK, '\n'), { lineIsParagraph, inlineOnly });
  const several = places.length > 1;
  const units = places.map((place) => {
    const shown = several ? editor.markdown.text.slice(place.start, place.end).replaceAll('\\|', '|') : quoted;
    return quotedParagraph(editor, place, read(shown, false)[0]);
  });
  reconcile(
    units,
    read(source, several && !places.some(({ paragraph }) => paragraph.runs.some(({ text }) => text === '\n'))),
  );
}

function addBeside(editor: Editor, node: Element, beside: Element, put: typeof append): void {
  editor.later(() => {
    put(beside, node);
    editor.changes.added(node);
  });
}

function editRow(editor: Editor, row: Row, old: string[], cells: string[]): void {
  const pairs = old.length === cells.length ? new Map(old.map((_, index) => [index, index])) : pairLines(old, cells);
  const kept = new Set(pairs.values());
  row.cells.forEach((cell, index) => {
    if (!kept.has(index)) editor.removeCells(cell.element, [cell]);
  });
  let previous: Element | undefined;
  cells.forEach((text, at) => {
    const index = pairs.get(at) ?? -1;
    const cell = row.cells[index];
    if (cell && old[index] !== text) editCell(editor, cell, old[index] ?? '', text);
    const own = cell?.element ?? newCell(text, row.cells[Math.min(at, row.cells.length - 1)]);
    const beside = previous ?? row.cells[0]?.element;
    if (!cell && beside) addBeside(editor, own, beside, previous ? append : prepend);
    previous = own;
  });
}

/** A row of an outermost table, and the line of Markdown that quotes it. */
export function quotedRow(editor: Editor, row: Row, line: string): Unit {
  let table = row.element;
  while (table.name !== 'table' && table.parent && isTag(table.parent)) table = table.parent;
  const checkWidth = (cells: string[]): void => {
    if (cells.length !== row.cells.length) editor.requireRectangular(table);
  };
  return {
    key: line,
    takes: ({ cells }) => !!cells,
    edit({ cells = [], source }) {
      if (source === line) return undefined;
      checkWidth(cells);
      editRow(editor, row, cellsOfRow(line).slice(0, row.cells.length), cells);
      return undefined;
    },
    remove: () => editor.removeCells(row.element, row.cells),
    move: (draft) => ({ ...draft, origin: row.element }),
    join(side, drafts) {
      const rest = [...drafts];
      const firstOther = [...drafts, undefined].findIndex((draft) => !draft?.cells || draft.startsTable);
      const joining =
        side === 'after'
          ? rest.splice(0, firstOther).reverse()
          : rest.splice(drafts.findLastIndex(({ cells }) => !cells) + 1);
      for (const { cells = [], origin } of joining) {
        checkWidth(cells);
        const added = origin
          ? cloneNode(origin, true)
          : element(
              'tr',
              {},
              cells.map((text, index) => newCell(text, row.cells[index])),
            );
        addBeside(editor, added, row.element, side === 'after' ? append : prepend);
      }
      return rest;
    },
    insert: (side, drafts) =>
      editor.later(() => {
        const rows = editor.markdown.rows
          .map((place) => place.row.element)
          .filter(({ parent }) => parent === row.element.parent);
        const at = rows.indexOf(row.element) + (side === 'after' ? 1 : 0);
        const [above, below] = [rows.slice(0, at), rows.slice(at)].map((part) =>
          part.some((other) => !editor.isClaimed(other)),
        );
        if (above && below) {
          throw new Failure(
            'invalid',
            'The edit would put text between the rows of a table. Nothing was written. Start each row with |, and write a line break in a cell as <br>.',
          );
        }
        editor.insert(table, above ? 'after' : 'before', drafts);
      }),
  };
}
