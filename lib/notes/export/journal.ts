// The journal says which files in the export are ours, and what they were made from. It is a file of JSON lines, in
// which a later line replaces an earlier one. A file is entered before it is written, so no crash can orphan it.
import { appendFileSync, closeSync, fsyncSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { FORMAT, parseStored } from '../../platform/documents.ts';
import { Failure } from '../../platform/errors.ts';
import { codeOf } from '../../platform/local/folder.ts';
import { replaceFile } from '../../platform/local/replace.ts';

/** Inside the export, with `/` between names. No name starts with a dot, so none leads out of it. */
const path = z.string().regex(/^[^./\\:\0][^/\\:\0]*(\/[^./\\:\0][^/\\:\0]*)*$/);

/** The folder of a notebook, group or section. `name` is the one that it would have if that were free. */
const folder = z.object({
  id: z.string(),
  parentId: z.string().optional(),
  /** Of a notebook. */
  location: z.string().optional(),
  name: z.string(),
  path,
});

const header = z.object({
  format: z.number(),
  /** Stands for the folder of section files that was exported. Absent for an account. */
  origin: z.string().optional(),
  folders: z.array(folder),
});

const document = z.object({
  id: z.string(),
  /** The section, or for a list of gaps the area. Absent at the top. */
  parentId: z.string().optional(),
  name: z.string(),
  path,
  /** A hash of all that it was made from. Absent while it is unfinished. */
  version: z.string().optional(),
  /** When the page was made, which a move keeps. */
  created: z.string().optional(),
  /** The GUID that links name it by, and those that its own links name. */
  linkId: z.string().optional(),
  links: z.array(z.string()).optional(),
});

const file = z.object({
  path,
  documentId: z.string(),
  hash: z.string(),
  /** While it is being replaced, it may still hold what we wrote before. */
  earlierHash: z.string().optional(),
  /** Its size and time as we left it. */
  stat: z.string().optional(),
  resourceId: z.string().optional(),
});

const line = z.object({ document: document.optional(), file: file.optional() });

export type FolderEntry = z.infer<typeof folder>;
export type DocumentEntry = z.infer<typeof document>;
export type FileEntry = z.infer<typeof file>;

const lineOf = (entries: z.infer<typeof line>): string => `${JSON.stringify(entries)}\n`;

export class Journal {
  origin: string | undefined;
  folders = new Map<string, FolderEntry>();
  readonly documents = new Map<string, DocumentEntry>();
  readonly files = new Map<string, FileEntry>();
  readonly #filesByDocument = new Map<string, Set<string>>();
  readonly #path: string;
  #savedHeader = '';
  #unsaved = '';
  #isChanged = false;
  #descriptor: number | undefined;

  constructor(stateFolder: string) {
    this.#path = join(stateFolder, 'journal.jsonl');
    try {
      this.#load(readFileSync(this.#path, 'utf8'));
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return;
      if (!(error instanceof SyntaxError || error instanceof z.ZodError)) throw error;
      throw new Failure(
        'invalid',
        `${this.#path} is damaged, so there is no telling which files are the export's. Export into a new folder.`,
      );
    }
  }

  filesOf(documentId: string): FileEntry[] {
    return [...(this.#filesByDocument.get(documentId) ?? [])].flatMap((each) => this.files.get(each) ?? []);
  }

  setDocument(entry: DocumentEntry): void {
    this.documents.set(entry.id, entry);
    this.#append({ document: entry });
  }

  setFile(entry: FileEntry): void {
    this.#index(entry);
    this.#append({ file: entry });
  }

  /** If a crash loses this, the entry comes back and matches no file of ours, which is harmless. */
  forgetFile({ path: forgotten, documentId }: FileEntry): void {
    this.files.delete(forgotten);
    this.#filesByDocument.get(documentId)?.delete(forgotten);
    this.#isChanged = true;
  }

  forgetDocument(id: string): void {
    for (const each of this.filesOf(id)) this.forgetFile(each);
    this.documents.delete(id);
    this.#isChanged = true;
  }

  flush(): void {
    if (this.#descriptor === undefined) {
      // Starting afresh drops a line that a crash cut off, and replaces a link where appending would follow it.
      this.#rewrite();
      this.#descriptor = openSync(this.#path, 'a');
    }
    appendFileSync(this.#descriptor, this.#unsaved);
    this.#unsaved = '';
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    if (this.#isChanged || this.#header() !== this.#savedHeader) this.#rewrite();
  }

  #load(text: string): void {
    // What follows the last line end is empty, or was cut off.
    const [first = '', ...lines] = text.split('\n').slice(0, -1);
    const { origin, folders } = parseStored(header, JSON.parse(first));
    this.origin = origin;
    this.folders = new Map(folders.map((entry) => [entry.id, entry]));
    this.#savedHeader = this.#header();
    for (const each of lines) {
      const entries = line.parse(JSON.parse(each));
      if (entries.document) this.documents.set(entries.document.id, entries.document);
      if (entries.file) this.#index(entries.file);
    }
  }

  #index(entry: FileEntry): void {
    const earlier = this.files.get(entry.path);
    if (earlier) this.#filesByDocument.get(earlier.documentId)?.delete(entry.path);
    this.files.set(entry.path, entry);
    const paths = this.#filesByDocument.get(entry.documentId) ?? new Set();
    this.#filesByDocument.set(entry.documentId, paths.add(entry.path));
  }

  #append(entries: z.infer<typeof line>): void {
    this.#unsaved += lineOf(entries);
    this.#isChanged = true;
  }

  #header(): string {
    const folders = [...this.folders.values()].map((entry) => folder.parse(entry));
    return JSON.stringify({ format: FORMAT, origin: this.origin, folders });
  }

  #rewrite(): void {
    const staged = `${this.#path}.partial`;
    rmSync(staged, { force: true });
    const descriptor = openSync(staged, 'wx');
    try {
      appendFileSync(descriptor, `${this.#header()}\n`);
      for (const entry of this.documents.values()) appendFileSync(descriptor, lineOf({ document: entry }));
      for (const entry of this.files.values()) appendFileSync(descriptor, lineOf({ file: entry }));
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    replaceFile(staged, this.#path);
    this.#unsaved = '';
  }
}
