import { convert } from 'html-to-text';
import PostalMime, { type Address } from 'postal-mime';
import type { TextAttachment } from './open.ts';

export interface Mail {
  headers: Record<'From' | 'To' | 'Cc' | 'Bcc' | 'Date' | 'Subject', string | undefined>;
  fileNames: string[];
  text: string | undefined;
  html: string | undefined;
}

const htmlAsText = (html: string): string =>
  convert(html, {
    wordwrap: false,
    selectors: [
      { selector: 'img', format: 'skip' },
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
  const body = text?.trim() || htmlAsText(html ?? '').trim();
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
