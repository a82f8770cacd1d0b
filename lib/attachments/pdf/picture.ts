import type { Box } from '../../ink/parse/box.ts';
import { fromPixels, type Pixels, toPixels } from '../../page/paint/raster.ts';
import type { OpenedAttachment, OpenOptions } from '../open.ts';
import { checkPageNumber, drawTiles, type Size } from '../tiles.ts';
import { PdfDocument, unreadable } from './document.ts';

/** 216 dots an inch, the most that a page is drawn at. */
const PIXELS_PER_POINT = 3;
const FOUR_CHANNELS = 4;
const WHITE = 0xffffffff;
/** Annotations are drawn, and the channels come as RGBA. */
const FLAGS = 0x01 | 0x10;
/** The last character that PDFium's own fonts are sure to have. */
const LAST_LATIN = 0xff;

function drawPart(pdf: PdfDocument, page: number, whole: Size, box: Box, { width, height }: Size): Pixels {
  const { api } = pdf;
  const scale = width / box.width;
  const scaled = (length: number) => Math.round(length * scale);
  const placement = [scaled(-box.x), scaled(-box.y), scaled(whole.width), scaled(whole.height)] as const;
  const data = pdf.readBytes(width * height * 4, (address) => {
    const bitmap = api.FPDFBitmap_CreateEx(width, height, FOUR_CHANNELS, address, width * 4);
    api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
    api.FPDF_RenderPageBitmap(bitmap, page, ...placement, 0, FLAGS);
    api.FPDF_FFLDraw(pdf.form, bitmap, page, ...placement, 0, FLAGS);
    api.FPDFBitmap_Destroy(bitmap);
  });
  return { data, width, height, channels: 4 };
}

/** Whether the page has letters of another script in a font that the file does not carry. */
function lacksFonts({ api }: PdfDocument, page: number): boolean {
  const textPage = api.FPDFText_LoadPage(page);
  for (let index = 0; index < api.FPDFText_CountChars(textPage); index++) {
    const code = api.FPDFText_GetUnicode(textPage, index);
    if (code <= LAST_LATIN || code > 0xffff || !/\p{L}/u.test(String.fromCharCode(code))) continue;
    const font = api.FPDFTextObj_GetFont(api.FPDFText_GetTextObject(textPage, index));
    if (api.FPDFFont_GetIsEmbedded(font) === 0) return true;
  }
  return false;
}

/** Draws a page, counted from 1, with its form entries and annotations. */
export async function drawPdfPage(bytes: Buffer, number: number, options: OpenOptions): Promise<OpenedAttachment> {
  const pdf = await PdfDocument.open(bytes);
  if (!(pdf instanceof PdfDocument)) return pdf;
  checkPageNumber(number, pdf.pageCount);
  const page = pdf.openPage(number);
  if (!page) return unreadable('that page is damaged');

  const whole = {
    width: Math.ceil(pdf.api.FPDF_GetPageWidthF(page) * PIXELS_PER_POINT),
    height: Math.ceil(pdf.api.FPDF_GetPageHeightF(page) * PIXELS_PER_POINT),
  };
  const draw = (box: Box, size: Size) => toPixels(fromPixels(drawPart(pdf, page, whole, box, size)).removeAlpha());
  const drawn = { ...(await drawTiles({ ...whole, isPhoto: false, draw }, options)), pages: pdf.pageCount };
  if (!lacksFonts(pdf, page)) return drawn;
  const note = 'The PDF lacks some of its fonts, so letters may be missing here. Leave out `page` to read its text.';
  return { ...drawn, note };
}
