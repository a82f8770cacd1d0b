// PDFium, Chrome's PDF engine, compiled to WebAssembly. Its C interface passes numbers: handles, and addresses in its memory.
import { readFileSync } from 'node:fs';
import { init, type WrappedPdfiumModule } from '@embedpdf/pdfium';
import type { UnreadableAttachment } from '../open.ts';

const PASSWORD_ERROR = 4;
const SECURITY_ERROR = 5;
/** How the recognised text of a scan is set. */
export const INVISIBLE = 3;

export const unreadable = (cause: string): UnreadableAttachment => ({
  kind: 'other',
  reason: `The PDF cannot be read: ${cause}.`,
});

const wasmBinary = readFileSync(new URL(import.meta.resolve('@embedpdf/pdfium/pdfium.wasm')));

export class PdfDocument {
  readonly api: WrappedPdfiumModule;
  readonly handle: number;
  /** The handle of the form's fields. */
  readonly form: number;
  readonly pageCount: number;

  /** Each document gets an engine of its own, so that nothing a damaged one leaves behind reaches the next. */
  static async open(bytes: Buffer): Promise<PdfDocument | UnreadableAttachment> {
    const api = await init({ wasmBinary });
    api.PDFiumExt_Init();
    const address = api.pdfium.wasmExports.malloc(bytes.length);
    memoryOf(api).set(bytes, address);
    const handle = api.FPDF_LoadMemDocument(address, bytes.length, '');
    if (handle) return new PdfDocument(api, handle);
    const isLocked = [PASSWORD_ERROR, SECURITY_ERROR].includes(api.FPDF_GetLastError());
    return unreadable(isLocked ? 'it is encrypted and needs a password' : 'it is damaged');
  }

  private constructor(api: WrappedPdfiumModule, handle: number) {
    this.api = api;
    this.handle = handle;
    this.form = api.PDFiumExt_InitFormFillEnvironment(handle, api.PDFiumExt_OpenFormFillInfo());
    this.pageCount = api.FPDF_GetPageCount(handle);
  }

  /** The handle of a page, counted from 1, or 0 if it is damaged. */
  openPage(number: number): number {
    const page = this.api.FPDF_LoadPage(this.handle, number - 1);
    if (page) this.api.FORM_OnAfterLoadPage(page, this.form);
    return page;
  }

  closePage(page: number): void {
    this.api.FORM_OnBeforeClosePage(page, this.form);
    this.api.FPDF_ClosePage(page);
  }

  /** A copy of what `fill` writes to `size` bytes of the engine's memory. */
  readBytes(size: number, fill: (address: number) => unknown): Buffer {
    const { malloc, free } = this.api.pdfium.wasmExports;
    const address = malloc(size);
    memoryOf(this.api).fill(0, address, address + size);
    fill(address);
    const bytes = Buffer.from(memoryOf(this.api).subarray(address, address + size));
    free(address);
    return bytes;
  }

  /** From a character's ems to the page's coordinates. */
  characterMatrix(textPage: number, index: number): number[] {
    const { api } = this;
    const size = api.FPDFText_GetFontSize(textPage, index);
    const bytes = this.readBytes(40, (at) => {
      api.FPDFText_GetMatrix(textPage, index, at);
      api.FPDFText_GetCharOrigin(textPage, index, at + 24, at + 32);
    });
    const turnAndScale = [0, 4, 8, 12].map((at) => size * bytes.readFloatLE(at));
    return [...turnAndScale, bytes.readDoubleLE(24), bytes.readDoubleLE(32)];
  }

  /** For the functions that write UTF-16 to a buffer and, given none, say how many bytes they need. */
  readString(get: (address: number, size: number) => number): string {
    const size = Math.max(0, get(0, 0));
    return plain(this.readBytes(size, (address) => get(address, size)).toString('utf16le'));
  }
}

/** Memory moves when it grows, so a view of it is never kept. */
const memoryOf = (api: WrappedPdfiumModule): Uint8Array => Reflect.get(api.pdfium, 'HEAPU8');

/** PDFium ends a string with a zero, and has codes of its own for a hyphen that ends a line. */
export const plain = (text: string): string =>
  text.replaceAll('\0', '').replace(/\r\n?/g, '\n').replaceAll('\ufffe', '-\n').replaceAll('\x02', '-\n').trim();
