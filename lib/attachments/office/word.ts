import type { Element } from 'domhandler';
import { findAll, textContent } from 'domutils';
import { decodeXML, escapeUTF8 } from 'entities';
import { inUnicode } from '../../page/model/symbol-fonts.ts';
import { type RunFormat, respell, riseOfMove } from '../respell.ts';
import type { Amend, OfficePackage } from './package.ts';
import { riseIn, withText } from './runs.ts';

/** Not one that holds a text box, but the runs in the box. */
const RUN = /<w:r[ >](?:(?!<w:r[ >]).)*?<\/w:r>/gs;
const STYLE = /<w:style [^<>]*w:styleId="([^"]*)"[^<>]*(?<!\/)>(.*?)<\/w:style>/gs;
/** A word with its reading above it, such as furigana. It captures the runs of the word. */
const RUBY = /<w:ruby>.*?<w:rubyBase>(.*?)<\/w:rubyBase>\s*<\/w:ruby>/gs;
const EMBEDDED_FILE = /<w:altChunk [^<>]*(?:\/>|>.*?<\/w:altChunk>)/gs;
const EMBEDDED_NOTICE = '<w:p><w:r><w:t>(A document that is embedded here is left out.)</w:t></w:r></w:p>';
const SYMBOL = /<w:sym [^>]*\/>/g;
const NO_BREAK_HYPHEN = /<w:noBreakHyphen\s*\/>/g;
const COMMENT_REFERENCE = /<w:commentReference w:id="(\d+)"\s*\/>/g;

type Styles = Map<string | undefined, string>;

/** The text on one line, with a space for each tab, line break and new paragraph. */
function paragraphsOf(element: Element): string {
  const pieces = findAll(({ name }) => /^w:(t|p|p?tab|br|cr)$/.test(name), element.children);
  const text = pieces.map((piece) => (piece.name === 'w:t' ? textContent(piece) : ' ')).join('');
  return text.replace(/\s+/g, ' ').trim();
}

/** Each comment's text, by its id. */
function commentsOf(parts: OfficePackage): Map<string | undefined, string> {
  const comments = parts.related(parts.main, 'comments').flatMap(({ path }) => parts.elements(path, 'comment'));
  return new Map(
    comments.map((comment) => {
      const author = comment.attribs['w:author'] || 'someone';
      return [comment.attribs['w:id'], ` (Comment by ${author}: ${paragraphsOf(comment)})`];
    }),
  );
}

function marginLines(parts: OfficePackage, type: string, root: string, label: string): string[] {
  const texts = parts.related(parts.main, type).flatMap(({ path }) => parts.elements(path, root).map(paragraphsOf));
  return [...new Set(texts)].filter(Boolean).map((text) => `${label}: ${text}`);
}

const asText = (text: string) => `<w:t xml:space="preserve">${escapeUTF8(text)}</w:t>`;

function symbolText(symbol: string): string {
  const font = /w:font="([^"]*)"/.exec(symbol)?.[1] ?? '';
  const code = /w:char="([\da-f]{1,4})"/i.exec(symbol)?.[1] ?? 'fffd';
  return asText(inUnicode(String.fromCharCode(Number.parseInt(code, 16)), font));
}

/** A form's checkbox is as its default, until somebody sets it. */
function checkboxText(run: string): string {
  const state = /<w:checked\b[^>]*>/.exec(run) ?? /<w:default\b[^>]*>/.exec(run);
  return asText(state && !/w:val="(0|false|off)"/.test(state[0]) ? '☒' : '☐');
}

/** A form's list shows its default entry, or its first, until somebody picks another. */
function choiceText(run: string): string {
  const picked = /<w:result w:val="(\d+)"/.exec(run) ?? /<w:default w:val="(\d+)"/.exec(run);
  const entries = Array.from(run.matchAll(/<w:listEntry w:val="([^"]*)"/g), ([, entry = '']) => decodeXML(entry));
  return asText(entries[Number(picked?.[1] ?? 0)] ?? '');
}

/** What a run sets itself comes first, then its style, then the styles which that is based on. */
function formatOf(run: string, styles: Styles): RunFormat {
  // A tracked change ends the properties with those that the run had before.
  let [xml = ''] = run.split('<w:rPrChange', 1);
  const seen = new Set<string>();
  let id = /<w:rStyle w:val="([^"]*)"/.exec(xml)?.[1];
  while (id && !seen.has(id)) {
    seen.add(id);
    const style = styles.get(id) ?? '';
    xml += style;
    id = /<w:basedOn w:val="([^"]*)"/.exec(style)?.[1];
  }
  const move = Number(/<w:position w:val="(-?\d+)"/.exec(xml)?.[1] ?? 0);
  return { font: /<w:rFonts [^>]*w:ascii="([^"]*)"/.exec(xml)?.[1], rise: riseIn(xml) || riseOfMove(move) };
}

/** Spells out what the converter would drop or misread. */
function spelledOut(run: string, styles: Styles): string {
  const { font, rise } = formatOf(run, styles);
  const withLetters = withText(run, (text) => respell(text, { font }));
  const withSymbols = withLetters.replace(SYMBOL, symbolText).replace(NO_BREAK_HYPHEN, asText('-'));
  const checkbox = run.includes('<w:checkBox>') ? `<w:r>${checkboxText(run)}</w:r>` : '';
  const choice = run.includes('<w:ddList>') ? `<w:r>${choiceText(run)}</w:r>` : '';
  return checkbox + choice + withText(withSymbols, (text) => respell(text, { rise }));
}

/** Brings in comments, headers and footers, form entries, symbols, exponents, and words under their readings. */
export const amendDocument: Amend = (parts) => {
  const pathsOf = (...types: string[]) =>
    types.flatMap((type) => parts.related(parts.main, type)).map(({ path }) => path);
  const stylesXml = parts.text(pathsOf('styles')[0] ?? '');
  const styles: Styles = new Map(Array.from(stylesXml.matchAll(STYLE), ([, id, xml = '']) => [id, xml]));
  for (const path of new Set([parts.main, ...pathsOf('footnotes', 'endnotes', 'comments', 'header', 'footer')])) {
    parts.rewrite(path, (xml) => xml.replace(RUBY, '</w:r>$1<w:r>').replace(RUN, (run) => spelledOut(run, styles)));
  }
  const comments = commentsOf(parts);
  const commentText = (_: string, id: string) => asText(comments.get(id) ?? '');
  parts.rewrite(parts.main, (xml) =>
    xml.replace(COMMENT_REFERENCE, commentText).replace(EMBEDDED_FILE, EMBEDDED_NOTICE),
  );
  const headers = marginLines(parts, 'header', 'hdr', 'Page header');
  const footers = marginLines(parts, 'footer', 'ftr', 'Page footer');
  return (markdown) => [...headers, markdown.trim(), ...footers].join('\n\n');
};
