// The cells of an .xlsx file that the converter would misread. Each becomes a string that says what the cell shows.
import { decodeXML, escapeUTF8 } from 'entities';
import SSF from 'ssf';
import { isSymbolFont } from '../../page/model/symbol-fonts.ts';
import { linkTarget } from '../../page/read/escape.ts';
import { type RunFormat, respell, struck } from '../respell.ts';
import { hasSplitSeconds, knownFormatId, withMinusSign } from './number-formats.ts';
import { named, type OfficePackage } from './package.ts';
import { riseIn, withText } from './runs.ts';

const RUN = /<r>.*?<\/r>/gs;
const CELL = /<c ([^<>]*)(?<!\/)>(.*?)<\/c>/gs;
const SHARED_STRING = /<si\s*\/>|<si>(.*?)<\/si>/gs;
const FONT = /<font\s*\/>|<font>.*?<\/font>/gs;
const LINK = /<hyperlink [^<>]*>/g;
const READING = /<rPh .*?<\/rPh>/gs;

/** The converter would escape Markdown, so these noncharacters stand in for it. A link's end holds its number. */
const STRIKE = '\ufdd0';
const LINK_START = '\ufdd1';
const LINK_END = '\ufdd2';

interface Font extends RunFormat {
  isStruck: boolean;
}

interface CellStyle extends Font {
  /** A format's code, or the id of a built-in one. */
  numberFormat: string | number;
}

const attribute = (xml: string, name: string) => new RegExp(`(?:^|\\s)${name}="([^"]*)"`).exec(xml)?.[1];

const fontIn = (xml: string): Font => ({
  font: /<(?:rFont|name) val="([^"]*)"/.exec(xml)?.[1],
  rise: riseIn(xml),
  isStruck: /<strike(?! val="(0|false)")/.test(xml),
});

const inFont = (xml: string, font: Font): string =>
  withText(xml, (text) => (font.isStruck ? struck(respell(text, font), STRIKE) : respell(text, font)));

/** A run that names no font has that of its cell. */
function respeltString(xml: string, cellFont: Font): string {
  if (!xml.includes('<r>')) return inFont(xml, cellFont);
  return xml.replace(RUN, (run) => inFont(run, run.includes('<rPr') ? fontIn(run) : cellFont));
}

const codeOf = (format: string | number) => (typeof format === 'string' ? format : (SSF.get_table()[format] ?? ''));

const isMisread = ({ font = '', rise, isStruck, numberFormat }: CellStyle) =>
  isStruck || Boolean(rise) || isSymbolFont(font) || hasSplitSeconds(codeOf(numberFormat));

/** Mends the number formats, and gives the style that each `s` attribute of a cell stands for. */
function amendStyles(parts: OfficePackage): CellStyle[] {
  const path = parts.related(parts.main, 'styles')[0]?.path ?? '';
  const signed = (_: string, code: string) => `formatCode="${escapeUTF8(withMinusSign(decodeXML(code)))}"`;
  parts.rewrite(path, (xml) => xml.replace(/formatCode="([^"]*)"/g, signed));
  const codes = new Map(parts.elements(path, 'numFmt').map(({ attribs }) => [attribs.numFmtId, attribs.formatCode]));
  const known = (whole: string, id: string) => (codes.has(id) ? whole : `numFmtId="${knownFormatId(Number(id))}"`);
  parts.rewrite(path, (xml) => xml.replace(/numFmtId="(\d+)"/g, known));

  const fonts = parts.text(path).match(FONT) ?? [];
  const styles = parts.elements(path, 'cellXfs').flatMap(({ children }) => named('xf', children));
  return styles.map(({ attribs: { fontId = 0, numFmtId = '0' } }) => ({
    ...fontIn(fonts[Number(fontId)] ?? ''),
    numberFormat: codes.get(numFmtId) ?? Number(numFmtId),
  }));
}

/** Dates read as the converter writes them, whatever their format. */
function numberText(value: number, format: string | number, date1904: boolean): string {
  const code = codeOf(format);
  if (/^(general)?$/i.test(code)) return String(Number(value.toPrecision(15)));
  try {
    if (!SSF.is_date(code)) return SSF.format(code, value).trim();
    const decimals = /s\]?(\.0+)/i.exec(code)?.[1] ?? '';
    const isDuration = value < 1 || /\[[hms]+\]/i.test(code);
    const time = Number.isInteger(value) ? '' : ` hh:mm:ss${decimals}`;
    return SSF.format(isDuration ? `[hh]:mm:ss${decimals}` : `yyyy-mm-dd${time}`, value, { date1904 }) || String(value);
  } catch {
    // The library does not know every format.
    return String(value);
  }
}

