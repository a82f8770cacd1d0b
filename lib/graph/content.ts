import { MIMEType } from 'node:util';
import { parseMultipart } from '@remix-run/multipart-parser';
import type { PageContent } from '../page/model/source.ts';
import type { Reply } from './http.ts';

const decoder = new TextDecoder();

/** A part may end right after its headers (RFC 2046, 5.1.1), but the parser wants a line for the empty body. */
function withBodyLines(body: Buffer, boundary: string): Buffer {
  if (!body.includes(`\r\n\r\n--${boundary}`)) return body;
  const bodiless = new RegExp(`^content-[\\w-]+:.*\r\n\r\n(?=--${RegExp.escape(boundary)})`, 'gim');
  return Buffer.from(body.toString('latin1').replace(bodiless, '$&\r\n'), 'latin1');
}

/** Throws unless the reply holds a whole page. */
export function readContent({ headers, body }: Reply): PageContent {
  const type = new MIMEType(headers['content-type'] ?? '');
  if (type.type !== 'multipart') {
    const html = decoder.decode(body);
    const unclosed = /<html\b/i.test(html) && !/<\/html\s*>/i.test(html);
    if (!type.subtype.includes('html') || !html.trim() || unclosed) throw new Error('Not a whole page');
    return { html, ink: undefined };
  }
  const boundary = type.params.get('boundary') ?? '';
  const parts = [...parseMultipart(withBodyLines(body, boundary), { boundary, maxFileSize: Infinity })];
  const texts = (subtype: RegExp) =>
    parts.filter((part) => subtype.test(part.headers['content-type'] ?? '')).map((part) => decoder.decode(part.bytes));
  const [html] = texts(/html/i);
  if (!html) throw new Error('No HTML part');
  const inks = texts(/inkml/i).filter((ink) => ink.trim());
  return { html, ink: inks.join('\n') || undefined };
}
