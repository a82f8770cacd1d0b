import { MAX_ATTACHMENT_BYTES, openAttachment } from '../../attachments/open.ts';
import { withGraphAt } from '../../mirror/check/check.ts';
import { contentName, putText } from '../../mirror/store/blobs.ts';
import type { Download } from '../../mirror/store/records.ts';
import type { Located, View } from '../../mirror/view.ts';
import type { Attachment } from '../../page/model/attachments.ts';
import { foldName } from '../../page/model/names.ts';
import { Failure, ignoring } from '../../platform/errors.ts';
import { parsedPage } from '../parsed.ts';
import { identify, openPage } from './content.ts';

/** The budget is for base64, as sent. */
export const imageBudgetBytes = (view: View): number =>
  Math.floor(view.mirror.runtime.settings.MCP_IMAGE_BUDGET_KB * 750) - 30;

/** The original of an image, unless it is in a format that only Windows draws. */
export const urlOf = ({ url, fullUrl, fullType = 'image/png' }: Attachment): string =>
  fullUrl && /^image\/(png|jpe?g|gif|webp|tiff?)$/i.test(fullType) ? fullUrl : url;

/** A resource never changes, so its id is all that says whether we have it. */
export const resourceId = (attachment: Attachment): string =>
  /\/resources\/([^/]+)\//.exec(urlOf(attachment))?.[1] ?? '';

const recordOf = ({ page }: Located, attachment: Attachment): Download | undefined =>
  Object.entries(page.downloads ?? {}).find(([id]) => id === resourceId(attachment))?.[1];

export async function storedFile(view: View, located: Located, attachment: Attachment) {
  const record = recordOf(located, attachment);
  const bytes = record && (await view.mirror.runtime.blobs.get(record.bytes).catch(ignoring('store-unavailable')));
  return bytes && contentName(bytes) === record.bytes ? { bytes, type: record.type } : undefined;
}

/** Records a download, and any text in it for the index. */
async function keepFile(
  view: View,
  { section, page: { id } }: Located,
  attachment: Attachment,
  upload: () => Promise<Partial<Download>>,
) {
  if (view.offline || view.policy(section) === 'unmirrored') return;
  const uploaded = await upload().catch(ignoring('store-unavailable'));
  if (!uploaded) return;
  await view.record(async (draft) => {
    const pages = (await draft.manifest(section.id))?.pages;
    const page = pages?.get(id);
    const { bytes, type, text } = { ...(page && recordOf({ section, page }, attachment)), ...uploaded };
    if (page && bytes && type)
      pages?.set(id, { ...page, downloads: { ...page.downloads, [resourceId(attachment)]: { bytes, type, text } } });
  });
}

export async function downloadFile(view: View, located: Located, attachment: Attachment) {
  const file = await withGraphAt(view, located.section, (endpoints) =>
    endpoints.resource(urlOf(attachment), { maxBytes: MAX_ATTACHMENT_BYTES }),
  );
  await keepFile(view, located, attachment, async () => {
    const name = contentName(file.bytes);
    await view.mirror.runtime.blobs.put(name, file.bytes);
    return { bytes: name, type: file.type };
  });
  return file;
}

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

export async function readAttachment(view: View, pageId: string, wanted: string) {
  const page = await openPage(view, pageId);
  const attachment = pick(parsedPage(page.html).attachments, wanted);
  const { bytes, type } = (await storedFile(view, page, attachment)) ?? (await downloadFile(view, page, attachment));
  const { ref, name } = attachment;
  const declared = { name, type: attachment.kind === 'file' ? (attachment.type ?? type) : type };
  const opened = await openAttachment(bytes, declared, { maxImageBytes: imageBudgetBytes(view) });
  if (opened.kind === 'text' && !recordOf(page, attachment)?.text) {
    await keepFile(view, page, attachment, async () => {
      await putText(view.mirror.runtime.blobs, contentName(opened.text), opened.text);
      return { text: contentName(opened.text) };
    });
  }
  const { id, webUrl } = identify(view, page);
  return { about: { ...page.source, pageId: id, webUrl, attachment: ref, ...declared, size: bytes.length }, opened };
}