/** Where each linked cell leads, by the cell's address. A link over a range is given to its first cell. */
function linksOf(parts: OfficePackage, sheetPath: string): Map<string | undefined, string | undefined> {
  const targets = new Map(parts.related(sheetPath, 'hyperlink').map(({ id, target }) => [id, target]));
  const links = parts.text(sheetPath).match(LINK) ?? [];
  return new Map(
    links.map((link) => {
      const target = targets.get(attribute(link, 'r:id'));
      const fragment = attribute(link, 'location');
      const url = target && fragment ? `${target}#${decodeXML(fragment)}` : target;
      return [attribute(link, 'ref')?.split(':')[0], url];
    }),
  );
}

/** `replace` would hold all of a large sheet's cells in memory at once, though few of them change. */
function withCells(xml: string, change: (cell: string, attributes: string, content: string) => string): string {
  const parts: string[] = [];
  let copied = 0;
  for (const { 0: cell, 1: attributes = '', 2: content = '', index } of xml.matchAll(CELL)) {
    const changed = change(cell, attributes, content);
    if (changed === cell) continue;
    parts.push(xml.slice(copied, index), changed);
    copied = index + cell.length;
  }
  return parts.join('') + xml.slice(copied);
}

/** Brings in symbols, exponents, strike-through, links, minus signs, East Asian dates and fractions of a second. */
export function amendCells(parts: OfficePackage, sheetPaths: string[]): (markdown: string) => string {
  const styles = amendStyles(parts);
  const misread = new Set(styles.filter(isMisread));
  const date1904 = /date1904="(1|true)"/.test(parts.text(parts.main));
  const stringsPath = parts.related(parts.main, 'sharedStrings')[0]?.path ?? '';
  const strings = Array.from(parts.text(stringsPath).matchAll(SHARED_STRING), ([, xml = '']) => xml);
  const urls: string[] = [];

  /** A cell's value as the XML of a string. */
  function stringOf(type: string, content: string, style: CellStyle): string | undefined {
    if (type === 'inlineStr') return /<is>(.*)<\/is>/s.exec(content)?.[1];
    const value = /<v>([^<]+)/.exec(content)?.[1];
    if (!value) return undefined;
    if (type === 's') return strings[Number(value)];
    if (type === 'b') return `<t>${value === '1' ? 'TRUE' : 'FALSE'}</t>`;
    return `<t>${type === 'n' ? escapeUTF8(numberText(Number(value), style.numberFormat, date1904)) : value}</t>`;
  }

  for (const path of sheetPaths) {
    const links = linksOf(parts, path);
    const amended = (cell: string, attributes: string, content: string): string => {
      const address = /\br="(\w+)"/.exec(attributes)?.[1];
      const type = /\bt="(\w+)"/.exec(attributes)?.[1] ?? 'n';
      const style = styles[Number(/\bs="(\d+)"/.exec(attributes)?.[1] ?? 0)] ?? { isStruck: false, numberFormat: 0 };
      const formulaUrl = /<f>HYPERLINK\((?:"|&quot;)([^"<]*?)(?:"|&quot;)[,)]/.exec(content)?.[1];
      const url = formulaUrl ? decodeXML(formulaUrl) : links.get(address);
      if (type === 'n' && !url && !misread.has(style)) return cell;
      const original = stringOf(type, content, style)?.replace(READING, '');
      if (!original || !(url || misread.has(style) || original.includes('<r>'))) return cell;
      // A number stays legible, even in a font of symbols.
      const text = respeltString(original, type === 'n' ? { ...style, font: undefined } : style);
      const linked = url ? `<t>${LINK_START}</t>${text}<t>${LINK_END}${urls.push(url) - 1}${LINK_END}</t>` : text;
      return `<c ${address ? `r="${address}"` : ''} t="inlineStr"><is>${linked}</is></c>`;
    };
    parts.rewrite(path, (xml) => withCells(xml, amended));
  }

  const linkEnd = (_: string, index: string) => `](${linkTarget(urls[Number(index)] ?? '').replaceAll('|', '%7C')})`;
  return (markdown) =>
    markdown
      .replaceAll(STRIKE + STRIKE, '')
      .replaceAll(STRIKE, '~~')
      .replaceAll(LINK_START, '[')
      .replace(new RegExp(`${LINK_END}(\\d+)${LINK_END}`, 'g'), linkEnd);
}
