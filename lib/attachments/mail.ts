import { type ChildNode, isTag, isText } from 'domhandler';
import { convert } from 'html-to-text';
import { parseDocument } from 'htmlparser2';
import PostalMime, { type Address } from 'postal-mime';
import { decodeSymbolFonts } from '../page/model/symbol-fonts.ts';
import { toXhtml } from '../page/model/xhtml.ts';
import { Format, formatsInside } from '../page/read/formats.ts';
import type { TextAttachment } from './open.ts';
import { respell, struck } from './respell.ts';

export interface Mail {
  headers: Record<'From' | 'To' | 'Cc' | 'Bcc' | 'Date' | 'Subject', string | undefined>;
  fileNames: string[];
  text: string | undefined;
  html: string | undefined;
}

function respellInside(nodes: ChildNode[], formats: number): void {
  const rise = Math.sign(formats & Format.sup) - Math.sign(formats & Format.sub);
  for (const node of nodes) {
    if (isTag(node)) respellInside(node.children, formatsInside(node, formats));
    if (!isText(node)) continue;
    const text = respell(node.data, { rise });
    node.data = formats & Format.strike ? struck(text) : text;
  }
}

/** The HTML with its symbols, exponents and strike-through spelt out as text. */
function spelledOut(html: string): string {
  const document = parseDocument(html);
  decodeSymbolFonts(document);
  respellInside(document.children, 0);
  return toXhtml(document.children);
}

const htmlAsText = (html: string): string =>
  convert(spelledOut(html), {
    wordwrap: false,
    selectors: [
      ...['img', 'title'].map((selector) => ({ selector, format: 'skip' })),
      ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
      { selector: 'a', options: { hideLinkHrefIfSameAsText: true } },
      // Mail is laid out with tables. By default their cells would run together.
      { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { suffix: '\t' } })),
    ],
  }).replace(/\t$/gm, '');

export const mailbox = (name: string | undefined, address: string | undefined): string =>
  name && address && name !== address ? `${name} <${address}>` : address || name || '';

export function formatMail({ headers, fileNames, text, html }: Mail): TextAttachment {
  const lines = Object.entries(headers).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  if (fileNames.length > 0) lines.push(`Attached, and not shown: ${fileNames.join(', ')}`);
  // Mail programs show the HTML. The plain text loses formats, and may only say to look at the HTML.
  const body = htmlAsText(html ?? '').trim() || (text ?? '').trim();
  return { kind: 'text', text: `${lines.join('\n')}\n\n${body.replace(/\r\n?/g, '\n')}` };
}

const listed = (addresses: Address[] = []): string =>
  addresses
    .map(({ name, address, group }) => (group ? `${name}: ${listed(group)};` : mailbox(name, address)))
    .join(', ');

/** Reads a mail in Internet format, as in an .eml file. */
export async function readMail(bytes: Buffer): Promise<TextAttachment> {
  const mail = await PostalMime.parse(bytes);
  const files = mail.attachments.filter(({ related }) => !related);
  return formatMail({
    headers: {
      From: listed(mail.from && [mail.from]),
      To: listed(mail.to),
      Cc: listed(mail.cc),
      Bcc: listed(mail.bcc),
      // As it was written, in the sender's time zone.
      Date: mail.headers.find(({ key }) => key === 'date')?.value,
      Subject: mail.subject,
    },
    fileNames: files.map(({ filename, mimeType }) => filename ?? mimeType),
    text: mail.text,
    html: mail.html,
  });
}
