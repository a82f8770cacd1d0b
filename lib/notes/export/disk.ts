// The files of the export's folder, by paths inside it. No symbolic link there is ever followed.
//
// The calls are synchronous: each takes microseconds, and nothing can come between a look at a file and its replacement.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorMessage } from 'node:util';
import { Failure } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import { codeOf } from '../../platform/local/folder.ts';
import { replaceFile } from '../../platform/local/replace.ts';
import { folded, folderOf } from './names.ts';

const STATE_FOLDER = '.onenote-export';

/** After these, no other file could be written either. */
const FATAL_CODES = ['ENOSPC', 'EDQUOT', 'EROFS'];

/** A system error as a failure. Any other error comes back as it is. */
export function diskFailure(error: unknown): unknown {
  if (!(error instanceof Error && 'errno' in error && typeof error.errno === 'number')) return error;
  const kind = FATAL_CODES.includes(codeOf(error)) ? 'store-unavailable' : 'unavailable';
  const place = 'path' in error ? error.path : "the export's folder";
  return new Failure(kind, `Cannot write to ${place}: ${getSystemErrorMessage(error.errno)}.`, { cause: error });
}

export class Disk {
  readonly stateFolder: string;
  readonly #root: string;
  readonly #realFolders = new Set(['']);

  /** Makes the folder if it is new. */
  constructor(root: string) {
    this.#root = root;
    this.stateFolder = join(root, STATE_FOLDER);
    if (fs.statSync(root, { throwIfNoEntry: false })?.isDirectory() === false)
      throw new Failure('invalid', `${root} is a file. Name a folder to export into.`);
    fs.mkdirSync(root, { recursive: true });
    this.makeFolder(STATE_FOLDER);
  }

  /** Whether it is a folder, and is reached through no link. */
  isFolder(path: string): boolean {
    if (!this.#realFolders.has(path) && this.#lstat(path)?.isDirectory()) this.#realFolders.add(path);
    return this.#realFolders.has(path);
  }

  /** What a folder holds, by folded name. */
  list(folder: string): Map<string, fs.Dirent> {
    const entries = this.isFolder(folder) ? fs.readdirSync(join(this.#root, folder), { withFileTypes: true }) : [];
    return new Map(entries.map((entry) => [folded(entry.name), entry]));
  }

  /** Changes when the file does. Undefined if nothing is there. */
  stat(path: string): string | undefined {
    const stats = this.#lstat(path);
    return stats && `${stats.size} ${stats.mtimeMs}`;
  }

  /** Undefined unless it is a plain file. */
  read(path: string): Buffer | undefined {
    return this.#lstat(path)?.isFile() ? fs.readFileSync(join(this.#root, path)) : undefined;
  }

  hash(path: string): string | undefined {
    const bytes = this.read(path);
    return bytes && digest(bytes);
  }

  makeFolder(path: string): void {
    if (this.isFolder(path)) return;
    this.makeFolder(folderOf(path));
    const full = join(this.#root, path);
    if (this.#lstat(path) && !this.isFolder(path))
      throw new Failure('conflict', `${full} is a link or a file, where the export needs a folder.`);
    fs.mkdirSync(full, { recursive: true });
  }

  /** The file appears whole or not at all. */
  write(path: string, content: string | Uint8Array): void {
    this.makeFolder(folderOf(path));
    const staged = join(this.stateFolder, 'file.partial');
    if (fs.lstatSync(staged, { throwIfNoEntry: false })) fs.unlinkSync(staged);
    fs.writeFileSync(staged, content, { flag: 'wx' });
    replaceFile(staged, join(this.#root, path));
  }

  remove(path: string): void {
    if (this.#lstat(path)?.isFile()) fs.unlinkSync(join(this.#root, path));
  }

  /** Removes the folder if it is empty, and so on upwards. */
  prune(folder: string): void {
    if (folder === '' || !this.isFolder(folder)) return;
    try {
      fs.rmdirSync(join(this.#root, folder));
    } catch {
      // It holds something, or another program has it open.
      return;
    }
    this.#realFolders.delete(folder);
    this.prune(folderOf(folder));
  }

  #lstat(path: string): fs.Stats | undefined {
    if (!this.isFolder(folderOf(path))) return undefined;
    return fs.lstatSync(join(this.#root, path), { throwIfNoEntry: false });
  }
}
