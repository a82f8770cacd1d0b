import { inUnicode } from '../../page/model/symbol-fonts.ts';
import { respell } from '../respell.ts';
import type { Amend, OfficePackage } from './package.ts';
import { withText } from './runs.ts';

const RUN = /<a:r>.*?<\/a:r>/gs;
/** The shape tree's own properties, which its first shape follows. */
const BEFORE_SHAPES = /<p:grpSpPr\s*\/>|<\/p:grpSpPr>/;
/** Stands for a slide's heading until the Markdown is made. */
const SLIDE_START = '\ue000slide';

const textBox = (text: string) =>
  '<p:sp><p:nvSpPr><p:cNvPr id="0" name=""/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr><p:spPr/>' +
  `<p:txBody><a:bodyPr/><a:p><a:pPr><a:buNone/></a:pPr><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`;

/** A run has one font for its letters, and another for the symbols that were inserted among them. */
function spelledOut(run: string): string {
  const font = /<a:latin typeface="([^"]*)"/.exec(run)?.[1];
  const symbolFont = /<a:sym typeface="([^"]*)"/.exec(run)?.[1] ?? '';
  const rise = Number(/<a:rPr[^>]* baseline="(-?\d+)/.exec(run)?.[1] ?? 0);
  return withText(run, (text) => {
    const withSymbols = text.replace(/[\uf020-\uf0ff]/g, (symbol) => inUnicode(symbol, symbolFont));
    return respell(withSymbols, { font, rise });
  });
}

function slidePaths(parts: OfficePackage): string[] {
  const paths = new Map(parts.related(parts.main, 'slide').map(({ id, path }) => [id, path]));
  return parts.elements(parts.main, 'sldId').flatMap(({ attribs }) => paths.get(attribs['r:id']) ?? []);
}

/** Numbers the slides, which would otherwise run together, and keeps exponents apart from their numbers. */
export const amendPresentation: Amend = (parts) => {
  for (const [index, path] of slidePaths(parts).entries()) {
    const start = textBox(`${SLIDE_START}${index + 1}`);
    parts.rewrite(path, (xml) => xml.replace(RUN, spelledOut).replace(BEFORE_SHAPES, `$&${start}`));
  }
  return (markdown) => markdown.replace(new RegExp(`^.*${SLIDE_START}(\\d+).*$`, 'gm'), '# Slide $1');
};
