// Turns a file's bytes into something that a model can read: text, or pictures. The bytes decide what a file is,
// not its name or its declared type. Everything here can be slow or greedy on bad input, so call it through `compute`.
import type { Box } from '../ink/parse/box.ts';
import { isRaster, sniff } from '../page/paint/sniff.ts';
import { Failure } from '../platform/errors.ts';
import { hasStream } from './compound-file.ts';
import { MAX_ATTACHMENT_BYTES, MAX_CHARACTERS } from './limits.ts';

/** What the page says of a file. */
export interface Declared {
  name?: string | undefined;
  type?: string | undefined;
}

export interface OpenOptions {
  /** For all of a result's pictures together. */
  maxImageBytes: number;
  maxTiles?: number;
  /** Counted from 0. */
  firstTile?: number;
  /** Draws this page, counted from 1. */
  page?: number | undefined;
  encoding?: string | undefined;
}

export interface TextAttachment {
  kind: 'text';
  text: string;
  pages?: number;
  encoding?: string;
  note?: string;
}

export interface ImageAttachment {
  kind: 'image';
  /** `box` is the part of the whole picture that a tile shows. */
  tiles: { bytes: Buffer; mimeType: string; width: number; height: number; box: Box }[];
  tileCount: number;
  /** The pages of a TIFF or the frames of an animation. */
  frames?: number;
  pages?: number;
  note?: string;
}

export interface UnreadableAttachment {
  kind: 'other';
  reason?: string;
  pages?: number;
}

export type OpenedAttachment = TextAttachment | ImageAttachment | UnreadableAttachment;

/** Archives, Office's older container, and the documents that are stored in either. */
const OFFICE_TYPE = /^application\/(zip|x-cfb|rtf|epub|vnd\.(openxml|ms-(word|excel|powerpoint)|oasis))/;

// Signatures are short enough to match text ("GIF ideas", "BMI"), but every real image holds a zero byte.
const isImage = (bytes: Buffer, type: string | undefined) => isRaster(type) && bytes.includes(0);

/** A PDF may have a few stray bytes before its header. */
const isPdf = (bytes: Buffer) =>
  /^[\s\S]{0,1024}?%PDF-\d/.test(bytes.toString('latin1', 0, 1040)) && bytes.includes('endobj');

export async function openAttachment(
  bytes: Buffer,
  declared: Declared,
  options: OpenOptions,
): Promise<OpenedAttachment> {
  if (bytes.length > MAX_ATTACHMENT_BYTES) {
    const limit = MAX_ATTACHMENT_BYTES / 2 ** 20;
    throw new Failure('too-large', `This file is over the limit of ${limit} MB. Open it in OneNote instead.`);
  }
  const type = await typeOf(bytes);
  if (isImage(bytes, type)) return (await import('./image.ts')).drawImage(bytes, options);
  if (options.page === undefined) return extract(bytes, type, declared, options.encoding);
  if (type === 'application/pdf') return (await import('./pdf/picture.ts')).drawPdfPage(bytes, options.page, options);
  throw new Failure('invalid', 'Only a page of a PDF or a TIFF can be drawn. Leave out `page` to read this file.');
}

/** The text to index, if the file has any. */
export async function attachmentText(bytes: Buffer, declared: Declared): Promise<TextAttachment | undefined> {
  const type = await typeOf(bytes);
  if (isImage(bytes, type)) return undefined;
  const opened = await extract(bytes, type, declared);
  return opened.kind === 'text' ? opened : undefined;
}

const typeOf = async (bytes: Buffer) => (await sniff(bytes)) ?? (isPdf(bytes) ? 'application/pdf' : undefined);

async function extract(bytes: Buffer, type: string | undefined, declared: Declared, encoding?: string) {
  const opened = await read(bytes, type, declared, encoding);
  if (opened.kind !== 'text' || opened.text.length <= MAX_CHARACTERS) return opened;
  const kept = opened.text.slice(0, MAX_CHARACTERS).toWellFormed();
  const text = `${kept}\n\n[The rest is left out: reading stops at ${MAX_CHARACTERS / 1e6} million characters.]`;
  return { ...opened, text };
}

async function read(
  bytes: Buffer,
  type: string | undefined,
  declared: Declared,
  encoding: string | undefined,
): Promise<TextAttachment | UnreadableAttachment> {
  if (bytes.length === 0) return { kind: 'other', reason: 'The file is empty.' };
  if (type === 'application/pdf') return (await import('./pdf/text.ts')).readPdf(bytes);
  if (isOutlookMessage(bytes, type)) return (await import('./outlook.ts')).readOutlookMessage(bytes);
  if (OFFICE_TYPE.test(type ?? '')) {
    const document = (await import('./office/office.ts')).readOffice(bytes, declared);
    if (document) return document;
  }
  if (isMail(bytes, declared) && !encoding) return (await import('./mail.ts')).readMail(bytes);

  const text = (await import('./text.ts')).readText(bytes, encoding);
  if (text) return text;
  if (type) return { kind: 'other', reason: `Its content is ${type}, which cannot be shown.` };
  const promised = isRaster(declared.type) || declared.type === 'application/pdf';
  return promised ? { kind: 'other', reason: `The file is damaged: it is not ${declared.type}.` } : { kind: 'other' };
}

/** Only a message has a stream for its message class. */
const isOutlookMessage = (bytes: Buffer, type: string | undefined) =>
  type === 'application/x-cfb' && hasStream(bytes, '__substg1.0_001A');

/** A mail is plain text, and a note may also begin with "From:". So it takes a mail's name, or a header no one types. */
function isMail(bytes: Buffer, { name = '', type }: Declared): boolean {
  const [head = ''] = bytes.toString('latin1', 0, 65_536).split(/\r?\n\r?\n/, 1);
  if (!/^(\xef\xbb\xbf)?([\w-]+:|From )/.test(head)) return false;
  return type === 'message/rfc822' || /\.eml$/i.test(name) || /^(mime-version|message-id):/im.test(head);
}
