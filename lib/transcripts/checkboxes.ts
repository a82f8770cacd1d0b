// The checkboxes of a transcript, drawn in Markdown or as symbols, wherever on a line they are.
import {
  type Heading,
  headerOf,
  type Line,
  MAX_CELLS,
  MAX_PART,
  parentsOf,
  placeOf,
  type TaggedLine,
} from '../page/read/nesting.ts';

const HEADING = /^(#{1,6}) +(.+)/;
const MARGIN = /^[\s>]*/;
const BULLETS = /^(?:(?:[-*+•◦·–—→]|\(?(?:\d[\d.]{0,7}|[a-z]|[ivx]{2,4})[.)]) +){1,4}/i;
const FORMULA_OR_CODE = /\$[^$\s](?:[^$]{0,200}[^$\s])?\$|`[^`]{1,200}`/g;
/** Not part of a formula or a link: `a[x]`, `[x]^2`, `[x] = 3`, `[x](…)`. */
const BOX = /(?<!= ?)(?:(?<![\p{L}\p{N}\])])\[[ x✓✔]?\]|[☐□◻⬜☑☒✅])(?![\^_(]| ?=)\ufe0f?/giu;
const TICK = /[x✓✔☑☒✅]/iu;
/** In the middle of a sentence, these are more often notation. */
const NOTATION = /^(?:\[x?\]|[□◻])/i;
const SEPARATOR = /[-–—→:：|]\**$/;

/** The boxes in a line or a cell, each with its text, and the `label` that comes before them. */
function boxesIn(content: string): { label: string; boxes: { done: boolean; text: string }[] } {
  const prose = content.replace(FORMULA_OR_CODE, (formula) => '$'.repeat(formula.length));
  const found = [...prose.matchAll(BOX)];
  const texts = [0, ...found.map((box) => box.index + box[0].length)].map((start, index) =>
    content.slice(start, found[index]?.index).trim(),
  );
  const [lead = ''] = texts;
  const isIntroduced = !lead || SEPARATOR.test(lead.slice(-3));
  // As in "milk ☐ eggs ☑", or "Rent: ☐".
  const boxesFollow = lead !== '' && texts.at(-1) === '' && (!isIntroduced || found.length === 1);
  const isTickedOff = boxesFollow && /\[x\]$/i.test(content);
  if (!isIntroduced && !isTickedOff && found.every(([box]) => NOTATION.test(box))) return { label: '', boxes: [] };
  const boxes = found.map(([box], index) => ({
    done: TICK.test(box),
    text: texts[boxesFollow ? index : index + 1] ?? '',
  }));
  return { label: boxesFollow ? '' : lead.slice(0, MAX_PART), boxes };
}

const TO_DO = { tag: 'to-do', checkbox: true };

function checkboxesInTable(lines: string[], headings: Heading[]): TaggedLine[] {
  const rows = lines.map((line) =>
    line
      .split('|')
      .slice(1)
      .map((cell) => cell.replace(/<br ?\/?>/g, ' ').trim()),
  );
  const parsed = rows.map((cells) => cells.map(boxesIn));
  const { hasHeader, isShown } = headerOf(parsed.map((cells) => cells.map(({ boxes }) => boxes.length > 0)));
  const headers = hasHeader ? rows[0] : undefined;
  return parsed.flatMap((cells, row) => {
    const texts = (rows[row] ?? []).slice(0, MAX_CELLS).map((cell) => cell.replace(BOX, '').trim().slice(0, MAX_PART));
    return cells.flatMap(({ label, boxes }, column) => {
      const header = headers?.[column]?.slice(0, MAX_PART) ?? '';
      const otherCells = texts.filter((text, other) => text && other !== column).join(' | ');
      return boxes.map(({ done, text }) => {
        // A box in a cell of its own is for its row.
        const context = [isShown ? header : '', text && otherCells, label];
        return { ...TO_DO, done, text: text || otherCells, ...placeOf(headings, context, [header]) };
      });
    });
  });
}

export function checkboxesIn(transcript: string): TaggedLine[] {
  const checkboxes: TaggedLine[][] = [];
  let headings: Heading[] = [];
  let parents: Line[] = [];
  let table: string[] = [];
  for (const written of [...transcript.split('\n'), '']) {
    const indent = MARGIN.exec(written)?.[0].length ?? 0;
    const unindented = written.slice(indent).trimEnd();
    if (unindented.startsWith('|')) {
      table.push(unindented);
      continue;
    }
    if (table.length > 0) checkboxes.push(checkboxesInTable(table, headings));
    table = [];
    if (!unindented) {
      // An empty line ends the checkboxes that a label introduced.
      parents = parents.filter(({ isLabel }) => !isLabel);
      continue;
    }
    const content = unindented.replace(BULLETS, '');
    const [, hashes = '', title] = HEADING.exec(content) ?? [];
    const { label, boxes } = boxesIn(title ?? content);
    if (title) headings = headings.filter(({ level }) => level < hashes.length);
    const text = (title ?? content).replace(BOX, '').trim().slice(0, MAX_PART);
    const line: Line = { indent, hasBox: boxes.length > 0, text: () => text };
    // A bulleted line is the next one's sibling, and a line with a label of its own needs no other.
    if (content !== unindented) line.isLabel = false;
    parents = title ? [] : parentsOf({ ...line, hasBox: line.hasBox && !label }, parents);
    const context = () => [...parents.map((parent) => parent.text()), label];
    checkboxes.push(boxes.map((box) => ({ ...TO_DO, ...box, ...placeOf(headings, context(), []) })));
    if (title) headings.push({ level: hashes.length, text });
    else parents.push(line);
  }
  return checkboxes.flat().filter(({ text }) => text);
}
