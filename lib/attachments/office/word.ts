import type { Element } from 'domhandler';
import { escapeUTF8 } from 'entities';
import { type Amend, named, type OfficePackage, textOf } from './package.ts';
import { withScripts } from './scripts.ts';

const RUN = /<w:r[ >].*?<\/w:r>/gs;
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

function withRaisedText(run: string): string {
  const position = /<w:vertAlign w:val="(superscript|subscript)"/.exec(run)?.[1];
  return position ? withScripts(run, position === 'superscript') : run;
}

/** Brings in comments, headers and footers, and keeps exponents apart from their numbers. */
export const amendDocument: Amend = (parts) => {
  const comments = commentsOf(parts);
  const asText = (_: string, id: string) => `<w:t xml:space="preserve">${escapeUTF8(comments.get(id) ?? '')}</w:t>`;
  parts.rewrite(parts.main, (xml) => xml.replace(RUN, withRaisedText).replace(COMMENT_REFERENCE, asText));
  const headers = marginLines(parts, 'header', 'hdr', 'Page header');
  const footers = marginLines(parts, 'footer', 'ftr', 'Page footer');
  return (markdown) => [...headers, markdown.trim(), ...footers].join('\n\n');
};
