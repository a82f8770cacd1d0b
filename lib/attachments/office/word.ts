import type { Element } from 'domhandler';
import { escapeUTF8 } from 'entities';
import { inUnicode } from '../../page/model/symbol-fonts.ts';
import { type Amend, named, type OfficePackage, textOf } from './package.ts';
import { withSymbols, withVerticalAlignment } from './runs.ts';

const RUN = /<w:r[ >].*?<\/w:r>/gs;
/** Only the run's own, and not that of a run in a text box that it holds. */
const FONT = /^<w:r(?: [^>]*)?>\s*<w:rPr>\s*(?:<w:rStyle [^>]*>\s*)?<w:rFonts [^>]*w:ascii="([^"]*)"/;
const SYMBOL = /<w:sym [^>]*\/>/g;
const NO_BREAK_HYPHEN = /<w:noBreakHyphen\s*\/>/g;
const COMMENT_REFERENCE = /<w:commentReference w:id="(\d+)"\s*\/>/g;

const paragraphsOf = (element: Element) => named('p', element.children).map(textOf).join(' ').trim();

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

/** Spells out what the converter would drop or misread. */
function spelledOut(run: string): string {
  const withCharacters = withSymbols(run, FONT).replace(SYMBOL, symbolText).replace(NO_BREAK_HYPHEN, asText('-'));
  const checkbox = run.includes('<w:checkBox>') ? `<w:r>${checkboxText(run)}</w:r>` : '';
  return checkbox + withVerticalAlignment(withCharacters);
}

/** Brings in comments, headers and footers, symbols, and exponents. */
export const amendDocument: Amend = (parts) => {
  const comments = commentsOf(parts);
  const commentText = (_: string, id: string) => asText(comments.get(id) ?? '');
  parts.rewrite(parts.main, (xml) => xml.replace(RUN, spelledOut).replace(COMMENT_REFERENCE, commentText));
  for (const { path } of ['footnotes', 'endnotes'].flatMap((type) => parts.related(parts.main, type))) {
    parts.rewrite(path, (xml) => xml.replace(RUN, spelledOut));
  }
  const headers = marginLines(parts, 'header', 'hdr', 'Page header');
  const footers = marginLines(parts, 'footer', 'ftr', 'Page footer');
  return (markdown) => [...headers, markdown.trim(), ...footers].join('\n\n');
};
