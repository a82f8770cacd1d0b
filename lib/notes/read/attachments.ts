import { openAttachment } from '../../attachments/open.ts';
import { compute } from '../../compute/compute.ts';
import type { Attachment } from '../../page/model/attachments.ts';
import { foldName } from '../../page/model/names.ts';
import { Failure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { identify } from './entries.ts';
import { openPage } from './locate.ts';

/** The budget is for base64, as sent. */
export const imageBudgetBytes = (call: Call): number =>
  Math.floor(call.runtime.settings.MCP_IMAGE_BUDGET_KB * 750) - 30;

function pick(attachments: Attachment[], wanted: string): Attachment {
  const ref = /\b(image|file)[-_ ]?(\d+)\W*$/i.exec(wanted)?.slice(1).join('-').toLowerCase();
  const named = attachments.filter(({ name }) => name && foldName(name) === foldName(wanted));
  const [match, another] = named.length > 0 ? named : attachments.filter((attachment) => attachment.ref === ref);
  if (match && !another) return match;
  const choices = (another ? named : attachments)
    .slice(0, 100)
    .map(({ ref, name }) => (name ? `${ref} (${JSON.stringify(name)})` : ref));
  if (choices.length === 0) throw new Failure('not-found', 'This page has no images or attachments.');
  throw new Failure(
    'invalid',
    `${another ? 'Several attachments have that name' : 'This page has no such attachment'}. Use one of: ${choices.join(', ')}.`,
  );
}

export async function readAttachment(call: Call, pageId: string, wanted: string) {
  const page = await openPage(call, pageId);
  const attachment = pick((await compute.readPage(page.html)).attachments, wanted);
  const { bytes, type } =
    (await call.mirror.storedFile(page, attachment)) ?? (await call.mirror.downloadFile(page, attachment));
  const { ref, name } = attachment;
  const declared = { name, type: attachment.kind === 'file' ? (attachment.type ?? type) : type };
  const opened = await openAttachment(bytes, declared, { maxImageBytes: imageBudgetBytes(call) });
  if (opened.kind === 'text') await call.mirror.saveFileText(page, attachment, opened.text);
  const { id, webUrl } = identify(call, page);
  return { about: { ...page.freshness, pageId: id, webUrl, attachment: ref, ...declared, size: bytes.length }, opened };
}
