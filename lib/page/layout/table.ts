import { type Element, isTag } from 'domhandler';
import { backgroundOf, styleOf } from '../model/style.ts';
import { type Column, fitColumns } from './columns.ts';
import { type Frame, facing } from './frame.ts';
import { lengthOf } from './lengths.ts';
import type { Piece } from './pieces.ts';
import { styleInside, type TextStyle } from './text-style.ts';

/** Lays a cell's content out from `top`, and says how far it reaches. */
type FlowCell = (cell: Element, frame: Frame, top: number, pieces: Piece[]) => { right: number; bottom: number };
type Cell = { element: Element; text: TextStyle };

/** OneNote's padding of 3pt and 2pt, and half a border. */
const PADDING = { x: 4.5, y: 3.17 };
/** Without this, measuring a cell would measure the tables inside it again at every level. */
const measured = new WeakMap<Element, Column[]>();

function rowsOf(parent: Element, around: TextStyle): Cell[][] {
  const children = parent.children.filter(isTag);
  const cells = children.filter(({ name }) => name === 'td' || name === 'th');
  if (cells.length > 0) return [cells.map((element) => ({ element, text: around }))];
  return children.flatMap((child) => rowsOf(child, styleInside(child, styleOf(child), around)));
}

const statedWidth = (element: Element) => lengthOf(styleOf(element).get('width') ?? element.attribs.width) || undefined;

function measureColumns(rows: Cell[][], flowCell: FlowCell): Column[] {
  const columns: Column[] = [];
  for (const row of rows) {
    for (const [index, { element, text }] of row.entries()) {
      const { stated = statedWidth(element), wanted = 0 } = columns[index] ?? {};
      const cell = { x: 0, width: Infinity };
      const right = stated ?? flowCell(element, { ...cell, text, cell }, 0, []).right;
      columns[index] = { stated, wanted: Math.max(wanted, Math.ceil(right + 2 * PADDING.x + 1)) };
    }
  }
  return columns;
}

export function layOutTable(table: Element, frame: Frame, top: number, pieces: Piece[], flowCell: FlowCell) {
  const rows = rowsOf(table, frame.text);
  const columns = measured.get(table) ?? measureColumns(rows, flowCell);
  measured.set(table, columns);
  const widths = fitColumns(columns, statedWidth(table) ?? frame.width);
  const total = widths.reduce((sum, width) => sum + width, 0);
  const right = facing(frame, { x: frame.x, y: top, width: total, height: 0 }).x + total;
  const tableBorder = styleOf(table).get('border') ?? table.attribs.border ?? '0';
  let y = top;
  // An endless frame is a cell being measured, which needs only this table's width.
  for (const row of frame.width === Infinity ? [] : rows) {
    let [x, bottom] = [frame.x, y];
    const boxes = row.map(({ element, text }, index) => {
      const box = facing(frame, { x, y, width: widths[index] ?? 0, height: 0 });
      const style = styleOf(element);
      const bordered = !/^(0(?![.\d]*[1-9])|none)/.test(style.get('border') ?? tableBorder);
      pieces.push({ kind: 'rectangle', box, fill: backgroundOf(style) ?? text.highlight, bordered });
      const cell = { x: box.x + PADDING.x, width: box.width - 2 * PADDING.x };
      const inside = { ...cell, text, cell };
      bottom = Math.max(bottom, flowCell(element, inside, y + PADDING.y, pieces).bottom + PADDING.y);
      x += box.width;
      return box;
    });
    for (const box of boxes) box.height = bottom - y;
    y = bottom;
  }
  return { right, bottom: y };
}
