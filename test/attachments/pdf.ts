import { buffer } from 'node:stream/consumers';
import { constants, deflateRawSync } from 'node:zlib';
import PDFDocument from 'pdfkit';

/** A PDF with one page for each entry: a string is typed, a buffer is an image, as a scanner makes. */
export function pdfOf(pages, options = {}) {
  const pdf = new PDFDocument({ autoFirstPage: false, ...options });
  for (const page of pages) {
    if (typeof page === 'string') pdf.addPage().text(page);
    else pdf.addPage().image(page, 0, 0, { width: 600 });
  }
  pdf.end();
  return buffer(pdf);
}

/** One page of text operators, in 12 point Helvetica. `toUnicode` maps the font's codes to other letters. */
export function pdfOfOperators(operators, toUnicode = '') {
  const stream = (text) => `<</Length ${text.length}>>stream\n${text}\nendstream`;
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    '<</Type/Pages/Kids[3 0 R]/Count 1>>',
    '<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Resources<</Font<</F 4 0 R>>>>/Contents 5 0 R>>',
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 6 0 R>>',
    stream(`BT /F 12 Tf 20 100 Td ${operators} ET`),
    stream(`begincmap\n${toUnicode}\nendcmap`),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF`);
}

/** A PDF of about a megabyte whose one page inflates to a gigabyte of spaces. */
export function pdfBomb() {
  // After a full flush, a compressed block does not depend on those before it, and so can be repeated.
  const block = deflateRawSync(Buffer.alloc(2 ** 20, ' '), { finishFlush: constants.Z_FULL_FLUSH });
  const stream = Buffer.concat([Buffer.of(0x78, 0x9c), ...Array(1024).fill(block), deflateRawSync('')]);
  const pdf = new PDFDocument({ autoFirstPage: false, compress: false });
  const content = pdf.ref({ Filter: 'FlateDecode' });
  pdf.addPage().page.dictionary.data.Contents = content;
  content.end(stream);
  pdf.end();
  return buffer(pdf);
}
