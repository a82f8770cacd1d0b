import { amendCells } from './cells.ts';
import { type Amend, type OfficePackage, textOf } from './package.ts';

const HIDDEN_SHEET = /<(?:\w+:)?sheet [^>]*state="(?:hidden|veryHidden)"[^>]*>/g;
/** A filter hides rows too, and totals still count them. */
const HIDDEN_LINE = /(<(?:\w+:)?(?:row|col) [^>]*)hidden="(?:1|true)"/g;
/** Programs other than Excel often save a formula without its value. */
const UNCALCULATED = /<c (r="\w+")[^>]*><f(?: [^>]*)?>([^<]+)<\/f>(?:<v\s*\/>|<v><\/v>)?<\/c>/g;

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

/** Brings in what is hidden, comments, formulas that have no value, cells' formats, and the name of an only sheet. */
export const amendWorkbook: Amend = (parts) => {
  parts.rewrite(parts.main, (xml) => xml.replace(HIDDEN_SHEET, revealed));
  const sheets = sheetsOf(parts);
  const notices = shortenSheets(parts, sheets);
  const paths = sheets.map(({ path }) => path);
  for (const path of paths) {
    parts.rewrite(path, (xml) => xml.replace(HIDDEN_LINE, '$1').replace(UNCALCULATED, asFormulaText));
  }
  const finishCells = amendCells(parts, paths);
  const heading = sheets.length === 1 ? [`## ${sheets[0]?.name}`] : [];
  const comments = sheets.flatMap((sheet) => commentLines(parts, sheet));
  const appendix = comments.length > 0 ? ['## Comments', comments.join('\n')] : [];
  return (markdown) => [...notices, ...heading, finishCells(markdown).trim(), ...appendix].join('\n\n');
};
