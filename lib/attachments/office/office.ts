// Word, Excel and PowerPoint files, and their relatives, as Markdown.
//
// The anydoc library does the conversion. It passes over some things that a reader needs, such as comments and hidden
// sheets. So a file is first amended to hold those as ordinary text.
import { readFileSync } from 'node:fs';
import { type Format, formatFromBytes, formatFromPath, initSync, toMarkdownBytes } from '@firecrawl/anydoc-wasm';
import { Failure, isFailure } from '../../platform/errors.ts';
import { hasStream } from '../compound-file.ts';
import type { Declared, TextAttachment, UnreadableAttachment } from '../open.ts';
import { amendDoc } from './doc.ts';
import { amendWorkbook } from './excel.ts';
import { amendOpenDocument } from './open-document.ts';
import { type Amend, OfficePackage } from './package.ts';
import { amendPresentation } from './powerpoint.ts';
import { amendRtf } from './rtf.ts';
import { type AmendStreams, readStreams, toCompoundFile } from './streams.ts';
import { amendDocument } from './word.ts';
import { amendXls } from './xls.ts';

initSync({ module: readFileSync(new URL(import.meta.resolve('@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm'))) });

const AMENDMENTS: Record<string, Amend> = {
  docx: amendDocument,
  xlsx: amendWorkbook,
  pptx: amendPresentation,
  odt: amendOpenDocument,
  ods: amendOpenDocument,
  odp: amendOpenDocument,
};
/** The converter calls an .xls file xlsx too. */
const BINARY_AMENDMENTS: Record<string, AmendStreams> = { doc: amendDoc, xlsx: amendXls };
const UNAMENDED =
  'Hidden content, exponents and symbol fonts are not read from this file: 10³ would read as 103, and μ as m.';
const ENCRYPTED: UnreadableAttachment = { kind: 'other', reason: 'The document is encrypted and needs a password.' };
const DAMAGED: UnreadableAttachment = { kind: 'other', reason: 'The document is damaged.' };

interface Converted {
  text: string;
  note?: string | undefined;
}

function convertBinary(bytes: Buffer, format: Format): Converted {
  const amend = BINARY_AMENDMENTS[format];
  try {
    if (amend) {
      const streams = readStreams(bytes);
      const { finish, note } = amend(streams);
      return { text: finish(toMarkdownBytes(toCompoundFile(streams), format)), note };
    }
  } catch {
    // The file is very old, damaged or encrypted. The converter either reads it as it is, or says which.
  }
  return { text: toMarkdownBytes(bytes, format), note: UNAMENDED };
}

function convert(bytes: Buffer, format: Format): Converted {
  if (format === 'rtf') return { text: toMarkdownBytes(amendRtf(bytes), format) };
  const isZip = bytes.toString('latin1', 0, 2) === 'PK';
  if (!isZip) return convertBinary(bytes, format);
  const amend = AMENDMENTS[format];
  if (!amend) return { text: toMarkdownBytes(bytes, format) };
  const parts = new OfficePackage(bytes);
  const finish = amend(parts);
  return { text: finish(toMarkdownBytes(parts.toZip(), format)) };
}

/** Undefined if the file is some other kind of archive. */
export function readOffice(bytes: Buffer, { name = '' }: Declared): TextAttachment | UnreadableAttachment | undefined {
  const found = formatFromBytes(bytes);
  if (!found && hasStream(bytes, 'EncryptedPackage')) return ENCRYPTED;
  // A damaged or oversized document is not recognised. Trying it as its name says finds the cause.
  const format = found ?? formatFromPath(name);
  if (!format) return undefined;
  try {
    const { text, note } = convert(bytes, format);
    const document: TextAttachment = { kind: 'text', text: text.trim() };
    if (!document.text) return { kind: 'other', reason: 'The document has no text.' };
    return note ? { ...document, note } : document;
  } catch (error) {
    if (isFailure(error) || !(error instanceof Error) || !('code' in error)) throw error;
    if (error.code === 'encrypted') return ENCRYPTED;
    if (error.code !== 'resourceLimit') return DAMAGED;
    throw new Failure('too-large', 'This document is too large or too deeply nested to read. Open it in OneNote.');
  }
}
