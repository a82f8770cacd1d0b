// Finds the notebooks, groups and sections under a folder. It opens no file.
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import type { NotebookNode, SectionNode } from '../page/model/source.ts';
import { Failure } from '../platform/errors.ts';
import { digest } from '../platform/hash.ts';
import { newestOf, sectionName } from './backups.ts';

const MAX_FOLDERS = 10_000;
const SECTION = /.\.one$/i;
const TABLE_OF_CONTENTS = /\.onetoc2$/i;
/** Listed as sections, so that the user is told why they cannot be read. */
const REFUSED = /.\.(onepkg|onex|zip)$/i;
const SKIPPED =
  /^(OneNote_RecycleBin|OneNote_DeletedPages\b.*|__MACOSX|\._.*|\.git|\.Trash.*|\$RECYCLE\.BIN|System Volume Information|~\$.*)$/i;

export interface FolderSection extends SectionNode {
  stamp: string;
  path: string;
  notebookId: string;
}

export interface Scan {
  notebooks: NotebookNode[];
  /** Notebooks and groups. */
  containers: Map<string, NotebookNode>;
  sections: Map<string, FolderSection>;
}

interface Entry {
  fileName: string;
  path: string;
  modifiedAt: number;
  isFolder: boolean;
  /** Changes whenever the file does. */
  version: string;
}

/** Ids come from the names under the folder, so they last from run to run and from one backup to the next. */
const idOf = (kind: string, names: string[]): string => `${kind}-${digest(names.join('/').normalize()).slice(0, 16)}`;

/**
 * When the file was saved. The digits under a millisecond tell apart two files that claim the same time, and make
 * each release read the files again.
 */
function stampOf({ fileName, version }: Entry, savedAt: number): string {
  const identity = digest(`${fileName} ${version} ${manifest.version}`);
  const fingerprint = Number.parseInt(identity.slice(0, 8), 16) % 10_000;
  return new Date(savedAt).toISOString().replace('Z', `${String(fingerprint).padStart(4, '0')}Z`);
}

async function entryAt(path: string): Promise<Entry> {
  const stats = await stat(path);
  const version = `${stats.size} ${stats.ctimeMs}`;
  return { fileName: basename(path), path, modifiedAt: stats.mtimeMs, isFolder: stats.isDirectory(), version };
}

const isNoteFile = (name: string): boolean => [SECTION, TABLE_OF_CONTENTS, REFUSED].some((kind) => kind.test(name));

async function entriesIn(folder: string): Promise<Entry[]> {
  const found = await readdir(folder, { withFileTypes: true });
  const wanted = found.filter((entry) => !SKIPPED.test(entry.name) && (!entry.isFile() || isNoteFile(entry.name)));
  // A link that leads nowhere, or a file that has just gone, is not there.
  const entries = await Promise.all(wanted.map(({ name }) => entryAt(join(folder, name)).catch(() => [])));
  const kept = entries.flat().filter(({ isFolder, fileName }) => isFolder || isNoteFile(fileName));
  return kept.sort((a, b) => a.fileName.localeCompare(b.fileName, 'en', { numeric: true }));
}

class Scanner {
  readonly containers = new Map<string, NotebookNode>();
  readonly sections = new Map<string, FolderSection>();
  readonly #visited: Set<string>;

  constructor(root: string) {
    this.#visited = new Set([root]);
  }

  /** Undefined for a folder with no section at any depth. `names` leads to it from the root, notebook first. */
  async container(names: string[], entries: Entry[]): Promise<NotebookNode | undefined> {
    const groups = await this.subfolders(names, entries);
    const sections = this.#sectionsOf(names, entries);
    if (sections.length + groups.length === 0) return undefined;
    const stamp = [...sections, ...groups]
      .map((child) => child.stamp)
      .sort()
      .at(-1);
    const id = idOf(names.length === 1 ? 'notebook' : 'group', names);
    const node = { id, name: names.at(-1) || '', stamp, sections, groups };
    this.containers.set(id, node);
    return node;
  }

  async subfolders(names: string[], entries: Entry[]): Promise<NotebookNode[]> {
    const nodes: NotebookNode[] = [];
    for (const entry of entries.filter(({ isFolder }) => isFolder)) {
      const target = await realpath(entry.path).catch(() => entry.path);
      if (this.#visited.has(target)) continue;
      if (this.#visited.add(target).size > MAX_FOLDERS) {
        throw new Failure(
          'too-large',
          `There are over ${MAX_FOLDERS} folders in it. Name one that holds only notebooks.`,
        );
      }
      // A folder that cannot be listed stands in for its sections, and reading it fails with the cause.
      const standIn = { ...entry, fileName: `${entry.fileName}.one`, isFolder: false };
      const inside = await entriesIn(entry.path).catch(() => [standIn]);
      const node = await this.container([...names, entry.fileName], inside);
      if (node) nodes.push(node);
    }
    return nodes;
  }

  #sectionsOf(names: string[], entries: Entry[]): SectionNode[] {
    const files = entries.filter(({ fileName, isFolder }) => !isFolder && !TABLE_OF_CONTENTS.test(fileName));
    const byName = Map.groupBy(files, ({ fileName }) => (SECTION.test(fileName) ? sectionName(fileName) : fileName));
    const notebookId = idOf('notebook', names.slice(0, 1));
    return Array.from(byName, ([name, copies]) => {
      const file = newestOf(copies);
      const section = { id: idOf('section', [...names, name]), name, stamp: stampOf(file, file.savedAt) };
      this.sections.set(section.id, { ...section, path: file.path, notebookId });
      return section;
    });
  }
}

/** A folder that holds sections itself is one notebook. Otherwise each folder in it is one. */
export async function scanFolder(root: string): Promise<Scan> {
  let folder = root;
  let entries: Entry[];
  try {
    const entry = await entryAt(root);
    if (!entry.isFolder) folder = dirname(root);
    entries = entry.isFolder ? await entriesIn(root) : [entry];
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Failure('unavailable', `The folder ${root} cannot be read (${code}).`, { code });
  }

  const scanner = new Scanner(root);
  const files = entries.filter((entry) => !entry.isFolder);
  const isNotebook = files.some(({ fileName }) => SECTION.test(fileName) || TABLE_OF_CONTENTS.test(fileName));
  const notebooks = isNotebook ? [] : await scanner.subfolders([], entries);
  const own = await scanner.container([''], isNotebook ? entries : files);
  if (own) notebooks.push(Object.assign(own, { name: basename(folder) || folder }));
  return { notebooks, containers: scanner.containers, sections: scanner.sections };
}
