// Word's binary format, [MS-DOC]. The text is a list of pieces, each a stretch of bytes in the WordDocument stream.
// Formats are kept apart from it, for ranges of those bytes. To respell a run, its piece is split, and the middle part
// is pointed at new bytes.
import iconv from 'iconv-lite';
import { isSymbolFont } from '../../page/model/symbol-fonts.ts';
import { type RunFormat, respell, riseOfMove, struck } from '../respell.ts';
import { wordUnderReading } from './runs.ts';
import type { AmendStreams } from './streams.ts';

/** Places in the file's header. Each of the last four holds a table's offset, and then its size. */
const HEADER = { flags: 0x0a, styles: 0xa2, formatPages: 0xfa, fonts: 0x112, pieces: 0x1a2 };
const USES_TABLE_1 = 0x200;
const CHARACTER_STYLE = 2;
const PAGE_BYTES = 512;
const ONE_BYTE_TEXT = 0x4000_0000;
const PROPERTY = { style: 0x4a30, script: 0x2a48, move: 0x4845, font: 0x4a4f, symbol: 0x6a09, doubleStrike: 0x2a53 };
/** The size of a property's value, by the top three bits of its code. Zero means that the value gives its own. */
const VALUE_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];

/** Notes are found by counting characters. So a respelt run keeps its length: one stand-in, and then padding. */
const FIRST_STAND_IN = 0xf100;
const STAND_INS = /[\uf100-\uf8ff]/g;
const MAX_STAND_INS = 0x800;
const PADDING = '\ufdd0';
/** Text without the control characters that end paragraphs and cells, and without the instruction of a field. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: 0x13 starts a field.
const WORDS = /(?<![\x13 -\uffff])[ -\uffff]+/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: 0x15 ends a field.
const EQUATION_FIELD = /\x13 ?EQ [ -\uffff]*\x15/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: 0x14 starts a field's result, and 0x01 is the object.
const OBJECT_FIELD = /\x13 ?EMBED [ -\uffff]*\x14\x01\x15/g;
const OBJECT_NOTICE = '(An equation or other embedded object is left out.)';
const FORM_NOTE = "What is picked in the form's lists and checkboxes is not shown. Saved as .docx, it would be.";

/** `start` and `end` are places in the WordDocument stream. */
interface Piece {
  start: number;
  end: number;
  characterBytes: number;
  /** Formats that apply to the whole piece. */
  modifier: number;
}

interface CharacterFormat extends RunFormat {
  /** An inserted symbol. The text holds a bracket in its place. */
  symbol?: string;
  /** The converter knows only a single line through the text. */
  isDoubleStruck?: boolean;
}

interface FormattedRange extends CharacterFormat {
  start: number;
  end: number;
}

/** What properties refer to by number. */
interface Definitions {
  fonts: string[];
  styles: CharacterFormat[];
}

function fontNames(table: Buffer): string[] {
  const names: string[] = [];
  for (let at = 4; at < table.length; at += table.readUInt8(at) + 1) {
    const [name = ''] = table.toString('utf16le', at + 40, at + table.readUInt8(at) + 1).split('\0');
    names.push(name);
  }
  return names;
}

function formatOf(properties: Buffer, { fonts, styles }: Definitions): CharacterFormat {
  const format: CharacterFormat = {};
  for (let at = 0; at + 2 < properties.length; ) {
    const code = properties.readUInt16LE(at);
    const value = properties.subarray(at + 2);
    if (code === PROPERTY.style) Object.assign(format, styles[value.readUInt16LE()]);
    if (code === PROPERTY.move) format.rise ||= riseOfMove(value.readInt16LE());
    if (code === PROPERTY.script) format.rise = [0, 1, -1][value.readUInt8()];
    if (code === PROPERTY.doubleStrike) format.isDoubleStruck = value.readUInt8() === 1;
    if (code === PROPERTY.font && !format.symbol) format.font = fonts[value.readUInt16LE()];
    if (code === PROPERTY.symbol) {
      format.font = fonts[value.readUInt16LE()];
      format.symbol = value.toString('utf16le', 2, 4);
    }
    at += 2 + (VALUE_BYTES[code >> 13] || value.readUInt8() + 1);
  }
  return format;
}

