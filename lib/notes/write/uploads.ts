// Finds the bytes of the pictures and files in a write. They come from a `data:` address or from OneNote, and never from
// a local file or any other address.
import { compute } from '../../compute/compute.ts';
import type { KeptFile, LocatedPage } from '../../mirror/session.ts';
import { MAX_REQUEST_BYTES, type Part, type PatchCommand } from '../../page/model/patch.ts';
import type { Upload } from '../../page/write/parts.ts';
import { isDataAddress, isMediaSource, isPictureType, type Reference, referenceIn } from '../../page/write/sources.ts';
import { Failure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { openPage } from '../read/locate.ts';
import { withGraphAt } from './graph.ts';

/** Each may cost a request. */
const MAX_PICTURES_AND_FILES = 20;
const MAX_LISTED = 30;

/** The page that is written to, as it was just read. */
type OwnPage = LocatedPage & { html: string };

const hasMedia = (contents: string[]): boolean => contents.some((content) => /<(img|object) /.test(content));

/** The pictures and files of one write. Each is fetched once, however often the write is planned. */
export class Uploads {
  readonly #call: Call;
  readonly #bySource = new Map<string, Upload>();

  constructor(call: Call) {
    this.#call = call;
  }

  /** Those that were on the page, and that the write replaces or removes. */
  get downloaded(): KeptFile[] {
    const fromPage = [...this.#bySource].filter(([source]) => !isMediaSource(source));
    return fromPage.map(([url, { type, bytes }]) => ({ url, type, bytes }));
  }

  /** Supplies the bytes for a source, which is then not fetched. */
  provide(source: string, { type, bytes }: Upload): void {
    this.#bySource.set(source, { type, bytes });
  }

  /** Says whether there were any that it did not have yet. */
  async collect(contents: string[], own?: OwnPage): Promise<boolean> {
    if (!hasMedia(contents)) return false;
    const media = await compute.mediaIn(contents);
    if (media.length > MAX_PICTURES_AND_FILES) {
      throw new Failure(
        'too-large',
        `Nothing was written. This would send ${media.length} pictures and files, and the limit for one write is ${MAX_PICTURES_AND_FILES}.`,
      );
    }
    const missing = media.filter(({ source }) => !this.#bySource.has(source));
    for (const { source, isPicture } of missing) this.#bySource.set(source, await this.#load(source, isPicture, own));
    return missing.length > 0;
  }

  async forNewPage(document: string): Promise<{ document: string; parts: Part[] }> {
    if (!hasMedia([document])) return { document, parts: [] };
    await this.collect([document]);
    return compute.documentWithParts(document, this.#bySource);
  }

  async forUpdate(commands: PatchCommand[], own: OwnPage): Promise<{ commands: PatchCommand[]; parts: Part[] }> {
    const planned = commands.map(({ content }) => content);
    if (!hasMedia(planned)) return { commands, parts: [] };
    await this.collect(planned, own);
    return compute.commandsWithParts(commands, this.#bySource, own.html);
  }

  async #load(source: string, isPicture: boolean, own: OwnPage | undefined): Promise<Upload> {
    if (isDataAddress(source)) return compute.dataToUpload(source, isPicture);
    const reference = referenceIn(source);
    const upload = reference ? await this.#carry(reference, own) : await this.#downloadAgain(source, own);
    if (!isPicture || isPictureType(upload.type)) return upload;
    const { bytes, type } = await compute.pictureToUpload(upload);
    return { ...upload, bytes, type };
  }

  async #carry({ pageId, ref }: Reference, own: OwnPage | undefined): Promise<Upload> {
    const page = pageId ? await openPage(this.#call, pageId) : own;
    if (!page) throw new Error('A reference names no page.');
    const attachments = await compute.attachmentsToCarry(page.html);
    const found = attachments.find(({ attachment }) => attachment.ref === ref);
    if (!found) {
      const refs = attachments.slice(0, MAX_LISTED).map(({ attachment }) => attachment.ref);
      const choice = refs.length > 0 ? `It has ${refs.join(', ')}.` : 'It has no pictures or files.';
      throw new Failure(
        'invalid',
        `Nothing was written. ${pageId ? `Page ${pageId}` : 'This page'} has no ${ref}. ${choice}`,
      );
    }
    const { attachment, width, height } = found;
    const { mirror } = this.#call;
    const file = (await mirror.storedFile(page, attachment)) ?? (await mirror.downloadFile(page, attachment));
    const declared = attachment.kind === 'file' ? attachment.type : undefined;
    return { bytes: file.bytes, type: declared ?? file.type, name: attachment.name, width, height };
  }

  /** Replacing an element drops the pictures in it, unless their bytes are sent again. */
  #downloadAgain(url: string, own: OwnPage | undefined): Promise<Upload> {
    if (!own) throw new Error('A new page has no pictures to send again.');
    return withGraphAt(this.#call, own.section, (endpoints) =>
      endpoints.resource(url, { maxBytes: MAX_REQUEST_BYTES }),
    );
  }
}
