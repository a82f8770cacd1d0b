import type { FieldsData } from '@kenjiuno/msgreader';
import library from '@kenjiuno/msgreader/lib/MsgReader.js';
import iconv from 'iconv-lite';
import { formatMail, mailbox } from './mail.ts';
import type { TextAttachment, UnreadableAttachment } from './open.ts';

const CODE_PAGES: Record<number, string> = {
  65001: 'utf-8',
  20127: 'windows-1252',
  20866: 'koi8-r',
  21866: 'koi8-u',
  50220: 'iso-2022-jp',
  50221: 'iso-2022-jp',
  50222: 'iso-2022-jp',
  51932: 'euc-jp',
  51949: 'euc-kr',
  54936: 'gb18030',
};

function encodingOf(codePage = 1252): string {
  const name = CODE_PAGES[codePage] ?? `cp${codePage}`;
  return iconv.encodingExists(name) ? name : 'windows-1252';
}

function parse(bytes: Buffer, ansiEncoding?: string): FieldsData {
  // A copy, since the library ignores where a view starts in its buffer.
  const reader = new library.default(new Uint8Array(bytes).buffer);
  reader.parserConfig = { ansiEncoding };
  return reader.getFileData();
}

function readFields(bytes: Buffer): FieldsData | undefined {
  try {
    // An older message's strings are in a code page, which the message itself names.
    const { messageCodepage, internetCodepage, error } = parse(bytes);
    return error ? undefined : parse(bytes, encodingOf(messageCodepage ?? internetCodepage));
  } catch {
    return undefined;
  }
}

/** Reads a .msg file. */
export function readOutlookMessage(bytes: Buffer): TextAttachment | UnreadableAttachment {
  const message = readFields(bytes);
  if (!message) return { kind: 'other', reason: 'The Outlook message is damaged.' };
  const recipients = (type: FieldsData['recipType']) =>
    (message.recipients ?? [])
      .filter(({ recipType = 'to' }) => recipType === type)
      .map(({ name, smtpAddress, email }) => mailbox(name, smtpAddress ?? email))
      .join(', ');
  const html = message.html && iconv.decode(Buffer.from(message.html), encodingOf(message.internetCodepage));
  const mail = formatMail({
    headers: {
      From: mailbox(message.senderName, message.senderSmtpAddress ?? message.senderEmail),
      To: recipients('to'),
      Cc: recipients('cc'),
      Bcc: recipients('bcc'),
      Date: message.clientSubmitTime ?? message.messageDeliveryTime,
      Subject: message.subject,
    },
    fileNames: (message.attachments ?? []).flatMap(({ fileName, name }) => fileName ?? name ?? []),
    text: message.body,
    html: message.bodyHtml ?? html,
  });
  const isRichTextOnly = message.compressedRtf && !message.body && !message.bodyHtml && !html;
  return isRichTextOnly ? { ...mail, note: "The body is stored only in Outlook's rich text, and is left out." } : mail;
}
