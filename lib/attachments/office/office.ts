// Word, Excel and PowerPoint files, and their relatives, as Markdown.
//
// The anydoc library does the conversion. It passes over some things that a reader needs, such as comments and hidden
// sheets. So the XML of a .docx, .xlsx or .pptx file is first amended to hold those as ordinary text.
import { readFileSync } from 'node:fs';
import { type Format, formatFromBytes, formatFromPath, initSync, toMarkdownBytes } from '@firecrawl/anydoc-wasm';
import { Failure, isFailure } from '../../platform/errors.ts';
import { hasStream } from '../compound-file.ts';
import type { Declared, TextAttachment, UnreadableAttachment } from '../open.ts';
import { amendWorkbook } from './excel.ts';
import { type Amend, OfficePackage } from './package.ts';
import { amendPresentation } from './powerpoint.ts';
import { amendDocument } from './word.ts';

initSync({ module: readFileSync(new URL(import.meta.resolve('@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm'))) });

const AMENDMENTS: Record<string, Amend> = { docx: amendDocument, xlsx: amendWorkbook, pptx: amendPresentation };
const ENCRYPTED: UnreadableAttachment = { kind: 'other', reason: 'The document is encrypted and needs a password.' };
const DAMAGED: UnreadableAttachment = { kind: 'other', reason: 'The document is damaged.' };

function convert(bytes: Buffer, format: Format): string {
  const amend = AMENDMENTS[format];
  const isZip = bytes.toString('latin1', 0, 2) === 'PK';
  if (!amend || !isZip) return toMarkdownBytes(bytes, format);
  const parts = new OfficePackage(bytes);
  const finish = amend(parts);
  return finish(toMarkdownBytes(parts.toZip(), format));
}

/** Undefined if the file is some other kind of archive. */
export function readOffice(bytes: Buffer, { name = '' }: Declared): TextAttachment | UnreadableAttachment | undefined {
  const found = formatFromBytes(bytes);
  if (!found && hasStream(bytes, 'EncryptedPackage')) return ENCRYPTED;
  // A damaged or oversized document is not recognised. Trying it as its name says finds the cause.
  const format = found ?? formatFromPath(name);
  if (!format) return undefined;
  try {
    const text = convert(bytes, format).trim();
    return text ? { kind: 'text', text } : { kind: 'other', reason: 'The document has no text.' };
  } catch (error) {
    if (isFailure(error) || !(error instanceof Error) || !('code' in error)) throw error;
    if (error.code === 'encrypted') return ENCRYPTED;
    if (error.code !== 'resourceLimit') return DAMAGED;
    throw new Failure('too-large', 'This document is too large or too deeply nested to read. Open it in OneNote.');
  }
}
