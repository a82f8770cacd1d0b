// Excel's binary format, [MS-XLS]: one stream of records, each a type, a size and data. They are changed in place.
import { isSymbolFont } from '../../page/model/symbol-fonts.ts';
import { hasSplitSeconds, knownFormatId, withMinusSign } from './number-formats.ts';
import type { AmendStreams } from './streams.ts';

const RECORD = { sheet: 0x85, row: 0x208, columns: 0x7d, font: 0x31, format: 0x41e, style: 0xe0, link: 0x1b8 };
const HIDDEN_ROW = 0x20;
const HIDDEN_COLUMNS = 0x01;
const STRUCK_FONT = 0x08;
/** The built-in mm:ss.0. */
const TENTHS_FORMAT = 47;

function* recordsOf(stream: Buffer) {
  for (let at = 0; at + 4 <= stream.length; ) {
    const data = stream.subarray(at + 4, at + 4 + stream.readUInt16LE(at + 2));
    yield { type: stream.readUInt16LE(at), data };
    at += 4 + data.length;
  }
}

/** A string's first byte says whether its characters take one byte or two. */
const encodingAt = (data: Buffer, at: number) => (data.readUInt8(at) & 1 ? 'utf16le' : 'latin1');

const stringAt = (data: Buffer, at: number, length: number): string =>
  data.toString(encodingAt(data, at), at + 1).slice(0, length);

const clearFlag = (data: Buffer, at: number, flag: number) => data.writeUInt8(data.readUInt8(at) & ~flag, at);

/** Brings in what is hidden, minus signs, East Asian dates and the name of an only sheet. Names what is still lost. */
export const amendXls: AmendStreams = ({ Workbook }) => {
  if (!Workbook) throw new RangeError('The workbook is older than Excel 97.');
  const sheets: { name: string; isHidden: boolean }[] = [];
  const customFormats = new Set<number>();
  const lost = new Set<string>();
  for (const { type, data } of recordsOf(Workbook)) {
    if (type === RECORD.row) clearFlag(data, 12, HIDDEN_ROW);
    if (type === RECORD.columns) clearFlag(data, 8, HIDDEN_COLUMNS);
    if (type === RECORD.link) lost.add('the addresses of links');
    if (type === RECORD.sheet) {
      const isWorksheet = data[5] === 0;
      if (isWorksheet) sheets.push({ name: stringAt(data, 7, data.readUInt8(6)), isHidden: data[4] !== 0 });
      data.writeUInt8(0, 4);
    }
    if (type === RECORD.font) {
      if (data.readUInt8(2) & STRUCK_FONT) lost.add('strike-through');
      if (data.readUInt8(8) !== 0) lost.add('superscripts and subscripts (10³ reads as 103)');
      if (isSymbolFont(stringAt(data, 15, data.readUInt8(14)))) lost.add('symbol fonts (μ reads as m)');
    }
    if (type === RECORD.format) {
      // It is never longer than before.
      const code = withMinusSign(stringAt(data, 4, data.readUInt16LE(2)));
      data.writeUInt16LE(code.length, 2);
      data.write(code, 5, encodingAt(data, 4));
      customFormats.add(data.readUInt16LE(0));
      if (hasSplitSeconds(code)) lost.add('fractions of a second');
    }
    if (type === RECORD.style && data.readUInt16LE(2) === TENTHS_FORMAT) lost.add('fractions of a second');
    if (type === RECORD.style && !customFormats.has(data.readUInt16LE(2))) {
      data.writeUInt16LE(knownFormatId(data.readUInt16LE(2)), 2);
    }
  }

  const hiddenHeadings = new Set(sheets.filter(({ isHidden }) => isHidden).map(({ name }) => `## ${name}`));
  const labelled = (heading: string) =>
    hiddenHeadings.has(heading.replaceAll('\\', '')) ? `${heading} (hidden)` : heading;
  const heading = sheets.length === 1 ? `## ${sheets[0]?.name}\n\n` : '';
  const note = `This .xls file has formats that the text does not show: ${[...lost].join(', ')}. Saved as .xlsx, it would read in full.`;
  return {
    finish: (markdown) => heading + markdown.replace(/^## .*/gm, labelled),
    note: lost.size > 0 ? note : undefined,
  };
};
