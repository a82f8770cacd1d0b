import type { Box } from '../../ink/parse/box.ts';
import { fromPixels, type Pixels, toPixels } from '../../page/paint/raster.ts';
import { rasterise } from '../../platform/resvg.ts';
import type { OpenedAttachment, OpenOptions } from '../open.ts';
import { checkPageNumber, drawTiles, type Size } from '../tiles.ts';
import { PdfDocument, unreadable } from './document.ts';
import { findMissing, outlinesOf, type Placement } from './missing-fonts.ts';

/** 216 dots an inch, the most that a page is drawn at. */
const PIXELS_PER_POINT = 3;
const FOUR_CHANNELS = 4;
const WHITE = 0xffffffff;
/** Annotations are drawn, and the channels come as RGBA. */
const FLAGS = 0x01 | 0x10;

function render(pdf: PdfDocument, page: number, placement: Placement, { width, height }: Size): Pixels {
  const { api } = pdf;
  const data = pdf.readBytes(width * height * 4, (address) => {
    const bitmap = api.FPDFBitmap_CreateEx(width, height, FOUR_CHANNELS, address, width * 4);
    api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
    api.FPDF_RenderPageBitmap(bitmap, page, ...placement, 0, FLAGS);
    api.FPDF_FFLDraw(pdf.form, bitmap, page, ...placement, 0, FLAGS);
    api.FPDFBitmap_Destroy(bitmap);
  });
  return { data, width, height, channels: 4 };
}

async function drawnOver(pixels: Pixels, markup: string): Promise<Pixels> {
  const { width, height } = pixels;
  const top = await rasterise(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${markup}</svg>`,
  );
  const layer = { input: top.pixels, raw: { width, height, channels: 4 as const }, premultiplied: true };
  return toPixels(fromPixels(pixels).composite([layer]));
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
  const missing = findMissing(pdf, page);
  const draw = async (box: Box, size: Size) => {
    const scaled = (length: number) => Math.round((length * size.width) / box.width);
    const placement: Placement = [scaled(-box.x), scaled(-box.y), scaled(whole.width), scaled(whole.height)];
    let pixels = render(pdf, page, placement, size);
    if (missing.characters.length > 0) {
      pixels = await drawnOver(pixels, outlinesOf(pdf, page, placement, missing.characters));
    }
    return toPixels(fromPixels(pixels).removeAlpha());
  };
  const drawn = { ...(await drawTiles({ ...whole, isPhoto: false, draw }, options)), pages: pdf.pageCount };
  if (!missing.hasOthers) return drawn;
  const note = 'The PDF lacks some of its fonts, so letters may be missing here. Leave out `page` to read its text.';
  return { ...drawn, note };
}
