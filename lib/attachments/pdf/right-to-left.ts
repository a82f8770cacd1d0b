// A PDF holds glyphs from left to right. PDFium reverses Arabic and Hebrew letter by letter, and so also reverses
// the letters within a glyph that stands for several, such as lam-alef.
import type { PdfDocument } from './document.ts';

const WORD = /[\u0590-\u06ff]{2,}/g;
/** A glyph that the PDF names by a ligature's own code point is spelt out in the right order. These are the usual ones. */
const IN_ORDER = /^(\u0644[\u0622\u0623\u0625\u0627]|\u0627\u0644\u0644\u0647)$/;
const ARABIC_VOWEL_SIGN = /[\u064c-\u0652]/;

/** The box of the glyph that a character of the page's text comes from. */
function glyphBox(pdf: PdfDocument, textPage: number, textIndex: number): string {
  const index = pdf.api.FPDFText_GetCharIndexFromTextIndex(textPage, textIndex);
  const box = pdf.readBytes(32, (at) => pdf.api.FPDFText_GetCharBox(textPage, index, at, at + 8, at + 16, at + 24));
  return box.toString('hex');
}

/** `text` is the whole text of `textPage`. */
export function withLigaturesInOrder(pdf: PdfDocument, textPage: number, text: string): string {
  return text.replace(WORD, (word, start: number) => {
    const glyphs = Map.groupBy(word, (_, offset) => glyphBox(pdf, textPage, start + offset));
    const spellings = [...glyphs.values()].map((letters) =>
      IN_ORDER.test(letters.join('')) ? letters : letters.toReversed(),
    );
    return spellings.flat().join('');
  });
}

/** PDFium guesses the direction of a line that has both, and may take vowel signs for a line of their own. */
export const mayBeMisordered = (text: string): boolean =>
  ARABIC_VOWEL_SIGN.test(text) || text.split('\n').some((line) => /[\u0590-\u06ff]/.test(line) && /[a-z]/i.test(line));
