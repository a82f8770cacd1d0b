// OpenDocument text, sheets and slides, which all keep their content in content.xml and format it by named styles.
import { decodeXML, escapeUTF8 } from 'entities';
import { type RunFormat, respell } from '../respell.ts';
import { NEGATIVE_SIGN } from './number-formats.ts';
import { type Amend, named, type OfficePackage } from './package.ts';

const CONTENT = 'content.xml';
/** A tag that opens or closes something with a style, or the text after any tag. */
const TOKEN = /<(\/?)(?:text:(?:span|p|h)|table:table-cell)(?: [^<>]*)?(?<!\/)>|(?<=>)[^<]+/g;
const RUBY = /<text:ruby-text[ >].*?<\/text:ruby-text>|<\/?text:ruby(?:-base)?(?: [^<>]*)?>/gs;
const NEGATIVE_CELL = /(<table:table-cell [^<>]*office:value="-[^<>]*>\s*<text:p>)([^<]+)/g;
const SHEET_NAME = /<table:table (?:[^<>]* )?table:name="([^"]*)"/g;

/** The position is a word, or a percentage of the font's height. */
function riseOf(position: string | undefined): number | undefined {
  if (position === undefined) return undefined;
  if (position.startsWith('super')) return 1;
  return position.startsWith('sub') ? -1 : Number.parseFloat(position);
}

const inherit = (own: RunFormat | undefined, from: RunFormat | undefined): RunFormat => ({
  font: own?.font ?? from?.font,
  rise: own?.rise ?? from?.rise,
});

/** Each style's format, by its name. */
function stylesOf(parts: OfficePackage): Map<string | undefined, RunFormat> {
  const styles = new Map<string | undefined, RunFormat>();
  const elements = ['styles.xml', CONTENT].flatMap((path) => parts.nodesBefore(path, '<office:body'));
  const faces = named('font-face', elements);
  const families = new Map(faces.map(({ attribs }) => [attribs['style:name'], attribs['svg:font-family']]));
  for (const { attribs, children } of named('style', elements)) {
    const properties = named('text-properties', children)[0]?.attribs ?? {};
    const font = families.get(properties['style:font-name']) ?? properties['fo:font-family'];
    const rise = riseOf(properties['style:text-position']);
    styles.set(attribs['style:name'], inherit({ font, rise }, styles.get(attribs['style:parent-style-name'])));
  }
  return styles;
}

function respeltContent(xml: string, styles: Map<string | undefined, RunFormat>): string {
  const open: RunFormat[] = [];
  return xml.replace(TOKEN, (token, slash?: string) => {
    if (slash === undefined) return escapeUTF8(respell(decodeXML(token), open.at(-1) ?? {}));
    if (slash) open.pop();
    else open.push(inherit(styles.get(/:style-name="([^"]*)"/.exec(token)?.[1]), open.at(-1)));
    return token;
  });
}

/** A format may show that a number is negative by its colour alone. */
const withMinusSign = (cell: string, tags: string, text: string) =>
  NEGATIVE_SIGN.test(text) || !/[1-9]/.test(text) ? cell : `${tags}-${text}`;

/** Brings in symbols, exponents, minus signs and the name of an only sheet. Leaves out the readings above words. */
export const amendOpenDocument: Amend = (parts) => {
  const styles = stylesOf(parts);
  let sheetNames: string[] = [];
  parts.rewrite(CONTENT, (xml) => {
    if (xml.includes('<office:spreadsheet')) sheetNames = Array.from(xml.matchAll(SHEET_NAME), ([, name = '']) => name);
    return respeltContent(xml.replace(RUBY, '').replace(NEGATIVE_CELL, withMinusSign), styles);
  });
  const heading = sheetNames.length === 1 ? `## ${decodeXML(sheetNames.join())}\n\n` : '';
  return (markdown) => heading + markdown;
};
