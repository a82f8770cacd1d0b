// A Chinese, Japanese or Korean PDF often names its fonts without carrying them, and PDFium then leaves blanks.
// Those characters are drawn from the bundled fonts instead.
import { shaperFor, UNITS_PER_EM } from '../../page/layout/clusters.ts';
import { INVISIBLE, type PdfDocument } from './document.ts';

/** Where a page lands in a picture: left, top, width and height, in pixels. */
export type Placement = readonly [number, number, number, number];

export interface MissingCharacter {
  character: string;
  /** From ems to the page's coordinates. */
  matrix: number[];
  colour: string;
}

const EAST_ASIAN = /[\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef]/;
const KANA = /[\u3040-\u30ff]/;

function characterAt(pdf: PdfDocument, textPage: number, index: number, character: string): MissingCharacter {
  const { api } = pdf;
  const fill = pdf.readBytes(16, (at) => api.FPDFText_GetFillColor(textPage, index, at, at + 4, at + 8, at + 12));
  return {
    character,
    matrix: pdf.characterMatrix(textPage, index),
    colour: `rgb(${fill[0]},${fill[4]},${fill[8]})`,
  };
}

/** `hasOthers` says that letters of some other script may be missing too. */
export function findMissing(pdf: PdfDocument, page: number): { characters: MissingCharacter[]; hasOthers: boolean } {
  const { api } = pdf;
  const textPage = api.FPDFText_LoadPage(page);
  const characters: MissingCharacter[] = [];
  let hasOthers = false;
  for (let index = 0; index < api.FPDFText_CountChars(textPage); index++) {
    const character = String.fromCharCode(api.FPDFText_GetUnicode(textPage, index));
    if (character <= '\xff') continue;
    const object = api.FPDFText_GetTextObject(textPage, index);
    const isMissing = api.FPDFFont_GetIsEmbedded(api.FPDFTextObj_GetFont(object)) === 0;
    if (!isMissing || api.FPDFTextObj_GetTextRenderMode(object) === INVISIBLE) continue;
    if (EAST_ASIAN.test(character)) characters.push(characterAt(pdf, textPage, index, character));
    else hasOthers ||= /\p{L}/u.test(character);
  }
  return { characters, hasOthers };
}

/** From the page's coordinates to the picture's, whatever the page's rotation and crop. */
function pageMatrix(pdf: PdfDocument, page: number, placement: Placement): number[] {
  // The answers are whole pixels, so the points asked about lie far apart.
  const far = 10_000;
  function inPicture(x: number, y: number) {
    const bytes = pdf.readBytes(8, (at) => pdf.api.FPDF_PageToDevice(page, ...placement, 0, x, y, at, at + 4));
    return { x: bytes.readInt32LE(0), y: bytes.readInt32LE(4) };
  }
  const origin = inPicture(0, 0);
  const axes = [inPicture(far, 0), inPicture(0, far)];
  return [...axes.flatMap(({ x, y }) => [(x - origin.x) / far, (y - origin.y) / far]), origin.x, origin.y];
}

/** The characters as SVG outlines. */
export function outlinesOf(pdf: PdfDocument, page: number, placement: Placement, characters: MissingCharacter[]) {
  const japanese = characters.some(({ character }) => KANA.test(character));
  const shape = shaperFor({ bold: false, italic: false, rightToLeft: false, japanese });
  const paths = characters.map(({ character, matrix, colour }) => {
    const transform = `matrix(${matrix.join(' ')}) scale(${1 / UNITS_PER_EM})`;
    return `<path fill="${colour}" transform="${transform}" d="${shape(character).outline()}"/>`;
  });
  return `<g transform="matrix(${pageMatrix(pdf, page, placement).join(' ')})">${paths.join('')}</g>`;
}
