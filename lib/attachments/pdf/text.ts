import { SECOND } from '../../platform/clock.ts';
import { counted } from '../../platform/text.ts';
import { MAX_CHARACTERS } from '../limits.ts';
import type { TextAttachment, UnreadableAttachment } from '../open.ts';
import { readAnnotations } from './annotations.ts';
import { PdfDocument, plain, unreadable } from './document.ts';
import { withExponents } from './exponents.ts';
import { mayBeMisordered, withLigaturesInOrder } from './right-to-left.ts';

/** Short of the computation's own limit, so that the pages read so far are not lost. */
const MAX_SECONDS = 20;
const XFA_FORM = 2;
const HOW_TO_SEE = 'Set `page` to a page number to see it as a picture.';

function readPage(pdf: PdfDocument, number: number) {
  const { api } = pdf;
  const page = pdf.openPage(number);
  if (!page) return undefined;
  const textPage = api.FPDFText_LoadPage(page);
  const length = Math.max(0, api.FPDFText_CountChars(textPage));
  const bytes = pdf.readBytes(2 * length + 2, (address) => api.FPDFText_GetText(textPage, 0, length, address));
  const ordered = withLigaturesInOrder(pdf, textPage, bytes.toString('utf16le'));
  const text = withExponents(pdf, textPage, ordered);
  const annotations = readAnnotations(pdf, page, textPage);
  api.FPDFText_ClosePage(textPage);
  pdf.closePage(page);
  return { text: plain(text), annotations };
}

/** Each page's text, filled fields and comments, under a heading. */
export async function readPdf(bytes: Buffer): Promise<TextAttachment | UnreadableAttachment> {
  const deadline = performance.now() + MAX_SECONDS * SECOND;
  const pdf = await PdfDocument.open(bytes);
  if (!(pdf instanceof PdfDocument)) return pdf;

  const pages = pdf.pageCount;
  const parts: string[] = [];
  let characters = 0;
  let withoutText = 0;
  let hasContent = false;
  let mayBeOutOfOrder = false;
  for (let number = 1; number <= pages; number++) {
    const isLate = performance.now() > deadline;
    if (isLate || characters > MAX_CHARACTERS) {
      const limit = isLate ? `after ${MAX_SECONDS} seconds` : `at ${MAX_CHARACTERS / 1e6} million characters`;
      parts.push(`[Pages ${number} to ${pages} are left out: reading stops ${limit}.]`);
      break;
    }
    const page = readPage(pdf, number);
    const body = page ? [page.text || '[No text: blank or scanned]', ...page.annotations] : ['[Damaged page]'];
    parts.push(`## Page ${number}`, ...body);
    characters += page?.text.length ?? 0;
    mayBeOutOfOrder ||= mayBeMisordered(page?.text ?? '');
    if (page && !page.text) withoutText++;
    if (page?.text || page?.annotations.length) hasContent = true;
  }

  if (!hasContent && withoutText === 0) return unreadable('it is damaged');
  if (!hasContent && withoutText === pages) {
    return { kind: 'other', pages, reason: `The PDF has no text: it is probably scanned. ${HOW_TO_SEE}` };
  }
  const notes: string[] = [];
  if (withoutText > 0) notes.push(`No text was found on ${counted(withoutText, 'page')}. ${HOW_TO_SEE}`);
  if (mayBeOutOfOrder) {
    notes.push(
      `Right-to-left text may be out of order where it has vowel signs or shares a line with Latin. ${HOW_TO_SEE}`,
    );
  }
  if (pdf.api.FPDF_GetFormType(pdf.handle) === XFA_FORM) {
    notes.push('This is a dynamic XFA form, whose content only Adobe Reader shows.');
  }
  const result: TextAttachment = { kind: 'text', text: parts.join('\n\n'), pages };
  return notes.length > 0 ? { ...result, note: notes.join(' ') } : result;
}