/** The format of each character style. A style is a fixed part, a name, and then its properties. */
function characterStyles(table: Buffer, fonts: string[]): CharacterFormat[] {
  const styles: CharacterFormat[] = [];
  const fixedBytes = table.readUInt16LE(4);
  for (let at = 2 + table.readUInt16LE(); at + 2 <= table.length; ) {
    const style = table.subarray(at + 2, at + 2 + table.readUInt16LE(at));
    at += 2 + style.length + (style.length % 2);
    const kindAndBase = style.length > 0 ? style.readUInt16LE(2) : 0;
    if ((kindAndBase & 0xf) !== CHARACTER_STYLE) {
      styles.push({});
      continue;
    }
    const afterName = style.subarray(fixedBytes + 4 + 2 * style.readUInt16LE(fixedBytes));
    const properties = afterName.subarray(2, 2 + afterName.readUInt16LE());
    styles.push({ ...styles[kindAndBase >> 4], ...formatOf(properties, { fonts, styles }) });
  }
  return styles;
}

/** The ranges whose format changes their meaning, in the order of the stream. */
function formattedRanges(document: Buffer, pageTable: Buffer, definitions: Definitions): FormattedRange[] {
  const ranges: FormattedRange[] = [];
  const pageCount = (pageTable.length - 4) / 8;
  for (let number = 0; number < pageCount; number++) {
    const page = document.subarray(PAGE_BYTES * pageTable.readUInt32LE(4 * (pageCount + 1 + number)));
    const count = page.readUInt8(PAGE_BYTES - 1);
    for (let index = 0; index < count; index++) {
      const at = 2 * page.readUInt8(4 * (count + 1) + index);
      if (at === 0) continue;
      const format = formatOf(page.subarray(at + 1, at + 1 + page.readUInt8(at)), definitions);
      if (!format.rise && !format.symbol && !format.isDoubleStruck && !isSymbolFont(format.font ?? '')) continue;
      ranges.push({ ...format, start: page.readUInt32LE(4 * index), end: page.readUInt32LE(4 * index + 4) });
    }
  }
  return ranges;
}

/** The modifiers that pieces refer to come first, and are kept as they are. */
function readPieces(table: Buffer): { modifiers: Buffer; pieces: Piece[] } {
  let at = 0;
  while (table[at] === 1) at += 3 + table.readUInt16LE(at + 1);
  const list = table.subarray(at + 5);
  const count = (table.readUInt32LE(at + 1) - 4) / 12;
  const pieces: Piece[] = [];
  for (let index = 0; index < count; index++) {
    const length = list.readUInt32LE(4 * index + 4) - list.readUInt32LE(4 * index);
    const entry = list.subarray(4 * (count + 1) + 8 * index);
    const place = entry.readUInt32LE(2);
    const characterBytes = place & ONE_BYTE_TEXT ? 1 : 2;
    const start = characterBytes === 1 ? (place - ONE_BYTE_TEXT) / 2 : place;
    pieces.push({ start, end: start + length * characterBytes, characterBytes, modifier: entry.readUInt16LE(6) });
  }
  return { modifiers: table.subarray(0, at), pieces };
}

function writePieces(pieces: Piece[]): Buffer {
  const table = Buffer.alloc(5 + 4 + 12 * pieces.length);
  const list = table.subarray(5);
  table.writeUInt8(2);
  table.writeUInt32LE(list.length, 1);
  let characters = 0;
  for (const [index, { start, end, characterBytes, modifier }] of pieces.entries()) {
    characters += (end - start) / characterBytes;
    list.writeUInt32LE(characters, 4 * index + 4);
    const entry = list.subarray(4 * (pieces.length + 1) + 8 * index);
    entry.writeUInt32LE(characterBytes === 1 ? 2 * start + ONE_BYTE_TEXT : start, 2);
    entry.writeUInt16LE(modifier, 6);
  }
  return table;
}

/** `start` is a place in the stream, and `length` counts characters. */
interface Change {
  start: number;
  length: number;
  respelt: string;
}

