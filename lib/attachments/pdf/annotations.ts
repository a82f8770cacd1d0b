// What people add to a PDF: entries in its form fields, and comments. Neither is part of a page's own text.
import { type PdfDocument, plain } from './document.ts';

const WIDGET = 20;
const FIELD = { button: 1, checkbox: 2, radio: 3, combo: 4, list: 5, signature: 7 };
/** By PDFium's number for the kind of annotation. Links and pop-up windows are left out. */
const COMMENT_KINDS: Record<number, string> = {
  1: 'Note',
  3: 'Typed text',
  4: 'Line',
  5: 'Rectangle',
  6: 'Circle',
  7: 'Shape',
  8: 'Line',
  9: 'Highlight',
  10: 'Underline',
  11: 'Underline',
  12: 'Strike-out',
  13: 'Stamp',
  14: 'Insertion',
  15: 'Pen drawing',
  17: 'Attached file',
};

const oneLine = (text: string) => text.replaceAll('\n', ' / ');

function selectedOptions(pdf: PdfDocument, widget: number): string {
  const { api, form } = pdf;
  const labels: string[] = [];
  for (let index = 0; index < api.FPDFAnnot_GetOptionCount(form, widget); index++) {
    if (!api.FPDFAnnot_IsOptionSelected(form, widget, index)) continue;
    labels.push(pdf.readString((...buffer) => api.FPDFAnnot_GetOptionLabel(form, widget, index, ...buffer)));
  }
  return labels.join(', ');
}

function fieldValue(pdf: PdfDocument, widget: number): string {
  const { api, form } = pdf;
  const value = pdf.readString((...buffer) => api.FPDFAnnot_GetFormFieldValue(form, widget, ...buffer));
  switch (api.FPDFAnnot_GetFormFieldType(form, widget)) {
    case FIELD.button:
    case FIELD.signature:
      return '';
    case FIELD.checkbox:
      return api.FPDFAnnot_IsChecked(form, widget) ? checkedLabel(value) : 'not checked';
    case FIELD.radio:
      return value === 'Off' ? '' : value;
    case FIELD.combo:
    case FIELD.list:
      return selectedOptions(pdf, widget) || value;
    default:
      return value;
  }
}

/** Boxes that share a name work as a choice, and then the value says which is checked. */
const checkedLabel = (value: string) => (/^(yes|on|off|1|)$/i.test(value) ? 'checked' : `checked (${value})`);

function describeField(pdf: PdfDocument, widget: number): string | undefined {
  const { api, form } = pdf;
  const name = pdf.readString((...buffer) => api.FPDFAnnot_GetFormFieldName(form, widget, ...buffer));
  const label = pdf.readString((...buffer) => api.FPDFAnnot_GetFormFieldAlternateName(form, widget, ...buffer));
  // A widget that the form does not list still carries its own name and value.
  const own = (key: string) => pdf.readString((...buffer) => api.FPDFAnnot_GetStringValue(widget, key, ...buffer));
  const value = name ? fieldValue(pdf, widget) : own('V');
  const title = label && label !== name ? `${label} (${name})` : name || own('T');
  return value ? oneLine(`- ${title}: ${value}`) : undefined;
}

/** The words under a highlight, an underline or a strike-out. */
function coveredText(pdf: PdfDocument, textPage: number, annotation: number): string {
  const { api } = pdf;
  const lines: string[] = [];
  for (let index = 0; index < api.FPDFAnnot_CountAttachmentPoints(annotation); index++) {
    const corners = pdf.readBytes(32, (address) => api.FPDFAnnot_GetAttachmentPoints(annotation, index, address));
    const xs = [0, 8, 16, 24].map((at) => corners.readFloatLE(at));
    const ys = [4, 12, 20, 28].map((at) => corners.readFloatLE(at));
    // Any letter that the box touches counts, and a highlight usually touches the lines above and below.
    const middle = (Math.min(...ys) + Math.max(...ys)) / 2;
    const reach = (Math.max(...ys) - middle) / 1.5;
    const box = [Math.min(...xs) + 1, middle + reach, Math.max(...xs) - 1, middle - reach] as const;
    const size = 2 * api.FPDFText_GetBoundedText(textPage, ...box, 0, 0);
    const bytes = pdf.readBytes(size, (address) => api.FPDFText_GetBoundedText(textPage, ...box, address, size / 2));
    lines.push(plain(bytes.toString('utf16le')));
  }
  return lines.join(' ').trim();
}

function describeComment(pdf: PdfDocument, textPage: number, annotation: number, kind: string): string {
  const entry = (key: string) =>
    pdf.readString((...buffer) => pdf.api.FPDFAnnot_GetStringValue(annotation, key, ...buffer));
  const author = entry('T');
  const contents = entry('Contents');
  const covered = coveredText(pdf, textPage, annotation);
  const parts = [kind, author && ` by ${author}`, covered && ` on "${covered}"`, contents && `: ${contents}`];
  return oneLine(`- ${parts.join('')}`);
}

/** A page's filled fields and its comments, each as a Markdown list under a heading. */
export function readAnnotations(pdf: PdfDocument, page: number, textPage: number): string[] {
  const { api } = pdf;
  // Each button of a radio group reports the group's value.
  const fields = new Set<string>();
  const comments = new Set<string>();
  for (let index = 0; index < api.FPDFPage_GetAnnotCount(page); index++) {
    const annotation = api.FPDFPage_GetAnnot(page, index);
    const subtype = api.FPDFAnnot_GetSubtype(annotation);
    const field = subtype === WIDGET && describeField(pdf, annotation);
    if (field) fields.add(field);
    const kind = COMMENT_KINDS[subtype];
    if (kind) comments.add(describeComment(pdf, textPage, annotation, kind));
    api.FPDFPage_CloseAnnot(annotation);
  }
  const section = (title: string, lines: Set<string>) =>
    lines.size > 0 ? [`### ${title}`, [...lines].join('\n')] : [];
  return [...section('Form fields', fields), ...section('Comments', comments)];
}
