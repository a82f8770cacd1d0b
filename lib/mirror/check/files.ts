// A page's pictures and attached files. A resource never changes, so its id is all that says whether we have it.
import { EXTRACTION_VERSION, MAX_ATTACHMENT_BYTES } from '../../attachments/limits.ts';
import type { TextAttachment } from '../../attachments/open.ts';
import type { Attachment } from '../../page/model/attachments.ts';
import type { Session } from '../../page/model/source.ts';
import { ignoring } from '../../platform/errors.ts';
import { contentName, getText, putText } from '../store/blobs.ts';
import type { Download, LocatedPage } from '../store/records.ts';
import { noteDownload } from '../store/updates.ts';
import { withSource } from './check.ts';
import type { Context } from './context.ts';
import { noticingLock } from './locks.ts';

export interface PageFile {
  bytes: Buffer;
  type: string;
}

/** The original of an image, unless it is in a format that only Windows draws. */
export function urlOf({ url, fullUrl, fullType = 'image/png' }: Attachment): string {
  return fullUrl && /^image\/(png|jpe?g|gif|webp|tiff?)$/i.test(fullType) ? fullUrl : url;
}

export const resourceId = (attachment: Attachment): string =>
  /\/resources\/([^/]+)\//.exec(urlOf(attachment))?.[1] ?? '';

export function downloadOf({ page: { downloads = {} } }: LocatedPage, attachment: Attachment): Download | undefined {
  const id = resourceId(attachment);
  return Object.hasOwn(downloads, id) ? downloads[id] : undefined;
}

export async function storedFile(
  { runtime }: Context,
  located: LocatedPage,
  attachment: Attachment,
): Promise<PageFile | undefined> {
  const download = downloadOf(located, attachment);
  const bytes = download?.bytes && (await runtime.blobs.get(download.bytes).catch(ignoring('store-unavailable')));
  // Release 0.1.0 kept the empty download of a file that was not ready.
  const isIntact = bytes && bytes.length > 0 && (await contentName(bytes)) === download.bytes;
  return isIntact ? { bytes, type: download.type } : undefined;
}

/** Runs an upload, if the page's notebook is mirrored, and records the blobs that it names. Says whether it did. */
async function keep(
  { view }: Context,
  located: LocatedPage,
  attachment: Attachment,
  upload: () => Promise<Partial<Download>>,
): Promise<boolean> {
  if (view.offline || view.policy(located.section) === 'unmirrored') return false;
  const uploaded = await upload().catch(ignoring('store-unavailable'));
  if (uploaded) await view.commit(noteDownload(located, resourceId(attachment), uploaded));
  return uploaded !== undefined;
}

export async function downloadFile(context: Context, located: LocatedPage, attachment: Attachment): Promise<PageFile> {
  const { id, location } = located.section;
  const download = (session: Session) =>
    session.at(location).resource(urlOf(attachment), { maxBytes: MAX_ATTACHMENT_BYTES });
  const file = await noticingLock(context, id, () => withSource(context, download));
  await keep(context, located, attachment, async () => {
    const name = await contentName(file.bytes);
    await context.runtime.blobs.put(name, file.bytes);
    return { bytes: name, type: file.type };
  });
  return file;
}

/** A file's text as it was extracted before, unless an earlier release did that and so may have missed some. */
export async function storedFileText({ runtime }: Context, located: LocatedPage, attachment: Attachment) {
  const download = downloadOf(located, attachment);
  if (!download?.text || download.extraction?.version !== EXTRACTION_VERSION) return undefined;
  const text = await getText(runtime.blobs, download.text).catch(ignoring('store-unavailable'));
  if (text === undefined) return undefined;
  const { size, pages, encoding, note } = download.extraction;
  const opened: TextAttachment = { kind: 'text', text, pages, encoding, note };
  return { type: download.type, size, opened };
}

/** Stores the text of a file of `size` bytes, and returns what the page's record says of it. */
export async function uploadFileText(
  { runtime }: Context,
  { kind: _, text, ...details }: TextAttachment,
  size: number,
) {
  const name = await contentName(text);
  await putText(runtime.blobs, name, text);
  return { text: name, extraction: { version: EXTRACTION_VERSION, size, ...details } };
}

/** Keeps the text of a downloaded file, for the index and later reads. Says whether it did. */
export function saveFileText(
  context: Context,
  located: LocatedPage,
  attachment: Attachment,
  extracted: TextAttachment,
  size: number,
): Promise<boolean> {
  return keep(context, located, attachment, () => uploadFileText(context, extracted, size));
}