function respeltRun(words: string, format: CharacterFormat): string {
  const text = respell(format.symbol?.repeat(words.length) ?? words, format);
  return format.isDoubleStruck ? struck(text) : text;
}

/** What must be respelt in a piece, in order. */
function changesIn(document: Buffer, piece: Piece, ranges: FormattedRange[]): Change[] {
  const changes: Change[] = [];
  function find(from: number, to: number, pattern: RegExp, change: (found: string) => string): void {
    const encoding = piece.characterBytes === 1 ? 'windows-1252' : 'utf-16le';
    const text = iconv.decode(document.subarray(from, to), encoding, { stripBOM: false });
    for (const { 0: found, index } of text.matchAll(pattern)) {
      const respelt = change(found);
      if (respelt !== found)
        changes.push({ start: from + index * piece.characterBytes, length: found.length, respelt });
    }
  }
  find(piece.start, piece.end, EQUATION_FIELD, (field) => wordUnderReading(field) ?? field);
  find(piece.start, piece.end, OBJECT_FIELD, () => OBJECT_NOTICE);
  for (const range of ranges.filter(({ start, end }) => start < piece.end && end > piece.start)) {
    const respelt = (words: string) => respeltRun(words, range);
    find(Math.max(range.start, piece.start), Math.min(range.end, piece.end), WORDS, respelt);
  }
  return changes.sort((a, b) => a.start - b.start);
}

/** Brings in symbols, exponents, double strike-through and words under their readings, and marks embedded objects. */
export const amendDoc: AmendStreams = (streams) => {
  const document = streams.WordDocument ?? Buffer.alloc(0);
  const tableName = document.readUInt16LE(HEADER.flags) & USES_TABLE_1 ? '1Table' : '0Table';
  const tables = streams[tableName] ?? Buffer.alloc(0);
  const tableAt = (place: number) =>
    tables.subarray(document.readUInt32LE(place)).subarray(0, document.readUInt32LE(place + 4));
  const fonts = fontNames(tableAt(HEADER.fonts));
  const styles = characterStyles(tableAt(HEADER.styles), fonts);
  const ranges = formattedRanges(document, tableAt(HEADER.formatPages), { fonts, styles });
  const { modifiers, pieces } = readPieces(tableAt(HEADER.pieces));

  const texts: string[] = [];
  const newPieces: Piece[] = [];
  let added = '';
  for (const piece of pieces) {
    let rest = piece.start;
    for (const { start, length, respelt } of changesIn(document, piece, ranges)) {
      if (start < rest) continue;
      if (!texts.includes(respelt)) texts.push(respelt);
      if (texts.length > MAX_STAND_INS) throw new RangeError('Too many runs to respell.');
      const place = document.length + 2 * added.length;
      added += String.fromCharCode(FIRST_STAND_IN + texts.indexOf(respelt)).padEnd(length, PADDING);
      newPieces.push({ ...piece, start: rest, end: start });
      newPieces.push({ ...piece, start: place, end: place + 2 * length, characterBytes: 2 });
      rest = start + length * piece.characterBytes;
    }
    newPieces.push({ ...piece, start: rest });
  }

  const pieceTable = Buffer.concat([modifiers, writePieces(newPieces.filter(({ start, end }) => end > start))]);
  document.writeUInt32LE(tables.length, HEADER.pieces);
  document.writeUInt32LE(pieceTable.length, HEADER.pieces + 4);
  streams[tableName] = Buffer.concat([tables, pieceTable]);
  streams.WordDocument = Buffer.concat([document, Buffer.from(added, 'utf16le')]);
  const textOf = (standIn: string) => texts[standIn.charCodeAt(0) - FIRST_STAND_IN] ?? standIn;
  const hasForm = /FORM(DROPDOWN|CHECKBOX)/.test(document.toString('latin1').replaceAll('\0', ''));
  return {
    finish: (markdown) => markdown.replaceAll(PADDING, '').replace(STAND_INS, textOf),
    note: hasForm ? FORM_NOTE : undefined,
  };
};
