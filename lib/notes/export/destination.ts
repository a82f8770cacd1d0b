// The export's folder, in terms of documents. This is the only code that writes or removes a file there, and it does
// so only where nothing is, or where the file still holds exactly what we wrote.
import { Failure } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import { Disk } from './disk.ts';
import { type DocumentEntry, type FileEntry, Journal } from './journal.ts';
import { lockFolder } from './lock.ts';
import { folderOf } from './names.ts';

/** `edited` means that the user changed the Markdown file, so the newer version was not written. */
export type Outcome = 'written' | 'unchanged' | 'edited';

export type PutFile = (path: string, content: string | Uint8Array, resourceId?: string) => void;

export class Destination {
  readonly disk: Disk;
  readonly journal: Journal;
  /** Files of ours that the user has changed. */
  readonly editedFiles = new Set<string>();
  readonly #unlock: () => void;

  static async open(root: string): Promise<Destination> {
    const disk = new Disk(root);
    const unlock = await lockFolder(disk.stateFolder);
    try {
      return new Destination(disk, new Journal(disk.stateFolder), unlock);
    } catch (error) {
      unlock();
      throw error;
    }
  }

  private constructor(disk: Disk, journal: Journal, unlock: () => void) {
    this.disk = disk;
    this.journal = journal;
    this.#unlock = unlock;
  }

  /** Whether the document was finished at this path and version, and still has all its files. */
  isUpToDate({ id, path, version }: DocumentEntry): boolean {
    const entry = this.journal.documents.get(id);
    if (entry?.path !== path || entry.version !== version) return false;
    return this.journal.filesOf(id).every((file) => {
      const stat = this.disk.stat(file.path);
      if (stat !== undefined && stat !== file.stat && this.#isIntact(file)) this.journal.setFile({ ...file, stat });
      return stat !== undefined;
    });
  }

  /** Whether the file is this document's, and may be replaced. */
  isOwn(documentId: string, path: string): boolean {
    const file = this.journal.files.get(path);
    return file?.documentId === documentId && this.#isIntact(file);
  }

  /** A picture or an attachment as an earlier run wrote it. */
  earlierFile(documentId: string, resourceId: string): { path: string; bytes: Buffer } | undefined {
    const file = this.journal.filesOf(documentId).find((each) => each.resourceId === resourceId);
    const bytes = file && this.disk.read(file.path);
    return bytes && digest(bytes) === file.hash ? { path: file.path, bytes } : undefined;
  }

  /**
   * Makes a document's files those that `build` puts. `build` returns what the journal is to say of the finished
   * document. If it throws, the earlier files stay.
   */
  async write(document: DocumentEntry, build: (put: PutFile) => Promise<Partial<DocumentEntry>>): Promise<Outcome> {
    const { id, path } = document;
    if (this.#isEdited(id)) {
      if (this.journal.documents.get(id)?.path === path) return 'edited';
      // The user's version stays under its old name, with the pictures that it shows.
      this.journal.forgetDocument(id);
    }
    const paths = new Set<string>();
    let outcome: Outcome = 'unchanged';
    const finished = await build((filePath, content, resourceId) => {
      if (paths.size === 0) this.journal.setDocument({ ...document, version: undefined });
      paths.add(filePath);
      if (this.#put({ path: filePath, documentId: id, hash: digest(content), resourceId }, content))
        outcome = 'written';
    });
    for (const file of this.journal.filesOf(id)) if (!paths.has(file.path)) this.#removeFile(file);
    this.journal.setDocument({ ...document, ...finished });
    return outcome;
  }

  /** For a document that is one file. */
  async writeText(document: Omit<DocumentEntry, 'version'>, text: string): Promise<Outcome> {
    const versioned = { ...document, version: digest(text) };
    if (this.isUpToDate(versioned)) return 'unchanged';
    return this.write(versioned, async (put) => {
      put(document.path, text);
      return {};
    });
  }

  /** A Markdown file that the user has edited stays, with its pictures. Says whether the document went. */
  remove(documentId: string): boolean {
    const isEdited = this.#isEdited(documentId);
    if (!isEdited) for (const file of this.journal.filesOf(documentId)) this.#removeFile(file);
    this.journal.forgetDocument(documentId);
    return !isEdited;
  }

  close(): void {
    try {
      this.journal.close();
    } finally {
      this.#unlock();
    }
  }

  /** By its content, since an edit need not change a file's size or time. */
  #isIntact(file: FileEntry): boolean {
    const hash = this.disk.hash(file.path);
    if (hash !== undefined && (hash === file.hash || hash === file.earlierHash)) return true;
    if (this.disk.stat(file.path) !== undefined) this.editedFiles.add(file.path);
    return false;
  }

  #isEdited(documentId: string): boolean {
    const file = this.journal.files.get(this.journal.documents.get(documentId)?.path ?? '');
    return file?.documentId === documentId && !this.#isIntact(file) && this.editedFiles.has(file.path);
  }

  /** Says whether it had to write. */
  #put(file: FileEntry, content: string | Uint8Array): boolean {
    const { path, documentId } = file;
    const exists = this.disk.stat(path) !== undefined;
    if (exists && !this.isOwn(documentId, path))
      throw new Failure('conflict', `${path} was made or changed during the export, and was left alone.`);
    const earlierHash = exists ? this.disk.hash(path) : undefined;
    const isNew = earlierHash !== file.hash;
    if (isNew) {
      this.journal.setFile({ ...file, earlierHash });
      this.journal.flush();
      this.disk.write(path, content);
    }
    this.journal.setFile({ ...file, stat: this.disk.stat(path) });
    return isNew;
  }

  #removeFile(file: FileEntry): void {
    if (this.#isIntact(file)) this.disk.remove(file.path);
    this.disk.prune(folderOf(file.path));
    this.journal.forgetFile(file);
  }
}
