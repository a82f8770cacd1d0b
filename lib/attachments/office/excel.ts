import { decodeXML, escapeUTF8 } from 'entities';
import { inUnicode, isSymbolFont } from '../../page/model/symbol-fonts.ts';
import { type Amend, named, type OfficePackage, textOf } from './package.ts';
import { respelt, withSymbols, withVerticalAlignment } from './runs.ts';

const HIDDEN_SHEET = /<(?:\w+:)?sheet [^>]*state="(?:hidden|veryHidden)"[^>]*>/g;
/** A filter hides rows too, and totals still count them. */
const HIDDEN_LINE = /(<(?:\w+:)?(?:row|col) [^>]*)hidden="(?:1|true)"/g;
/** Programs other than Excel often save a formula without its value. */
const UNCALCULATED = /<c (r="\w+")[^>]*><f(?: [^>]*)?>([^<]+)<\/f>(?:<v\s*\/>|<v><\/v>)?<\/c>/g;
const RUN = /<r>.*?<\/r>/gs;
const STYLED_CELL = /<c ([^>]*\bs="(\d+)"[^>]*)(?<!\/)>(.*?)<\/c>/gs;

/** The converter needs some 30 bytes of memory for each byte of a sheet. This is about 200,000 cells. */
const MAX_SHEET_BYTES = 8 * 2 ** 20;
const ROW = /<(?:\w+:)?row[ >]/g;
const AFTER_ROWS = /<\/(?:\w+:)?sheetData>/;

interface Sheet {
  name: string;
  path: string;
}

const revealed = (sheet: string) => sheet.replace(/ state="\w+"/, '').replace(/ name="([^"]*)"/, ' name="$1 (hidden)"');

function asFormulaText(cell: string, address: string, formula: string): string {
  // A formula of this type was calculated, and gave the empty string.
  if (cell.includes(' t="str"') && cell.includes('<v')) return cell;
  return `<c ${address} t="inlineStr"><is><t>=${formula} (not calculated)</t></is></c>`;
}

const spelledOut = (run: string) => withVerticalAlignment(withSymbols(run, /<rFont val="([^"]*)"/));

/** The name of each cell style's font. */
function styleFonts(parts: OfficePackage): string[] {
  const [styles] = parts.related(parts.main, 'styles').flatMap(({ path }) => parts.elements(path, 'styleSheet'));
  const listed = (list: string, item: string) =>
    named(list, styles?.children ?? []).flatMap(({ children }) => named(item, children));
  const names = listed('fonts', 'font').map(({ children }) => named('name', children)[0]?.attribs.val);
  return listed('cellXfs', 'xf').map(({ attribs }) => names[Number(attribs.fontId)] ?? '');
}

/** A column of ticks is often the letter ü in Wingdings. */
function showSymbolCells(parts: OfficePackage, sheets: Sheet[], stringsPath: string): void {
  const fonts = styleFonts(parts).map((font) => (isSymbolFont(font) ? font : undefined));
  if (!fonts.some(Boolean)) return;
  // A string made of runs names its own fonts.
  const strings = parts
    .elements(stringsPath, 'si')
    .map((item) => (named('r', item.children).length > 0 ? undefined : textOf(item)));

  function shown(cell: string, attributes: string, style: string, content: string): string {
    const font = fonts[Number(style)];
    if (!font || content.includes('<r>')) return cell;
    if (attributes.includes('t="inlineStr"')) return respelt(cell, (text) => inUnicode(text, font));
    const value = /<v>([^<]*)/.exec(content)?.[1];
    const calculated = value && attributes.includes('t="str"') ? decodeXML(value) : undefined;
    const text = attributes.includes('t="s"') ? strings[Number(value)] : calculated;
    if (!text) return cell;
    const inline = attributes.replace(/\bt="\w+"/, 't="inlineStr"');
    return `<c ${inline}><is><t>${escapeUTF8(inUnicode(text, font))}</t></is></c>`;
  }
  for (const { path } of sheets) parts.rewrite(path, (xml) => xml.replace(STYLED_CELL, shown));
}

function sheetsOf(parts: OfficePackage): Sheet[] {
  const paths = new Map(parts.related(parts.main, 'worksheet').map(({ id, path }) => [id, path]));
  return parts.elements(parts.main, 'sheet').flatMap(({ attribs }) => {
    const path = paths.get(attribs['r:id']);
    return path ? { name: attribs.name ?? '', path } : [];
  });
}

function commentLines(parts: OfficePackage, sheet: Sheet): string[] {
  return parts
    .related(sheet.path, 'comments')
    .flatMap(({ path }) => parts.elements(path, 'comment'))
    .map((comment) => `- ${sheet.name}, ${comment.attribs.ref}: ${textOf(comment).replace(/\s+/g, ' ').trim()}`);
}

/** Cuts the longest sheets short until the workbook fits in memory, and says what is gone. */
function shortenSheets(parts: OfficePackage, sheets: Sheet[]): string[] {
  const smallestFirst = sheets.toSorted((a, b) => parts.sizeOf(a.path) - parts.sizeOf(b.path));
  const notices: string[] = [];
  let bytesLeft = MAX_SHEET_BYTES;
  for (const [index, { name, path }] of smallestFirst.entries()) {
    const share = bytesLeft / (sheets.length - index);
    bytesLeft -= Math.min(share, parts.sizeOf(path));
    if (parts.sizeOf(path) <= share) continue;
    parts.rewrite(path, (xml) => {
      const rowStarts = Array.from(xml.matchAll(ROW), (row) => row.index);
      const kept = rowStarts.findIndex((start) => start > share);
      if (kept < 0) return xml;
      notices.push(`Sheet ${name} is too long: only the first ${kept} of its ${rowStarts.length} rows are here.`);
      return xml.slice(0, rowStarts[kept]) + xml.slice(xml.search(AFTER_ROWS));
    });
  }
  return notices;
}

/** Brings in what is hidden, comments, formulas that have no value, symbols, exponents, and the name of an only sheet. */
export const amendWorkbook: Amend = (parts) => {
  parts.rewrite(parts.main, (xml) => xml.replace(HIDDEN_SHEET, revealed));
  const sheets = sheetsOf(parts);
  const notices = shortenSheets(parts, sheets);
  const stringsPath = parts.related(parts.main, 'sharedStrings')[0]?.path ?? '';
  parts.rewrite(stringsPath, (xml) => xml.replace(RUN, spelledOut));
  showSymbolCells(parts, sheets, stringsPath);
  for (const { path } of sheets) {
    parts.rewrite(path, (xml) =>
      xml.replace(HIDDEN_LINE, '$1').replace(UNCALCULATED, asFormulaText).replace(RUN, spelledOut),
    );
  }
  const heading = sheets.length === 1 ? [`## ${sheets[0]?.name}`] : [];
  const comments = sheets.flatMap((sheet) => commentLines(parts, sheet));
  const appendix = comments.length > 0 ? ['## Comments', comments.join('\n')] : [];
  return (markdown) => [...notices, ...heading, markdown.trim(), ...appendix].join('\n\n');
};
