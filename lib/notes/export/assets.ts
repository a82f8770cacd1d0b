// A page's assets are its pictures, attachments and tiles. They go in a folder beside its Markdown file.
import type { Dirent } from 'node:fs';
import mime from 'mime/lite';
import { type OpenPage, resourceId } from '../../mirror/session.ts';
import type { Attachment } from '../../page/model/attachments.ts';
import { type Failure, isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import type { Destination, PutFile } from './destination.ts';
import type { DocumentEntry } from './journal.ts';
import { freeFolder, nameLimit } from './layout.ts';
import { firstFree, folded, folderOf, linkBetween, pathIn, safeFileName } from './names.ts';

/** So many failed downloads in a row are an outage, and not a few broken pictures. */
const OUTAGE_AFTER = 20;
const ROOM_FOR_EXTENSION = 10;

/** Gets files from the mirror, or from OneNote for as long as it answers. */
export class Downloads {
  /** Why no more requests are made. */
  stoppedBy: Failure | undefined;
  #failuresInARow = 0;
  readonly #call: Call;

  constructor(call: Call, stoppedBy: Failure | undefined) {
    this.#call = call;
    this.stoppedBy = stoppedBy;
  }

  async file(page: OpenPage, attachment: Attachment): Promise<{ bytes: Buffer; type: string } | Failure> {
    const { mirror } = this.#call;
    const stored = await mirror.storedFile(page, attachment);
    return stored ?? this.attempt(() => mirror.downloadFile(page, attachment));
  }

  async attempt<T>(request: () => Promise<T>): Promise<T | Failure> {
    if (this.stoppedBy) return this.stoppedBy;
    try {
      const answer = await request();
      this.#failuresInARow = 0;
      return answer;
    } catch (error) {
      if (!isFailure(error) || error.kind === 'store-unavailable') throw error;
      if (error.kind === 'unavailable') this.#failuresInARow++;
      const isFinal = error.kind === 'throttled' || error.kind === 'signed-out';
      if (isFinal || this.#failuresInARow >= OUTAGE_AFTER) this.stoppedBy ??= error;
      return error;
    }
  }
}

/** `image-1.png`. Viewers go by the extension, and the type that OneNote declares is often a generic one. */
export async function fileNameOf(stem: string, bytes: Buffer, declaredType: string): Promise<string> {
  const { fileTypeFromBuffer } = await import('file-type');
  const found = await fileTypeFromBuffer(bytes).catch(() => undefined);
  const extension = found?.mime.startsWith('image/') ? found.ext : mime.getExtension(declaredType);
  return extension ? `${stem}.${extension}` : stem;
}

export class AssetFolder {
  readonly #destination: Destination;
  readonly #document: DocumentEntry;
  readonly #put: PutFile;
  readonly #taken = new Set<string>();
  #folder: { path: string; onDisk: Map<string, Dirent> } | undefined;

  constructor(destination: Destination, document: DocumentEntry, put: PutFile) {
    this.#destination = destination;
    this.#document = document;
    this.#put = put;
  }

  /** Writes the file, and returns its address for a link from the page. */
  add(wantedName: string, bytes: Buffer, attachment?: Attachment): string {
    this.#folder ??= this.#choose();
    const { path: folder, onDisk } = this.#folder;
    const isOwn = (name: string) => this.#destination.isOwn(this.#document.id, pathIn(folder, name));
    const isFree = (name: string) => !this.#taken.has(folded(name)) && (!onDisk.has(folded(name)) || isOwn(name));
    const { stem, extension } = safeFileName(wantedName, nameLimit(folder, ROOM_FOR_EXTENSION));
    const name = firstFree(stem, extension, isFree);
    this.#taken.add(folded(name));
    const path = pathIn(folder, name);
    this.#put(path, bytes, attachment && resourceId(attachment));
    return linkBetween(this.#document.path, path);
  }

  #choose() {
    const { disk } = this.#destination;
    const parent = folderOf(this.#document.path);
    const usual = this.#document.path.replace(/\.md$/, '.assets');
    const name = usual.slice(usual.lastIndexOf('/') + 1);
    const isInTheWay = disk.stat(usual) !== undefined && !disk.isFolder(usual);
    const path = isInTheWay ? pathIn(parent, freeFolder(disk.list(parent), name)) : usual;
    return { path, onDisk: disk.list(path) };
  }
}
